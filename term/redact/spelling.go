package redact

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

// escapeStarts are the first bytes of the escapes that readEscape knows.
const escapeStarts = `\%&+'`

// readEscape yields each meaning that the start of text has as an escape of Lua, Go, JSON, a shell, SQL, a URL or HTML.
func readEscape(text string, yield func(meaning string, size int)) {
	text = text[:min(len(text), 24)]
	switch text[0] {
	case '\\':
		body := strings.TrimLeft(text, `\`) // each level of quoting doubles them
		for n := 2; n <= len(text)-len(body); n *= 2 {
			yield(`\`, n)
		}
		if body != "" {
			readBackslash(body, func(meaning string, size int) { yield(meaning, len(text)-len(body)+size) })
		}
	case '%':
		if n, ok := number(text[1:], 2, 16); ok {
			yield(string([]byte{byte(n)}), 3)
		}
	case '+':
		yield(" ", 1)
	case '&':
		if end := strings.IndexByte(text, ';') + 1; end > 0 {
			yield(html.UnescapeString(text[:end]), end)
		}
	case '\'':
		for _, quote := range [...]string{`''`, `'\''`, `'"'"'`} {
			if strings.HasPrefix(text, quote) {
				yield("'", len(quote))
			}
		}
	}
}

// readBackslash is readEscape for what follows a backslash.
func readBackslash(body string, yield func(meaning string, size int)) {
	switch c := body[0]; {
	case c >= '0' && c <= '9':
		for digits := 1; digits <= 3; digits++ {
			for _, base := range [...]int{10, 8} {
				if n, ok := number(body, digits, base); ok && n < 256 {
					yield(string([]byte{byte(n)}), digits)
				}
			}
		}
	case strings.HasPrefix(body, "u{"):
		if n, ok := number(body[2:], strings.IndexByte(body, '}')-2, 16); ok {
			yield(string(n), strings.IndexByte(body, '}')+1)
		}
	case c == 'u':
		n, ok := number(body[1:], 4, 16)
		if low, paired := number(body[min(len(body), 7):], 4, 16); ok && paired && utf16.IsSurrogate(n) {
			yield(string(utf16.DecodeRune(n, low)), 11)
		} else if ok {
			yield(string(n), 5)
		}
	default:
		if r, wide, tail, err := strconv.UnquoteChar(`\`+body, 0); err != nil {
			yield(body[:1], 1)
		} else if wide {
			yield(string(r), len(body)-len(tail))
		} else {
			yield(string([]byte{byte(r)}), len(body)-len(tail))
		}
	}
}

// number reads exactly so many digits from the start of text.
func number(text string, digits, base int) (rune, bool) {
	if digits < 1 || digits > len(text) {
		return 0, false
	}
	n, err := strconv.ParseUint(text[:digits], base, 31)
	return rune(n), err == nil
}

var unfinished = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\\+[[:alnum:]{\\]*|%[[:xdigit:]]?|&[#[:alnum:]]*|'["'\\]*)$`)
})

// unfinishedEscape reports whether text may be an escape whose end has not come yet.
func unfinishedEscape(text string) bool {
	return len(text) < 12 && strings.IndexByte(escapeStarts, text[0]) >= 0 && unfinished().MatchString(text)
}
