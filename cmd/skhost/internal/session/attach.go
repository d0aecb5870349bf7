package session

import (
	"context"
	"sync"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/session/viewer"
	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/timing"
)

// attach shows the session to a person until they leave, or the program or the session has gone. Frames
// are drawn from the latest screen when the viewer can take one, so one that stalls holds nothing up.
func (s *session) attach(conn *socket.Conn) {
	if conn.Send(socket.Reply{}) != nil {
		return
	}
	ctx, leave := context.WithCancel(s.gone)
	defer leave()
	defer context.AfterFunc(ctx, func() { _ = conn.SetWriteDeadline(time.Now().Add(lastWords)) })()
	t, changed := s.local.passive, make(chan struct{}, 1)
	wake := func(term.Event) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	_, stop := t.Listen(wake)
	defer stop()

	v := viewer.New(s.local.listedAs)
	var reading sync.WaitGroup
	defer reading.Wait()
	defer conn.CloseRead() //nolint:errcheck // it fails only once the reading has ended
	reading.Go(func() {
		defer leave()
		defer s.local.steps.personLeft()
		for in := (socket.Input{}); conn.Receive(&in) == nil; in = (socket.Input{}) {
			v.Resize(in.Cols, in.Rows)
			if data := v.Read(in.Keys, t.Screen().Modes); len(data) > 0 {
				_ = s.local.steps.byPerson(func() error { return t.Send(s.gone, data) }) // the screen shows what came of it
			}
			wake(term.Event{})
		}
	})
	// No event tells that a silent program has become busy, so the state is looked at on each tick.
	for tick := time.Tick(timing.Heartbeat); t.Alive(); time.Sleep(timing.FrameGap) {
		state, _ := t.State()
		if frame := v.Paint(t.Secrets().RedactScreen(t.Screen()).Screen, string(state)); frame != "" && conn.Send(frame) != nil {
			return
		}
		select {
		case <-changed:
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}
