package term

import (
	"sync"

	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/vt"
)

const (
	// lagAfter is how much output, with nobody looking at the screen, makes a flood.
	lagAfter  = 256 << 10
	batchSize = 128 << 10
)

// lagging is an emulator that, in a flood, does its work in batches on another
// goroutine. A pty holds only a few kilobytes, so the program would otherwise stand
// still while each read is drawn. Whatever looks at the screen first catches up.
type lagging struct {
	engine       vt.Emulator
	unseen       int // bytes since the last look
	batch, spare []byte
	worker       sync.WaitGroup
	replies      []byte // to the queries in finished batches
}

// behind reports whether some output may not have been drawn yet.
func (e *lagging) behind() bool { return e.unseen > lagAfter }

func (e *lagging) Feed(p []byte) {
	if e.unseen += len(p); !e.behind() {
		e.engine.Feed(p)
		return
	}
	if e.batch = append(e.batch, p...); len(e.batch) >= batchSize {
		e.worker.Wait()
		e.replies = append(e.replies, e.engine.Replies()...)
		full := e.batch
		e.batch, e.spare = e.spare[:0], full
		e.worker.Go(func() { e.engine.Feed(full) })
	}
}

// Replies does not catch up, since it is called after every read.
func (e *lagging) Replies() []byte {
	replies := e.replies
	if e.replies = nil; !e.behind() {
		replies = append(replies, e.engine.Replies()...)
	}
	return replies
}

// current returns the engine with all the output drawn.
func (e *lagging) current() vt.Emulator {
	if e.behind() {
		e.worker.Wait()
		e.engine.Feed(e.batch)
		e.batch, e.spare = nil, nil
	}
	e.unseen = 0
	return e.engine
}

func (e *lagging) Resize(cols, rows int) error     { return e.current().Resize(cols, rows) }
func (e *lagging) Screen() *vt.Screen              { return e.current().Screen() }
func (e *lagging) Held() *vt.Screen                { return e.current().Held() }
func (e *lagging) Release()                        { e.current().Release() }
func (e *lagging) Modes() key.Modes                { return e.current().Modes() }
func (e *lagging) Mark()                           { e.current().Mark() }
func (e *lagging) Scrollback() (first, next int64) { return e.current().Scrollback() }
func (e *lagging) Line(n int64) vt.Line            { return e.current().Line(n) }
