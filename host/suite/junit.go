package suite

import (
	"encoding/xml"
	"fmt"
	"slices"
	"time"
)

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
	Output    string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Line    int        `xml:"line,attr,omitempty"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Flaky   *junitNote `xml:"flakyFailure"` // as Maven Surefire writes it
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML, with a testsuite for each file. A test that
// fails is a failure. What goes wrong outside tests, or with the run itself, is an error.
func (r *Report) JUnit() ([]byte, error) {
	var run junitRun
	stamp := r.Began.UTC().Format("2006-01-02T15:04:05")
	for rest := r.Results; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(other *Result) bool { return other.File != rest[0].File })
		if n < 0 {
			n = len(rest)
		}
		run.Suites, rest = append(run.Suites, junitFile(rest[:n], stamp)), rest[n:]
	}
	if r.Problem != "" {
		run.Suites = append(run.Suites, junitSuite{Name: "skhost", Tests: 1, Errors: 1, Time: "0", Timestamp: stamp,
			Cases: []junitCase{{Name: "(run)", Class: "skhost", Time: "0", Error: &junitNote{Message: r.Problem}}}})
	}
	for _, s := range run.Suites {
		run.junitCounts = junitCounts{Tests: run.Tests + s.Tests, Failures: run.Failures + s.Failures, Errors: run.Errors + s.Errors, Skipped: run.Skipped + s.Skipped}
	}
	run.Time = seconds(r.Duration)
	body, err := xml.MarshalIndent(run, "", "  ")
	return slices.Concat([]byte(xml.Header), body, []byte("\n")), err
}

func junitFile(results []*Result, stamp string) junitSuite {
	s, total := junitSuite{Name: results[0].file(), Timestamp: stamp}, time.Duration(0)
	for _, r := range results {
		if total += r.Duration; !r.counts() {
			s.Output += r.Output() + "\n"
			continue
		}
		c := junitCase{Name: r.Name(), Class: s.Name, File: s.Name, Line: r.Line, Time: seconds(r.Duration), Output: r.Output()}
		switch r.Status {
		case Skipped:
			c.Skipped = &junitNote{Message: r.Reason()}
			s.Skipped++
		case Flaky:
			c.Flaky = &junitNote{Text: r.Details()}
			c.Flaky.Type, c.Flaky.Message = r.summary()
		case Failed:
			note := &junitNote{Text: r.Details()}
			if note.Type, note.Message = r.summary(); r.IsTest {
				c.Failure = note
				s.Failures++
			} else {
				c.Error = note
				s.Errors++
			}
		}
		s.Cases = append(s.Cases, c)
	}
	s.Tests, s.Time = len(s.Cases), seconds(total)
	return s
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
