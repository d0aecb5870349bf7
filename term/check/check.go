// Package check holds the checks of sk.test and of package termtest: inline screens, snapshots, and
// how a program ended. It serves those two, and may change. A check that fails returns a *term.Error.
package check

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/skhost/skhost/term"
)

// Options say what to compare, and how long to wait.
type Options struct {
	Mask    term.Mask     // what differs from run to run
	Region  term.Region   // compare this part only
	Timeout time.Duration // by default the terminal's
	// Quiet, if set, is how long the screen of a program that is still busy must hold.
	Quiet time.Duration
	Style bool // in a snapshot, compare colours and attributes too
	Blank bool // let a blank screen be stored as a snapshot
}

// A Subject is a live Terminal, or else a frozen Screen.
type Subject struct {
	Terminal *term.Terminal
	Screen   *term.Screen
	Secrets  *term.Secrets
}

// Screen waits until the screen is as written, and returns it. literal makes source code of a screen, for a failure to offer.
func Screen(ctx context.Context, subject Subject, expected string, o Options, literal func(string) string) (*term.Screen, error) {
	c := &comparison{Subject: subject, Options: o, want: parseInline(subject.Secrets.Redact(expected))}
	c.lines = func(s *term.Screen) ([]string, error) {
		rows, _, err := Describe(s, c.Secrets, o.Mask, o.Region)
		return rows, err
	}
	return c.match(ctx, "the screen differs", func(got []string) string { return "To accept it, paste:\n" + literal(formatInline(got)) })
}

// A comparison is one check of a screen.
type comparison struct {
	Subject
	Options
	want  []string
	lines func(*term.Screen) ([]string, error) // its error says that the region is not there
}

func (c *comparison) matches(s *term.Screen) bool {
	got, err := c.lines(s)
	return err == nil && sameLines(c.want, got)
}

func (c *comparison) now() *term.Screen {
	if c.Terminal != nil {
		return c.Terminal.Screen()
	}
	return c.Screen
}

// checkRegion refuses at once a region that no drawing can bring about.
func (c *comparison) checkRegion() error {
	return c.now().CheckRegion(c.Region)
}

// match returns the screen that matched. A failure starts with headline, and ends with advice on what was there.
func (c *comparison) match(ctx context.Context, headline string, advice func(got []string) string) (*term.Screen, error) {
	if err := c.checkRegion(); err != nil {
		return nil, err
	}
	s, miss := c.Screen, missed{}
	if c.Terminal != nil {
		var err error
		if s, miss, err = c.await(ctx); err != nil || miss == (missed{}) {
			return s, err
		}
	} else if c.matches(s) {
		return s, nil
	}
	got, err := c.lines(s)
	switch {
	case err != nil:
		return nil, c.failure(s, "%s%s: %v", headline, miss.when, err)
	case sameLines(c.want, got):
		return nil, c.failure(s, "the screen matches%s, but keeps changing; mask what moves", miss.when)
	}
	e := c.failure(s, "%s%s\n%s\n%s", headline, miss.when, difference(c.want, got), advice(got))
	if miss.briefly {
		e.Notes = append(e.Notes, "It matched for a moment, and then changed. For what shows only briefly, wait for its text.")
	}
	return nil, e
}

// failure shows a screen, and says what the program is doing.
func (s Subject) failure(screen *term.Screen, format string, args ...any) *term.Error {
	e := &term.Error{Kind: term.KindAssertion, Message: s.Secrets.Redact(fmt.Sprintf(format, args...)), Screen: s.Secrets.RedactScreen(screen)}
	if s.Terminal != nil {
		_, doing := s.Terminal.State()
		e.Notes = []string{s.Secrets.Redact(doing)}
	}
	return e
}

func isBlank(s *term.Screen) bool { return strings.TrimSpace(s.Text()) == "" }
