package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	udiff "github.com/aymanbagabas/go-udiff"
)

// Diff returns a unified diff of two texts, or "" if they are the same.
func Diff(want, got string) string {
	return strings.TrimSuffix(udiff.Unified("want", "got", want+"\n", got+"\n"), "\n")
}

var (
	rules   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[─━═]+`) })
	spaces  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` +`) })
	padding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ?` + MatchMark + ` ?`) })
	elastic = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(MatchMark + `|^style \d+:\*`) })
)

// sameLine overlooks the padding that gives way when a masked match changes its width.
func sameLine(want, got string) bool {
	unpadded := func(line string) string {
		return padding().ReplaceAllString(spaces().ReplaceAllString(rules().ReplaceAllString(line, "─"), " "), MatchMark)
	}
	return want == got || elastic().MatchString(got) && unpadded(want) == unpadded(got)
}

func sameLines(want, got []string) bool { return slices.EqualFunc(want, got, sameLine) }

// difference returns a diff of the lines that do not match.
func difference(want, got []string) string {
	aligned := slices.Clone(got)
	for i := range min(len(want), len(got)) {
		if sameLine(want[i], got[i]) {
			aligned[i] = want[i]
		}
	}
	return Diff(strings.Join(want, "\n"), strings.Join(aligned, "\n"))
}

// parseInline returns the rows of a screen that is written in a test.
func parseInline(text string) []string {
	lines, indent := strings.Split(text, "\n"), len(text)
	for i, line := range lines {
		if lines[i] = strings.TrimRight(line, " \t\r"); lines[i] != "" {
			indent = min(indent, len(line)-len(strings.TrimLeft(line, " \t")))
		}
	}
	if lines = withoutBlankEnd(lines); !strings.Contains(text, "\n") {
		return lines
	}
	for i, line := range lines {
		lines[i] = line[min(indent, len(line)):]
	}
	if !slices.ContainsFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "|") }) {
		for i, line := range lines {
			lines[i] = line[1:]
		}
	}
	return withoutBlankEnd(lines)
}

func withoutBlankEnd(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// formatInline returns text that parseInline reads as these lines.
func formatInline(lines []string) string {
	body := func(prefix string) string {
		var b strings.Builder
		for _, line := range lines {
			b.WriteString(strings.TrimRight(prefix+line, " ") + "\n")
		}
		return b.String()
	}
	if text := body("  "); len(lines) > 0 && lines[0] != "" && slices.Equal(parseInline(text), lines) {
		return text
	}
	return body("  |")
}
