package term

import (
	"time"

	"github.com/skhost/skhost/term/internal/backend"
	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// display is the emulator, and the synchronized update that is open on it.
type display struct {
	emu       *vt.Lagging
	undrawn   bool // the emulator was behind at the last read
	held      *vt.Screen
	heldUntil time.Time
	before    prompt.Moment // the last input, or its echo
}

// echoDisplay is the display as the echo filter sees it.
type echoDisplay struct{ *display }

func (d echoDisplay) Feed(p []byte)      { d.emu.Feed(p) }
func (d echoDisplay) Screen() *vt.Screen { return d.emu.Screen() }
func (d echoDisplay) Mark()              { d.mark() }

// mark makes all that is on the screen old.
func (d *display) mark() {
	d.before = d.now()
	d.emu.Mark()
}

func (d *display) now() prompt.Moment {
	_, scrolled := d.emu.Scrollback()
	return prompt.Moment{Screen: d.visible(), Scrolled: scrolled}
}

// visible returns the screen that a person would see.
func (d *display) visible() *vt.Screen {
	if held := d.emu.Held(); held != nil {
		return held
	}
	return d.emu.Screen()
}

// absorb takes one read to the listeners, through the echo filter to the emulator and the stream, and to the searches.
func (t *Terminal) absorb(p []byte) {
	t.traffic.Receive(time.Now())
	t.commands.Output(p)
	t.heard = t.traffic.Last
	t.emit(Event{Kind: EventOutput, Data: p})
	if t.person != nil {
		_, _ = t.person.Write(p) // if that terminal has gone, Interact finds out when it reads
	}
	t.echoes.Heard(t.traffic.Late, t.traffic.Last)
	t.echoes.Output(p, t.traffic.Last)
	t.reply(t.wrapped.withoutLateReports(t.emu.Replies(), p, t.stream))
	if t.undrawn = t.emu.Behind(); !t.undrawn {
		t.followUpdate()
	}
	t.announce()
}

// endFlood does what absorb put off while the emulator was behind.
func (t *Terminal) endFlood() {
	if t.undrawn {
		t.undrawn = false
		t.emu.Current()
		t.reply(t.emu.Replies())
		t.followUpdate()
		t.setAlarm()
	}
}

func (t *Terminal) followUpdate() {
	// Through t.emu this would count as a look, and no flood could build up.
	if held := t.emu.Engine.Held(); held != t.held {
		t.held, t.heldUntil = held, t.traffic.Last.Add(timing.Update)
	}
}

// announce runs the searches over what is new, and wakes the waits that it concerns.
// The searches run here, before the stream is trimmed, so that a flood can never outrun them.
func (t *Terminal) announce() {
	for _, w := range t.watchers {
		if w.concerned(t.stream) || t.exit != nil || t.closed {
			backend.Notify(w.woken)
		}
	}
	t.checkGuards()
	if h, _ := t.nextHandler(); h != nil || len(t.guards.broken) > 0 {
		t.handlerSet().post(t.owner)
	}
	t.stream.Trim()
	t.setAlarm()
}

// growth is the state of a handler's match that more output could make longer.
type growth struct {
	open   bool
	paused uint64 // the count of traffic at which the output was last found to have stopped
}

// setAlarm sees to it that an update, a possible echo or such a match is let go in time, even if nobody looks.
func (t *Terminal) setAlarm() {
	if t.alarm != nil || t.held == nil && !t.stream.Holding() && !t.growth.open || t.closed {
		return
	}
	t.alarm = time.AfterFunc(timing.LastLook, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		paused := false
		if t.growth.open {
			t.mu.Unlock()
			o := t.look()
			t.mu.Lock()
			if paused = ready.Paused(o, time.Now()); paused {
				t.growth.paused = o.Traffic.Count
			}
		}
		t.alarm = nil
		overdue := t.held != nil && !time.Now().Before(t.heldUntil)
		if overdue {
			t.emu.Release()
			t.held = nil
		}
		if t.echoes.Expire(time.Now()) || overdue || paused {
			t.announce()
		}
		t.setAlarm()
	})
}
