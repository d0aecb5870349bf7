package spool

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"time"
)

const (
	// rescanEvery catches what raises no event: network file systems, and a
	// directory that is replaced while it is open.
	rescanEvery = 250 * time.Millisecond
	// pollEvery is the pace when no events can come at all.
	pollEvery = 25 * time.Millisecond
	// backlog is how many waiting files make the events about them a burden.
	backlog = 32
)

// A Format is one of the two spool conventions.
type Format int

const (
	// Ghostty spools must exist, and each file without a dot name is input.
	Ghostty Format = iota
	// VSCode spools are made on demand, and hold results beside the input.
	VSCode
)

// Options configure a Watcher. The zero value watches a Ghostty spool.
type Options struct {
	Format Format

	// Lock, if set, makes the watcher hold the spool's lock under this name
	// until it is closed; see [Listener].
	Lock string

	// NewProgram, with Lock, says that the input goes to a program that no earlier listener had.
	// What was published for one that has ended is then set aside; see [Watcher.Notice].
	NewProgram bool

	// ReplyDir is where ServeRequests puts replies, if not in responses/ in the spool.
	ReplyDir string

	// Report receives each failure that the watcher lives through: a
	// [LineError], a file set aside, a directory that has gone or become unsafe.
	// Calls never overlap. They come from the goroutine in Next, except that
	// ServeRequests also reports from those that it starts.
	Report func(error)
}

// A Watcher takes the files of a spool in bytewise order of their names. It
// claims one only when asked, so the rest stay in the directory for a later
// listener. It carries on when the directory is replaced, if the new one is
// safe. Its methods are safe across goroutines.
type Watcher struct {
	path     string
	options  Options
	notifier *notifier
	closed   chan struct{}
	reportMu sync.Mutex
	notice   string

	mu       sync.Mutex
	inbox    *inbox      // nil while there is no usable directory
	info     fs.FileInfo // of the directory, when it was found safe
	lock     *lock
	lockLost time.Time // when the lock file was first missed
	trouble  string    // the directory's last failure, to report it once
}

// Watch starts watching dir. It fails with ErrUnsafe if dir is a link or another
// user can write to it, and with ErrLocked if a lock is wanted and held. The
// caller must Close the watcher.
func Watch(dir string, options Options) (*Watcher, error) {
	if dir == "" {
		return nil, errors.New("no spool directory given")
	}
	path, err := filepath.Abs(dir)
	if err == nil && options.ReplyDir != "" {
		options.ReplyDir, err = filepath.Abs(options.ReplyDir)
	}
	if err != nil {
		return nil, err
	}
	w := &Watcher{path: path, options: options, notifier: newNotifier(), closed: make(chan struct{})}
	var left leftovers
	takesOver := options.NewProgram && options.Lock != ""
	if takesOver {
		if d, err := w.openSpool(); err == nil { // attach reports a failure
			left = findLeftovers(d)
			d.Close()
		}
	}
	if err = w.attach(); err == nil && options.ReplyDir != "" {
		var replies *folder
		if replies, err = w.openReplies(); err == nil {
			replies.Close()
		}
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	if takesOver {
		w.takeOver(left)
	}
	return w, nil
}

// Dir returns the spool's absolute path.
func (w *Watcher) Dir() string { return w.path }

// Next blocks until it has claimed a file, which is then the caller's. It fails
// only with ctx's error or ErrClosed.
func (w *Watcher) Next(ctx context.Context) (*File, error) {
	for ctx.Err() == nil {
		file, pause, err := w.take(ctx)
		if file != nil || err != nil {
			return file, err
		}
		select {
		case <-w.notifier.wake:
		case <-time.After(pause):
		case <-w.closed:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// Poll is Next, but returns nil and no error if no file is there now.
func (w *Watcher) Poll(ctx context.Context) (*File, error) {
	file, _, err := w.take(ctx)
	return file, err
}

// take steps until it has a file, or a pause to make.
func (w *Watcher) take(ctx context.Context) (*File, time.Duration, error) {
	for ctx.Err() == nil {
		file, pause, err := w.step()
		if errors.Is(err, ErrClosed) {
			return nil, 0, err
		} else if err != nil {
			w.report(err)
		}
		if file != nil || pause > 0 {
			return file, pause, nil
		}
	}
	return nil, 0, ctx.Err()
}

// step does one scan or claim. Without a file it says how long to pause, and
// what to report.
func (w *Watcher) step() (file *File, pause time.Duration, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isClosed() {
		return nil, 0, ErrClosed
	}
	if err = w.attach(); err == nil {
		if len(w.inbox.ready) > 0 {
			file, err = w.inbox.claim()
			if err == nil || errors.As(err, new(rejection)) {
				w.trouble = ""
				return file, 0, err
			}
		} else if err = w.inbox.scan(); err == nil {
			switch waiting := len(w.inbox.ready) + len(w.inbox.seen); {
			case waiting >= backlog:
				w.notifier.rest(w.path)
				return nil, 0, nil
			case waiting > 0:
				return nil, 0, nil
			case w.notifier.resting:
				w.notifier.watch(w.path)
				return nil, 0, nil
			}
			if w.trouble = ""; !w.notifier.watching {
				return nil, pollEvery, nil
			}
			return nil, rescanEvery, nil
		}
	}
	if err.Error() == w.trouble {
		return nil, pollEvery, nil
	}
	w.trouble = err.Error()
	return nil, pollEvery, err
}

// attach makes sure that the inbox is the safe directory now at the watcher's
// path, and that the lock there is held.
func (w *Watcher) attach() error {
	if w.inbox != nil && !current(w.path, w.info) {
		w.detach()
	}
	if w.inbox == nil {
		if w.options.Format == VSCode {
			if err := Create(w.path); err != nil {
				return err
			}
		}
		dir, info, err := openPrivate(w.path)
		if err != nil {
			return err
		}
		w.notifier.rest(w.path)
		w.inbox, w.info = &inbox{dir: dir, format: w.options.Format}, info
		w.inbox.sweep()
	}
	return w.keepLock()
}

// keepLock restores a deleted lock only after a pause. Doing so at once would
// make "rm -r" of the spool fail.
func (w *Watcher) keepLock() (err error) {
	switch {
	case w.options.Lock == "":
		return nil
	case w.lock == nil:
	case w.lock.inPlace():
		return nil
	case w.lockLost.IsZero():
		w.lockLost = time.Now()
		return nil
	case time.Since(w.lockLost) < rescanEvery:
		return nil
	default:
		w.lock.release()
	}
	w.lockLost = time.Time{}
	w.lock, err = takeLock(w.inbox.dir, w.options.Lock)
	return err
}

func (w *Watcher) detach() {
	if w.lock != nil {
		w.lock.release()
	}
	if w.inbox != nil {
		w.inbox.dir.Close()
	}
	w.inbox, w.lock = nil, nil
}

func (w *Watcher) report(err error) {
	if w.options.Report != nil {
		w.reportMu.Lock()
		defer w.reportMu.Unlock()
		w.options.Report(err)
	}
}

func (w *Watcher) isClosed() bool {
	select {
	case <-w.closed:
		return true
	default:
		return false
	}
}

// Close releases the lock and ends Next and the Serve methods, without waiting
// for them. It takes a few milliseconds, may be repeated, and may be called from
// a handler.
func (w *Watcher) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isClosed() {
		return nil
	}
	close(w.closed)
	w.detach()
	return w.notifier.close()
}
