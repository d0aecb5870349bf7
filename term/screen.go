package term

import (
	"cmp"
	"strings"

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

// A Region is part of the screen: the inside of the drawn Box with a title, the rows that match a Line, and
// a rectangle of Row, Col, Rows and Cols. Each narrows what those before it have left, and a zero field nothing.
type Region = vt.Region

// A StyleTest picks out cells by their style.
type StyleTest func(vt.Style) bool

// Having picks out the cells that have all of these attributes, such as vt.Inverse.
func Having(attr vt.Attr) StyleTest { return func(s vt.Style) bool { return s.Attr&attr == attr } }

// A Span is a stretch of one row.
type Span struct {
	Position
	Cols int
	Text string
}

// Spans returns the longest stretches whose cells all pass the test, in reading order. All pass a nil test.
func (s *Screen) Spans(test StyleTest) []Span {
	var spans []Span
	for row := 1; row <= s.Rows; row++ {
		var span Span
		var text strings.Builder
		end := func() {
			if span.Text = text.String(); span.Cols > 0 {
				spans = append(spans, span)
			}
			span, text = Span{}, strings.Builder{}
		}
		for run := range s.Runs(row) {
			if test != nil && !test(run.Style) {
				end()
				continue
			}
			span.Position, span.Cols = cmp.Or(span.Position, Position{row, run.Col}), span.Cols+run.Cols
			text.WriteString(run.Text)
		}
		end()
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
