package term

import (
	"slices"
	"time"

	"github.com/skhost/skhost/term/key"
)

// EventKind says what happened on a terminal.
type EventKind string

// The kinds of event, with the fields that each sets.
const (
	// EventOutput is one read of output: Data.
	EventOutput EventKind = "output"
	// EventInput comes just before the program gets an input: Action, Text, Data, Mouse, Screen, State, WantsSecret and Began.
	// The Action is "type", "key", "key_down", "key_up", "paste", "send", "mouse", "signal", or "person" for a
	// read of a person's keyboard. A line is its text and then the key "enter".
	EventInput EventKind = "input"
	// EventSecret is EventInput for a secret and its Enter. Pattern is the prompt that was given, if any.
	EventSecret EventKind = "secret"
	// EventResize comes just before the program learns of its size: Cols, Rows, and the Screen from before.
	EventResize EventKind = "resize"
	// EventWait is the end of a wait: Action, Pattern, Options, Began, Screen and Err.
	// The Action is "expect", "wait", "settle" or "wait_exit".
	EventWait EventKind = "wait"
	// EventSettled says that the program was seen to have settled: Grounds and Screen. It comes once for each stillness.
	EventSettled EventKind = "settled"
	// EventNote is a call of Note: Action and Text.
	EventNote EventKind = "note"
	// EventExit follows the program's last output: Exit and Screen.
	EventExit EventKind = "exit"
	// EventClose is the last event. Nothing is connected any more.
	EventClose EventKind = "close"
)

// An Event is one thing that happened on a terminal. Nothing in it is redacted.
type Event struct {
	Kind   EventKind
	Time   time.Time
	Action string
	Text   string // what was typed or pasted, or the name of a chord or a signal
	Data   []byte // good only until the listener returns
	Mouse  key.Mouse
	Screen *Screen

	// State and WantsSecret are what the program was doing when an input went. State is "" if that was sent without a look.
	State       State
	WantsSecret bool
	Began       time.Time // when the call began to wait

	Pattern Pattern
	Options WaitOptions
	Err     error
	Grounds Settled

	Cols, Rows int
	Exit       Exit
}

// A Listener is told of each event, in order and one at a time. The terminal stands still
// meanwhile, so a listener must not block, or call the terminal. See Relay for one that may.
type Listener func(Event)

// Listen adds a listener until stop is called. It returns the screen on which the next event acts.
func (t *Terminal) Listen(l Listener) (now *Screen, stop func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listeners = append(t.listeners, &l)
	return frozen(t.emu.Screen()), func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.listeners = slices.DeleteFunc(t.listeners, func(other *Listener) bool { return other == &l })
	}
}

// Note puts a remark of the caller's own among the events, such as a caption for a video.
func (t *Terminal) Note(action, text string) {
	t.report(Event{Kind: EventNote, Action: action, Text: text})
}

// report is emit for a caller that does not hold t.mu.
func (t *Terminal) report(e Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emit(e)
}

// emit adds the time and the screen to an event, and tells the listeners.
func (t *Terminal) emit(e Event) {
	if len(t.listeners) == 0 {
		return
	}
	if e.Time = time.Now(); e.Screen == nil && e.Kind != EventOutput {
		e.Screen = frozen(t.visible())
	}
	for _, l := range t.listeners {
		(*l)(e)
	}
	if e.Kind == EventClose {
		t.listeners = nil
	}
}

// reportWait is deferred by a wait, with a pointer to its error.
func (t *Terminal) reportWait(w *waiter, action string, p Pattern, o WaitOptions, err *error) {
	t.report(Event{Kind: EventWait, Action: action, Pattern: p, Options: o, Began: w.began, Err: *err})
}
