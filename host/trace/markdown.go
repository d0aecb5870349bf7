package trace

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skhost/skhost/term/render"
)

// The Markdown form is for a summary, so it has only the end of a run.
const (
	markdownSteps    = 20
	markdownFailures = 3
	markdownLines    = 120 // of a message, or of printed output
	// markdownMark starts the file, and tells it from one of the user's own.
	markdownMark = "<!-- skhost trace -->\n"
)

// Write saves the page at path, and the Markdown form beside it.
func (r *Recorder) Write(path string, o Options, write func(path string, data []byte) error) error {
	err := write(path, r.Page(o))
	if beside := markdownPath(path); err == nil && beside != "" {
		err = write(beside, r.Markdown(o))
	}
	return err
}

// markdownPath gives a page's path the extension .md, unless that is a file of the user's
// own. It returns "" for a page that has no extension, such as /dev/stdout.
func markdownPath(page string) string {
	extension := filepath.Ext(page)
	if extension == "" {
		return ""
	}
	path := strings.TrimSuffix(page, extension) + ".md"
	if old, err := os.ReadFile(path); path == page || err == nil && !bytes.HasPrefix(old, []byte(markdownMark)) {
		return page + ".md"
	}
	return path
}

// Markdown returns the verdict, the failures with their screens, and the last steps. All that
// comes from a script or a program stands in code blocks, where it stays text.
func (r *Recorder) Markdown(o Options) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, steps := &markdown{Options: o}, r.kept()
	title := m.short(strings.Join(strings.Fields(m.Secrets.Redact(o.Title)), " "))
	fmt.Fprintf(m, "%s### %s: %s %s %[3]s\n\n%[5]s in %s\n", markdownMark, r.verdict(), fence(title, 1), title, count(r.count, "step"), duration(r.total()))
	for _, s := range r.failures[:min(len(r.failures), markdownFailures)] {
		m.failure(s)
	}
	if more := len(r.failures) - markdownFailures; more > 0 {
		fmt.Fprintf(m, "\nThe page has %s.\n", count(more, "more failure"))
	}
	if last := r.latest(); len(r.failures) == 0 && last != nil {
		m.screens(last.shots)
	}
	m.steps(steps[max(len(steps)-markdownSteps, 0):])
	if o.Output != "" {
		m.WriteString("\nPrinted output:\n")
		m.block("text", m.clean(o.Output))
	}
	return m.Bytes()
}

type markdown struct {
	bytes.Buffer
	Options
}

func (m *markdown) failure(s *step) {
	failure := s.failure.Redacted(m.Secrets)
	head, rest, _ := strings.Cut(failure.Message, "\n")
	if at := m.place(failure.Within(m.Script, 0)); at.name != "" {
		head = fmt.Sprintf("%s: %s\n\n    %s", at.name, head, at.source)
	}
	m.block("text", strings.Join(append([]string{head}, failure.Notes...), "\n"))
	if language := "text"; rest != "" {
		if strings.Contains(rest, "--- want") {
			language = "diff"
		}
		m.block(language, rest)
	}
	m.screens(s.screens())
}

func (m *markdown) screens(shots []Shot) {
	for _, shot := range shots {
		m.block("text", shot.caption(m.Secrets)+":\n"+render.Box(m.Secrets.RedactScreen(shot.Screen).Screen, false))
	}
}

func (m *markdown) steps(steps []*step) {
	var list strings.Builder
	for _, s := range steps {
		mark, view := " ", m.view(s)
		if s.fatal {
			mark = ">"
		}
		fmt.Fprintf(&list, "%s %4d %9s  %s", mark, s.number, view.took, view.label)
		if view.at.name != "" {
			fmt.Fprintf(&list, "  -- %s", view.at.name)
		}
		if view.caller.name != "" {
			fmt.Fprintf(&list, ", from %s", view.caller.name)
		}
		list.WriteByte('\n')
	}
	if len(steps) > 0 && steps[0].number > 1 {
		fmt.Fprintf(m, "\nThe last %s:\n", count(len(steps), "step"))
	}
	m.block("text", list.String())
}

func (m *markdown) block(language, text string) {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if more := len(lines) - markdownLines; more > 0 {
		lines = append(lines[:markdownLines], fmt.Sprintf("[%s left out]", count(more, "line")))
	}
	text = strings.Join(lines, "\n")
	fmt.Fprintf(m, "\n%s%s\n%s\n%[1]s\n", fence(text, 3), language, text)
}

// fence returns at least so many backticks, and more than text has in a row.
func fence(text string, least int) string {
	run := 0
	for _, b := range []byte(text) {
		if run++; b != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
