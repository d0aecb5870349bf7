package render

import "slices"

// The weights of an arm of a box-drawing character.
const (
	none = iota
	light
	heavy
	double
)

// lineArms gives the weights of the left, upper, right and lower arms of each
// character from U+2500 on.
const lineArms = "" +
	"1010 2020 0101 0202 1010 2020 0101 0202 1010 2020 0101 0202 0011 0021 0012 0022 " + // ─━│┃┄┅┆┇┈┉┊┋┌┍┎┏
	"1001 2001 1002 2002 0110 0120 0210 0220 1100 2100 1200 2200 0111 0121 0211 0112 " + // ┐┑┒┓└┕┖┗┘┙┚┛├┝┞┟
	"0212 0221 0122 0222 1101 2101 1201 1102 1202 2201 2102 2202 1011 2011 1021 2021 " + // ┠┡┢┣┤┥┦┧┨┩┪┫┬┭┮┯
	"1012 2012 1022 2022 1110 2110 1120 2120 1210 2210 1220 2220 1111 2111 1121 2121 " + // ┰┱┲┳┴┵┶┷┸┹┺┻┼┽┾┿
	"1211 1112 1212 2211 1221 2112 1122 2221 2122 2212 1222 2222 1010 2020 0101 0202 " + // ╀╁╂╃╄╅╆╇╈╉╊╋╌╍╎╏
	"3030 0303 0031 0013 0033 3001 1003 3003 0130 0310 0330 3100 1300 3300 0131 0313 " + // ═║╒╓╔╕╖╗╘╙╚╛╜╝╞╟
	"0333 3101 1303 3303 3031 1013 3033 3130 1310 3330 3131 1313 3333 0011 1001 1100 " + // ╠╡╢╣╤╥╦╧╨╩╪╫╬╭╮╯
	"0110 0000 0000 0000 1000 0100 0010 0001 2000 0200 0020 0002 1020 0102 2010 0201 " // ╰╱╲╳╴╵╶╷╸╹╺╻╼╽╾╿

// The pixel through which light lines run.
const (
	midX = cellWidth/2 - 1
	midY = cellHeight / 2
)

// lines returns the polygons of a box-drawing character.
func lines(r rune) []polygon {
	var arms [4]int
	for i := range arms {
		arms[i] = int(lineArms[5*int(r-0x2500)+i] - '0')
	}
	rising, falling := stroke(point{0, cellHeight}, point{cellWidth, 0}), stroke(point{0, 0}, point{cellWidth, cellHeight})
	switch {
	case r >= '┄' && r <= '┋':
		return dashes(arms, 3+int(r-'┄')/4)
	case r >= '╌' && r <= '╏':
		return dashes(arms, 2)
	case r >= '╭' && r <= '╰':
		return []polygon{roundCorner(arms)}
	case r == '╱':
		return []polygon{rising}
	case r == '╲':
		return []polygon{falling}
	case r == '╳':
		return []polygon{rising, falling}
	}
	var polygons []polygon
	for dir := range arms {
		polygons = append(polygons, arm(arms, dir)...)
	}
	return polygons
}

// arm returns the one or two bars from an edge to where they meet the other arms.
func arm(arms [4]int, dir int) []polygon {
	// The crossing arms, the one at the lower coordinate first.
	sides := [2]int{arms[1-dir%2], arms[3-dir%2]}
	reach := 0.0 // pixels past the middle one
	if max(sides[0], sides[1]) >= heavy {
		reach = 1
	}
	switch arms[dir] {
	case none:
		return nil
	case double:
		var bars []polygon
		for i, offset := range [2]float64{-1, 1} {
			if sides[i] == double {
				bars = append(bars, bar(dir, offset, 0, -1)) // an inner corner
			} else {
				bars = append(bars, bar(dir, offset, 0, reach))
			}
		}
		return bars
	}
	if sides == [2]int{double, double} && arms[(dir+2)%4] == none {
		reach = -1 // a tee stops at the nearer line
	}
	return []polygon{bar(dir, 0, float64(arms[dir]-light), reach)}
}

// bar runs from the edge in direction dir to reach pixels past the middle. It
// lies offset pixels off the middle, and is thickened by spread on each side.
func bar(dir int, offset, spread, reach float64) polygon {
	lo, hi := offset-spread, offset+spread+1
	switch dir {
	case 0:
		return rect(0, midY+lo, midX+1+reach, midY+hi)
	case 1:
		return rect(midX+lo, 0, midX+hi, midY+1+reach)
	case 2:
		return rect(midX-reach, midY+lo, cellWidth, midY+hi)
	}
	return rect(midX+lo, midY-reach, midX+hi, cellHeight)
}

func dashes(arms [4]int, n int) []polygon {
	spread := float64(max(arms[0], arms[1]) - light)
	polygons := make([]polygon, n)
	for i := range n {
		if arms[0] != none {
			polygons[i] = rect(float64(i*cellWidth/n), midY-spread, float64((i+1)*cellWidth/n-1), midY+1+spread)
		} else {
			polygons[i] = rect(midX-spread, float64(i*cellHeight/n+1), midX+1+spread, float64((i+1)*cellHeight/n-1))
		}
	}
	return polygons
}

func roundCorner(arms [4]int) polygon {
	const radius, x, y = 4, midX + 0.5, midY + 0.5
	dx, dy := float64(arms[2]-arms[0]), float64(arms[3]-arms[1])
	curve := arc(point{x + dx*radius, y + dy*radius}, -dx*radius, -dy*radius, 0, 0.25, 6)
	return stroke(slices.Concat(polygon{{x, y + dy*cellHeight/2}}, curve, polygon{{float64(arms[2] * cellWidth), y}})...)
}
