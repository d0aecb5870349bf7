package vt

import (
	"sync"

	"github.com/skhost/skhost/term/key"
)

const (
	// lagAfter is how much output, with nobody looking at the screen, makes a flood.
	lagAfter  = 256 << 10
	batchSize = 128 << 10
)

// Lagging is an Emulator that, in a flood, does its work in batches on another
// goroutine. A pty holds only a few kilobytes, so the program would otherwise stand
// still while each read is drawn. Whatever looks at the screen first catches up.
type Lagging struct {
	Engine       Emulator
	unseen       int // bytes since the last look
	batch, spare []byte
	worker       sync.WaitGroup
	replies      []byte // to the queries in finished batches
}

// Behind reports whether some output may not have been drawn yet.
func (e *Lagging) Behind() bool { return e.unseen > lagAfter }

func (e *Lagging) Feed(p []byte) {
	if e.unseen += len(p); !e.Behind() {
		e.Engine.Feed(p)
		return
	}
	if e.batch = append(e.batch, p...); len(e.batch) >= batchSize {
		e.worker.Wait()
		e.replies = append(e.replies, e.Engine.Replies()...)
		full := e.batch
		e.batch, e.spare = e.spare[:0], full
		e.worker.Go(func() { e.Engine.Feed(full) })
	}
}

// Replies does not catch up, since it is called after every read.
func (e *Lagging) Replies() []byte {
	replies := e.replies
	if e.replies = nil; !e.Behind() {
		replies = append(replies, e.Engine.Replies()...)
	}
	return replies
}

// Current returns the engine with all the output drawn.
func (e *Lagging) Current() Emulator {
	if e.Behind() {
		e.worker.Wait()
		e.Engine.Feed(e.batch)
		e.batch, e.spare = nil, nil
	}
	e.unseen = 0
	return e.Engine
}

func (e *Lagging) Resize(cols, rows int) error     { return e.Current().Resize(cols, rows) }
func (e *Lagging) Screen() *Screen                 { return e.Current().Screen() }
func (e *Lagging) Held() *Screen                   { return e.Current().Held() }
func (e *Lagging) Release()                        { e.Current().Release() }
func (e *Lagging) Modes() key.Modes                { return e.Current().Modes() }
func (e *Lagging) Mark()                           { e.Current().Mark() }
func (e *Lagging) Scrollback() (first, next int64) { return e.Current().Scrollback() }
func (e *Lagging) Line(n int64) Line               { return e.Current().Line(n) }
func (e *Lagging) LinesBefore(n int64) int         { return e.Current().LinesBefore(n) }
