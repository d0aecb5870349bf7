package session

import (
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// textLimit bounds each text of a reply, in bytes.
const textLimit = 32 << 10

// clip is luaapi.Clip, and says whether it has cut.
func clip(text string, limit int) (_ string, cut bool) {
	return luaapi.Clip(text, limit), len(text) > limit
}

// label returns a short text, such as a name or a title, fit for a reply.
func label(secrets *term.Secrets, text string) string {
	text, cut := clip(secrets.Redact(text), 120)
	if cut {
		text += "..."
	}
	return text
}
