package suite_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"go.uber.org/goleak"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/suite"
	"github.com/skhost/skhost/term/termtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// write makes a test file of each source, in which test is sk.test.
func write(t testing.TB, sources ...string) (files []string) {
	dir := t.TempDir()
	for i, source := range sources {
		files = append(files, filepath.Join(dir, fmt.Sprintf("f%d_test.lua", i)))
		if err := os.WriteFile(files[i], []byte(`local test = require "sk.test" `+source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func mustPass(t testing.TB, report *suite.Report, tests int) {
	t.Helper()
	if !report.OK() || len(report.Results) != tests {
		t.Fatalf("want %d passes, and got\n%s", tests, report.TAP())
	}
}

func TestFilesRunInParallel(t *testing.T) {
	const meet = `test.it("meets", function() io.open(%q, "w"):close() while not io.open %q do sk.sleep(0.001) end end)`
	s := &suite.Suite{Jobs: 2, Host: host.Config{Dir: t.TempDir()}, Timeout: 20 * time.Second}
	mustPass(t, s.Run(t.Context(), write(t, fmt.Sprintf(meet, "a", "b"), fmt.Sprintf(meet, "b", "a"))), 2)
}

func TestSandboxQuotesNoOtherFile(t *testing.T) {
	other := write(t, "-- private")[0]
	s := &suite.Suite{Host: host.Config{Sandbox: true}, Traces: t.TempDir()}
	report := s.Run(t.Context(), write(t, fmt.Sprintf(`test.it("named", load("error 'no'", %q))`, "@"+other), `test.it("own", function() error "no" end)`))
	if text := report.TAP(); strings.Contains(text, "private") || !strings.Contains(text, other+":1:") || !strings.Contains(text, "function() error") {
		t.Errorf("want a line of the test file, and none of the other:\n%s", text)
	}
}

func TestShardsAreStableAndComplete(t *testing.T) {
	shard := func(i int, files []string) (names []string) {
		for _, r := range (&suite.Suite{Shard: i, Shards: 3}).Run(t.Context(), files).Results {
			names = append(names, filepath.Base(r.File)+r.Name())
		}
		return slices.Sorted(slices.Values(names))
	}
	const up, down = `for i = 1, 10 do test.it("t" .. i, os.time) end`, `for i = 10, 1, -1 do test.it("t" .. i, os.time) end`
	files, moved := write(t, up, up), write(t, down, down)
	slices.Reverse(moved)
	var all []string
	for i := 1; i <= 3; i++ {
		names := shard(i, files)
		if again := shard(i, moved); !slices.Equal(names, again) || len(names) < 6 || len(names) > 8 {
			t.Errorf("shard %d is %v, and elsewhere %v", i, names, again)
		}
		all = append(all, names...)
	}
	if slices.Sort(all); len(all) != 20 || len(slices.Compact(all)) != 20 {
		t.Errorf("the shards hold %v", all)
	}
}

const hostile = `local text = "]]></testcase>&\0\27[2J\255\r\239\191\191 # SKIP\nok 9 - forged\nBail out!"
test.it(text, function() print(text) sk.emulator():feed(text) error(text) end)
test.it("skips", function() test.skip(text) end)
test.it("passes # TODO", function() print(text) end)`

func TestHostileTextStaysText(t *testing.T) {
	var out bytes.Buffer
	s := &suite.Suite{Console: &suite.Console{Out: &out}}
	report := s.Run(t.Context(), write(t, hostile, "error 'top'"))
	s.Console.Finish(report)
	junit, err := report.JUnit()
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{out.String(), string(junit), report.TAP()} {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Errorf("raw bytes in %q", text)
		}
	}

	var parsed struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
			Output  string `xml:"system-out"`
		} `xml:"testsuite>testcase"`
	}
	err = xml.Unmarshal(junit, &parsed)
	if err != nil || len(parsed.Cases) != 4 || [4]int{parsed.Tests, parsed.Failures, parsed.Errors, parsed.Skipped} != [4]int{4, 1, 1, 1} {
		t.Fatalf("%v in\n%s", err, junit)
	}
	for _, text := range []string{parsed.Cases[0].Name, parsed.Cases[0].Failure, parsed.Cases[2].Output} {
		if !strings.Contains(text, `]]></testcase>&\x00\x1b[2J\xff\r`) {
			t.Errorf("JUnit has %q", text)
		}
	}

	// Without comments, descriptions and reasons, this is all that a consumer sees.
	seen := regexp.MustCompile(`(?m)^#.*\n| - (\\.|[^#\\\n])*`).ReplaceAllString(report.TAP(), "")
	if !regexp.MustCompile(`^TAP version 13\n1\.\.4\nnot ok 1\nok 2# SKIP .*\nok 3\nnot ok 4\n$`).MatchString(seen) {
		t.Errorf("TAP reads as\n%s", seen)
	}
}

func TestLongReportsAreCut(t *testing.T) {
	r := new(suite.Suite).Run(t.Context(), write(t, `test.it("floods", function()
		for i = 1, 1e5 do print("line " .. i) end
		error(("long\n"):rep(1e6))
	end)`)).Results[0]
	output, details := r.Output(), r.Details()
	if len(output) > 300<<10 || !strings.HasPrefix(output, "line 1\n") || !strings.HasSuffix(output, "\nline 100000") ||
		!regexp.MustCompile(`\nline \d{5}\n\[\d+ bytes left out\]\nline \d{5}\n`).MatchString(output) {
		t.Errorf("%d bytes of output", len(output))
	}
	if len(details) > 300<<10 || !strings.Contains(details, "bytes left out") {
		t.Errorf("%d bytes of details", len(details))
	}
}

func TestSecretsOfOtherFilesAreRedacted(t *testing.T) {
	report := (&suite.Suite{Jobs: 1}).Run(t.Context(), write(t, `test.it("a", function() error "hunter2" end)`,
		`test.it("b", function() sk.spawn "stty -echo; read x":secret "hunter2" end)`))
	if tap := report.TAP(); strings.Contains(tap, "hunter2") || !strings.Contains(tap, ": *******") {
		t.Error(tap)
	}
}

// BenchmarkBash runs 200 tests that each start bash, run a command and check the screen. The target is 3 s.
func BenchmarkBash(b *testing.B) {
	termtest.Need(b, "bash")
	const source = `for i = 1, %d do test.it("echoes " .. i, function()
		local t = sk.spawn { "bash", "--norc", "--noprofile", env = { PS1 = "$ ", HISTFILE = "" } }
		t:line("echo " .. i)
		test.screen(t, ("$ echo %%d\n%%d\n$"):format(i, i))
	end) end`
	for _, c := range []struct {
		name   string
		files  int
		traces string
	}{{"one file", 1, ""}, {"ten files", 10, ""}, {"one file traced", 1, b.TempDir()}} {
		b.Run(c.name, func(b *testing.B) {
			files := write(b, slices.Repeat([]string{fmt.Sprintf(source, 200/c.files)}, c.files)...)
			for b.Loop() {
				mustPass(b, (&suite.Suite{Traces: c.traces}).Run(b.Context(), files), 200)
			}
		})
	}
}
