package render

import (
	"html"
	"strings"
	"unicode"
)

// Printable replaces what could act on a terminal or break an XML document:
// control characters, invalid UTF-8, U+FFFE and U+FFFF.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// markup makes text safe as the content or a quoted attribute of HTML and XML.
func markup(text string) string { return html.EscapeString(Printable(text)) }

// href returns link as an attribute value, or "" unless it leads to the web or
// to mail. Other schemes can run code or reach local files.
func href(link string) string {
	scheme, _, ok := strings.Cut(link, ":")
	if scheme = strings.ToLower(scheme); ok && (scheme == "http" || scheme == "https" || scheme == "mailto") {
		return markup(link)
	}
	return ""
}
