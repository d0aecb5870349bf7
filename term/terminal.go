package term

import (
	"cmp"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skhost/skhost/term/internal/backend"
	"github.com/skhost/skhost/term/internal/echo"
	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/internal/ready"
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/internal/turn"
	"github.com/skhost/skhost/term/timing"
	"github.com/skhost/skhost/term/vt"
)

// A Terminal is a program on a pty, or at the far end of a connection. Its output is
// read from the start, whether or not anyone waits for it. It is safe across
// goroutines; calls that send input take turns. The owner must call Close.
type Terminal struct {
	*state
	passive bool          // its waits run no handlers
	silence time.Duration // its waits fail after this long without output
}

// state is all of a terminal, which its views share.
type state struct {
	owner   *Terminal // the view that Spawn or Attach returned
	name    string
	script  string // the command of "sh -c"
	pid     int
	conn    io.ReadWriteCloser
	opts    Options
	timeout atomic.Int64 // the default of waits, which starts as that of opts
	backend backend.Backend
	records *records
	workers sync.WaitGroup
	closing sync.Once

	typing   turn.Turn // held for the whole of a call that sends input
	keyboard keyboard  // guarded by typing
	writing  turn.Turn // held for one write

	mu        sync.Mutex // guards the rest
	display              // the screen
	stream    *stream.Buffer
	unread    *stream.Reader
	echoes    echo.Filter
	wrapped   wrappedEcho
	traffic   ready.Traffic
	heard     time.Time // when output last came
	draft     prompt.Draft
	commands  prompt.Commands
	unasked   bool // input has gone as type-ahead, and no failure has said so
	leads     prompt.Leads
	reading   reading
	pressure  pressure
	listeners []*Listener
	watchers  []*watcher
	handlers  []*handler
	growth    growth
	standing  standing
	guards    guards
	alarm     *time.Timer // for what is held back: an echo, or a synchronized update
	replies   []byte      // answers to queries that are not written yet
	replying  bool
	person    io.Writer // gets the raw output during Interact
	exit      *Exit     // set once the program has ended and its output is read
	broken    error     // what ended a connection
	closed    bool
}

// Attach makes a terminal of a connection, such as a socket or a serial port. The end of its
// output is the terminal's exit, with code 1 if that was an error. The terminal closes it, and
// passes each size to its method Resize(cols, rows int) error if it has one. Only the bytes show
// what the other end is doing. After an error the connection is still the caller's.
func Attach(rw io.ReadWriteCloser, options ...Options) (*Terminal, error) {
	t, err := newTerminal("the connection", option(options))
	if err != nil {
		return nil, err
	}
	t.conn = rw
	t.run(backend.Connect(rw))
	return t, nil
}

func newTerminal(name string, opts Options) (*Terminal, error) {
	if opts = opts.withDefaults(); opts.Buffer < 0 {
		return nil, failf(KindUsage, "the buffer size cannot be negative")
	}
	emu, err := vt.New(vt.Config{Engine: opts.Emulator, Cols: opts.Cols, Rows: opts.Rows, Scrollback: opts.Scrollback, Theme: opts.Theme})
	if err != nil {
		return nil, failf(KindUsage, "%w", err)
	}
	t := &Terminal{state: &state{name: cmp.Or(opts.Name, name), opts: opts, emu: &vt.Lagging{Engine: emu}, typing: turn.New(), writing: turn.New()}}
	t.SetTimeout(opts.Timeout)
	t.owner, t.stream = t, stream.New(opts.Buffer)
	t.stream.Resize(opts.Cols, opts.Rows)
	t.unread, t.echoes = t.stream.Reader(), echo.Filter{Stream: t.stream, Emulator: echoDisplay{&t.display}}
	for _, l := range opts.Listeners {
		t.listeners = append(t.listeners, &l)
	}
	opts.Name = t.name
	if t.records, err = openRecords(opts); t.records != nil {
		t.listeners = append(t.listeners, new(Listener(t.records.listen)))
	}
	return t, err
}

func (t *Terminal) run(b backend.Backend) {
	t.backend, t.traffic = b, ready.Start(time.Now())
	t.reading = newReading(b)
	t.workers.Go(t.readOutput)
	go b.Wait(t.exited)
}

// Pid returns the program's process id, or 0 for a connection.
func (t *Terminal) Pid() int { return t.pid }

// Connection returns what Attach was given, or nil. The terminal alone reads and writes it.
func (t *Terminal) Connection() io.ReadWriteCloser { return t.conn }

// Name returns Options.Name, or else the program's name without its directory.
func (t *Terminal) Name() string { return t.name }

// Description is Name, but tells one "sh -c" from another by its command. It may hold secrets, and any text.
func (t *Terminal) Description() string {
	if t.script != "" && t.opts.Name == "" {
		return t.name + ": " + t.script
	}
	return t.name
}

// Timeout returns the default timeout of the terminal's waits.
func (t *Terminal) Timeout() time.Duration { return time.Duration(t.timeout.Load()) }

// SetTimeout changes that for the waits that begin later. Zero means 10 s.
func (t *Terminal) SetTimeout(d time.Duration) { t.timeout.Store(int64(cmp.Or(d, timing.Timeout))) }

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
