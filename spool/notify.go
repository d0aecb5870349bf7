package spool

import (
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"
)

// A notifier turns whatever the kernel says about a directory, an overflow of
// its queue included, into one signal: scan now.
type notifier struct {
	wake     chan struct{}
	events   *fsnotify.Watcher // nil if the user has run out of them
	stopped  chan struct{}
	watching bool // if not, the directory has to be polled
	resting  bool // the watch is off until the directory is empty
}

func newNotifier() *notifier {
	n := &notifier{wake: make(chan struct{}, 1), stopped: make(chan struct{})}
	if events, err := fsnotify.NewWatcher(); err == nil {
		n.events = events
		go n.forward()
	}
	return n
}

func (n *notifier) forward() {
	defer close(n.stopped)
	for {
		select {
		case event, open := <-n.events.Events:
			if !open {
				return
			}
			if strings.HasPrefix(filepath.Base(event.Name), tempPrefix) {
				continue // a scan now would only delay the one that matters
			}
		case _, open := <-n.events.Errors:
			if !open {
				return
			}
		}
		select {
		case n.wake <- struct{}{}:
		default:
		}
	}
}

// rest drops the watch. A backlog needs none, and kqueue's opens every file of
// the directory and lists them all again at each change.
func (n *notifier) rest(path string) {
	if n.watching {
		_ = n.events.Remove(path) // fails if the kernel has dropped the watch
	}
	n.watching, n.resting = false, true
}

// watch follows the directory that is at path now.
func (n *notifier) watch(path string) {
	n.watching, n.resting = n.events != nil && n.events.Add(path) == nil, false
}

func (n *notifier) close() error {
	if n.events == nil {
		return nil
	}
	err := n.events.Close()
	<-n.stopped
	return err
}
