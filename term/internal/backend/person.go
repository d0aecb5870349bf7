package backend

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
	xterm "golang.org/x/term"
)

// A Keyboard is a person's own terminal, in raw mode.
type Keyboard struct {
	fd    int
	saved *xterm.State
}

// OpenKeyboard puts a terminal in raw mode until Restore.
func OpenKeyboard(in *os.File) (*Keyboard, error) {
	fd := int(in.Fd())
	saved, err := xterm.MakeRaw(fd)
	if err != nil {
		return nil, fmt.Errorf("the input is not a terminal (%w)", err)
	}
	return &Keyboard{fd, saved}, nil
}

// Restore puts the settings back, unless that terminal has gone.
func (k *Keyboard) Restore() { _ = xterm.Restore(k.fd, k.saved) }

// Size returns zeros if it is not known.
func (k *Keyboard) Size() (cols, rows int) {
	cols, rows, _ = xterm.GetSize(k.fd)
	return cols, rows
}

// Follow passes each read to typed until that returns false, the input ends or ctx does.
// Meanwhile it calls resized, on another goroutine, whenever the window changes.
func (k *Keyboard) Follow(ctx context.Context, typed func([]byte) bool, resized func()) error {
	// A read cannot be cancelled, so the loop selects on a pipe as well.
	stopped, stop, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stopped.Close()
	changes := make(chan os.Signal, 1)
	signal.Notify(changes, syscall.SIGWINCH)
	defer signal.Stop(changes)
	ctx, leave := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer leave()
	background.Go(func() {
		defer stop.Close()
		for {
			resized()
			select {
			case <-changes:
			case <-ctx.Done():
				return
			}
		}
	})
	for buf := make([]byte, 16<<10); ; {
		if ready, err := awaitFD(k.fd, unix.POLLIN, int(stopped.Fd()), math.MaxInt64); !ready {
			return err
		}
		if n, err := unix.Read(k.fd, buf); !again(err) && (n <= 0 || !typed(buf[:n])) {
			return nil
		}
	}
}
