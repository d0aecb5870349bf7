package prompt

import (
	"bytes"
	"sync"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

// secretPrompt is a request for a secret. It has to end as a question does, so that
// a shell's prompt in a folder called "tokens" is not taken for one.
var secretPrompt = sync.OnceValue(func() match.Pattern {
	return mustRegexp(`(?i)(?:pass ?(?:word|phrase|code)|\bPIN\b|\btoken\b)[^\n$#%]*[:?›»：]`)
})

func mustRegexp(expr string) match.Pattern {
	p, err := match.Regexp(expr)
	if err != nil {
		panic(err)
	}
	return p
}

// Secret reports whether a program asks for one, with the given prompt or a usual one, and
// whether that request cannot be one that the last input answered.
func Secret(s *vt.Screen, line probe.Line, prompt match.Pattern) (asked, fresh bool) {
	if line.Canonical && !line.Echo {
		return true, line.Unread == 0
	}
	if prompt.Len() == 0 && !line.Canonical {
		prompt = secretPrompt()
	}
	flat := s.Flatten(vt.Region{})
	found, asked := prompt.Find(flat.Text, AtCursor(flat))
	return asked, asked && flat.Fresh(found.Start, found.End)
}

// AtCursor accepts a match that only blanks separate from the cursor.
func AtCursor(flat *vt.Flat) func(start, end int) bool {
	textEnd := len(bytes.TrimRight(flat.Text[:max(flat.Cursor, 0)], " "))
	return func(_, end int) bool { return textEnd <= end && end <= flat.Cursor }
}
