package term

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/timing"
)

// ExpectOptions adjust Expect.
type ExpectOptions struct {
	Timeout time.Duration
	// Raw searches the bytes as they came. Otherwise the search sees the text that a person
	// reads as it is written, without the echo of a typed line.
	Raw bool
}

// Expect searches the unread stream, and consumes it through the match.
func (t *Terminal) Expect(ctx context.Context, p Pattern, options ...ExpectOptions) (*Match, error) {
	return ExpectAny(ctx, []Case{{t, p}}, options...)
}

// A Case is a pattern to expect from one terminal.
type Case struct {
	Terminal *Terminal
	Pattern  Pattern
}

// ExpectAny returns the first match from any of several terminals, and consumes
// from that one alone. It fails for an exit only when all of the programs have
// ended. The default timeout, and the handlers that run, are the first terminal's.
func ExpectAny(ctx context.Context, cases []Case, options ...ExpectOptions) (_ *Match, err error) {
	if len(cases) == 0 || slices.ContainsFunc(cases, func(c Case) bool { return c.Pattern.Len() == 0 }) {
		return nil, failf(KindUsage, "there is no pattern to expect")
	}
	o := option(options)
	w := cases[0].Terminal.wait(ctx, o.Timeout)
	searches := make([]search, len(cases))
	for i, c := range cases {
		t := c.Terminal
		w.limitSilence(t)
		t.mu.Lock()
		t.consuming()
		searches[i] = search{c, &watcher{waiter: w, scan: t.unread.Scan(c.Pattern, o.Raw)}}
		t.mu.Unlock()
		defer t.reportWait(w, "expect", c.Pattern, WaitOptions{Timeout: o.Timeout}, &err)
		defer t.watch(searches[i].watcher)()
	}
	for {
		// Handlers go first, since what they are due for came no later than the match.
		if err := w.runHandlers(); err != nil {
			return nil, err
		}
		expired, pause, live := w.expired(), Forever, false
		for _, s := range searches {
			if err := s.skipped(); err != nil {
				return nil, err
			}
			m, state := s.try(expired, 0)
			if state == growing {
				if o := s.Terminal.observe(); ready.Paused(o, time.Now()) {
					m, state = s.try(false, o.Traffic.Count)
				}
			}
			if m != nil {
				return m, w.runHandlers()
			}
			live = live || state != ended
			switch state {
			case held:
				pause = min(pause, max(timing.Burst, time.Since(w.began)/2))
			case growing:
				pause = min(pause, w.interval())
			}
		}
		if expired || !live {
			return giveUp(w, searches, o.Raw, live)
		}
		if len(searches) == 1 && pause == Forever && searches[0].Terminal.readFor(w) {
			continue
		}
		for _, s := range searches {
			s.Terminal.mu.Lock()
			s.Terminal.resumeReading()
			s.Terminal.mu.Unlock()
		}
		if err := w.pause(pause); err != nil {
			return nil, err
		}
		if pause != Forever && !w.signalled {
			for _, s := range searches {
				s.Terminal.observe() // which frees what is held if the program is idle
			}
		}
	}
}

type search struct {
	Case
	*watcher
}

type searchState int

const (
	searching searchState = iota
	held                  // some output is kept back as a possible echo
	growing               // there is a match, which more output could make longer
	ended
)

// try takes the match if there is one. The last try first reads what is still in the pty.
// paused is the count of traffic at which the output was found to have stopped, if it was.
func (s search) try(last bool, paused uint64) (*Match, searchState) {
	t := s.Terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, ended
	}
	if t.consuming(); last {
		t.catchUp()
	}
	hit := s.scan.Advance()
	if eof := s.Pattern.IndexOf(match.EOF); hit == nil && t.exit != nil && eof >= 0 {
		hit = s.scan.Rest()
		hit.Index = eof
	}
	switch {
	case hit != nil && hit.Open && !last && paused != t.traffic.Count:
		return nil, growing
	case hit != nil:
		s.scan.Commit(hit)
		return t.streamMatch(hit), ended
	case t.exit != nil:
		return nil, ended
	case t.stream.Holding():
		return nil, held
	}
	return nil, searching
}

// giveUp ends a search that found no text.
func giveUp(w *waiter, searches []search, raw, live bool) (*Match, error) {
	var awaited []string
	for _, s := range searches {
		if i := s.Pattern.IndexOf(match.Timeout); i >= 0 && live {
			s.Terminal.mu.Lock()
			defer s.Terminal.mu.Unlock()
			hit := s.scan.Rest()
			hit.Index = i
			return s.Terminal.streamMatch(hit), nil
		}
		awaited = append(awaited, s.Pattern.String()+" in the output of "+s.Terminal.name)
	}
	s := searches[max(slices.IndexFunc(searches, func(s search) bool { return s.Terminal.Alive() }), 0)]
	what, notes := strings.Join(awaited, ", or "), s.Terminal.streamNotes(s.Pattern, raw)
	if live {
		return nil, s.Terminal.timedOut(w, what, notes...)
	}
	return nil, s.Terminal.endedFirst(w, what, notes...)
}

// ReadOptions adjust Read.
type ReadOptions struct {
	Raw bool // as in ExpectOptions
}

// Read takes all of the unread stream, without waiting. If some was dropped for
// exceeding Options.Buffer, it returns the rest together with an error.
func (t *Terminal) Read(options ...ReadOptions) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.consuming()
	t.catchUp()
	dropped := t.unread.Dropped()
	data := string(t.unread.Read(option(options).Raw))
	if dropped > 0 {
		return data, failf(KindIO, "the unread output is incomplete: %s", t.dropNote(dropped))
	}
	return data, nil
}

// Discard drops all of the unread stream.
func (t *Terminal) Discard() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.catchUp()
	t.unread.Discard()
}
