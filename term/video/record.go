package video

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/vt"
)

// The actions of Terminal.Note that a Recorder knows.
const (
	NoteCaption = "caption" // its text shows from here on
	NoteHide    = "hide"    // what follows is left out
	NoteShow    = "show"    // ends the last NoteHide
)

const (
	// scriptWindow is also the shortest wait that shows, so that a script's video seldom depends on the machine.
	scriptWindow = 100 * time.Millisecond
	// certainRest is the silence after which a screen is taken for whole, where nothing is known of the program.
	certainRest = 20 * time.Millisecond
	// mostShots bounds the memory of one step. Beyond it, every other shot is dropped.
	mostShots = 1024
)

// A step is an input, a caption or the start, with the screens that followed it.
type step struct {
	action       string // as in an event; NoteCaption; or "" for the start and for the end of a NoteHide
	text         string // what was typed, or the chord
	private      bool   // the program was asking for a secret
	caption      string
	began, ended time.Duration
	echo         *echo
	shots        []shot
	spacing      time.Duration // the least time between shots, once they have been thinned
}

// A Recorder listens to one terminal. It is safe across goroutines.
type Recorder struct {
	options Options
	secrets *term.Secrets

	mu         sync.Mutex
	sampler    sampler
	start      time.Time
	steps      []*step
	typing     *step // the last text, while its echo may still come
	caption    string
	hidden     int // open NoteHides
	stopped    bool
	cols, rows int // the most
}

// Record adds a Recorder to the options of a terminal that is yet to start, and which must have
// their size and theme already. It fails if the video could not be written.
func Record(terminal *term.Options, o Options) (*Recorder, error) {
	cols, rows := terminal.Size()
	emu, err := vt.New(vt.Config{Engine: terminal.Emulator, Cols: cols, Rows: rows, Scrollback: vt.MaxRows, Theme: terminal.Theme})
	if err != nil {
		return nil, err
	}
	if err := o.check(cols, rows); err != nil {
		return nil, err
	}
	terminal.Secrets = cmp.Or(terminal.Secrets, new(term.Secrets))
	r := &Recorder{options: o.withDefaults(), secrets: terminal.Secrets, steps: []*step{{}}, cols: cols, rows: rows}
	r.sampler = sampler{emu: emu, window: scriptWindow, take: r.take}
	terminal.Listeners = append(slices.Clip(terminal.Listeners), r.listen)
	return r, nil
}

func (r *Recorder) current() *step { return r.steps[len(r.steps)-1] }

func (r *Recorder) listen(e term.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	if r.start.IsZero() {
		r.start = e.Time
	}
	now := e.Time.Sub(r.start)
	switch e.Kind {
	case term.EventOutput:
		r.sampler.advance(now)
		r.sampler.feed(r.findEcho(e.Data))
	case term.EventSettled:
		r.sampler.rest()
	case term.EventExit:
		r.sampler.emu.Release()
		r.sampler.rest()
	case term.EventInput:
		r.input(e, now)
	case term.EventSecret:
		r.begin(&step{action: "key", text: "enter"}, now, e.State)
	case term.EventResize:
		r.begin(&step{action: "resize"}, now, "")
		r.sampler.advance(now)
		_ = r.sampler.emu.Resize(e.Cols, e.Rows) // the terminal has checked the size
		if r.hidden == 0 {
			r.cols, r.rows = max(r.cols, e.Cols), max(r.rows, e.Rows)
		}
	case term.EventNote:
		r.note(e, now)
	}
	if e.Kind != term.EventClose {
		r.current().ended = now
	}
}

func (r *Recorder) input(e term.Event, now time.Duration) {
	s := &step{action: e.Action, text: e.Text, private: e.WantsSecret}
	enter := false
	switch e.Action {
	case "send":
		text := strings.TrimRight(string(e.Data), "\r\n")
		if enter = len(text) < len(e.Data); text == "" && enter {
			s.action, s.text, enter = "key", "enter", false
		} else if !strings.ContainsFunc(text, unicode.IsControl) {
			s.action, s.text = "type", text
		}
	case "mouse":
		if e.Mouse.Action == key.Press {
			s.text = "click"
		}
	case "key_down":
		s.action = "key"
	case "person":
		r.sampler.window = castWindow
	}
	if r.begin(s, now, e.State); enter {
		r.begin(&step{action: "key", text: "enter"}, now, e.State)
	}
}

// begin ends the current step with the present screen, if that can be taken for whole, and starts the next.
func (r *Recorder) begin(s *step, now time.Duration, state term.State) {
	screen := r.sampler.visible()
	if state == term.Waiting || now-r.sampler.last >= certainRest || !screen.Alt && screen.Cursor.Visible {
		r.sampler.rest()
	}
	if r.hidden > 0 {
		return
	}
	last := r.current()
	// Text and its Enter may go in one write, so the echo may come after both.
	if last != r.typing || s.text != "enter" {
		r.typing = nil
	}
	if s.action == "type" && !s.private {
		r.typing, s.echo = s, newEcho(screen, s.text)
	}
	last.ended, s.began, s.caption = now, now, r.caption
	r.steps = append(r.steps, s)
}

func (r *Recorder) note(e term.Event, now time.Duration) {
	switch e.Action {
	case NoteCaption:
		r.sampler.rest()
		r.caption = e.Text
		r.begin(&step{action: NoteCaption}, now, "")
	case NoteHide:
		r.sampler.rest()
		if r.hidden++; r.hidden == 1 {
			r.current().ended, r.typing = now, nil
			r.steps = append(r.steps, &step{}) // which takes the hidden time, and gets no shots
		}
	case NoteShow:
		if r.hidden == 1 {
			r.hidden, r.sampler.drawn = 0, false
			screen := r.sampler.visible()
			if len(r.steps) == 2 { // all that came before the script's first step was the setting up
				r.steps = append(r.steps[:0], &step{})
			}
			*r.current() = step{caption: r.caption, began: now, shots: []shot{{screen, now}}}
			r.cols, r.rows = max(r.cols, screen.Cols), max(r.rows, screen.Rows)
		}
		r.hidden = max(r.hidden-1, 0)
	}
}

// findEcho feeds output up to each place where the typed text may have appeared, and returns the rest.
func (r *Recorder) findEcho(output []byte) []byte {
	for r.typing != nil {
		n := r.typing.echo.next(output)
		if n == 0 {
			break
		}
		r.sampler.feed(output[:n])
		if output = output[n:]; r.typing.echo.look(r.sampler.emu.Screen()) {
			// What came before was the echo on its way, which the typing stands for.
			r.typing.shots, r.current().shots, r.sampler.best = nil, nil, shot{}
		}
	}
	return output
}

func (r *Recorder) take(next shot) {
	s := r.current()
	if r.hidden > 0 {
		return
	}
	if n := len(s.shots); n >= 2 && s.shots[n-1].at-s.shots[n-2].at < s.spacing {
		s.shots = s.shots[:n-1]
	}
	if s.shots = append(s.shots, next); len(s.shots) > mostShots {
		kept := s.shots[:0]
		for i := 0; i < len(s.shots); i += 2 {
			kept = append(kept, s.shots[i])
		}
		clear(s.shots[len(kept):])
		s.shots, s.spacing = kept, (next.at-kept[0].at)/time.Duration(len(kept))
	}
}

// Stop ends the video with the present screen. Call it before the terminal is closed, to leave out what the program then prints.
func (r *Recorder) Stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sampler.rest()
	r.stopped, r.sampler = true, sampler{} // a recorder may be kept long after, and has no more use for the emulator
}

// Save stops the recorder, and writes the video without the secrets that are known by now. It may be called again.
func (r *Recorder) Save(ctx context.Context) error {
	r.Stop()
	steps := withoutSecrets(r.steps, r.secrets)
	if !slices.ContainsFunc(steps, func(s *step) bool { return len(s.shots) > 0 }) {
		blank, _ := vt.New(vt.Config{Cols: r.cols, Rows: r.rows}) // the size is the terminal's
		steps[0].shots = []shot{{screen: blank.Screen()}}
	}
	footer := newFooter(steps, r.cols, r.options.Keys)
	err := r.options.write(ctx, r.cols, r.rows, footer.rows, func(show show) error { return r.options.pace(steps, footer, show) })
	if err != nil {
		return fmt.Errorf("cannot write the video: %w", err)
	}
	return nil
}
