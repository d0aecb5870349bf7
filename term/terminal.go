package term

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/internal/proc"
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/lookup"
	"github.com/skhost/skhost/term/vt"
)

// A Terminal is a program on a pty. Its output is read from the start, whether or
// not anyone waits for it. It is safe across goroutines; calls that send input
// take turns. The owner must call Close.
type Terminal struct {
	*state
	passive bool // its waits run no handlers
}

// state is all of a terminal, which its views share.
type state struct {
	owner   *Terminal // the view that Spawn returned
	name    string
	opts    Options
	child   *proc.Child
	probe   *probe.Probe
	pty     *device
	workers sync.WaitGroup
	closing sync.Once

	typing  turn   // held for the whole of a call that sends input
	typist  typist // guarded by typing
	writing turn   // held for one write

	mu        sync.Mutex // guards the rest, and the emulator and the stream
	emu       *lagging
	stream    *stream.Buffer
	unread    *stream.Reader
	records   *records
	listeners []*Listener
	watchers  []*watcher
	handlers  []*handler
	echoes    echoes
	traffic   traffic
	reading   reading
	leads     leads
	replies   []byte // answers to queries that are not written yet
	replying  bool
	undrawn   bool // the emulator was behind at the last read
	held      heldScreen
	person    io.Writer // gets the raw output during Interact
	exit      *Exit     // set once the program has ended and its output is read
	closed    bool
}

// traffic is the history of a terminal that the waits reason with.
type traffic struct {
	count    uint64        // of reads and inputs
	last     time.Time     // of either
	input    uint64        // count at the last input
	settled  uint64        // count when the program last settled
	tick     time.Duration // the longest timer that it had then, if it was not idle
	escapeAt time.Time     // when the last input was sent, if it ended in a bare Escape
}

// answered reports whether there has been output since the last input.
func (t traffic) answered() bool { return t.count > t.input }

// Spawn starts a program, given as its name and arguments, on a new terminal.
func Spawn(argv []string, options ...Options) (*Terminal, error) {
	opts := option(options).withDefaults()
	if opts.Buffer < 0 {
		return nil, failf(KindUsage, "the buffer size cannot be negative")
	}
	emu, err := vt.New(vt.Config{Engine: opts.Emulator, Cols: opts.Cols, Rows: opts.Rows, Scrollback: opts.Scrollback})
	if err != nil {
		return nil, failf(KindUsage, "%w", err)
	}
	cmd, err := command(argv, opts)
	if err != nil {
		return nil, err
	}
	t := &Terminal{state: &state{name: filepath.Base(argv[0]), opts: opts, emu: &lagging{engine: emu}, typing: newTurn(), writing: newTurn()}}
	t.owner = t
	t.stream = stream.New(opts.Buffer)
	t.unread = t.stream.Reader()
	t.traffic = traffic{count: 1, input: 1, last: time.Now()}

	if t.pty, err = openDevice(opts.Cols, opts.Rows, !opts.NoEcho); err != nil {
		return nil, spawnError(argv[0], err)
	}
	cmd.TTY = t.pty.slave
	if t.records, err = openRecords(opts); err == nil {
		if t.child, err = proc.Start(cmd); err != nil {
			if err = spawnError(argv[0], err); t.records != nil {
				err = errors.Join(err, t.records.close())
			}
		}
	}
	if err != nil {
		t.pty.closeSlave()
		t.pty.master.Close()
		return nil, err
	}
	for _, l := range opts.Listeners {
		t.listeners = append(t.listeners, &l)
	}
	if t.records != nil {
		t.listeners = append(t.listeners, new(Listener(t.records.listen)))
	}
	t.probe = probe.New(t.child.Pid, cmd.TTY.Name())
	t.reading = reading{until: after(lively), resume: make(chan struct{}, 1)}
	t.workers.Go(t.readOutput)
	go t.child.Wait(t.exited)
	return t, nil
}

// command checks what Spawn was given, since exec would blame every fault on the program's file.
func command(argv []string, opts Options) (proc.Command, error) {
	cmd := proc.Command{Args: argv, Dir: opts.Dir, Keep: opts.Keep}
	if len(argv) == 0 || argv[0] == "" {
		return cmd, failf(KindUsage, "there is no program to start")
	}
	if slices.ContainsFunc(argv, func(arg string) bool { return strings.ContainsRune(arg, 0) }) {
		return cmd, failf(KindUsage, "cannot start %q: an argument holds a NUL byte", argv[0])
	}
	if opts.Dir != "" {
		if _, err := os.Stat(opts.Dir + "/."); err != nil {
			return cmd, failf(KindSpawn, "cannot start %q in the directory %q: %w", argv[0], opts.Dir, errors.Unwrap(err))
		}
	}
	env, err := opts.environment()
	if err != nil {
		return cmd, err
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	slices.Sort(cmd.Env)
	var found bool
	if cmd.Path, found = lookup.Program(argv[0], env["PATH"], opts.Dir); !found {
		e := failf(KindSpawn, "cannot start %q: no such program on PATH", argv[0])
		if e.Err = fs.ErrNotExist; strings.Contains(argv[0], " ") {
			e.Notes = []string{"The program and each of its arguments are separate items of the list."}
		}
		return cmd, e
	}
	return cmd, nil
}

func spawnError(name string, err error) error {
	cause := ""
	switch {
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		cause = "out of file descriptors (a terminal takes four; close some, or raise ulimit -n): "
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.ENXIO):
		cause = "out of ptys (close some terminals, or raise the system's limit): "
	case errors.Is(err, syscall.EAGAIN):
		cause = "out of processes: "
	}
	return failf(KindSpawn, "cannot start %q: %s%w", name, cause, err)
}

// Pid returns the program's process id.
func (t *Terminal) Pid() int { return t.child.Pid }

// Name returns the program's name, without its directory.
func (t *Terminal) Name() string { return t.name }

// Timeout returns the default timeout of the terminal's waits.
func (t *Terminal) Timeout() time.Duration { return t.opts.Timeout }

// Secrets returns what the terminal redacts.
func (t *Terminal) Secrets() *Secrets { return t.opts.Secrets }

// Screen returns the screen as it is now, or as it was before a synchronized update that is still open.
func (t *Terminal) Screen() *Screen {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.reading.until.IsZero() { // the background reader may be standing back
		t.resumeReading()
		t.catchUp()
	}
	return frozen(t.visible())
}
