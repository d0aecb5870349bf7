package redact

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	borders = "|│┃║"
	// padding stands at the sides of a row, and is no gap by itself. U+FFFD matches a character that is cut.
	padding = " \uFFFD" + borders
	// gapStarts holds the first bytes of all that gapLength and endsRow look for.
	gapStarts  = " |\xe2\t\r\n\b\\\"\x1b."
	longestGap = 8 << 10
)

// gapPattern matches escape sequences, whole or cut short, and what comes between rows that are drawn, printed, or quoted.
var gapPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[` + padding + `\t\r\n\x08]|\\[nr\n]|"(?:, ?| ?\.\. ?)"|\x1b(?:\[[0-?]*[ -/]*[@-~]?|\][^\a\x1b]*\a?|[ -/]*[0-~]?))+`)
})

// gapLength returns the length of what text starts with that may interrupt a secret. If more
// is to come, padding at the end counts, since a line break may follow it.
func gapLength(text string, more bool) int {
	text = text[:min(len(text), longestGap)]
	rest := strings.TrimLeft(strings.TrimLeft(text, " "), padding)
	switch {
	case rest == "" && more && len(text) < longestGap:
		return len(text)
	case rest == "" || strings.IndexByte(gapStarts, rest[0]) < 0:
		return 0
	}
	if gap := gapPattern().FindString(rest); gap != "" {
		return len(text) - len(rest) + len(gap)
	}
	return 0
}

// endsRow reports whether text starts with the end of a line or of a pane, or with the mark of a cut.
func endsRow(text string) bool {
	text = strings.TrimPrefix(strings.TrimLeft(text, " \r"), `\`) // as Lua quotes a line break
	end, _ := utf8.DecodeRuneInString(text)
	return text == "" || strings.ContainsRune("\n…"+borders, end) || strings.HasPrefix(text, "...")
}
