package interp

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// conversion is one %-directive of string.format. Go's fmt differs from C's
// printf in many corners, and counts runes where C counts bytes.
type conversion struct {
	flags     string
	width     int
	precision int // -1 if absent
	verb      byte
}

func stringFormat(l *lua.LState) int {
	format := stringArg(l, 1)
	var out strings.Builder
	out.Grow(len(format) + 16)
	for arg := 2; ; {
		plain, rest, found := strings.Cut(format, "%")
		out.WriteString(plain)
		if !found {
			return push(l, lua.LString(out.String()))
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			out.WriteByte('%')
			continue
		}
		if arg > l.GetTop() {
			argError(l, arg, "no value")
		}
		var c conversion
		c, format = parseConversion(l, rest)
		write(l, &out, c.format(l, arg))
		arg++
	}
}

func parseConversion(l *lua.LState, text string) (c conversion, rest string) {
	rest = strings.TrimLeft(text, "-+ #0")
	c.flags, c.precision = text[:len(text)-len(rest)], -1
	if len(c.flags) > 5 {
		l.RaiseError("invalid format (repeated flags)")
	}
	digits := func() (n int) {
		// PUC Lua stops at two digits, but terminals are wider than 99 columns.
		for count := 0; rest != "" && '0' <= rest[0] && rest[0] <= '9'; count++ {
			if count == 4 {
				l.RaiseError("invalid format (width or precision too long)")
			}
			n, rest = n*10+int(rest[0]-'0'), rest[1:]
		}
		return n
	}
	c.width = digits()
	if strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		c.precision = digits()
	}
	if rest == "" {
		l.RaiseError("invalid option '%s' to 'format'", "%")
	}
	c.verb = rest[0]
	return c, rest[1:]
}

func (c conversion) has(flag byte) bool { return strings.IndexByte(c.flags, flag) >= 0 }

func (c conversion) format(l *lua.LState, arg int) string {
	switch c.verb {
	case 's':
		text := ToString(l, l.Get(arg))
		if c.precision >= 0 {
			text = text[:min(len(text), c.precision)]
		}
		return c.pad("", text, false)
	case 'q':
		return quote(stringArg(l, arg))
	case 'c':
		return c.pad("", string([]byte{byte(intArg(l, arg))}), false)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		n := math.Trunc(numberArg(l, arg))
		if signed := c.verb == 'd' || c.verb == 'i'; !(n >= -1<<63 && (n < 1<<63 || !signed && n < 1<<64)) {
			argError(l, arg, "number has no integer representation")
		}
		return c.integer(n)
	case 'e', 'E', 'f', 'g', 'G':
		return c.float(numberArg(l, arg))
	}
	l.RaiseError("invalid option '%%%s' to 'format'", []byte{c.verb})
	return ""
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has('+'):
		return "+"
	case c.has(' '):
		return " "
	}
	return ""
}

// pad fills the width; with zeros after the prefix, if they are asked for and allowed.
func (c conversion) pad(prefix, text string, zeros bool) string {
	gap := c.width - len(prefix) - len(text)
	switch {
	case gap <= 0:
		return prefix + text
	case c.has('-'):
		return prefix + text + strings.Repeat(" ", gap)
	case zeros && c.has('0'):
		return prefix + strings.Repeat("0", gap) + text
	}
	return strings.Repeat(" ", gap) + prefix + text
}

func (c conversion) integer(n float64) string {
	prefix, base, bits := "", 10, uint64(math.Abs(n))
	if c.verb == 'd' || c.verb == 'i' {
		prefix = c.sign(n < 0)
	} else if n < 0 {
		bits = -bits
	}
	switch c.verb {
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; c.has('#') && bits != 0 {
			prefix = "0" + string(c.verb)
		}
	}
	digits := strconv.FormatUint(bits, base)
	if c.precision == 0 && bits == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(0, c.precision-len(digits))) + digits
	if c.verb == 'o' && c.has('#') && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	} else if c.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return c.pad(prefix, digits, c.precision < 0)
}

func (c conversion) float(n float64) string {
	sign, size := c.sign(math.Signbit(n) && !math.IsNaN(n)), math.Abs(n)
	if math.IsInf(n, 0) || math.IsNaN(n) {
		word := FormatNumber(size)
		if c.verb < 'a' {
			word = strings.ToUpper(word)
		}
		return c.pad(sign, word, false)
	}
	precision := c.precision
	if precision < 0 {
		precision = 6
	} else if precision == 0 && c.verb|0x20 == 'g' {
		precision = 1
	}
	if c.has('#') {
		return c.pad(sign, fmt.Sprintf("%#.*"+string(c.verb), precision, size), true)
	}
	return c.pad(sign, strconv.FormatFloat(size, c.verb, precision, 64), true)
}

// quote is %q.
func quote(text string) string {
	b := append(make([]byte, 0, len(text)+2), '"')
	for _, c := range []byte(text) {
		switch c {
		case '"', '\\', '\n':
			b = append(b, '\\', c)
		case '\r':
			b = append(b, `\r`...)
		case 0:
			b = append(b, `\000`...)
		default:
			b = append(b, c)
		}
	}
	return string(append(b, '"'))
}
