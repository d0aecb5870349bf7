package interp

import (
	"bufio"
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
	stdin         *file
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
	err := f.flush()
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
	if f.sink == nil {
		return syscall.EBADF
	}
	if f.child != nil {
		// A command that does not read must not hold a cancelled script up.
		_ = f.owned.SetWriteDeadline(time.Time{})
		defer context.AfterFunc(f.state.ctx, func() { _ = f.owned.SetWriteDeadline(time.Now()) })()
	}
	if f.rewind(); f.out != nil {
		_, err = f.out.Write(p)
	} else {
		_, err = f.sink.Write(p)
	}
	return err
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
func (f *file) await(source *os.File) error {
	raw, err := source.SyscallConn()
	for ready := false; err == nil && !ready; {
		ended := f.child != nil && f.child.ended()
		err = raw.Control(func(fd uintptr) {
			n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(lingering.Milliseconds()))
			ready = n > 0 || err != nil && !errors.Is(err, unix.EINTR)
		})
		if !ready && ended {
			return io.EOF // only background children still hold the pipe
		}
		if !ready && err == nil {
			err = f.state.ctx.Err()
		}
	}
	return err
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
		select {
		case f.unread = <-f.pending:
			f.pending = nil
		case <-f.state.ctx.Done():
			return 0, f.state.ctx.Err()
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
