package interp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	lua "github.com/yuin/gopher-lua"
	"golang.org/x/sys/unix"
)

// file is the Go side of a Lua file: one on the disk, a pipe to a command, or
// one of the configured streams.
type file struct {
	state  *State
	name   string
	source io.Reader // nil if it cannot be read
	sink   io.Writer // nil if it cannot be written
	owned  *os.File  // nil for a configured stream
	child  *child    // for io.popen
	closed bool
	lost   error         // of the first write that failed, for close to report
	inUse  chan struct{} // while a task is blocked on it; closed afterwards

	in      *bufio.Reader
	out     *bufio.Writer // only after setvbuf: by default no write is held back
	pending chan readResult
	unread  readResult
}

// child is a command started by io.popen.
type child struct {
	kill context.CancelFunc
	done chan struct{} // closed once exit and err are set
	exit Exit
	err  error
}

func (c *child) ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// fileSet is the state behind the io library.
type fileSet struct {
	open          resources[*file, lua.LUserData]
	children      []*child
	lost          error // from closing files on Lua's behalf
	meta          *lua.LTable
	stdin, stdout *file
	input, output *lua.LUserData
}

func (fs *fileSet) flushAll() {
	for f := range fs.open.handles {
		_ = f.flush() // the buffer keeps the error, for close to report
	}
}

// release closes a file that Lua did not.
func (fs *fileSet) release(f *file) {
	if err := f.close(); err != nil {
		fs.lost = errors.Join(fs.lost, fmt.Errorf("cannot write %s: %w", f.name, withoutPath(err)))
	}
}

// popenGrace is how long Close lets commands finish once their pipes are closed.
const popenGrace = 500 * time.Millisecond

func (fs *fileSet) closeAll() error {
	for f := range fs.open.handles {
		fs.release(f)
	}
	fs.release(fs.stdout)
	if len(fs.children) > 0 {
		defer time.AfterFunc(popenGrace, func() {
			for _, c := range fs.children {
				c.kill()
			}
		}).Stop()
	}
	for _, c := range fs.children {
		<-c.done
	}
	return fs.lost
}

func (f *file) close() error {
	err := cmp.Or(f.flush(), f.lost)
	f.closed = true
	if f.state.files.open.remove(f) {
		err = errors.Join(err, f.owned.Close())
	}
	return err
}

func (f *file) flush() error {
	if f.out == nil {
		return nil
	}
	return f.out.Flush()
}

// rewind gives back what was read ahead, so that the offset is Lua's.
func (f *file) rewind() {
	if f.in != nil && f.in.Buffered() > 0 && f.owned != nil {
		if _, err := f.owned.Seek(-int64(f.in.Buffered()), io.SeekCurrent); err == nil {
			f.in.Reset(f)
		}
	}
}

func (f *file) write(p []byte) (err error) {
	switch f.rewind(); {
	case f.sink == nil:
		return syscall.EBADF
	case f.child != nil:
		// A command that does not read must not hold a cancelled script up.
		_ = f.owned.SetWriteDeadline(time.Time{})
		defer context.AfterFunc(f.state.ctx, func() { _ = f.owned.SetWriteDeadline(time.Now()) })()
		if f.blocking(func() { _, err = f.sink.Write(p) }); f.state.ctx.Err() != nil {
			return err // the script stops for that
		}
	case f.owned == nil:
		err = f.state.output(f.sink, p)
	case f.out != nil:
		_, err = f.out.Write(p)
	default:
		_, err = f.sink.Write(p)
	}
	f.lost = cmp.Or(f.lost, err)
	if f.sink == f.state.cfg.Stdout { // also through /dev/stdout, which Lua need not close
		stdout := f.state.files.stdout
		stdout.lost = cmp.Or(stdout.lost, err)
	}
	return err
}

// blocking lets other tasks run while wait does, but not use the file.
func (f *file) blocking(wait func()) {
	f.inUse = make(chan struct{})
	f.state.Blocking(wait)
	close(f.inUse)
	f.inUse = nil
}

// awaitOthers returns once no other task is blocked on the file.
func (f *file) awaitOthers(l *lua.LState) {
	for f.inUse != nil {
		if f.state.await(f.inUse) != nil {
			checkContext(l)
		}
	}
}

func (f *file) reader() *bufio.Reader {
	if f.in == nil {
		f.in = bufio.NewReaderSize(f, 32<<10)
	}
	return f.in
}

// Read reads from the source, and gives up when the running call is cancelled.
func (f *file) Read(p []byte) (int, error) {
	if err := errors.Join(f.state.ctx.Err(), f.flush()); err != nil {
		return 0, err
	}
	switch source := f.source.(type) {
	case nil:
		return 0, syscall.EBADF
	case *os.File:
		if err := f.await(source); err != nil {
			return 0, err
		}
		return source.Read(p)
	}
	return f.readAside(p)
}

// await blocks until a Read would not. Standard input takes no deadline, and a
// Read left pending on it would steal what a person next types at the REPL.
func (f *file) await(source *os.File) (err error) {
	if readable(source, 0) {
		return nil
	}
	if ctx := f.state.ctx; f.child == nil {
		defer f.state.HideStatus()() // a person may be typing
		f.blocking(func() { err = awaitInput(ctx, source, func() bool { return false }) })
	} else {
		f.blocking(func() { err = awaitInput(ctx, source, f.child.ended) })
	}
	return err
}

func awaitInput(ctx context.Context, source *os.File, writerEnded func() bool) error {
	for ctx.Err() == nil {
		ended := writerEnded()
		if readable(source, lingering) {
			return nil
		} else if ended {
			return io.EOF // only background children still hold the pipe
		}
	}
	return ctx.Err()
}

// readable reports whether a Read would return at once, be it with an error.
func readable(source *os.File, within time.Duration) bool {
	ready := true
	if raw, err := source.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(within.Milliseconds()))
			ready = n > 0 || err != nil && !errors.Is(err, unix.EINTR)
		})
	}
	return ready
}

type readResult struct {
	data []byte
	err  error
}

// readAside reads on another goroutine. What arrives after a cancellation is
// kept for the next read.
func (f *file) readAside(p []byte) (int, error) {
	if len(f.unread.data) == 0 && f.unread.err == nil {
		if f.pending == nil {
			f.pending = make(chan readResult, 1)
			go func(source io.Reader, buf []byte, done chan<- readResult) {
				n, err := source.Read(buf)
				done <- readResult{buf[:n], err}
			}(f.source, make([]byte, len(p)), f.pending)
		}
		ctx := f.state.ctx
		f.blocking(func() {
			select {
			case f.unread = <-f.pending:
				f.pending = nil
			case <-ctx.Done():
			}
		})
		if f.pending != nil {
			return 0, ctx.Err()
		}
	}
	n := copy(p, f.unread.data)
	if f.unread.data = f.unread.data[n:]; len(f.unread.data) > 0 {
		return n, nil
	}
	err := f.unread.err
	f.unread.err = nil
	return n, err
}
