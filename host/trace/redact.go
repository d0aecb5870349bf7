package trace

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// Redacted returns the failure as printable text, without secrets that may have come to light since.
func (f Failure) Redacted(secrets *term.Secrets) Failure {
	var exposed []exposure
	f.Screens, f.Notes = slices.Clone(f.Screens), slices.Clone(f.Notes)
	for i, shot := range f.Screens {
		screen := secrets.RedactScreen(shot.Screen)
		if screen != shot.Screen {
			exposed = append(exposed, expose(shot.Screen, screen))
		}
		f.Screens[i] = Shot{luaapi.Printable(secrets.Redact(shot.Label)), screen}
	}
	clean := func(text string) string {
		text = luaapi.Printable(secrets.Redact(text))
		for _, e := range exposed {
			text = e.redact(text)
		}
		return text
	}
	for i, note := range f.Notes {
		f.Notes[i] = clean(note)
	}
	lines := strings.Split(clean(f.Message), "\n")
	for i, line := range lines {
		lines[i] = displaywidth.TruncateString(line, maxLine, "…")
	}
	f.Message, f.Traceback = strings.Join(lines, "\n"), clean(f.Traceback)
	return f
}

// An exposure is a screen that showed a secret before it was known. A message may quote
// that screen with the secret cut by a wrap, a mask, a region or a change of style, so
// that no search for the whole secret finds it.
type exposure struct {
	text   string            // of all the cells, row after row
	secret []bool            // for each byte of text
	rows   *strings.Replacer // redacts a whole row that ends a line, whatever comes before it
}

func expose(screen, redacted *term.Screen) exposure {
	var (
		text   strings.Builder
		secret []bool
		rows   []string
	)
	for row := 1; row <= screen.Rows; row++ {
		if was, now := screen.Line(row), redacted.Line(row); was != now && was != "" {
			rows = append(rows, was+"\n", now+"\n")
		}
		for col := 1; col <= screen.Cols; col++ {
			cell := screen.Cell(row, col).Text
			text.WriteString(cell)
			for range len(cell) {
				secret = append(secret, cell != redacted.Cell(row, col).Text)
			}
		}
	}
	return exposure{text.String(), secret, strings.NewReplacer(rows...)}
}

// quotationEdge matches what diffs, snapshots, boxes and Lua strings put around the text of a screen.
var quotationEdge = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[-+ ]|<masked>|[░│|"*\n]|\\n|\z`)
})

// redact looks each piece of a message up on the screen, and stars what a secret covers there.
func (e exposure) redact(message string) string {
	var out strings.Builder
	message, start := e.rows.Replace(message), 0
	for _, edge := range quotationEdge().FindAllStringIndex(message, -1) {
		piece := message[start:edge[0]]
		hidden := e.covered(piece)
		for i, r := range piece {
			if hidden[i] {
				r = '*'
			}
			out.WriteRune(r)
		}
		out.WriteString(message[edge[0]:edge[1]])
		start = edge[1]
	}
	return out.String()
}

// covered says of each byte of piece whether it is secret in any place where the screen has piece.
func (e exposure) covered(piece string) []bool {
	hidden, words := make([]bool, len(piece)), strings.Trim(piece, " ")
	indent := strings.Index(piece, words)
	for at := 0; words != ""; at++ {
		skip := strings.Index(e.text[at:], words)
		if skip < 0 {
			break
		}
		at += skip
		for i := range len(words) {
			hidden[indent+i] = hidden[indent+i] || e.secret[at+i]
		}
	}
	return hidden
}
