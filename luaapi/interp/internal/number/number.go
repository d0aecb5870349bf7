// Package number reads, writes and raises Lua numbers as PUC Lua 5.1 does.
package number

import (
	"errors"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Space is what C's isspace accepts.
const Space = " \t\n\v\f\r"

// Format returns n as C's "%.14g" does, except that every NaN is "nan".
func Format(n float64) string {
	var buf [24]byte
	return string(Append(buf[:0], n))
}

// Append appends Format(n) to b.
func Append(b []byte, n float64) []byte {
	switch {
	case n != 0 && math.Abs(n) < 1e14 && n == math.Trunc(n):
		return strconv.AppendInt(b, int64(n), 10)
	case math.IsNaN(n):
		return append(b, "nan"...)
	case math.IsInf(n, 1):
		return append(b, "inf"...)
	case math.IsInf(n, -1):
		return append(b, "-inf"...)
	}
	return strconv.AppendFloat(b, n, 'g', 14, 64)
}

// Parse reads a decimal or hexadecimal number between optional white space.
// The words "inf" and "nan" are not numbers.
func Parse(text string) (float64, bool) {
	text = strings.Trim(text, Space)
	digits := strings.TrimLeft(text, "+-")
	if digits == "" || digits[0] > '9' || strings.Contains(digits, "_") {
		return 0, false
	}
	if len(digits) > 2 && digits[1]|0x20 == 'x' && !strings.ContainsAny(digits, "pP") {
		text += "p0" // Go wants an exponent in a hexadecimal float
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}

// Mod is Lua's "%".
func Mod(a, b float64) float64 {
	return a - float64(math.Floor(a/b)*b) // the conversion keeps Go from fusing the product with the difference
}

// FromLua converts what Lua's arithmetic accepts: numbers, and strings that
// Parse reads.
func FromLua(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		return Parse(string(v))
	}
	return 0, false
}
