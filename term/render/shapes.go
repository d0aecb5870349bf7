package render

import (
	"math"
	"slices"
)

// A shape is a character that is drawn from geometry and not from a font, so
// that it meets its neighbours exactly. Coordinates are units within the cell.
type shape struct {
	polygons []polygon // all wind the same way
	alpha    uint8
}

type (
	point   struct{ x, y float64 }
	polygon []point
)

// branch is Powerline's version-control symbol.
const branch = 0xe0a0

func isLine(r rune) bool      { return r >= 0x2500 && r <= 0x257f }
func isBlock(r rune) bool     { return r >= 0x2580 && r <= 0x259f }
func isBraille(r rune) bool   { return r >= 0x2800 && r <= 0x28ff }
func isPowerline(r rune) bool { return r >= 0xe0b0 && r <= 0xe0bf }
func isSextant(r rune) bool   { return r >= 0x1fb00 && r <= 0x1fb3b }

// isIcon is true of the private characters, which are where Nerd Fonts keep their icons.
func isIcon(r rune) bool { return (r >= 0xe000 && r <= 0xf8ff || r >= 0xf0000) && !isShape(r) }

func isShape(r rune) bool {
	return isLine(r) || isBlock(r) || isBraille(r) || isPowerline(r) || isSextant(r) || r == branch
}

// shapeOf returns the shape of a character for which isShape holds.
func shapeOf(r rune) shape {
	s := shape{alpha: 255}
	switch {
	case isLine(r):
		s.polygons = lines(r)
	case r >= '░' && r <= '▓':
		s.polygons, s.alpha = block('█'), uint8(r-'░'+1)*64
	case isBlock(r):
		s.polygons = block(r)
	case isBraille(r):
		s.polygons = braille(r)
	case isPowerline(r):
		s.polygons = []polygon{powerline(r)}
	case r == branch:
		s.polygons = []polygon{rect(2, 2, 3, 17), stroke(point{2.5, 14}, point{3.5, 12}, point{6.5, 10}, point{7.5, 8}, point{7.5, 6}), {{7.5, 2}, {10, 6}, {5, 6}}}
	default:
		// The range leaves out the empty pattern and the two half blocks.
		bits := int(r-0x1fb00) + 1
		s.polygons = mosaic(bits+(bits-1)/20, 3)
	}
	return s
}

func rect(x0, y0, x1, y1 float64) polygon { return polygon{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}} }

// part is a rectangle given in fractions of the cell, snapped to pixels.
func part(x0, y0, x1, y1 float64) polygon {
	return rect(math.Round(x0*cellWidth), math.Round(y0*cellHeight), math.Round(x1*cellWidth), math.Round(y1*cellHeight))
}

// stroke returns the outline of a line one pixel thick through points.
func stroke(points ...point) polygon {
	n := len(points)
	outline := make(polygon, 2*n)
	for i, p := range points {
		from, to := points[max(i-1, 0)], points[min(i+1, n-1)]
		dx, dy := to.x-from.x, to.y-from.y
		scale := 0.55 / math.Hypot(dx, dy)
		outline[i] = point{p.x + dy*scale, p.y - dx*scale}
		outline[2*n-1-i] = point{p.x - dy*scale, p.y + dx*scale}
	}
	return outline
}

// arc returns points on an ellipse. Angles are in turns, clockwise from the right.
func arc(center point, rx, ry, from, to float64, steps int) polygon {
	points := make(polygon, steps+1)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * (from + (to-from)*float64(i)/float64(steps)))
		points[i] = point{center.x + rx*cos, center.y + ry*sin}
	}
	return points
}

func block(r rune) []polygon {
	switch {
	case r == '▀':
		return []polygon{part(0, 0, 1, 0.5)}
	case r <= '█':
		return []polygon{part(0, float64('█'-r)/8, 1, 1)}
	case r <= '▏':
		return []polygon{part(0, 0, float64('▐'-r)/8, 1)}
	case r == '▐':
		return []polygon{part(0.5, 0, 1, 1)}
	case r == '▔':
		return []polygon{part(0, 0, 1, 1.0/8)}
	case r == '▕':
		return []polygon{part(7.0/8, 0, 1, 1)}
	}
	return mosaic([...]int{4, 8, 1, 13, 9, 7, 11, 2, 6, 14}[r-'▖'], 2)
}

// mosaic fills the tiles of a grid two wide whose bits are set, in reading order.
func mosaic(bits, rows int) []polygon {
	var tiles []polygon
	for i := range 2 * rows {
		if bits>>i&1 != 0 {
			x, y := float64(i%2), float64(i/2)
			tiles = append(tiles, part(x/2, y/float64(rows), (x+1)/2, (y+1)/float64(rows)))
		}
	}
	return tiles
}

func braille(r rune) []polygon {
	var dots []polygon
	for i, center := range [8]point{{2.5, 2.5}, {2.5, 7.5}, {2.5, 11.5}, {7.5, 2.5}, {7.5, 7.5}, {7.5, 11.5}, {2.5, 16.5}, {7.5, 16.5}} {
		if r>>i&1 != 0 {
			dots = append(dots, arc(center, 1.6, 1.6, 0, 7.0/8, 7))
		}
	}
	return dots
}

// powerline returns a separator. They come in fours: solid, its outline, and
// the mirror images of both.
func powerline(r rune) polygon {
	const w, h = cellWidth, cellHeight
	var edge, back polygon
	switch r &^ 3 {
	case 0xe0b0:
		edge = polygon{{0, 0}, {w, h / 2.0}, {0, h}}
	case 0xe0b4:
		edge = arc(point{0, h / 2.0}, w-0.5, h/2.0, -0.25, 0.25, 16)
	case 0xe0b8:
		edge, back = polygon{{0, 0}, {w, h}}, polygon{{0, h}}
	default:
		edge, back = polygon{{w, 0}, {0, h}}, polygon{{0, 0}}
	}
	p := slices.Concat(edge, back)
	if r&1 != 0 {
		p = stroke(edge...)
	}
	if r&2 != 0 {
		for i := range p {
			p[i].x = w - p[i].x
		}
	}
	return p
}
