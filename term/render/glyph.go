package render

import (
	"image"
	"math"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

const (
	// overhang is how far, in pixels, a glyph from a font may leave its cell.
	overhang = 3
	// shades is the number of steps of smoothing. Few steps keep a picture within a palette.
	shades = 8
	// maxGlyphs bounds the cache at some tens of megabytes.
	maxGlyphs = 1 << 14
	// slant is the lean of italics, as in DejaVu Sans Mono Oblique.
	slant = 0.2
)

type glyphKey struct {
	text         string
	cols         int
	bold, italic bool
}

// dot is one inked pixel of a glyph, placed from the top left of its cell.
type dot struct {
	x, y    int8
	alpha   uint8
	colored bool // it has its own color, and does not take the text's
	color   rgb
}

// glyphCache draws each glyph once. It is safe across goroutines.
type glyphCache struct {
	mu     sync.Mutex
	glyphs map[glyphKey][]dot
	fonts  fontSet
}

var sharedGlyphs glyphCache

// get returns a glyph's pixels, which the caller must not change.
func (c *glyphCache) get(k glyphKey) []dot {
	c.mu.Lock()
	defer c.mu.Unlock()
	dots, ok := c.glyphs[k]
	if !ok {
		if c.glyphs == nil || len(c.glyphs) == maxGlyphs {
			c.glyphs = map[glyphKey][]dot{}
		}
		dots = c.rasterize(k)
		k.text = strings.Clone(k.text) // it may be part of a whole row
		c.glyphs[k] = dots
	}
	return dots
}

func (c *glyphCache) rasterize(k glyphKey) []dot {
	cell := image.Rect(0, 0, k.cols*cellWidth, cellHeight)
	chars := []rune(Printable(k.text))
	if len(chars) == 1 && isShape(chars[0]) {
		s := shapeOf(chars[0])
		ink := newInk(cell)
		ink.polygons(s.polygons...)
		return ink.dots(s.alpha, 1)
	}

	if unicode.Is(unicode.Regional_Indicator, chars[0]) {
		return c.countryCode(chars[:min(len(chars), k.cols)])
	}

	ink := newInk(cell.Inset(-overhang))
	width := float64(cell.Dx())
	base, ok := c.fonts.find(chars[0], k.bold, k.cols == 2)
	if base.bitmap != nil {
		return bitmapDots(base.bitmap, cell)
	}
	if !ok {
		ink.placeholder(width)
		return ink.dots(255, 1)
	}
	// A glyph is centred on its columns, and shrunk if it is too wide for them.
	place := placement{scale: min(1, (width+1)/max(base.advance, 1))}
	place.x = (width - base.advance*place.scale) / 2
	place.y = baseline - (1-place.scale)*cellHeight/4
	if k.italic {
		place.slant = slant
	}
	ink.outline(base.segments, place)
	if k.bold && !base.bold {
		beside := place
		beside.x += 0.6
		ink.outline(base.segments, beside)
	}

	top := pixels(base.segments.Bounds().Min.Y)
	for _, r := range chars[1:] {
		if r == '\u200d' {
			break // of a joined emoji, only the first part fits
		}
		if !unicode.Is(unicode.M, r) || unicode.Is(unicode.Variation_Selector, r) {
			continue
		}
		if mark, ok := c.fonts.find(r, k.bold, false); ok {
			box, at := mark.segments.Bounds(), place
			at.x = (width - pixels(box.Min.X+box.Max.X)*at.scale) / 2
			if pixels(box.Max.Y) < -fontSize/2 { // an accent clears a capital or another accent
				lift := max(0, pixels(box.Max.Y)-top+1)
				at.y, top = at.y-lift, pixels(box.Min.Y)-lift
			}
			ink.outline(mark.segments, at)
		}
	}
	return ink.dots(255, 0.75) // unhinted text looks thin unless its edges are darkened
}

// countryCode draws a flag as its letters, since a font has it only as a ligature.
func (c *glyphCache) countryCode(indicators []rune) []dot {
	var dots []dot
	for i, r := range indicators {
		if !unicode.Is(unicode.Regional_Indicator, r) {
			break
		}
		for _, d := range c.rasterize(glyphKey{text: string('A' + r - '🇦'), cols: 1, bold: true}) {
			d.x += int8(i * cellWidth)
			dots = append(dots, d)
		}
	}
	return dots
}

func pixels(v fixed.Int26_6) float64 { return float64(v) / 64 }

// placement maps an outline, whose origin is on the baseline, into a cell.
type placement struct{ x, y, scale, slant float64 }

// ink gathers the outlines of one glyph, clipped to bounds.
type ink struct {
	*vector.Rasterizer
	bounds image.Rectangle
}

func newInk(bounds image.Rectangle) ink {
	return ink{vector.NewRasterizer(bounds.Dx(), bounds.Dy()), bounds}
}

func (k ink) at(x, y float64) (float32, float32) {
	return float32(x - float64(k.bounds.Min.X)), float32(y - float64(k.bounds.Min.Y))
}

func (k ink) polygons(polygons ...polygon) {
	for _, poly := range polygons {
		k.MoveTo(k.at(poly[0].x, poly[0].y))
		for _, p := range poly[1:] {
			k.LineTo(k.at(p.x, p.y))
		}
		k.ClosePath()
	}
}

// placeholder draws the hollow box that stands for a glyph that no font has.
func (k ink) placeholder(width float64) {
	const top, bottom = 3, baseline + 1
	k.polygons(rect(1, top, width-1, bottom), rect(width-2, top+1, 2, bottom-1)) // the second winds backwards
}

func (k ink) outline(segments sfnt.Segments, place placement) {
	for _, s := range segments {
		var x, y [3]float32
		for i, p := range s.Args {
			px, py := pixels(p.X)*place.scale, pixels(p.Y)*place.scale
			x[i], y[i] = k.at(place.x+px-(py+fontSize/4)*place.slant, place.y+py)
		}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			k.ClosePath()
			k.MoveTo(x[0], y[0])
		case sfnt.SegmentOpLineTo:
			k.LineTo(x[0], y[0])
		case sfnt.SegmentOpQuadTo:
			k.QuadTo(x[0], y[0], x[1], y[1])
		case sfnt.SegmentOpCubeTo:
			k.CubeTo(x[0], y[0], x[1], y[1], x[2], y[2])
		}
	}
	k.ClosePath()
}

// dots returns the inked pixels, with full cover as alpha. A gamma below 1 thickens edges.
func (k ink) dots(alpha uint8, gamma float64) []dot {
	mask := image.NewAlpha(k.Bounds())
	k.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	var dots []dot
	for i, cover := range mask.Pix {
		if cover == 0 {
			continue
		}
		if shade := int(math.Round(shades * math.Pow(float64(cover)/255, gamma))); shade > 0 {
			at := k.bounds.Min.Add(image.Pt(i%mask.Stride, i/mask.Stride))
			dots = append(dots, dot{x: int8(at.X), y: int8(at.Y), alpha: uint8(shade * int(alpha) / shades)})
		}
	}
	return dots
}
