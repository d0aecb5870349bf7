package compile

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skhost/skhost/luaapi/interp/internal/number"
)

// floorDivision stands for "//", which the parser lacks: a//b is parsed as
// a/floorDivision/b, with the same precedence.
const floorDivision = "skhost__floor__division"

// mender rewrites source into text that gopher-lua's lexer reads rightly, with
// every token on its own line still. It also notes what the parser forgets.
type mender struct {
	strings.Builder
	rest        string // the source not yet read
	line        int
	methodLines []int
	open        []opener
}

// opener is a block or bracket that has not been closed.
type opener struct {
	token, closer string
	line          int
}

func mend(source string) *mender {
	source = strings.TrimPrefix(source, "\xef\xbb\xbf")
	if strings.HasPrefix(source, "\xff\xfe") || strings.HasPrefix(source, "\xfe\xff") {
		fail(1, "the source is in UTF-16; save it as UTF-8")
	}
	if strings.Contains(source, "\r") {
		source = strings.NewReplacer("\r\n", "\n", "\n\r", "\n", "\r", "\n").Replace(source)
	}
	m := &mender{rest: source, line: 1}
	m.Grow(len(source))
	if strings.HasPrefix(source, "#") {
		m.skipLine()
	}
	for m.rest != "" {
		m.token()
	}
	if strings.HasSuffix(source, "\n") {
		m.line--
	}
	return m
}

// take consumes n bytes.
func (m *mender) take(n int) string {
	text := m.rest[:n]
	m.rest = m.rest[n:]
	m.line += strings.Count(text, "\n")
	return text
}

// span returns the length of the run of wanted bytes that begins at from.
func (m *mender) span(from int, wanted func(byte) bool) int {
	n := from
	for n < len(m.rest) && wanted(m.rest[n]) {
		n++
	}
	return n - from
}

func (m *mender) skipLine() { m.take(m.span(0, func(c byte) bool { return c != '\n' })) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isHex(c byte) bool   { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isWord(c byte) bool  { return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func (m *mender) token() {
	c, two := m.rest[0], m.rest[:min(2, len(m.rest))]
	switch {
	case c == '\f' || c == '\v':
		m.take(1)
		m.WriteByte(' ')
	case isDigit(c) || c == '.' && len(two) == 2 && isDigit(two[1]):
		m.number()
	case isWord(c):
		m.WriteString(m.nest(m.take(m.span(0, isWord))))
	case c == '"' || c == '\'':
		m.shortString()
	case two == "--":
		m.take(2)
		if text, ok := m.longBracket("comment"); ok {
			m.WriteString(" " + strings.Repeat("\n", strings.Count(text, "\n")))
		} else {
			m.skipLine()
		}
	case two == "[[" || two == "[=":
		text, ok := m.longBracket("string")
		if !ok {
			fail(m.line, "invalid long string delimiter near '[='")
		}
		if n := len(m.open); two == "[[" && strings.HasPrefix(m.rest, "]") && (n == 0 || m.open[n-1].closer != "]") {
			fail(m.line, "unexpected symbol near ']': a [[...]] string ends at the first ']]'; for text that ends in ']', write [=[...]=]")
		}
		m.WriteString(text)
	case two == "//":
		m.take(2)
		m.WriteString("/" + floorDivision + "/")
	case two == "::" || two == ".." || two == "~=":
		m.WriteString(m.take(2))
	case c == ':':
		m.methodLines = append(m.methodLines, m.line+strings.Count(m.rest[1:1+m.span(1, isSpace)], "\n"))
		m.WriteString(m.take(1))
	default:
		m.checkSymbol(two)
		m.WriteString(m.nest(m.take(1)))
	}
}

// checkSymbol refuses what is not Lua, with a hint for habits from elsewhere.
func (m *mender) checkSymbol(two string) {
	switch two {
	case "!=":
		fail(m.line, "unexpected symbol near '!='; Lua writes it as '~='")
	case "&&", "||":
		fail(m.line, "unexpected symbol near '%s'; Lua writes 'and' and 'or'", two)
	case "+=", "-=", "*=", "/=":
		fail(m.line, "unexpected symbol near '%s'; write it out, as in 'x = x %c 1'", two, two[0])
	case "<<", ">>":
		fail(m.line, "there is no '%s' operator; use the bit32 library", two)
	}
	switch c := two[0]; {
	case c == '&' || c == '|' || c == '~':
		fail(m.line, "there is no '%c' operator; use the bit32 library", c)
	case !isSpace(c) && strings.IndexByte("+-*/%^#=<>(){}[];,.", c) < 0:
		_, size := utf8.DecodeRuneInString(m.rest)
		fail(m.line, "unexpected symbol near '%s'", printable(m.rest[:size]))
	}
}

// nest tracks blocks and brackets, to say which one is left open at the end.
func (m *mender) nest(token string) string {
	closer := ""
	switch token {
	case "function", "if", "do":
		closer = "end"
	case "repeat":
		closer = "until"
	case "(":
		closer = ")"
	case "{":
		closer = "}"
	case "[":
		closer = "]"
	}
	if n := len(m.open); closer != "" {
		if n >= maxBrackets {
			fail(m.line, "chunk has too many syntax levels (the limit is %d)", maxBrackets)
		}
		m.open = append(m.open, opener{token, closer, m.line})
	} else if n > 0 && m.open[n-1].closer == token {
		m.open = m.open[:n-1]
	}
	return token
}

// number copies a numeral in a form that the lexer takes as one token.
func (m *mender) number() {
	exponent, n := byte('e'), 0
	if len(m.rest) > 1 && m.rest[1]|0x20 == 'x' {
		exponent = 'p'
	}
	for ; n < len(m.rest); n++ {
		c := m.rest[n]
		signed := (c == '+' || c == '-') && m.rest[n-1]|0x20 == exponent
		if !isWord(c) && c != '.' && !signed {
			break
		}
	}
	text := m.take(n)
	value, ok := number.Parse(text)
	if !ok {
		fail(m.line, "malformed number near '%.40s'", text)
	}
	if exponent == 'p' && strings.ContainsAny(text, ".pP") {
		text = strings.Replace(strconv.FormatFloat(value, 'g', -1, 64), "+Inf", "1e999", 1)
	}
	m.WriteString(text)
}

// longBracket consumes [==[...]==], if the text begins with one.
func (m *mender) longBracket(what string) (string, bool) {
	level := m.span(1, func(c byte) bool { return c == '=' })
	if len(m.rest) < level+2 || m.rest[0] != '[' || m.rest[level+1] != '[' {
		return "", false
	}
	end := strings.Index(m.rest, "]"+m.rest[1:level+1]+"]")
	if end < 0 {
		panic(&Error{Line: m.line, Message: "unfinished long " + what, Incomplete: true})
	}
	return m.take(end + level + 2), true
}

func (m *mender) shortString() {
	first, quote := m.line, m.rest[0]
	m.WriteString(m.take(1))
	continued := false // the last thing read was an escape that asks for more lines
	for {
		plain := m.take(m.span(0, func(c byte) bool { return c != quote && c != '\\' && c != '\n' }))
		m.WriteString(plain)
		if m.rest == "" || m.rest[0] == '\n' {
			panic(&Error{Line: m.line, Message: "unfinished string", Incomplete: m.rest == "" && continued && plain == ""})
		}
		if m.rest[0] == quote {
			break
		}
		m.take(1)
		continued = m.rest == "" || m.rest[0] == '\n' || m.rest[0] == 'z'
		for _, b := range []byte(m.escape()) {
			fmt.Fprintf(m, `\%03d`, b)
		}
	}
	m.WriteString(m.take(1) + strings.Repeat("\n", m.line-first))
}

// escape consumes what follows a backslash, and returns the bytes that it
// means. gopher-lua, like Lua 5.1, reads "\x1b" as x1b and "\d" as d.
func (m *mender) escape() string {
	if m.rest == "" {
		return ""
	}
	const names, meanings = "abefnrtv\\\"'\n", "\a\b\x1b\f\n\r\t\v\\\"'\n"
	c := m.rest[0]
	if i := strings.IndexByte(names, c); i >= 0 {
		m.take(1)
		return meanings[i : i+1]
	}
	switch {
	case c == 'z':
		m.take(1 + m.span(1, isSpace))
		return ""
	case c == 'x':
		if m.span(1, isHex) < 2 {
			fail(m.line, `'\x' needs two hexadecimal digits, as in \x1b`)
		}
		b, _ := strconv.ParseUint(m.take(3)[1:], 16, 8)
		return string([]byte{byte(b)})
	case c == 'u':
		n := m.span(2, isHex)
		if !strings.HasPrefix(m.rest, "u{") || n == 0 || !strings.HasPrefix(m.rest[2+n:], "}") {
			fail(m.line, `'\u' needs hexadecimal digits in braces, as in \u{20ac}`)
		}
		digits := m.take(n + 3)[2 : 2+n]
		r, err := strconv.ParseInt(digits, 16, 32)
		if err != nil || !utf8.ValidRune(rune(r)) {
			fail(m.line, `'\u{%.10s}' is not a Unicode character`, digits)
		}
		return string(rune(r))
	case isDigit(c):
		digits := m.take(min(3, m.span(0, isDigit)))
		b, _ := strconv.Atoi(digits)
		if digits == "033" {
			fail(m.line, `'\033' is "!", because Lua's escapes are decimal; write \27 or \e for Escape`)
		} else if b > 255 {
			fail(m.line, `escape sequence '\%s' is too large; Lua's escapes are decimal, up to \255`, digits)
		}
		return string([]byte{byte(b)})
	}
	_, size := utf8.DecodeRuneInString(m.rest)
	fail(m.line, `invalid escape sequence '\%s'; to keep backslashes, write the string as [[...]]`, printable(m.rest[:size]))
	return ""
}
