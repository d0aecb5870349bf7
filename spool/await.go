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
	err := poll(ctx, path, func() error {
		_, err := os.Lstat(path)
		if err == nil {
			return errNotYet
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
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
func awaitAnswer(ctx context.Context, path, answerPath string, answer any) error {
	return poll(ctx, path, func() error {
		f, err := os.OpenFile(answerPath, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
		if errors.Is(err, fs.ErrNotExist) {
			if err := spoolExists(path); err != nil {
				return err
			}
			return errNotYet
		} else if err != nil {
			return err
		}
		defer f.Close()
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
