package term

import (
	"time"

	"github.com/skhost/skhost/term/vt"
)

func (t *Terminal) absorb(p []byte) {
	t.traffic.count++
	t.traffic.last = time.Now()
	t.emit(Event{Kind: EventOutput, Data: p})
	if t.person != nil {
		_, _ = t.person.Write(p) // if that terminal has gone, Interact finds out when it reads
	}
	t.feed(t.followEchoes(p))
	t.reply(t.emu.Replies())
	if t.undrawn = t.emu.behind(); !t.undrawn {
		t.limitHold()
	}
	t.announce()
}

// endFlood does what absorb put off while the emulator was behind.
func (t *Terminal) endFlood() {
	if t.undrawn {
		t.undrawn = false
		t.emu.current()
		t.reply(t.emu.Replies())
		t.limitHold()
	}
}

func (t *Terminal) feed(p []byte) {
	t.emu.Feed(p)
	t.stream.Append(p)
}

// announce runs the searches over what is new, and wakes the waits that it concerns.
// The searches run here, before the stream is trimmed, so that a flood can never outrun them.
func (t *Terminal) announce() {
	for _, w := range t.watchers {
		if w.concerned(t.stream) || t.exit != nil || t.closed {
			notify(w.woken)
		}
	}
	if h, _ := t.nextHandler(); h != nil {
		t.opts.Handlers.post(t.owner)
	}
	t.stream.Trim()
}

// longestHold bounds how long synchronized output can keep a screen back.
const longestHold = time.Second

// heldScreen tracks the synchronized update that is open.
type heldScreen struct {
	screen *vt.Screen
	since  time.Time
	timer  *time.Timer
}

func (t *Terminal) limitHold() {
	held := t.emu.engine.Held() // through t.emu it would count as a look, and no flood could build up
	if held == t.held.screen {
		return
	}
	t.held.screen, t.held.since = held, t.traffic.last
	if held != nil && t.held.timer == nil {
		t.held.timer = time.AfterFunc(longestHold, t.endHold)
	}
}

func (t *Terminal) endHold() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if left := longestHold - time.Since(t.held.since); t.held.screen != nil && left > 0 {
		t.held.timer.Reset(left)
		return
	}
	t.emu.Release()
	t.held = heldScreen{}
	t.announce()
}

// visible returns the screen that a person would see.
func (t *Terminal) visible() *vt.Screen {
	if held := t.emu.Held(); held != nil {
		return held
	}
	return t.emu.Screen()
}
