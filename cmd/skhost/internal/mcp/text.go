package mcp

import (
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
