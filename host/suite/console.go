package suite

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/host/trace"
	"github.com/skhost/skhost/luaapi"
)

// A Console reports for people: a line for each test as its file ends, and at last the
// failures in full. By then the secrets that a later test types are known. A nil Console is silent.
type Console struct {
	Out   io.Writer
	Color bool
	// Size, if set, is that of the terminal behind Out, whose last rows then show live progress.
	Size func() (cols, rows int)

	writing sync.Mutex // guards Out and drawn
	drawn   int        // rows of progress on the screen

	mu          sync.Mutex // guards the rest, and is never held across a write
	running     []running
	ended       counts
	files, done int
	began       time.Time
	stop        func()
}

type running struct {
	file  *file
	name  string
	since time.Time
}

// The SGR parameters in use.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func (c *Console) paint(style, text string) string {
	if !c.Color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[m"
}

func (c *Console) begin(files int) {
	if c == nil || c.Size == nil {
		return
	}
	c.files, c.began = files, time.Now()
	quit, ticker := make(chan struct{}), time.NewTicker(100*time.Millisecond)
	c.stop = func() { quit <- struct{}{}; ticker.Stop() }
	go func() {
		for {
			select {
			case <-quit:
				return
			case <-ticker.C:
				c.write("")
			}
		}
	}()
}

func (c *Console) end() {
	if c != nil && c.stop != nil {
		c.stop()
		c.stop = nil
		c.write("")
	}
}

func (c *Console) testBegan(f *file, name string) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.running = append(c.running, running{f, f.path + separator + name, time.Now()})
	}
}

func (c *Console) testEnded(f *file, r *Result) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.running = slices.DeleteFunc(c.running, func(r running) bool { return r.file == f })
		c.ended[r.Status]++
	}
}

// write puts text above the progress rows, in one synchronized update.
func (c *Console) write(text string) {
	c.writing.Lock()
	defer c.writing.Unlock()
	var progress []string
	if c.stop != nil {
		progress = c.progress()
	}
	c.draw(text, progress)
}

func (c *Console) draw(text string, progress []string) {
	if c.drawn > 0 {
		text = fmt.Sprintf("\r\x1b[%dA\x1b[J", c.drawn) + text
	}
	if c.drawn > 0 || len(progress) > 0 {
		text = "\x1b[?2026h" + text + strings.Join(append(progress, ""), "\n") + "\x1b[?2026l"
	}
	c.drawn = len(progress)
	_, _ = io.WriteString(c.Out, text) // the exit status tells the outcome even so
}

// progress returns rows that fit the terminal, since those that wrap or scroll cannot be erased.
func (c *Console) progress() (lines []string) {
	cols, rows := c.Size()
	fit := func(text string) string { return displaywidth.TruncateString(text, max(cols-1, 1), "…") }
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.running[:min(len(c.running), max(rows-3, 0), 8)] {
		name := strings.Join(strings.Fields(luaapi.Printable(r.name)), " ")
		lines = append(lines, c.paint(cyan, fit(fmt.Sprintf("  %4.1fs %s", time.Since(r.since).Seconds(), name))))
	}
	status := fmt.Sprintf("%d of %d files, %s, %.1f s", c.done, c.files, c.ended.String(), time.Since(c.began).Seconds())
	return append(lines, c.paint(bold, fit(status)))
}

func (c counts) String() string {
	text := fmt.Sprintf("%d passed", c[Passed])
	if c[Failed] > 0 {
		text += fmt.Sprintf(", %d failed", c[Failed])
	}
	if c[Flaky] > 0 {
		text += fmt.Sprintf(", %d flaky", c[Flaky])
	}
	if c[Skipped] > 0 {
		text += fmt.Sprintf(", %d skipped", c[Skipped])
	}
	return text
}

// suspend takes the progress rows away, and holds back all output until resume is called.
func (c *Console) suspend() (resume func()) {
	if c == nil {
		return func() {}
	}
	c.writing.Lock()
	c.draw("", nil)
	return c.writing.Unlock
}

func (c *Console) runEnded() {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.done++
	}
}

// fileEnded prints a line for each test, which sums up its runs if there were several.
func (c *Console) fileEnded(results []*Result) {
	if c == nil || len(results) == 0 {
		return
	}
	var b strings.Builder
	b.WriteString(c.paint(bold, results[0].file()) + "\n")
	for _, runs := range byTest(results) {
		r, note := tallyOf(runs)
		switch {
		case tally(runs)[Skipped] == len(runs):
			note = cmp.Or(r.Reason(), "skipped")
		case r.suite.Repeat > 1 && r.IsTest:
		case r.Status == Flaky:
			note = fmt.Sprintf("passed on try %d, %s", r.retries+1, duration(r.Duration))
		case r.retries > 0:
			note = fmt.Sprintf("%d tries, %s", r.retries+1, duration(r.Duration))
		default:
			note = duration(r.Duration)
		}
		fmt.Fprintf(&b, "  %s %s %s\n", c.mark(r), r.oneLine(r.name), c.paint(faint, "("+note+")"))
		for _, same := range grouped(runs, (*Result).Output) {
			if output := same[0].Output(); output != "" && same[0].failures == nil {
				b.WriteString(indent(output, "        ") + "\n")
			}
		}
	}
	c.write(b.String())
}

func (c *Console) mark(r *Result) string {
	switch {
	case r.Status == Failed:
		return c.paint(red, "FAIL") + " "
	case r.Status == Flaky:
		return c.paint(yellow, "flaky")
	case r.Status == Skipped:
		return c.paint(yellow, "skip") + " "
	case r.IsTest:
		return c.paint(green, "ok") + "   "
	}
	return "     "
}

// Print reports on one file that ran without this console.
func (c *Console) Print(report *Report) {
	c.fileEnded(report.Results)
	c.Finish(report)
}

// Finish prints each distinct failure in full, and the totals.
func (c *Console) Finish(report *Report) {
	var b strings.Builder
	for _, runs := range byTest(slices.DeleteFunc(slices.Clone(report.Results), func(r *Result) bool { return r.failures == nil })) {
		for _, same := range byFailure(runs) {
			r, name := same[0], same[0].oneLine(same[0].name)
			if r.suite.Repeat > 1 {
				name += " (" + runNumbers(same) + ")"
			}
			fmt.Fprintf(&b, "\n%s %s\n", strings.TrimSpace(c.mark(r)), c.paint(bold, r.file()+separator+name))
			b.WriteString(indent(c.paintDiffs(r.Details()), "  ") + "\n")
			if output := r.Output(); output != "" {
				b.WriteString("\n  output:\n" + indent(output, "    ") + "\n")
			}
		}
	}
	totals, style := tally(report.Results), green
	if !report.OK() {
		style = red
	}
	switch {
	case totals.total() > 0:
		fmt.Fprintf(&b, "\n%s in %s\n", c.paint(style, totals.String()), duration(report.Duration))
	case report.OK():
		b.WriteString("no test falls in this shard\n")
	}
	c.write(b.String())
}

func (c *Console) paintDiffs(text string) string {
	var lines []string
	for line, mark := range trace.DiffLines(text) {
		if style := map[byte]string{'-': red, '+': green, '@': faint}[mark]; style != "" {
			line = c.paint(style, line)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func indent(text, prefix string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = prefix + line
		}
	}
	return strings.Join(lines, "\n")
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}
