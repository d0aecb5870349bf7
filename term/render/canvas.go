package render

import (
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/skhost/skhost/term/vt"
)

// maxPixels bounds a canvas at 200 MB. It is more than an 8K display shows.
const maxPixels = 50_000_000

// Clear is the pixel outside the round corners of a window.
const Clear = 1 << 24

// A Canvas holds the pixels of one frame after another, and draws only what differs between them.
type Canvas struct {
	Bounds image.Rectangle
	Pix    []uint32 // row by row: 0xrrggbb, or Clear

	picture *Picture
	clip    image.Rectangle
	lines   []line
	theme   *vt.Theme
}

// CheckSize refuses a picture of more than 50 million pixels, as NewCanvas does.
func (p *Picture) CheckSize() error {
	if size := p.Size(); size.X*size.Y > maxPixels {
		return fmt.Errorf("a %dx%d screen is too large for a picture: it takes %dx%d pixels, and the limit is 50 million", p.cols, p.rows, size.X, size.Y)
	}
	return nil
}

// sparePixels are those of finished stills. Fresh memory takes as long as the drawing does.
var sparePixels sync.Pool

// NewCanvas returns a canvas, all of which the first Draw paints.
func (p *Picture) NewCanvas() (*Canvas, error) {
	if err := p.CheckSize(); err != nil {
		return nil, err
	}
	size := p.Size()
	cv := &Canvas{Bounds: image.Rectangle{Max: size}, picture: p}
	if spare, ok := sparePixels.Get().(*[]uint32); ok {
		cv.Pix = (*spare)[:0]
	}
	cv.Pix = slices.Grow(cv.Pix, size.X*size.Y)[:size.X*size.Y]
	return cv, nil
}

// Draw shows a frame, and returns the bands of pixels that may have changed, from the top.
func (cv *Canvas) Draw(f Frame) (bands []image.Rectangle) {
	lines, theme := cv.picture.lines(f), cv.picture.theme(f.Screen)
	if cv.theme == nil || *cv.theme != *theme {
		bands = append(bands, cv.Bounds)
	} else {
		for i, l := range lines {
			switch band, last := cv.reach(l), len(bands)-1; {
			case l.same(cv.lines[i]):
			case last >= 0 && bands[last].Overlaps(band):
				bands[last] = bands[last].Union(band)
			default:
				bands = append(bands, band)
			}
		}
	}
	cv.lines, cv.theme = lines, theme
	for _, cv.clip = range bands {
		cv.paint()
	}
	return bands
}

// reach returns the band that a line's glyphs can touch.
func (cv *Canvas) reach(l line) image.Rectangle {
	return cv.picture.pixels(image.Rect(0, l.at.Y-overhang, cv.picture.size.X, l.at.Y+cellHeight+overhang)).Inset(-1).Intersect(cv.Bounds)
}

// paint draws all that is inside the clip.
func (cv *Canvas) paint() {
	if cv.picture.window {
		cv.fillPixels(cv.Bounds, Clear)
	}
	for _, s := range cv.picture.backdrop(cv.theme) {
		cv.rectangle(s)
	}
	// Backgrounds go first, so that none covers a glyph that leans out of its cell.
	for _, draw := range [...]func(line, stretch){cv.background, cv.text} {
		for _, l := range cv.lines {
			if cv.reach(l).Overlaps(cv.clip) {
				for st := range l.stretches() {
					draw(l, st)
				}
			}
		}
	}
}

func (cv *Canvas) background(l line, st stretch) {
	if _, bg := plain(l.theme); st.bg != bg {
		cv.fill(st.bounds(l), st.bg)
	}
}

func (cv *Canvas) text(l line, st stretch) {
	for _, p := range st.cells {
		if p.text == " " || st.has(vt.Hidden) {
			continue
		}
		at := cv.picture.pixels(image.Rectangle{Min: l.corner(p.col)}).Min
		roomy := p.cols == 1 && isIcon(p.char()) && l.screen.Cell(l.row, p.col+1).Text == " "
		for _, d := range cv.picture.glyphs.get(glyphKey{p.text, p.cols, st.has(vt.Bold), st.has(vt.Italic), roomy}) {
			if !d.colored {
				d.color = st.fg
			}
			cv.blend(at.X+int(d.x), at.Y+int(d.y), d.color, d.alpha)
		}
	}
	st.rules(l, cv.fill)
}

// fill takes units, and covers a pixel at least.
func (cv *Canvas) fill(units image.Rectangle, c rgb) {
	r := cv.picture.pixels(units)
	cv.fillPixels(r.Union(image.Rectangle{r.Min, r.Min.Add(image.Pt(1, 1))}), uint32(c))
}

func (cv *Canvas) fillPixels(r image.Rectangle, c uint32) {
	if r = r.Intersect(cv.clip); r.Empty() {
		return
	}
	first := cv.Pix[r.Min.Y*cv.Bounds.Max.X+r.Min.X:][:r.Dx()]
	for i := range first {
		first[i] = c
	}
	for y := r.Min.Y + 1; y < r.Max.Y; y++ {
		copy(cv.Pix[y*cv.Bounds.Max.X+r.Min.X:], first)
	}
}

func (cv *Canvas) rectangle(s rectangle) {
	r := cv.picture.pixels(s.Rectangle)
	round := min(cv.picture.pixels(image.Rect(0, 0, s.radius, 0)).Dx(), r.Dx()/2, r.Dy()/2)
	cv.fillPixels(image.Rect(r.Min.X, r.Min.Y+round, r.Max.X, r.Max.Y-round), uint32(s.color))
	for y := range round {
		for _, row := range [...]int{r.Min.Y + y, r.Max.Y - 1 - y} {
			cv.fillPixels(image.Rect(r.Min.X+round, row, r.Max.X-round, row+1), uint32(s.color))
			for x := range round {
				cover := float64(round) + 0.5 - math.Hypot(float64(round-x)-0.5, float64(round-y)-0.5)
				alpha := uint8(math.Round(min(max(cover, 0), 1)*4) * 255 / 4)
				for _, col := range [...]int{r.Min.X + x, r.Max.X - 1 - x} {
					if alpha >= 127 && cv.Pix[row*cv.Bounds.Max.X+col] == Clear { // which is covered whole or not at all
						cv.fillPixels(image.Rect(col, row, col+1, row+1), uint32(s.color))
					}
					cv.blend(col, row, s.color, alpha)
				}
			}
		}
	}
}

// blend mixes c into one pixel, unless that is clear: a GIF could not make it so again.
func (cv *Canvas) blend(x, y int, c rgb, alpha uint8) {
	if at := y*cv.Bounds.Max.X + x; image.Pt(x, y).In(cv.clip) && cv.Pix[at] != Clear {
		cv.Pix[at] = uint32(c.over(rgb(cv.Pix[at]), alpha))
	}
}

// A ColorIndex numbers the colours of pixels in the order in which it meets them. Its zero value is ready.
type ColorIndex struct {
	Colors  []uint32
	numbers map[uint32]int32
	recent  [1024]int32 // saves most look-ups in numbers
}

// Of returns the number of a colour.
func (x *ColorIndex) Of(c uint32) int32 {
	slot := &x.recent[c*0x9e3779b1>>22]
	if int(*slot) < len(x.Colors) && x.Colors[*slot] == c {
		return *slot
	}
	n, known := x.numbers[c]
	if !known {
		if x.numbers == nil {
			x.numbers = map[uint32]int32{}
		}
		n = int32(len(x.Colors))
		x.Colors, x.numbers[c] = append(x.Colors, c), n
	}
	*slot = n
	return n
}
