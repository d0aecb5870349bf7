// Package watchdog sees to it that what a process has started is ended even if that
// process gets SIGKILL. While there is anything to end, a shell waits on a pipe that only
// this process holds. If the pipe closes, the shell runs this program again, with
// Argument, and with a list for Left on its standard input.
package watchdog

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"
)

// Argument is the only argument of the program that has to end what is left.
const Argument = "--end-what-was-left"

// delay is how long something must last to be worth the start of a shell.
const delay = 5 * time.Millisecond

// An Entry is something to end: a plain command, or a terminal's processes.
type Entry struct {
	// Kill is a command's pid, or its process group negated.
	Kill int
	// Session is a terminal's, for as long as that number cannot have been reused.
	Session int
	// Marker is inherited by a terminal's processes, and none of them started before Since.
	Marker, Since uint64
	EndServices   bool
}

var dog struct {
	sync.Mutex
	enabled bool
	entries map[int]Entry
	lastID  int
	timer   *time.Timer
	shell   *exec.Cmd
	// list has a line for each entry and one for each removal. It has no name.
	list *os.File
}

// Enable turns the watchdog on. The program's main function must then handle Argument.
func Enable() {
	dog.Lock()
	defer dog.Unlock()
	dog.enabled, dog.entries = true, map[int]Entry{}
}

// Add lists an entry until remove is called, which may be done more than once.
func Add(e Entry) (remove func()) {
	dog.Lock()
	defer dog.Unlock()
	if !dog.enabled {
		return func() {}
	}
	dog.lastID++
	id := dog.lastID
	dog.entries[id] = e
	if dog.shell != nil {
		note(id, e)
	} else if dog.timer == nil {
		dog.timer = time.AfterFunc(delay, start)
	}
	return func() {
		dog.Lock()
		defer dog.Unlock()
		if delete(dog.entries, id); len(dog.entries) == 0 {
			stop()
		} else if dog.shell != nil {
			note(id, Entry{})
		}
	}
}

const lineFormat = "%d %d %d %d %d %t\n"

func note(id int, e Entry) {
	if _, err := fmt.Fprintf(dog.list, lineFormat, id, e.Kill, e.Session, e.Marker, e.Since, e.EndServices); err != nil {
		stop() // a list that lacks a removal could name a stranger
	}
}

// start does without a watchdog if there can be none. The next Add tries again.
func start() {
	dog.Lock()
	defer dog.Unlock()
	dog.timer = nil
	self, err := os.Executable()
	if err != nil || dog.shell != nil || len(dog.entries) == 0 {
		return
	}
	list, err := os.CreateTemp("", "skhost-")
	if err != nil {
		return
	}
	_ = os.Remove(list.Name()) // at worst a small file stays
	shell := exec.Command("/bin/sh", "-c", `read -r line || exec "$0" `+Argument+` <&3`, self)
	shell.Dir, shell.ExtraFiles, shell.SysProcAttr = "/", []*os.File{list}, &syscall.SysProcAttr{Setsid: true}
	if _, err := shell.StdinPipe(); err != nil || shell.Start() != nil {
		list.Close()
		return
	}
	dog.shell, dog.list = shell, list
	for id, e := range dog.entries {
		if dog.shell != nil {
			note(id, e)
		}
	}
}

func stop() {
	if dog.timer != nil && dog.timer.Stop() {
		dog.timer = nil
	}
	if dog.shell != nil {
		_, _ = dog.shell.Process.Kill(), dog.shell.Wait() // the error is that it was killed
		dog.list.Close()
		dog.shell, dog.list = nil, nil
	}
}

// Left returns the entries of a list that were never removed.
func Left(list io.ReaderAt) []Entry {
	entries := map[int]Entry{}
	for lines := bufio.NewReader(io.NewSectionReader(list, 0, math.MaxInt64)); ; {
		var id int
		var e Entry
		if _, err := fmt.Fscanf(lines, lineFormat, &id, &e.Kill, &e.Session, &e.Marker, &e.Since, &e.EndServices); err != nil {
			return slices.Collect(maps.Values(entries))
		}
		if entries[id] = e; e == (Entry{}) {
			delete(entries, id)
		}
	}
}
