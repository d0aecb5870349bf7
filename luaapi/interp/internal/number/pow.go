package number

import "math"

// Pow is math.Pow, rounded as C's is. Go's can be several units in the last
// place out, which makes 27^(1/3) fall short of 3 and 10^308 differ from 1e308.
func Pow(x, y float64) float64 {
	r := math.Pow(x, y)
	size := math.Abs(r)
	exact := y == 2 || y == 0.5 || y > 0 && size < 1<<53 && x == math.Trunc(x) && y == math.Trunc(y)
	if exact || !(size >= 0x1p-1022 && size <= math.MaxFloat64) || size == 1 {
		return r
	}
	// If y·log x exceeds log r by a tiny d, the true power is r·(1+d).
	d := log(math.Abs(x)).mul(wide{y, 0}).add(log(size).mul(wide{-1, 0}))
	return math.FMA(r, d.high, r)
}

// wide is a number with twice float64's precision: the sum of its two parts.
type wide struct{ high, low float64 }

func sum(a, b float64) wide {
	s := a + b
	fromB := s - a
	return wide{s, (a - (s - fromB)) + (b - fromB)}
}

func (a wide) add(b wide) wide {
	s := sum(a.high, b.high)
	return sum(s.high, s.low+a.low+b.low)
}

func (a wide) mul(b wide) wide {
	p := float64(a.high * b.high)
	return sum(p, math.FMA(a.high, b.high, -p)+a.high*b.low+a.low*b.high)
}

func quotient(a float64, b wide) wide {
	q := a / b.high
	return wide{q, (math.FMA(-q, b.high, a) - q*b.low) / b.high}
}

// log uses log m = 2·(z + z³/3 + z⁵/5 + …), where z = (m-1)/(m+1).
func log(x float64) wide {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	z := quotient(m-1, sum(m, 1))
	square := z.mul(z)
	var series wide
	for n := 31.0; n > 9; n -= 2 { // these terms are too small to need the width
		series.high = series.high*square.high + 2/n
	}
	for n := 9.0; n > 0; n -= 2 {
		series = series.mul(square).add(quotient(2, wide{n, 0}))
	}
	const ln2High = 0x1.62e42fefa39efp-1
	return series.mul(z).add(wide{ln2High, math.Ln2 - ln2High}.mul(wide{float64(exponent), 0}))
}
