package spool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// WaitClaimed blocks until a listener has taken the file that Push published at
// path. If ctx ends first it withdraws the file, so that input reported as
// undelivered never runs later, and returns ErrNotClaimed.
func WaitClaimed(ctx context.Context, path string) error {
	listener := newVigil(filepath.Dir(path))
	err := poll(ctx, path, func() error {
		_, err := os.Lstat(path)
		if err == nil {
			return listener.check(path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		listener.answered()
		// A file that went with its directory was not claimed.
		return spoolExists(path)
	})
	if errors.Is(err, ErrNoReply) {
		return nil // claimed at the last moment
	}
	return err
}

// awaitAnswer waits for the JSON file that answers the file published at path,
// decodes it into answer and deletes it.
func awaitAnswer(ctx context.Context, path, answerPath string, answer any, listener *vigil) error {
	return poll(ctx, path, func() error {
		f, err := os.OpenFile(answerPath, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
		if errors.Is(err, fs.ErrNotExist) {
			if err := spoolExists(path); err != nil {
				return err
			}
			return listener.check(path)
		} else if err != nil {
			return err
		}
		defer f.Close()
		listener.answered()
		data, err := readAll(f, math.MaxInt32)
		if err != nil {
			return err
		}
		_ = os.Remove(answerPath) // one that stays behind does no harm
		if err := json.Unmarshal(data, answer); err != nil {
			return fmt.Errorf("bad reply in %s: %w", answerPath, err)
		}
		return nil
	})
}

func spoolExists(path string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return missingDir(filepath.Dir(path))
	}
	return nil
}

// A vigil tells a producer that waits when no answer can come any more. A nil one never does.
type vigil struct {
	dir     string
	since   time.Time
	seen    bool                   // a listener has held the lock meanwhile
	ending  *Ending                // once check has failed, if the listener left one
	remains map[string]fs.FileInfo // the files that an earlier listener had left at the start
}

// lockless is how long a listener that takes no lock, as Ghostty does not, has to claim
// a file in a spool where another has ended. The fork looks every 25 ms.
const lockless = 100 * time.Millisecond

func newVigil(dir string) *vigil {
	_, err := Listener(dir)
	v := &vigil{dir: dir, since: time.Now(), seen: err == nil, remains: map[string]fs.FileInfo{}}
	for _, name := range []string{endingName, lockName} {
		if !v.seen {
			v.remains[name], _ = os.Lstat(filepath.Join(dir, name))
		}
	}
	return v
}

// answered clears away what an earlier listener left, if one that takes no lock has come since.
func (v *vigil) answered() {
	if v == nil {
		return
	}
	for name, before := range v.remains {
		path := filepath.Join(v.dir, name)
		if now, err := os.Lstat(path); err == nil && before != nil && os.SameFile(before, now) && now.ModTime().Equal(before.ModTime()) {
			if _, ended := Ended(v.dir); ended != nil {
				_ = os.Remove(path) // another producer may have been first
			}
		}
	}
}

// check returns errNotYet while the file that was published at path may yet be answered.
func (v *vigil) check(path string) error {
	if v == nil || time.Since(v.since) < lockless {
		return errNotYet
	}
	if _, err := Listener(v.dir); err == nil {
		v.seen = true
		return errNotYet
	}
	ending, err := Ended(v.dir)
	// A listener that ends in good order still answers what it has claimed.
	if err == nil || os.Remove(path) != nil && (ending != nil || !v.seen) {
		return errNotYet
	}
	v.ending = ending
	return fmt.Errorf("spool %s: %w", v.dir, err)
}

var errNotYet = errors.New("not yet")

// poll repeats check while it returns errNotYet, and withdraws the file at path
// if ctx ends. Each pause is a fraction of the time so far, which answers sooner
// than a file watch could be set up and closed, and costs little in a long wait.
func poll(ctx context.Context, path string, check func() error) error {
	for start := time.Now(); ; {
		late := ctx.Err()
		if err := check(); !errors.Is(err, errNotYet) {
			return err
		}
		if late != nil {
			cause := ErrNoReply
			if os.Remove(path) == nil {
				cause = ErrNotClaimed
			}
			return &waitError{filepath.Dir(path), cause, late}
		}
		select {
		case <-time.After(min(50*time.Microsecond+time.Since(start)/8, 20*time.Millisecond)):
		case <-ctx.Done():
		}
	}
}

// A waitError matches both its cause and the context's error, but prints only
// the one that means something to a person.
type waitError struct {
	dir        string
	cause, ctx error
}

func (e *waitError) Error() string   { return fmt.Sprintf("spool %s: %v", e.dir, e.cause) }
func (e *waitError) Unwrap() []error { return []error{e.cause, e.ctx} }
