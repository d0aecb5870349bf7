package luagen

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
)

// Quote returns a Lua string literal for any bytes. It is one line and safe to print:
// what a person can read stays as it is, and the rest is escaped.
func Quote(text string) string {
	quote := '"'
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") {
		quote = '\''
	}
	var b strings.Builder
	b.WriteRune(quote)
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch named := strings.IndexRune("\n\r\t\x1b", r); {
		case r == quote, r == '\\':
			b.WriteString(`\` + string(r))
		case named >= 0:
			b.WriteString(`\` + "nrte"[named:named+1])
		case size == 1 && (r < ' ' || r > '~'):
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u{%x}`, r)
		default:
			b.WriteRune(r)
		}
		text = text[size:]
	}
	b.WriteRune(quote)
	return b.String()
}

// Keywords returns Lua's reserved words, sorted.
func Keywords() []string {
	return strings.Fields("and break do else elseif end false for function goto if in local nil not or repeat return then true until while")
}

// IsName reports whether text may stand unquoted as a variable or a field.
func IsName(text string) bool {
	return text != "" && !isDigit(text[0]) && nameLength(text) == len(text) && !slices.Contains(Keywords(), text)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// nameLength counts the ASCII letters, digits and underscores that text starts with.
func nameLength(text string) (n int) {
	for n < len(text) && (isDigit(text[n]) || text[n] == '_' || 'a' <= text[n]|0x20 && text[n]|0x20 <= 'z') {
		n++
	}
	return n
}

// Key returns a string as the key of a table constructor.
func Key(name string) string {
	if IsName(name) {
		return name
	}
	return "[" + Quote(name) + "]"
}

// Value returns source that makes a value again: nil, a boolean, a number, a string, a
// pattern, or a table of those. It returns false for anything else, such as a function
// or a table that holds itself. It runs no code of a script's.
func Value(l *lua.LState, v lua.LValue) (source string, ok bool) {
	return value(l, v, nil)
}

// Call returns the source of a call of a function with these values, or false as Value does.
func Call(l *lua.LState, function string, args []lua.LValue) (source string, ok bool) {
	sources := make([]string, len(args))
	for i, arg := range args {
		if sources[i], ok = Value(l, arg); !ok {
			return "", false
		}
	}
	return call(function, sources), true
}

func value(l *lua.LState, v lua.LValue, within []*lua.LTable) (string, bool) {
	switch v := v.(type) {
	case *lua.LNilType, lua.LBool:
		return v.String(), true
	case lua.LNumber:
		return number(float64(v)), true
	case lua.LString:
		return Quote(string(v)), true
	case *lua.LUserData:
		return pattern(l, v)
	case *lua.LTable:
		if slices.Contains(within, v) {
			return "", false
		}
		return table(l, v, append(within, v))
	}
	return "", false
}

func table(l *lua.LState, t *lua.LTable, within []*lua.LTable) (string, bool) {
	var fields []string
	listed := 0
	for k, v := t.Next(lua.LNil); k != lua.LNil; k, v = t.Next(k) {
		field, ok := value(l, v, within)
		key, keyOK := value(l, k, within)
		if !ok || !keyOK {
			return "", false
		}
		if name, named := k.(lua.LString); named {
			field = Key(string(name)) + " = " + field
		} else if k == lua.LNumber(listed+1) {
			listed++
		} else {
			field = "[" + key + "] = " + field
		}
		fields = append(fields, field)
	}
	return braces(fields), true
}

// pattern relies on tostring of an sk.Matcher being the Lua that makes it.
func pattern(l *lua.LState, v *lua.LUserData) (string, bool) {
	describe, ok := l.GetMetaField(v, "__tostring").(*lua.LFunction)
	if !ok || !describe.IsG {
		return "", false
	}
	thread, _ := l.NewThread()
	text := interp.ToString(thread, v)
	return text, strings.HasPrefix(text, "sk.re") || text == "sk.EOF" || text == "sk.TIMEOUT"
}

func number(n float64) string {
	switch {
	case math.IsInf(n, 1):
		return "math.huge"
	case math.IsInf(n, -1):
		return "-math.huge"
	case math.IsNaN(n):
		return "0/0"
	case n == math.Trunc(n) && math.Abs(n) < 1e15:
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return strconv.FormatFloat(n, 'g', -1, 64)
}

func braces(fields []string) string {
	if len(fields) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}
