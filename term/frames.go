package term

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// FrameReason says why there is a frame.
type FrameReason string

// The reasons.
const (
	FrameInitial   FrameReason = "initial"
	FrameChange    FrameReason = "cellChange"
	FrameBell      FrameReason = "bell"
	FrameTitle     FrameReason = "titleChange"
	FrameHeartbeat FrameReason = "heartbeat" // MaxInterval has passed with no change
	FrameExited    FrameReason = "exited"
	FrameCrashed   FrameReason = "crashed" // killed by a signal
)

// A Frame is a screen that is worth looking at.
type Frame struct {
	Reason FrameReason
	Screen *Screen
	Exit   *Exit // on the last frame
}

// FrameOptions say when there are frames.
type FrameOptions struct {
	MinInterval time.Duration // the least time between two frames; 16 ms
	MaxInterval time.Duration // the most, however busy or still the program is; 250 ms
	Quiesce     time.Duration // how long the output must pause, so that a burst is one frame; 8 ms
	OnBell      bool          // a bell is a reason for a frame
	OnTitle     bool          // so is a new title
	Timeout     time.Duration // the longest run of nothing but heartbeats
}

// Frames yields the screen as it is, then each time that it has changed and come
// to rest, and last when the program has ended. Nothing is queued: a slow consumer
// gets the newest screen. An error is the last thing yielded.
func (t *Terminal) Frames(ctx context.Context, options ...FrameOptions) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		frames := t.FrameReader(options...)
		for {
			frame, ok, err := frames.Next(ctx)
			if !ok && err == nil || !yield(frame, err) || err != nil {
				return
			}
		}
	}
}

// A FrameReader is Frames for a caller that pulls. It holds no resources, and is not safe across goroutines.
type FrameReader struct {
	t        *Terminal
	opts     FrameOptions
	last     *vt.Screen
	title    string        // the last that was reported, which a bell in the same frame does not do
	at       time.Time     // of the last frame
	stillFor time.Duration // spent waiting since the last frame that was not a heartbeat
	ended    bool
}

// FrameReader starts a series of frames.
func (t *Terminal) FrameReader(options ...FrameOptions) *FrameReader {
	o := option(options)
	o.MinInterval, o.MaxInterval = cmp.Or(o.MinInterval, timing.FrameGap), cmp.Or(o.MaxInterval, timing.Heartbeat)
	o.Quiesce, o.Timeout = cmp.Or(o.Quiesce, timing.FrameRest), cmp.Or(o.Timeout, t.Timeout())
	return &FrameReader{t: t, opts: o}
}

// Next waits for the next frame. It returns false after the last one, and with an error.
func (f *FrameReader) Next(ctx context.Context) (Frame, bool, error) {
	if f.ended {
		return Frame{}, false, nil
	}
	t := f.t
	w := t.wait(ctx, max(f.opts.Timeout-f.stillFor, 1))
	defer t.watch(&watcher{waiter: w})()
	for err := w.runHandlers(); ; {
		if err != nil {
			return Frame{}, false, err
		}
		t.mu.Lock()
		screen, output, exit := t.visible(), t.traffic.Last, t.exit
		t.mu.Unlock()
		reason, due := f.next(screen, output, exit)
		if due <= 0 {
			frame := Frame{Reason: reason, Screen: frozen(screen)}
			if f.ended = reason == FrameExited || reason == FrameCrashed; f.ended {
				frame.Exit = exit
			}
			if f.stillFor += time.Since(w.began); reason != FrameHeartbeat {
				f.stillFor = 0
			}
			if reason != FrameBell {
				f.title = screen.Title
			}
			f.last, f.at = screen, time.Now()
			return frame, true, nil
		}
		if w.expired() {
			if reason == FrameHeartbeat {
				w.limit = f.opts.Timeout
				return Frame{}, false, t.timedOut(w, "the screen of "+t.name+" to change")
			}
			w.deadline = after(due)
		}
		err = w.pace(due)
	}
}

// next returns the reason for the next frame as things stand, and how long it is until that is due.
func (f *FrameReader) next(s *vt.Screen, output time.Time, exit *Exit) (FrameReason, time.Duration) {
	if f.last == nil {
		return FrameInitial, 0
	}
	elapsed := time.Since(f.at)
	earliest, latest := f.opts.MinInterval-elapsed, max(f.opts.MaxInterval, f.opts.MinInterval)-elapsed
	rested := max(earliest, min(latest, f.opts.Quiesce-time.Since(output)))
	switch {
	case f.opts.OnBell && s.Bells != f.last.Bells:
		return FrameBell, rested
	case f.opts.OnTitle && s.Title != f.title:
		return FrameTitle, rested
	case exit != nil && exit.Signal != 0:
		return FrameCrashed, 0
	case exit != nil:
		return FrameExited, 0
	case s.Cursor != f.last.Cursor || len(f.last.ChangedRows(s)) > 0:
		return FrameChange, rested
	}
	return FrameHeartbeat, latest
}
