package term

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/skhost/skhost/term/internal/backend"
	"github.com/skhost/skhost/term/internal/hotkey"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

// InteractOptions adjust Interact.
type InteractOptions struct {
	In  *os.File  // the person's terminal; standard input
	Out io.Writer // standard output
	// Escape is the keys that hand control back; "ctrl+]". With NoEscape only the program's exit does.
	// It is a chord, characters such as "~.", or several of those with spaces between.
	Escape   string
	NoEscape bool
	// Keys, written as Escape is, call functions in place of reaching the program. An error ends Interact.
	Keys map[string]func() error
	// OnInput, if set, sees what the person sent just before the program does. It must not keep the bytes.
	OnInput func([]byte)
	// OnResize, if set, sees each new size just before the program does.
	OnResize func(cols, rows int)
}

// ErrLeave, from a function in InteractOptions.Keys, ends Interact as the escape does.
var ErrLeave = errors.New("leave")

// A visit is one call of Interact.
type visit struct {
	*Terminal
	ctx     context.Context
	options InteractOptions
	filter  hotkey.Filter
	actions []func() error // for the filter's sequences
}

// bind reads the escape and the keys.
func (v *visit) bind() error {
	names := slices.Sorted(maps.Keys(v.options.Keys))
	for _, name := range names {
		v.actions = append(v.actions, v.options.Keys[name])
	}
	if !v.options.NoEscape {
		names, v.actions = append(names, cmp.Or(v.options.Escape, "ctrl+]")), append(v.actions, func() error { return ErrLeave })
	}
	for _, name := range names {
		keys, err := hotkey.Parse(name)
		if err != nil {
			return failf(KindUsage, "%w", err)
		}
		if i := slices.IndexFunc(v.filter.Sequences, keys.Conflicts); i >= 0 {
			return failf(KindUsage, "%q and %q cannot both be bound, since one starts with the other", names[i], name)
		}
		v.filter.Sequences = append(v.filter.Sequences, keys)
	}
	return nil
}

// Interact hands the terminal to a person until they type the escape or the program
// exits. Their terminal is put in raw mode and repainted, its size is passed on, and on
// every way out both are put back as they were. Handlers run meanwhile, as in a wait.
func (t *Terminal) Interact(ctx context.Context, options ...InteractOptions) error {
	o := option(options)
	if o.In = cmp.Or(o.In, os.Stdin); o.Out == nil {
		o.Out = os.Stdout
	}
	v := &visit{Terminal: t, ctx: ctx, options: o}
	if err := v.bind(); err != nil {
		return err
	}
	if t.isClosed() {
		return t.gone("interact")
	}
	keyboard, err := backend.OpenKeyboard(o.In)
	if err != nil {
		return failf(KindUsage, "cannot hand over to a person: %w", err)
	}
	defer keyboard.Restore()
	before := t.Screen()
	defer t.followSize(before.Cols, before.Rows, nil)
	follow := func() {
		cols, rows := keyboard.Size()
		t.followSize(cols, rows, o.OnResize)
	}
	follow()
	if err := t.attach(o.Out); err != nil {
		return err
	}
	defer t.detach()
	if err := v.relay(keyboard, follow); !errors.Is(err, ErrLeave) {
		return err
	}
	return nil
}

// relay reads the keyboard on another goroutine, so that handlers and the functions of keys run on the caller's.
// The keyboard is not read while such a function runs, which may ask the person something itself.
func (v *visit) relay(keyboard *backend.Keyboard, resized func()) error {
	w := v.wait(v.ctx, Forever)
	defer v.watch(&watcher{waiter: w, exitOnly: true})()
	typed, handled, ended := make(chan []byte, 1), make(chan struct{}, 1), make(chan error, 1)
	session, leave := context.WithCancel(v.ctx)
	var reader sync.WaitGroup
	defer reader.Wait()
	defer leave()
	reader.Go(func() {
		defer backend.Notify(w.woken)
		ended <- keyboard.Follow(session, func(data []byte) bool {
			typed <- data
			backend.Notify(w.woken)
			select {
			case <-handled:
				return true
			case <-session.Done():
				return false
			}
		}, resized)
	})
	for v.Alive() && !v.isClosed() {
		var err error
		select {
		case data := <-typed:
			if err = v.forward(data); err == nil {
				handled <- struct{}{}
			}
		case err = <-ended:
			return cmp.Or(err, v.ctx.Err())
		default:
			err = w.pause(Forever)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Terminal) followSize(cols, rows int, tell func(cols, rows int)) {
	if s := t.Screen(); vt.CheckSize(cols, rows) == nil && (s.Cols != cols || s.Rows != rows) {
		if tell != nil {
			tell(cols, rows)
		}
		_ = t.resize(cols, rows) // it fails only once the program has gone
	}
}

// forward passes one read of the person's input on, and acts on the keys in it that are bound.
func (v *visit) forward(input []byte) (err error) {
	for len(input) > 0 && err == nil {
		data, found, rest := v.filter.Next(input, v.Screen().Modes)
		if input, err = rest, v.pass(data); err == nil && found >= 0 {
			err = v.actions[found]()
		}
	}
	return err
}

func (v *visit) pass(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if v.options.OnInput != nil {
		v.options.OnInput(data)
	}
	err := v.withInput(v.ctx, "type", func(in *input) error {
		if in.opts.Newline != "" {
			data = bytes.ReplaceAll(data, []byte("\r"), []byte(in.opts.Newline))
		}
		in.tell(Event{Action: "person", Data: data})
		return in.putBytes(data) // a person can see for themselves when a line is too long
	})
	if !v.Alive() {
		return ErrLeave
	}
	return err
}

func (t *Terminal) attach(out io.Writer) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.person != nil {
		return failf(KindUsage, "a person has this terminal already")
	}
	s := t.emu.Screen()
	// What the person's terminal shows now goes into its scrollback.
	room := "\r" + strings.Repeat("\n", s.Rows)
	if _, err := io.WriteString(out, room+render.SwitchModes(s, true)+render.VT(s)); err != nil {
		return failf(KindIO, "cannot hand over to a person: %w", err)
	}
	t.person = out
	return nil
}

func (t *Terminal) detach() {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.emu.Screen()
	restore := "\x1b7\x1b[r\x1b8" + render.SwitchModes(s, false) + "\x1b[m\x1b(B\x1b[4l\x1b[?2026l\x1b[?7h\x1b[?25h\x1b[0 q"
	if s.Alt || s.Cursor.Col > 1 {
		restore += "\r\n"
	}
	_, _ = io.WriteString(t.person, restore) // nothing can be done for a terminal that has gone
	t.person = nil
}
