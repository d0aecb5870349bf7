package render

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"strings"
	"unicode"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/term/vt"
)

// Options say how screens are drawn. The zero value gives 10 by 19 pixels a cell, in each screen's own theme.
type Options struct {
	Theme *vt.Theme // in place of the screen's
	// Font is a .ttf or .otf file, or the name of an installed family. What it lacks comes from the embedded font.
	Font     string
	FontSize float64 // in pixels, from 4 to 200; 16.6
	Scale    float64 // multiplies all sizes, from 0.25 to 8; 1
	Padding  int     // around the screen, in pixels before Scale, up to 1000; 8, and none if negative
	Window   bool    // draw a frame with a title bar
}

// The parts of a window, in units.
const (
	barHeight = 32
	radius    = 8
	// buttonsWidth is the room at each side of the title.
	buttonsWidth = 80
)

var buttons = [...]rgb{0xff5f57, 0xfebc2e, 0x28c840}

// A Picture is the layout and the fonts for drawing screens up to one size. It is safe across goroutines.
type Picture struct {
	cols, rows, footer int
	padding            int
	size               image.Point // in units
	zoom               float64
	window             bool
	override           *vt.Theme
	family             string
	glyphs             *glyphCache
}

// NewPicture lays out a screen, and below it a footer with this many rows.
func NewPicture(cols, rows, footer int, o Options) (*Picture, error) {
	o.FontSize, o.Scale = cmp.Or(o.FontSize, fontSize), cmp.Or(o.Scale, 1)
	switch {
	case !(o.FontSize >= 4 && o.FontSize <= 200):
		return nil, fmt.Errorf("the font size must be from 4 to 200, not %g", o.FontSize)
	case !(o.Scale >= 0.25 && o.Scale <= 8):
		return nil, fmt.Errorf("the scale must be from 0.25 to 8, not %g", o.Scale)
	case o.Padding > 1000:
		return nil, fmt.Errorf("the padding must be at most 1000, not %d", o.Padding)
	}
	p := &Picture{cols: cols, rows: rows, footer: footer, zoom: o.Scale * o.FontSize / fontSize,
		window: o.Window, override: o.Theme, family: fontFamily, glyphs: &sharedGlyphs}
	p.padding = int(math.Round(float64(max(cmp.Or(o.Padding, margin), 0)) * fontSize / o.FontSize))
	if p.window {
		p.padding = max(p.padding, radius/2) // which keeps cells out of the round corners
	}
	if p.size = image.Pt(cols*cellWidth+2*p.padding, p.footerTop()); footer > 0 {
		p.size.Y += footer*cellHeight + 2*margin
	}
	if p.zoom != 1 || o.Font != "" {
		p.glyphs = &glyphCache{cell: image.Pt(max(int(math.Round(cellWidth*p.zoom)), 1), max(int(math.Round(cellHeight*p.zoom)), 1))}
	}
	if o.Font != "" {
		family, err := p.glyphs.fonts.choose(o.Font)
		if err != nil {
			return nil, err
		}
		p.family = "'" + strings.Map(func(r rune) rune {
			if r == ' ' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) {
				return r
			}
			return -1 // it could end the string or the attribute
		}, family) + "'," + fontFamily
	}
	return p, nil
}

// still is the picture of one screen with the default options, which cannot be wrong.
func still(s *vt.Screen) *Picture {
	p, _ := NewPicture(s.Cols, s.Rows, 0, Options{})
	return p
}

// Size is that of the picture, in pixels.
func (p *Picture) Size() image.Point { return p.pixels(image.Rectangle{Max: p.size}).Max }

func (p *Picture) pixels(units image.Rectangle) image.Rectangle {
	return scaled(units, p.glyphs.cellSize())
}

func (p *Picture) screenTop() int {
	if p.window {
		return barHeight
	}
	return 0
}

func (p *Picture) footerTop() int { return p.screenTop() + p.rows*cellHeight + 2*p.padding }

func (p *Picture) theme(s *vt.Screen) *vt.Theme { return cmp.Or(p.override, s.Theme()) }

// barColor is the background of the title bar and the footer.
func barColor(theme *vt.Theme) rgb {
	fg, bg := plain(theme)
	return fg.over(bg, 26)
}

// A rectangle is filled, and its corners may be round.
type rectangle struct {
	image.Rectangle
	radius int
	color  rgb
}

// backdrop returns all that lies behind the text, from the back.
func (p *Picture) backdrop(theme *vt.Theme) []rectangle {
	_, bg := plain(theme)
	whole, screen := image.Rectangle{Max: p.size}, image.Rect(0, p.screenTop(), p.size.X, p.footerTop())
	switch {
	case !p.window && p.footer == 0:
		return []rectangle{{whole, 0, bg}}
	case !p.window:
		return []rectangle{{whole, 0, barColor(theme)}, {screen, 0, bg}}
	}
	screen = screen.Intersect(whole.Inset(1))
	rectangles := []rectangle{{whole, radius, barColor(theme)}, {screen, radius - 1, bg}}
	if p.footer == 0 {
		screen.Max.Y -= radius
	}
	rectangles = append(rectangles, rectangle{screen, 0, bg})
	for i, color := range buttons {
		rectangles = append(rectangles, rectangle{image.Rect(0, 0, 12, 12).Add(image.Pt(12+20*i, 10)), 6, color})
	}
	return rectangles
}

// A Frame is what a picture shows at one moment.
type Frame struct {
	Screen *vt.Screen
	// Typing, if set, gives the cursor and its row in place of Screen.
	Typing *vt.Screen
	Footer *vt.Screen
}

// A line is one row of a screen, in its place in a picture. Without a screen it is blank.
type line struct {
	screen *vt.Screen
	row    int
	cursor int // its column, or 0
	theme  *vt.Theme
	at     image.Point
}

func (l line) corner(col int) image.Point { return l.at.Add(image.Pt((col-1)*cellWidth, 0)) }

// same reports whether two lines, in one place and one theme, look the same.
func (l line) same(o line) bool {
	if l.screen == nil || o.screen == nil {
		return l.screen == o.screen
	}
	return l.cursor == o.cursor && l.screen.Cols == o.screen.Cols && l.screen.SameRow(o.screen, l.row)
}

// lines returns a frame's title, rows and footer. Every frame of a picture has as many.
func (p *Picture) lines(f Frame) []line {
	theme := p.theme(f.Screen)
	lines := make([]line, 0, 1+p.rows+p.footer)
	bar := theme
	if p.window || p.footer > 0 {
		bar = new(*theme)
		bar.Bg = vt.RGB(barColor(theme).parts())
	}
	if p.window {
		lines = append(lines, p.title(f.Screen.Title, bar))
	}
	typing := cmp.Or(f.Typing, f.Screen)
	for row := 1; row <= p.rows; row++ {
		l := line{f.Screen, row, cursorIn(typing, row), theme, image.Pt(p.padding, p.screenTop()+p.padding+(row-1)*cellHeight)}
		if row == typing.Cursor.Row {
			l.screen = typing
		} else if row > f.Screen.Rows {
			l.screen = nil
		}
		lines = append(lines, l)
	}
	for row := 1; row <= p.footer; row++ {
		lines = append(lines, line{f.Footer, row, 0, bar, image.Pt(p.padding, p.footerTop()+margin+(row-1)*cellHeight)})
	}
	return lines
}

func (p *Picture) title(text string, theme *vt.Theme) line {
	l := line{row: 1, theme: theme, at: image.Pt(buttonsWidth, (barHeight-cellHeight)/2+1)}
	if cols := min((p.size.X-2*buttonsWidth)/cellWidth, vt.MaxCols); text != "" && cols > 0 {
		text = displaywidth.TruncateString(Printable(text), cols, "…")
		l.screen = Label(cols, 1, strings.Repeat(" ", max(cols-displaywidth.String(text), 0)/2)+"\x1b[2m"+text)
	}
	return l
}

// Label returns the screen that some output draws, without a cursor. The size must be one that an emulator takes.
func Label(cols, rows int, output string) *vt.Screen {
	emu, _ := vt.New(vt.Config{Cols: cols, Rows: rows})
	emu.Feed([]byte("\x1b[?25l\x1b[?7l" + output))
	return emu.Screen()
}
