package render

import (
	"encoding/binary"
	"image"
	"image/png"
	"io"

	"golang.org/x/image/font/sfnt"
)

// maxBitmap bounds the side of an emoji's picture, in pixels.
const maxBitmap = 512

// fontData reads big-endian numbers from a font file, and 0 past its end.
type fontData struct{ io.ReaderAt }

func (d fontData) number(offset int64, size int) int64 {
	var b [4]byte
	if _, err := d.ReadAt(b[4-size:], offset); err != nil {
		return 0
	}
	return int64(binary.BigEndian.Uint32(b[:]))
}

// table returns the offset of a table in a file that holds one font, or 0.
func (d fontData) table(tag string) int64 {
	for i := range d.number(4, 2) {
		if entry := 12 + 16*i; d.number(entry, 4) == int64(binary.BigEndian.Uint32([]byte(tag))) {
			return d.number(entry+8, 4)
		}
	}
	return 0
}

// bitmap returns a glyph's picture, or nil. sfnt has no reader for the CBLC and
// CBDT tables; this one knows the formats that Noto Color Emoji uses.
func (d fontData) bitmap(glyph sfnt.GlyphIndex) image.Image {
	const (
		offsetIndex = 1  // an index of 32-bit offsets
		smallPNG    = 17 // five bytes of metrics, a length, and a PNG
	)
	index, pictures := d.table("CBLC"), d.table("CBDT")
	if index == 0 || pictures == 0 {
		return nil
	}
	ranges := index + d.number(index+8, 4) // of the first size
	for i := range min(d.number(index+16, 4), 1<<16) {
		entry := ranges + 8*i
		n := int64(glyph) - d.number(entry, 2)
		if n < 0 || int64(glyph) > d.number(entry+2, 2) {
			continue
		}
		header := ranges + d.number(entry+4, 4)
		if d.number(header, 2) != offsetIndex || d.number(header+2, 2) != smallPNG {
			return nil
		}
		start := pictures + d.number(header+4, 4) + d.number(header+8+4*n, 4)
		return decodeBitmap(io.NewSectionReader(d, start+9, d.number(start+5, 4)))
	}
	return nil
}

func decodeBitmap(data *io.SectionReader) image.Image {
	config, err := png.DecodeConfig(io.NewSectionReader(data, 0, data.Size()))
	if err != nil || max(config.Width, config.Height) > maxBitmap {
		return nil
	}
	img, err := png.Decode(data)
	if err != nil {
		return nil
	}
	return img
}

// bitmapDots fits a picture to the middle of a cell, averaging the pixels that merge.
func bitmapDots(img image.Image, cell image.Rectangle) []dot {
	from := img.Bounds().Size()
	width := min(cell.Dx(), cell.Dy()*from.X/from.Y)
	height := width * from.Y / from.X
	var dots []dot
	for y := range height {
		for x := range width {
			var r, g, b, a, n uint32
			for sy := y * from.Y / height; sy < max((y+1)*from.Y/height, y*from.Y/height+1); sy++ {
				for sx := x * from.X / width; sx < max((x+1)*from.X/width, x*from.X/width+1); sx++ {
					pr, pg, pb, pa := img.At(sx, sy).RGBA()
					r, g, b, a, n = r+pr>>8, g+pg>>8, b+pb>>8, a+pa>>8, n+1
				}
			}
			if a > 0 {
				dots = append(dots, dot{
					x: int16(x + (cell.Dx()-width)/2), y: int16(y + (cell.Dy()-height)/2), alpha: uint8(a / n),
					colored: true, color: newRGB(uint8(r*255/a), uint8(g*255/a), uint8(b*255/a)),
				})
			}
		}
	}
	return dots
}
