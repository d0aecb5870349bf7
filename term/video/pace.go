package video

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

const (
	// mostKeystrokes bounds the frames of one text. A longer one comes several characters at a time.
	mostKeystrokes = 120
	// shortestFrame is what a GIF can show.
	shortestFrame = shortestDelay * gifTick
)

// ending is how long the last frame is held.
func (o Options) ending() time.Duration { return max(2*o.Pause, scriptWindow) }

// A pacer gives each frame its time. A frame stays open, and gathers time, until the next one comes.
type pacer struct {
	Options
	show   show
	frame  render.Frame
	time   time.Duration
	footer *vt.Screen
	err    error
}

func (p *pacer) next(f render.Frame) {
	if p.frame.Screen != nil && p.err == nil {
		p.err = p.show(p.frame, p.time)
	}
	f.Footer = p.footer
	p.frame, p.time = f, 0
}

// pace shows the steps, of which one at least has a shot.
func (o Options) pace(steps []*step, footer *footer, show show) error {
	p := &pacer{Options: o, show: show}
	steps = trimBlank(steps)
	for i, s := range steps {
		before := p.frame
		if p.footer = footer.during(s); p.frame.Screen != nil {
			p.next(p.frame)
		}
		p.typing(s)
		p.output(s)
		var next *step
		if i+1 < len(steps) {
			next = steps[i+1]
		}
		switch {
		case p.frame.Screen == nil:
		case s.action == "person" || next != nil && next.action == "person":
			p.time += min(s.ended-s.lastChange(), p.Idle)
		case before.Screen != p.frame.Screen || before.Typing != p.frame.Typing || before.Footer != p.footer:
			p.time += max(p.hold(s, next), p.waited(s.ended-s.lastChange()))
		default:
			p.time += p.waited(s.ended - s.began)
		}
	}
	p.time = max(p.time, o.ending())
	p.next(render.Frame{})
	return p.err
}

func (s *step) lastChange() time.Duration {
	if len(s.shots) == 0 {
		return s.began
	}
	return max(s.shots[len(s.shots)-1].at, s.began)
}

// trimBlank drops the blank screens from before the program drew and after it left, unless there are no others.
func trimBlank(steps []*step) []*step {
	drawn := func(s shot) bool { return strings.TrimSpace(s.screen.Text()) != "" }
	first := slices.IndexFunc(steps, func(s *step) bool { return s.typed() || slices.ContainsFunc(s.shots, drawn) })
	if first < 0 {
		return steps
	}
	if s := steps[first]; !s.typed() {
		s.shots = s.shots[slices.IndexFunc(s.shots, drawn):]
	}
	for _, s := range slices.Backward(steps) {
		for len(s.shots) > 0 && !drawn(s.shots[len(s.shots)-1]) {
			s.shots = s.shots[:len(s.shots)-1]
		}
		if len(s.shots) > 0 || s.typed() {
			break
		}
	}
	return steps[first:]
}

func (s *step) typed() bool { return s.echo != nil && s.echo.screen != nil }

// waited is the time that a silence takes in the video.
func (p *pacer) waited(d time.Duration) time.Duration { return min(d.Truncate(scriptWindow), p.Idle) }

func (p *pacer) typing(s *step) {
	if !s.typed() {
		return
	}
	if p.frame.Screen == nil {
		p.next(render.Frame{Screen: s.echo.before})
		p.time = p.Pause / 2
	}
	var after *vt.Screen
	if len(s.shots) > 0 {
		after = s.shots[0].screen
	}
	stride := 1 + (len(s.echo.cells)-1)/mostKeystrokes
	if p.Typing > 0 {
		stride *= int(1 + (shortestFrame-1)/p.Typing)
	}
	shown := p.frame.Screen
	if p.frame.Typing != nil {
		shown = s.echo.before
	}
	for frame := range s.echo.frames(shown, after, stride) {
		if p.next(frame); p.Typing > 0 {
			p.time = max(p.Typing, shortestFrame)
		}
	}
}

// output plays a step's shots at their own speed, with silences cut, and faster if that would still take long.
func (p *pacer) output(s *step) {
	lengths, total := make([]time.Duration, len(s.shots)), time.Duration(0)
	for i, shot := range s.shots {
		switch {
		case i > 0:
			lengths[i] = min(shot.at-s.shots[i-1].at, p.Idle)
		case s.action == "person":
			lengths[i] = min(max(shot.at-s.began, 0), p.Idle)
		case !s.typed():
			lengths[i] = p.waited(max(shot.at-s.began, 0))
		}
		total += lengths[i]
	}
	speed := 1.0
	if total > 3*p.Idle && s.action != "person" {
		speed = float64(3*p.Idle) / float64(total)
	}
	for i, shot := range s.shots {
		p.time += time.Duration(float64(lengths[i]) * speed)
		if i > 0 && p.time < castWindow && speed < 1 {
			p.frame.Screen = shot.screen // too brief to be seen
		} else if !p.showing(shot.screen) {
			p.next(render.Frame{Screen: shot.screen})
		}
	}
}

func (p *pacer) showing(s *vt.Screen) bool {
	now := p.frame.Screen
	return now != nil && p.frame.Typing == nil && now.Cursor == s.Cursor && now.Title == s.Title && now.Theme() == s.Theme() && now.ChangedRows(s) == nil
}

// hold is how long a step's result stays: less where the next input carries on the same act.
func (p *pacer) hold(s, next *step) time.Duration {
	switch next = cmp.Or(next, &step{}); {
	case s.typed() && next.typed():
		return 0
	case s.typed() && utf8.RuneCountInString(s.text) == 1:
		return 2 * p.Typing
	case s.action == "type" && next.action == "key", s.action == next.action && s.text == next.text && s.action != NoteCaption, s.action == "mouse" && next.action == "mouse":
		return p.Pause * 3 / 10
	case next.action == NoteCaption && s.action == "":
		return 0
	}
	return p.Pause
}
