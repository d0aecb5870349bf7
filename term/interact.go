package term

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	"github.com/skhost/skhost/term/internal/backend"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

// InteractOptions adjust Interact.
type InteractOptions struct {
	In  *os.File  // the person's terminal; standard input
	Out io.Writer // standard output
	// Escape is the chord that hands control back; "ctrl+]". With NoEscape only the program's exit does.
	Escape   string
	NoEscape bool
	// OnInput, if set, sees what the person sent just before the program does. It must not keep the bytes.
	OnInput func([]byte)
	// OnResize, if set, sees each new size just before the program does.
	OnResize func(cols, rows int)
}

// Interact hands the terminal to a person until they press the escape chord or the
// program exits. Their terminal is put in raw mode and repainted, its size is
// passed on, and on every way out both are put back as they were.
func (t *Terminal) Interact(ctx context.Context, options ...InteractOptions) error {
	o := option(options)
	if o.In = cmp.Or(o.In, os.Stdin); o.Out == nil {
		o.Out = os.Stdout
	}
	escape, err := key.Parse(cmp.Or(o.Escape, "ctrl+]"))
	if err != nil {
		return failf(KindUsage, "%w", err)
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

	session, leave := context.WithCancel(ctx)
	defer leave()
	go func() {
		select {
		case <-t.Done():
			leave()
		case <-session.Done():
		}
	}()
	var failed error
	err = keyboard.Follow(session, func(data []byte) (more bool) {
		more, failed = t.forward(session, data, escape, o)
		return more
	}, follow)
	return cmp.Or(err, failed, ctx.Err())
}

func (t *Terminal) followSize(cols, rows int, tell func(cols, rows int)) {
	if s := t.Screen(); vt.CheckSize(cols, rows) == nil && (s.Cols != cols || s.Rows != rows) {
		if tell != nil {
			tell(cols, rows)
		}
		_ = t.resize(cols, rows) // it fails only once the program has gone
	}
}

// forward passes one read of the person's input on, up to the escape chord.
func (t *Terminal) forward(ctx context.Context, data []byte, escape key.Chord, o InteractOptions) (more bool, err error) {
	more = true
	if at := escape.Index(data, t.Screen().Modes); at >= 0 && !o.NoEscape {
		data, more = data[:at], false
	}
	if len(data) == 0 {
		return more, nil
	}
	if o.OnInput != nil {
		o.OnInput(data)
	}
	err = t.withInput(ctx, "type", func(in *input) error {
		in.tell(Event{Action: "person", Data: data})
		return in.putBytes(data) // a person can see for themselves when a line is too long
	})
	if !more || !t.Alive() {
		return false, nil
	}
	return err == nil, err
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
