package term

import (
	"unicode/utf8"

	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

// A Screen is frozen: later output never changes it. It is safe across goroutines. Its fields are
// Cols, Rows, Cursor, Title, Alt, Bells, Modes and Shell, and they are the caller's own copy.
// Beside the methods here it has all those of [vt.Screen].
type Screen struct{ *vt.Screen }

func frozen(s *vt.Screen) *Screen { return &Screen{s.Copy()} }

// Text returns the Lines joined by "\n".
func (s *Screen) Text() string { return s.Screen.Text() }

// Lines returns the text of each row, without trailing spaces.
func (s *Screen) Lines() []string { return s.Screen.Lines() }

// Line returns the text of one row, or "" outside the screen.
func (s *Screen) Line(row int) string { return s.Screen.Line(row) }

// Cell returns the text and style at one position, or the zero Cell outside the screen.
func (s *Screen) Cell(row, col int) vt.Cell { return s.Screen.Cell(row, col) }

// A Region is a rectangle of the screen. A zero field means from the start, or to the end.
type Region = vt.Region

// A StyleTest picks out cells by their style.
type StyleTest func(vt.Style) bool

// Having picks out the cells that have all of these attributes, such as vt.Inverse.
func Having(attr vt.Attr) StyleTest { return func(s vt.Style) bool { return s.Attr&attr == attr } }

// FindOptions narrow Find.
type FindOptions struct {
	Region Region
	Style  StyleTest // every cell of the match must pass
}

// Find returns the first match on the screen, or nil. It matches as Terminal.Wait does.
func (s *Screen) Find(p Pattern, options ...FindOptions) *Match {
	o := option(options)
	flat := s.Flatten(o.Region)
	return s.find(flat, p, func(start, end int) bool {
		passed := true
		if o.Style != nil {
			eachCell(flat, start, end, func(row, col int) { passed = passed && o.Style(s.Cell(row, col).Style) })
		}
		return passed
	})
}

func (s *Screen) find(flat *vt.Flat, p Pattern, accept func(start, end int) bool) *Match {
	found, ok := p.Find(flat.Text, accept)
	if !ok {
		return nil
	}
	row, col := flat.Pos(found.Start)
	return &Match{Text: found.Text, Index: found.Index, Groups: found.Groups, Position: Position{row, col}, Screen: s}
}

// eachCell visits the cells that hold flat.Text[start:end].
func eachCell(flat *vt.Flat, start, end int, visit func(row, col int)) {
	for i := start; i < end; i++ {
		if b := flat.Text[i]; b != '\n' && utf8.RuneStart(b) {
			visit(flat.Pos(i))
		}
	}
}

// A Span is a stretch of one row.
type Span struct {
	Position
	Cols int
	Text string
}

// Spans returns the longest stretches whose cells all pass the test, in reading order.
func (s *Screen) Spans(test StyleTest) []Span {
	var spans []Span
	for row := 1; row <= s.Rows; row++ {
		open := false
		for run := range s.Runs(row) {
			passed := test(run.Style)
			if passed && !open {
				spans = append(spans, Span{Position: Position{row, run.Col}})
			}
			if open = passed; passed {
				spans[len(spans)-1].Cols += run.Cols
				spans[len(spans)-1].Text += run.Text
			}
		}
	}
	return spans
}

// Region returns part of the screen as a screen of its own.
func (s *Screen) Region(r Region) *Screen {
	if r == (Region{}) {
		return s
	}
	return &Screen{s.Crop(r)}
}

// VT returns escape sequences that draw the screen.
func (s *Screen) VT() string { return render.VT(s.Screen) }

// HTML returns the screen as a self-contained fragment of HTML.
func (s *Screen) HTML() string { return render.HTML(s.Screen) }

// SVG returns the screen as an SVG picture.
func (s *Screen) SVG() string { return render.SVG(s.Screen) }

// Save writes the screen in the format that the extension names: .txt, .ansi, .html, .svg or .png.
func (s *Screen) Save(path string, options ...PictureOptions) error {
	return render.Save(path, s.Screen, option(options))
}

// PictureOptions say how a screen is drawn.
type PictureOptions = render.Options
