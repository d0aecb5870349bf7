package render

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"sync"

	"github.com/skhost/skhost/term/vt"
)

// PNG writes the screen as a picture, at 10 by 19 pixels a cell. A character that
// the embedded font lacks comes from a system font, or else shows as a hollow box;
// the first such character takes a moment, to look through the font folders.
// A picture of more than 50 million pixels is refused.
func PNG(w io.Writer, s *vt.Screen) error { return still(s).png(w, s) }

func (p *Picture) png(w io.Writer, s *vt.Screen) error {
	cv, err := p.NewCanvas()
	if err != nil {
		return err
	}
	defer sparePixels.Put(&cv.Pix)
	cv.Draw(Frame{Screen: s})
	encoder := png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &encoderBuffers}
	return encoder.Encode(w, cv.image())
}

// image has a palette if 256 colours do, since such an image compresses several times faster.
func (cv *Canvas) image() image.Image {
	nrgba := func(c uint32) color.NRGBA {
		return color.NRGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 0xff * uint8(1-c>>24)}
	}
	var colors ColorIndex
	indexed := image.NewPaletted(cv.Bounds, nil)
	last, number, numbers := ^uint32(0), int32(0), indexed.Pix[:len(cv.Pix)]
	for at, c := range cv.Pix {
		if c != last {
			if last, number = c, colors.Of(c); number > 255 {
				break
			}
		}
		numbers[at] = uint8(number)
	}
	if len(colors.Colors) <= 256 {
		for _, c := range colors.Colors {
			indexed.Palette = append(indexed.Palette, nrgba(c))
		}
		return indexed
	}
	full := image.NewNRGBA(cv.Bounds)
	for at, pixel := range cv.Pix {
		c, p := nrgba(pixel), full.Pix[4*at:][:4]
		p[0], p[1], p[2], p[3] = c.R, c.G, c.B, c.A
	}
	return full
}

// bufferPool lets pictures reuse the compressor, whose tables take a megabyte.
type bufferPool struct{ pool sync.Pool }

var encoderBuffers bufferPool

func (p *bufferPool) Get() *png.EncoderBuffer {
	b, _ := p.pool.Get().(*png.EncoderBuffer)
	return b
}

func (p *bufferPool) Put(b *png.EncoderBuffer) { p.pool.Put(b) }
