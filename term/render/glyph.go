package render

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

const (
	// overhang is how far, in units, a glyph from a font may leave its cell.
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
	roomy        bool // it is an icon, and the next cell is blank
}

// dot is one inked pixel of a glyph, placed from the top left of its cell.
type dot struct {
	x, y    int16
	alpha   uint8
	colored bool // it has its own color, and does not take the text's
	color   rgb
}

// glyphCache draws each glyph once. It is safe across goroutines.
type glyphCache struct {
	mu     sync.Mutex
	glyphs map[glyphKey][]dot
	fonts  fontSet
	cell   image.Point     // in pixels; zero is the default
	icons  map[rune]string // for iconPath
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
		ink := c.newInk(cell)
		ink.polygons(ink.snapped(s.polygons)...)
		return ink.dots(s.alpha, 1)
	}

	if unicode.Is(unicode.Regional_Indicator, chars[0]) {
		return c.countryCode(chars[:min(len(chars), k.cols)])
	}

	if k.roomy {
		cell.Max.X += cellWidth / 2
	}
	ink := c.newInk(cell.Inset(-overhang))
	width := float64(cell.Dx())
	base, ok := c.fonts.find(chars[0], k.bold, k.cols == 2)
	if base.bitmap != nil {
		return bitmapDots(base.bitmap, scaled(cell, c.cellSize()))
	}
	if !ok {
		ink.placeholder(width)
		return ink.dots(255, 1)
	}
	place := base.placed(width, isIcon(chars[0]))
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

// placed centres a glyph on its columns, and shrinks it if it is too wide for them. An icon goes by its ink, which its advance may not hold.
func (g glyph) placed(width float64, icon bool) placement {
	left, extent := 0.0, g.advance
	if box := g.segments.Bounds(); icon {
		left, extent = pixels(box.Min.X), pixels(box.Max.X-box.Min.X)
	}
	scale := min(1, (width+1)/max(extent, 1))
	return placement{x: (width-extent*scale)/2 - left*scale, y: baseline - (1-scale)*cellHeight/4, scale: scale}
}

// iconPath returns an icon as the path of an SVG, or "" if no font has it.
func (c *glyphCache) iconPath(r rune) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if path, known := c.icons[r]; known {
		return path
	}
	g, _ := c.fonts.find(r, false, false)
	var path []byte
	place := g.placed(cellWidth+overhang/2, true)
	for _, s := range g.segments {
		path = append(path, "MLQC"[s.Op])
		for _, p := range s.Args[:max(s.Op, 1)] {
			path = fmt.Appendf(path, "%.2f %.2f ", place.x+pixels(p.X)*place.scale, place.y+pixels(p.Y)*place.scale)
		}
	}
	if c.icons == nil {
		c.icons = map[rune]string{}
	}
	c.icons[r] = string(path)
	return c.icons[r]
}

func (c *glyphCache) cellSize() image.Point { return cmp.Or(c.cell, image.Pt(cellWidth, cellHeight)) }

// scaled converts units to pixels, for cells of this size.
func scaled(r image.Rectangle, cell image.Point) image.Rectangle {
	at := func(p image.Point) image.Point {
		return image.Pt(int(math.Floor(float64(p.X*cell.X)/cellWidth+0.5)), int(math.Floor(float64(p.Y*cell.Y)/cellHeight+0.5)))
	}
	return image.Rectangle{at(r.Min), at(r.Max)}
}

// countryCode draws a flag as its letters, since a font has it only as a ligature.
func (c *glyphCache) countryCode(indicators []rune) []dot {
	var dots []dot
	for i, r := range indicators {
		if !unicode.Is(unicode.Regional_Indicator, r) {
			break
		}
		for _, d := range c.rasterize(glyphKey{text: string('A' + r - '🇦'), cols: 1, bold: true}) {
			d.x += int16(i * c.cellSize().X)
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
	bounds image.Rectangle // in pixels
	scale  point           // pixels for each unit
}

func (c *glyphCache) newInk(units image.Rectangle) ink {
	cell := c.cellSize()
	bounds := scaled(units, cell)
	return ink{vector.NewRasterizer(bounds.Dx(), bounds.Dy()), bounds, point{float64(cell.X) / cellWidth, float64(cell.Y) / cellHeight}}
}

func (k ink) at(x, y float64) (float32, float32) {
	return float32(x*k.scale.x - float64(k.bounds.Min.X)), float32(y*k.scale.y - float64(k.bounds.Min.Y))
}

// snapped moves the sides of rectangles to whole pixels, so that lines and blocks are sharp at any size.
func (k ink) snapped(polygons []polygon) []polygon {
	snap := func(from, to, scale float64) (float64, float64) {
		start := math.Round(from * scale)
		return start / scale, max(math.Round(to*scale), start+1) / scale
	}
	for i, p := range polygons {
		if len(p) == 4 && slices.Equal(p, rect(p[0].x, p[0].y, p[2].x, p[2].y)) {
			x0, x1 := snap(p[0].x, p[2].x, k.scale.x)
			y0, y1 := snap(p[0].y, p[2].y, k.scale.y)
			polygons[i] = rect(x0, y0, x1, y1)
		}
	}
	return polygons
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
			dots = append(dots, dot{x: int16(at.X), y: int16(at.Y), alpha: uint8(shade * int(alpha) / shades)})
		}
	}
	return dots
}
