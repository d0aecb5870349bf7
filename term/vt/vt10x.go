package vt

import (
	"slices"
	"unicode/utf8"

	"github.com/hinshun/vt10x"

	"github.com/skhost/skhost/term/key"
)

// minimal is the second engine: hinshun/vt10x, with only what it takes to be safe.
type minimal struct {
	theme   *Theme
	term    vt10x.Terminal
	replies replies
	guard   guard
	queue   []byte // output that vt10x has yet to see; between calls, part of a rune

	tab    interner
	screen *Screen // the last one frozen
	stale  bool    // there has been a change since
	marked *Screen // the screen at the last Mark
}

func newMinimal(c Config) *minimal {
	m := &minimal{tab: newInterner(), screen: &Screen{}, marked: &Screen{}, stale: true, theme: c.Theme}
	m.term = vt10x.New(vt10x.WithSize(c.Cols, c.Rows), vt10x.WithWriter(&m.replies))
	return m
}

func (m *minimal) Feed(p []byte) {
	for _, b := range p {
		keep, ends := m.guard.step(b)
		if keep {
			m.queue = append(m.queue, b)
		}
		if ends || len(m.queue) >= maxString {
			m.flush()
		}
	}
	m.flush()
	m.stale = m.stale || len(p) > 0
}

// flush hands over the queue, less an unfinished rune, which vt10x would drop.
func (m *minimal) flush() {
	n := len(m.queue)
	for i := max(0, n-utf8.UTFMax+1); i < n; i++ {
		if !utf8.FullRune(m.queue[i:]) {
			n = i
		}
	}
	defer func() {
		// vt10x panics on some sequences, such as a negative count. Each write
		// ends with its sequence, so that is all that is lost.
		_ = recover()
		m.queue = m.queue[:copy(m.queue, m.queue[n:])]
	}()
	_, _ = m.term.Write(m.queue[:n])
}

// guard follows vt10x's parser just far enough to cut numbers to four digits.
// vt10x loops as often as a tab count says, and keeps a colour for any index.
type guard struct {
	state  state
	digits int // in the number being read, without leading zeros
	fields int // the semicolons so far in an OSC
	osc    int // its command
}

// step says whether vt10x may see b, and whether b ends a sequence.
func (g *guard) step(b byte) (keep, ends bool) {
	switch {
	case b == esc:
		ends = g.state == inOSC
		*g = guard{state: inEscape}
	case g.state == inGround:
	case b < ' ' || b == del:
		if ends = b == bel && g.state == inOSC; ends {
			g.state = inGround
		}
	case b >= utf8.RuneSelf && g.state != inOSC:
		return false, false
	case g.state == inEscape:
		if g.state, ends = inGround, true; b == '[' {
			g.state, ends = inCSI, false
		} else if b == ']' {
			g.state, ends = inOSC, false
		}
	case g.state == inCSI && b >= '@':
		g.state, ends = inGround, true
	case b == ';':
		g.digits, g.fields = 0, g.fields+1
	case b-'0' > 9:
	case g.state == inOSC && g.fields == 0:
		g.osc = min(g.osc*10+int(b-'0'), maxParam)
	case (g.state == inCSI || g.osc == 4 && g.fields == 1) && (b != '0' || g.digits > 0):
		g.digits++
		return g.digits <= 4, false
	}
	return true, ends
}

func (m *minimal) Resize(cols, rows int) error {
	if err := CheckSize(cols, rows); err != nil {
		return err
	}
	m.term.Resize(cols, rows)
	m.stale = true
	return nil
}

// The bits of vt10x.Glyph.Mode, which the package does not export.
const (
	glyphReverse = 1 << 0 // then underline, bold, line drawing, italic and blink
	glyphWrap    = 1 << 6
)

func glyphColor(c vt10x.Color) Color {
	switch {
	case c < 256:
		return Palette(uint8(c))
	case c < vt10x.DefaultFG:
		return colorRGB | Color(c)
	}
	return 0
}

func (m *minimal) cell(g vt10x.Glyph) cell {
	var attr Attr
	for bit, a := range [...]Attr{Inverse, Underline, Bold, 0, Italic, Blink} {
		if g.Mode&(1<<bit) != 0 {
			attr |= a
		}
	}
	if g.Mode&glyphReverse != 0 { // vt10x has swapped them already
		g.FG, g.BG = g.BG, g.FG
	}
	c := m.tab.penCell(pen{look: packLook(glyphColor(g.FG), glyphColor(g.BG), attr)})
	if g.Char > ' ' && (g.Char < del || g.Char >= 0xa0) {
		c |= cell(g.Char)
	}
	return c
}

func (m *minimal) Screen() *Screen {
	if !m.stale {
		return m.screen
	}
	cols, rows := m.term.Size()
	if m.tab.weight > minSweep+cols*rows*penWeight {
		m.tab, m.screen = newInterner(), &Screen{}
	}
	at := m.term.Cursor()
	s := &Screen{
		Cols: cols, Rows: rows,
		Cursor: Cursor{Row: min(at.Y+1, rows), Col: min(at.X+1, cols), Visible: m.term.CursorVisible()},
		Title:  string(printableText([]byte(m.term.Title()))),
		Alt:    m.term.Mode()&vt10x.ModeAltScreen != 0, Modes: m.Modes(),
		rows: make([]frozenRow, rows), stamp: stampOne, theme: m.theme,
	}
	cells := make([]cell, cols)
	for y := range s.rows {
		for x := range cells {
			cells[x] = m.cell(m.term.Cell(x, y))
		}
		m.stampChanges(cells, y)
		r := m.screen.row(y + 1)
		if !slices.Equal(r.cells, cells) {
			r.cells = slices.Clone(cells)
		}
		s.rows[y] = frozenRow{r.cells, m.term.Cell(cols-1, y).Mode&glyphWrap != 0}
	}
	s.tab = m.tab.tables
	m.screen, m.stale = s, false
	return s
}

// stampChanges marks as fresh the text that was not there at the last Mark,
// since vt10x does not tell what it printed. A row may have scrolled, so
// whatever start it shares with any row of that time is stale.
func (m *minimal) stampChanges(cells []cell, y int) {
	shared := 0
	for _, r := range m.marked.rows {
		x := 0
		for x < len(cells) && (cells[x]^r.at(x))&contentMask == 0 {
			x++
		}
		shared = max(shared, x)
	}
	was := m.marked.row(y + 1)
	for x := shared; x < len(cells); x++ {
		if c := cells[x]; !c.blank() && (c^was.at(x))&contentMask != 0 {
			cells[x] |= stampOne
		}
	}
}

func (m *minimal) Mark() {
	s := *m.Screen()
	s.stamp = stampMask // which no cell has
	m.marked, m.screen = &s, &s
}

func (m *minimal) Modes() key.Modes {
	on := func(flag vt10x.ModeFlag) bool { return m.term.Mode()&flag != 0 }
	modes := key.Modes{AppCursor: on(vt10x.ModeAppCursor), Newline: on(vt10x.ModeCRLF), Focus: on(vt10x.ModeFocus)}
	switch {
	case on(vt10x.ModeMouseX10):
		modes.Mouse = key.TrackX10
	case on(vt10x.ModeMouseButton):
		modes.Mouse = key.TrackNormal
	case on(vt10x.ModeMouseMotion):
		modes.Mouse = key.TrackButton
	case on(vt10x.ModeMouseMany):
		modes.Mouse = key.TrackAny
	}
	if on(vt10x.ModeMouseSgr) {
		modes.MouseFormat = key.FormatSGR
	}
	return modes
}

func (m *minimal) Replies() []byte               { return m.replies.take() }
func (*minimal) Held() *Screen                   { return nil }
func (*minimal) LinesBefore(int64) int           { return 0 }
func (*minimal) Release()                        {}
func (*minimal) Scrollback() (first, next int64) { return 0, 0 }
func (*minimal) Line(int64) Line                 { return Line{} }
