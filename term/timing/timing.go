// Package timing is the one table of the lengths of time that a terminal reasons with.
// The front ends derive theirs from it.
package timing

import "time"

// Defaults that a caller can change.
const (
	// Timeout is the default of every wait.
	Timeout = 10 * time.Second
	// Terminate is how long a program has between SIGTERM and SIGKILL.
	Terminate = 500 * time.Millisecond
	// FrameGap is the least time between two frames: that of a 60 Hz display.
	FrameGap = 16 * time.Millisecond
	// FrameRest is how long output must pause, so that a burst is one frame.
	FrameRest = 8 * time.Millisecond
	// Heartbeat is the most time between two frames.
	Heartbeat = 250 * time.Millisecond
)

// What programs do, as the waits have to allow for it.
const (
	// Quiet is how long a screen must be still where the kernel gives no proof.
	Quiet = 200 * time.Millisecond
	// Pause is how long a program that has answered a key must be still, where nothing shows that it has finished.
	// It outlasts a frame at 60 Hz, and the turn that a busy machine gives another process.
	Pause = 25 * time.Millisecond
	// Silence is how long input waits for a program out of sight that shows nothing, since some never do.
	Silence = time.Second
	// FirstAnswer is how soon after a line a peer that has shown nothing must speak, to prove that it was listening.
	FirstAnswer = 500 * time.Millisecond
	// Standing is how long old text must stay in a program that takes input and never settles. It outlasts the Horizon.
	Standing = 400 * time.Millisecond
	// Backlog is how long output that does not stop may be a slow line catching up: four screens at 9,600 baud.
	Backlog = 8 * time.Second
	// LongestTrip bounds the round trip that is learnt, since an answer that holds work looks like a slow link.
	LongestTrip = 2 * time.Second
	// RelayHorizon is the Horizon of a relay's server. It covers the pause before a redraw, and none of its clocks.
	RelayHorizon = 20 * time.Millisecond
	// TmuxHorizon is that of tmux, whose pause is 1 ms. Its timer of 10 ms, after each move of the cursor, only pans a window that is too large.
	TmuxHorizon = 2 * time.Millisecond
	// Horizon is the longest timer that is taken to be part of a reaction to input.
	Horizon = 300 * time.Millisecond
	// EscapeHorizon replaces it after a bare Escape, for which programs wait up to a second.
	EscapeHorizon = 1100 * time.Millisecond
	// RemoteEscape outlasts the half second for which tmux, readline and Node wait after Escape.
	RemoteEscape = 550 * time.Millisecond
	// ShortEscape outlasts the tenth of a second for which editors do, and counts once the program has answered.
	ShortEscape = 130 * time.Millisecond
	// LongestPoll is the longest sleep of a program that polls the terminal without ever blocking on it.
	LongestPoll = 100 * time.Millisecond
	// TimerSlack allows for the rounding of a timer. One that is overdue shows as a running thread.
	TimerSlack = 3 * time.Millisecond
	// ReaderGrace is how long input waits for the other threads of a program whose reader is waiting already.
	ReaderGrace = 50 * time.Millisecond
	// KeyGap separates keys for a program that the kernel shows nothing of.
	KeyGap = 10 * time.Millisecond
	// PasteGap separates keys behind a relay. tmux takes those within a millisecond for a paste, and skips their bindings.
	PasteGap = 2 * time.Millisecond
	// HeadStart is how long a command that was just typed has to start, before an interrupt may overtake it.
	HeadStart = 100 * time.Millisecond
	// Redraw is how long a program that has drawn what a wait looks for has to finish the picture.
	Redraw = 10 * time.Millisecond
	// Echo is how long output that looks like the start of an echo is kept from Expect.
	Echo = time.Second
	// Update bounds how long synchronized output can keep a screen back.
	Update = time.Second
)

// How a terminal spends its own time.
const (
	// Burst is how soon after the last traffic more is likely, so that a thread is worth keeping for it.
	Burst = 2 * time.Millisecond
	// FirstLook and LastLook bound the time between two looks at the kernel, which tells nobody when a process goes to sleep.
	FirstLook = 40 * time.Microsecond
	LastLook  = 25 * time.Millisecond
	// Suspended is how late a wait must wake to know that this process was stopped. It then gets that long again.
	Suspended = 150 * time.Millisecond
	// FullQueue is how often a write that has no room looks up, since a cancellation or an exit does not wake it.
	FullQueue = 20 * time.Millisecond
	// Handover is how long a terminal waits for a Relay's reader, before it takes that to be slow and goes on without it.
	Handover = 20 * time.Millisecond
	// LastShown is how long Close lets a slow Show writer finish.
	LastShown = time.Second
)
