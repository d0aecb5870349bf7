package mcp

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skhost/skhost/term"
)

// textLimit bounds each text of a reply, in bytes.
const textLimit = 32 << 10

// clip returns the whole characters of text that fit in limit bytes. Redact first, or half a secret may be left.
func clip(text string, limit int) (_ string, cut bool) {
	if len(text) <= limit {
		return text, false
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit], true
}

// label returns a short text, such as a name or a title, fit for a reply.
func label(secrets *term.Secrets, text string) string {
	text, cut := clip(secrets.Redact(text), 120)
	if cut {
		text += "..."
	}
	return text
}

// rowBreak is what comes between two rows of a screen: in text, in a JSON string or list, and in the box of an error.
var rowBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`│\n│|\n|\\n|","`) })

// redactRows redacts text that may hold the rows of a screen, on which a secret may have wrapped.
func redactRows(secrets *term.Secrets, text string) string {
	text = secrets.Redact(text)
	rows := rowBreak().Split(text, -1)
	joined := strings.Join(rows, "")
	clean := secrets.Redact(joined)
	if clean == joined {
		return text
	}
	// Redaction keeps the number of characters, so the breaks go back where they were.
	var out strings.Builder
	chars, breaks := []rune(clean), append(rowBreak().FindAllString(text, -1), "")
	for i, row := range rows {
		n := min(utf8.RuneCountInString(row), len(chars))
		out.WriteString(string(chars[:n]) + breaks[i])
		chars = chars[n:]
	}
	return out.String()
}
