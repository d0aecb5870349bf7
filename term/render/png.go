package render

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"sync"

	"github.com/skhost/skhost/term/vt"
)

// maxPNGCells bounds a picture's memory at about 200 MB. It is several times
// what an 8K display shows.
const maxPNGCells = 250_000

// PNG writes the screen as a picture, at 10 by 19 pixels a cell. A character that
// the embedded font lacks comes from a system font, or else shows as a hollow box;
// the first such character takes a moment, to look through the font folders.
// A screen of more than 250,000 cells is refused.
func PNG(w io.Writer, s *vt.Screen) error {
	if s.Cols*s.Rows > maxPNGCells {
		return fmt.Errorf("a %dx%d screen is too large for a PNG: the limit is %d cells", s.Cols, s.Rows, maxPNGCells)
	}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &encoderBuffers}
	return encoder.Encode(w, draw(s).image())
}

// canvas holds pixels as indexes into a palette for as long as 256 colours do,
// since such an image compresses several times faster, and in full after that.
type canvas struct {
	bounds  image.Rectangle
	indexed *image.Paletted
	colors  []rgb
	indexes map[rgb]uint8
	full    *image.RGBA
	// recent saves most look-ups in indexes.
	recent [256]struct {
		c     rgb
		index uint8
		set   bool
	}
}

func draw(s *vt.Screen) *canvas {
	width, height := pictureSize(s)
	cv := &canvas{bounds: image.Rect(0, 0, width, height), colors: []rgb{defaultBg}, indexes: map[rgb]uint8{defaultBg: 0}}
	cv.indexed = image.NewPaletted(cv.bounds, nil)
	// Backgrounds go first, so that none covers a glyph that leans out of its cell.
	for row := 1; row <= s.Rows; row++ {
		for st := range stretches(s, row) {
			if st.bg != defaultBg {
				cv.fill(st.bounds(row), st.bg)
			}
		}
	}
	for row := 1; row <= s.Rows; row++ {
		for st := range stretches(s, row) {
			for _, p := range st.cells {
				if p.text == " " || st.has(vt.Hidden) {
					continue
				}
				x, y := corner(row, p.col)
				for _, d := range sharedGlyphs.get(glyphKey{p.text, p.cols, st.has(vt.Bold), st.has(vt.Italic)}) {
					if !d.colored {
						d.color = st.fg
					}
					cv.blend(x+int(d.x), y+int(d.y), d.color, d.alpha)
				}
			}
			st.rules(row, cv.fill)
		}
	}
	return cv
}

// index returns the palette entry for c. It reports false once the canvas is in full colour.
func (cv *canvas) index(c rgb) (uint8, bool) {
	if cv.full != nil {
		return 0, false
	}
	slot := &cv.recent[uint32(c)*0x9e3779b1>>24]
	if slot.set && slot.c == c {
		return slot.index, true
	}
	i, ok := cv.indexes[c]
	if !ok {
		if len(cv.colors) == 256 {
			cv.expand()
			return 0, false
		}
		i = uint8(len(cv.colors))
		cv.colors, cv.indexes[c] = append(cv.colors, c), i
	}
	slot.c, slot.index, slot.set = c, i, true
	return i, true
}

func (cv *canvas) expand() {
	cv.full = image.NewRGBA(cv.bounds)
	for at, i := range cv.indexed.Pix {
		cv.setFull(at, cv.colors[i])
	}
	cv.indexed = nil
}

func (cv *canvas) setFull(at int, c rgb) {
	p := cv.full.Pix[4*at : 4*at+4]
	p[0], p[1], p[2] = c.parts()
	p[3] = 0xff
}

func (cv *canvas) fill(r image.Rectangle, c rgb) {
	i, indexed := cv.index(c)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		start := y * cv.bounds.Dx()
		for at := start + r.Min.X; at < start+r.Max.X; at++ {
			if indexed {
				cv.indexed.Pix[at] = i
			} else {
				cv.setFull(at, c)
			}
		}
	}
}

// blend mixes c into one pixel. The margin leaves room for any glyph's overhang.
func (cv *canvas) blend(x, y int, c rgb, alpha uint8) {
	at := y*cv.bounds.Dx() + x
	if cv.full == nil {
		c = c.over(cv.colors[cv.indexed.Pix[at]], alpha)
	} else {
		p := cv.full.Pix[4*at:]
		c = c.over(newRGB(p[0], p[1], p[2]), alpha)
	}
	if i, ok := cv.index(c); ok {
		cv.indexed.Pix[at] = i
	} else {
		cv.setFull(at, c)
	}
}

func (cv *canvas) image() image.Image {
	if cv.full != nil {
		return cv.full
	}
	for _, c := range cv.colors {
		r, g, b := c.parts()
		cv.indexed.Palette = append(cv.indexed.Palette, color.RGBA{r, g, b, 0xff})
	}
	return cv.indexed
}

// bufferPool lets pictures reuse the compressor, whose tables take a megabyte.
type bufferPool struct{ pool sync.Pool }

var encoderBuffers bufferPool

func (p *bufferPool) Get() *png.EncoderBuffer {
	b, _ := p.pool.Get().(*png.EncoderBuffer)
	return b
}

func (p *bufferPool) Put(b *png.EncoderBuffer) { p.pool.Put(b) }
