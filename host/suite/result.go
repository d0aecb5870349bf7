package suite

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/skhost/skhost/host/trace"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/check"
	"github.com/skhost/skhost/term/render"
)

// Status is how a test ended.
type Status int

// The statuses.
const (
	Passed Status = iota
	Failed
	Skipped
	Flaky // it failed, and then passed on a retry
)

const outsideTests = "(outside tests)"

// A Result is that of a test, or of other code in its file that failed or printed. Its
// methods return printable text, without the secrets of any file that has ended by then.
type Result struct {
	File     string
	Line     int // 0 if there is none
	IsTest   bool
	Status   Status
	Duration time.Duration

	suite                *Suite
	name, reason, output string
	run, retries         int
	since                time.Time
	failures             []failure
	recorder             *trace.Recorder
	tracePath            string
	snapshots            *check.Snapshots // that are yet to be written
	written              string           // the report of those
}

type failure struct {
	during string // a hook, or ""
	trace.Failure
}

func (r *Result) fail(during string, err error, terminals []*term.Terminal) {
	r.Status, r.failures = Failed, append(r.failures, failure{during, trace.Capture(err, terminals)})
}

func (r *Result) clean(text string) string { return luaapi.Printable(r.suite.secrets.Redact(text)) }

func (r *Result) oneLine(text string) string { return strings.ReplaceAll(r.clean(text), "\n", `\n`) }

// Name is as in "group > test", on one line.
func (r *Result) Name() string {
	if r.suite.Repeat > 1 {
		return fmt.Sprintf("%s (run %d)", r.oneLine(r.name), r.run)
	}
	return r.oneLine(r.name)
}

// Reason says why the test was skipped, on one line.
func (r *Result) Reason() string { return r.oneLine(r.reason) }

// Output is what the test printed, and the snapshots that it wrote.
func (r *Result) Output() string {
	text := strings.ReplaceAll(r.output, "\r\n", "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return strings.TrimSuffix(r.clean(text+r.written), "\n")
}

func (r *Result) file() string { return r.oneLine(r.File) }

// counts is false of code outside tests that only printed.
func (r *Result) counts() bool { return r.IsTest || r.Status == Failed }

// summary returns the kind and the first line of the first failure.
func (r *Result) summary() (kind, message string) {
	f := r.failures[0].Redacted(&r.suite.secrets)
	message, _, _ = strings.Cut(f.Message, "\n")
	return string(f.Kind), message
}

// Details tells all that is known of the failures: where, why, the line's source and the screens.
func (r *Result) Details() string { return r.describe(r.failures) }

func (r *Result) describe(failures []failure) string {
	var parts []string
	sources := r.sources()
	for _, raw := range failures {
		f := raw.Redacted(&r.suite.secrets)
		file, line := f.Within(r.File, r.Line)
		head := r.file() + ":"
		if line > 0 {
			head = fmt.Sprintf("%s:%d:", r.oneLine(file), line)
		}
		if raw.during != "" {
			head += " in " + raw.during + ":"
		}
		lines := []string{head + " " + f.Message}
		if source := sources.Line(file, line); source != "" {
			lines = append(lines, "", fmt.Sprintf("%4d | %s", line, trace.Shorten(r.clean(source))))
		}
		for _, shot := range f.Screens {
			lines = append(lines, "", shot.Label+":", render.Box(shot.Screen.Screen, false))
		}
		if lines = append(lines, f.Notes...); f.Traceback != "" {
			lines = append(lines, f.Traceback)
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if r.tracePath != "" {
		parts = append(parts, "trace: "+r.oneLine(r.tracePath))
	}
	return strings.Join(parts, "\n\n")
}

func (r *Result) sources() trace.Sources {
	sources := trace.Sources{Dir: r.suite.Host.Dir, FS: r.suite.Host.FS}
	if r.suite.Host.Sandbox {
		sources.Only = r.File
	}
	return sources
}

// WriteTrace writes the page of a failure, if traces are wanted. Call it once all files have ended.
func (r *Result) WriteTrace() {
	if r.recorder == nil {
		return
	}
	path := filepath.Join(r.suite.Traces, check.FileName([]string{strings.TrimSuffix(r.file(), "_test.lua"), r.Name()})+".html")
	options := trace.Options{Title: r.Name(), Script: r.File, Sources: r.sources(), Output: r.Output(), Secrets: &r.suite.secrets}
	err := r.recorder.Write(path, options, WriteFile)
	if r.recorder = nil; err != nil {
		r.fail("", fmt.Errorf("cannot write the trace: %w", err), nil)
		return
	}
	r.tracePath = path
}

// A Report is the outcome of a run.
type Report struct {
	Results  []*Result
	Began    time.Time
	Duration time.Duration
	// Problem, unless it is "", fails the run whatever the results are.
	Problem string
}

// OK reports whether the run passed.
func (r *Report) OK() bool { return r.Problem == "" && tally(r.Results)[Failed] == 0 }

// counts are indexed by Status.
type counts [4]int

func (c counts) total() int { return c[Passed] + c[Failed] + c[Skipped] + c[Flaky] }

func tally(results []*Result) (c counts) {
	for _, r := range results {
		if r.counts() {
			c[r.Status]++
		}
	}
	return c
}
