package video

import (
	"time"

	"github.com/skhost/skhost/term/vt"
)

const (
	// shortestRest is the silence after which a full-screen program may have finished drawing.
	shortestRest = 2 * time.Millisecond
	// longestUpdate is how long a frame may take to draw before it is shown as it is.
	longestUpdate = time.Second
)

// A shot is a screen, and when it came.
type shot struct {
	screen *vt.Screen
	at     time.Duration
}

// A sampler picks whole screens out of output. A program rests longer between its frames than in
// the middle of one, so of the screens in each window of time it takes the one that lasted longest.
// It takes none inside a synchronized update.
type sampler struct {
	emu    vt.Emulator
	window time.Duration
	take   func(shot)

	drawn        bool          // there has been output since the last shot
	opened, last time.Duration // of the window's first output, and its latest
	best         shot
	lasted       time.Duration // how long best did
}

func (s *sampler) visible() *vt.Screen {
	if held := s.emu.Held(); held != nil {
		return held
	}
	return s.emu.Screen()
}

// advance comes before the emulator is changed.
func (s *sampler) advance(now time.Duration) {
	if lasted := now - s.last; s.drawn && (s.best.screen == nil || lasted > s.lasted) {
		if lasted >= longestUpdate {
			s.emu.Release()
		}
		s.best, s.lasted = shot{s.visible(), s.last}, lasted
	}
	if open := now - s.opened; s.drawn && open >= s.window && (s.lasted >= shortestRest || !s.best.screen.Alt || open >= longestUpdate) {
		s.take(s.best)
		s.drawn = false
	}
	if !s.drawn {
		s.opened, s.best = now, shot{}
	}
	s.drawn, s.last = true, now
}

func (s *sampler) feed(output []byte) {
	s.emu.Feed(output)
	s.emu.Replies()
}

// rest takes the screen as it is, which the caller knows to be whole.
func (s *sampler) rest() {
	if s.drawn {
		s.take(shot{s.visible(), s.last})
		s.drawn = false
	}
}
