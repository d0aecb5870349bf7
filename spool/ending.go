package spool

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
)

// endingName is the file that holds an Ending.
const endingName = ".skhost-ended"

// An Ending is what a listener leaves in its spool when its program has ended. Until
// another listener comes, Ask answers from it.
type Ending struct {
	Summary string   `json:"summary"` // such as "sh exited with code 3"
	Status  int      `json:"status"`  // as a shell would report it
	Surface string   `json:"surface"`
	History []string `json:"history"` // the scrollback and the screen
	Drawing *Drawing `json:"drawing"`
}

// End leaves an ending in the spool, if the watcher is open and holds the lock. Close it next.
func (w *Watcher) End(e Ending) {
	w.mu.Lock()
	var err error
	if w.lock != nil {
		var data []byte
		if data, err = marshal(e); err == nil {
			err = w.lock.dir.write(endingName, data)
		}
	}
	w.mu.Unlock()
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // the spool may have been removed
		w.report(fmt.Errorf("cannot keep the last screen: %w", err))
	}
}

// ErrEnded is matched by the error of a request for a program that has ended.
var ErrEnded = errors.New("the program behind the spool has ended")

// errKilled is the ending of a listener that had no chance to write one.
var errKilled = fmt.Errorf("%w: its listener was killed", ErrEnded)

// Ended returns the ending that the last listener on dir left, and an error that describes it
// and matches ErrEnded. A listener that was killed leaves only the error. Both are nil while
// a listener holds the lock, and if there has been none.
func Ended(dir string) (*Ending, error) {
	d, err := openFolder(dir, 0)
	if err != nil {
		return nil, nil // then nothing has ended there
	}
	defer d.Close()
	return ended(d)
}

func ended(d *folder) (*Ending, error) {
	// A listener writes its ending before it lets go of the lock, so the lock is looked at first.
	_, err := lockHolder(d)
	if !errors.Is(err, ErrNoListener) {
		return nil, nil
	}
	var e Ending
	if data, err := d.read(endingName, math.MaxInt32); err == nil && json.Unmarshal(data, &e) == nil {
		return &e, fmt.Errorf("%w: %s", ErrEnded, e.Summary)
	}
	if errors.Is(err, errDeadLock) {
		return nil, errKilled
	}
	return nil, nil
}

// answer gives the reply that the listener would have.
func (e *Ending) answer(r Request) Reply {
	reply := Reply{Surface: e.Surface, State: StateExited, ExitStatus: &e.Status}
	var err error
	switch {
	case r.Verb.isInput():
		err = fmt.Errorf("cannot type: %s", e.Summary)
	case r.Verb == Read && r.Drawing:
		reply.Drawing = e.Drawing
	case r.Verb == Read && r.All:
		reply.Surface = strings.Join(e.History, "\n")
	case r.Verb == Read && r.Lines > 0:
		reply.Surface = strings.Join(e.History[max(len(e.History)-r.Lines, 0):], "\n")
	case r.Verb == Read:
	case r.Text != "" && strings.Contains(e.Surface, r.Text):
		reply.Reason = ReasonContains
	case r.Settle > 0:
		reply.Reason = ReasonSettled
	default:
		err = fmt.Errorf("%s before it showed %q", e.Summary, r.Text)
	}
	return reply.completed(r, err, 0)
}

// leftovers are the files that were in a spool before a listener took its lock.
type leftovers struct {
	names []string
	ended error // of the listener before, if there was one
}

func findLeftovers(d *folder) leftovers {
	_, ending := ended(d)
	names, _ := d.list() // the first scan reports a failure
	return leftovers{slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") }), ending}
}

// takeOver keeps input that was meant for a program that has ended from reaching the new one.
// Input from before the first listener runs, as the Ghostty fork's recipes expect.
func (w *Watcher) takeOver(left leftovers) {
	d, count := w.inbox.dir, 0
	for _, name := range left.names {
		data, _ := d.read(name, MaxFileSize) // one that cannot be read is rejected when it is claimed
		jobs := parseJobs(&File{Path: d.path(name), Data: data})
		if !slices.ContainsFunc(jobs, func(j job) bool { return j.Verb.isInput() && (j.Verb != Text || j.Text != "") }) {
			continue
		}
		if left.ended == nil {
			count++
		} else if d.rename(name, asideName(name)) == nil {
			count++
			for _, j := range jobs {
				if j.ID != "" {
					_ = w.writeReply(Reply{}.completed(j.Request, left.ended, 0)) // or else its sender times out
				}
			}
		}
	}
	_ = d.remove(endingName) // most often there is none
	files := fmt.Sprintf("%d files of input", count)
	if count == 1 {
		files = "1 file of input"
	}
	switch {
	case count == 0:
	case left.ended == nil:
		w.notice = fmt.Sprintf("running %s published in %s before this listener started", files, printable(w.path))
	default:
		w.notice = fmt.Sprintf("set aside %s in %s as %s*: %v", files, printable(w.path), asidePrefix, left.ended)
	}
}

// Notice says what became of input that was in the spool before a watcher with NewProgram took its lock, or is "".
func (w *Watcher) Notice() string { return w.notice }
