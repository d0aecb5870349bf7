package spool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	replyFolder = "responses"
	replySuffix = ".response.json"
)

// Why a WaitFor ended.
const (
	ReasonContains = "contains"
	ReasonSettled  = "settled"
	ReasonTimeout  = "timeout"
)

// A Reply answers a Request that has an ID.
type Reply struct {
	ID    string `json:"id"`
	OK    bool   `json:"ok"` // also true for a WaitFor that timed out
	Verb  Verb   `json:"verb"`
	Error string `json:"error"` // unless OK

	Delivered bool   `json:"delivered"`  // Text, Key, Prompt
	Lines     int    `json:"lines"`      // Read: how many Surface holds
	Matched   bool   `json:"matched"`    // WaitFor: the text was found
	Reason    string `json:"reason"`     // WaitFor: one of the Reason constants
	ElapsedMS int64  `json:"elapsed_ms"` // WaitFor
	Surface   string `json:"surface"`    // Read, WaitFor: the screen's text

	// State is what the program is doing: "waiting" for input, "busy", "unknown" or StateExited.
	// Only skhost's listeners send it and the fields below, for a Read or a WaitFor.
	State      string   `json:"state"`
	ExitStatus *int     `json:"exit_status"`
	Drawing    *Drawing `json:"drawing"` // if it was asked for
}

// StateExited is the State of a Reply that has an ExitStatus.
const StateExited = "exited"

// A Drawing is a screen as the escape sequences that draw it.
type Drawing struct {
	Cols int    `json:"cols"`
	Rows int    `json:"rows"`
	VT   string `json:"vt"`
}

// completed fills in what follows from the request and its outcome.
func (r Reply) completed(request Request, err error, elapsed time.Duration) Reply {
	r.ID, r.Verb, r.OK = request.ID, request.Verb, err == nil
	switch {
	case err != nil:
		r.Error = err.Error()
	case r.Verb.isInput():
		r.Delivered = true
	case r.Verb == WaitFor:
		r.Matched = r.Reason == ReasonContains
		r.ElapsedMS = elapsed.Milliseconds()
	case r.Surface != "":
		r.Lines = strings.Count(strings.TrimSuffix(r.Surface, "\n"), "\n") + 1
	}
	return r
}

// MarshalJSON writes only the fields that belong to the verb.
func (r Reply) MarshalJSON() ([]byte, error) {
	wire := struct {
		ID         string   `json:"id"`
		OK         bool     `json:"ok"`
		Verb       Verb     `json:"verb"`
		Error      string   `json:"error,omitempty"`
		Delivered  *bool    `json:"delivered,omitempty"`
		Lines      *int     `json:"lines,omitempty"`
		Matched    *bool    `json:"matched,omitempty"`
		Reason     string   `json:"reason,omitempty"`
		ElapsedMS  *int64   `json:"elapsed_ms,omitempty"`
		Surface    *string  `json:"surface,omitempty"`
		State      string   `json:"state,omitempty"`
		ExitStatus *int     `json:"exit_status,omitempty"`
		Drawing    *Drawing `json:"drawing,omitempty"`
	}{ID: r.ID, OK: r.OK, Verb: r.Verb, Error: r.Error, State: r.State, ExitStatus: r.ExitStatus, Drawing: r.Drawing}
	switch {
	case r.Verb.isInput():
		wire.Delivered = &r.Delivered
	case r.OK && r.Verb == Read:
		wire.Lines, wire.Surface = &r.Lines, &r.Surface
	case r.OK:
		wire.Matched, wire.Reason, wire.ElapsedMS, wire.Surface = &r.Matched, r.Reason, &r.ElapsedMS, &r.Surface
	}
	return marshal(wire)
}

func (v Verb) isInput() bool { return v != Read && v != WaitFor }

// Ask publishes what is staged followed by r, and blocks until r's reply comes
// or ctx ends; then the error is ErrNotClaimed or ErrNoReply. It makes up an ID
// if r has none. A request that the listener refuses is a Reply that is not OK.
//
// If the spool's program has ended, the reply comes from its Ending. If its listener
// was killed, the error matches ErrEnded.
func (p *Publisher) Ask(ctx context.Context, r Request) (Reply, error) {
	r.ID = cmp.Or(r.ID, uniqueName())
	lines, err := r.Encode()
	if err != nil {
		return Reply{}, err
	}
	replyPath := filepath.Join(cmp.Or(p.ReplyDir, filepath.Join(p.Dir, replyFolder)), r.ID+replySuffix)
	if err := os.Remove(replyPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Reply{}, fmt.Errorf("clear an earlier reply: %w", err)
	}
	listener := newVigil(p.Dir)
	path, err := p.Push(lines...)
	if err != nil {
		return Reply{}, err
	}
	var reply Reply
	if err = awaitAnswer(ctx, path, replyPath, &reply, listener); errors.Is(err, ErrEnded) && listener.ending != nil && ctx.Err() == nil {
		return listener.ending.answer(r), nil
	}
	return reply, err
}

// writeReply publishes a reply for its producer to collect. It still works after Close.
func (w *Watcher) writeReply(reply Reply) error {
	if !isWord(reply.ID) || len(reply.ID) > maxID {
		return badID(reply.ID)
	}
	return writeJSON(w.openReplies, reply.ID+replySuffix, reply)
}

func writeJSON(open func() (*folder, error), name string, v any) error {
	data, err := marshal(v)
	if err != nil {
		return err
	}
	d, err := open()
	if err != nil {
		return err
	}
	defer d.Close()
	return d.write(name, append(data, '\n'))
}

func (w *Watcher) openSpool() (*folder, error) {
	d, _, err := openPrivate(w.path)
	return d, err
}

func (w *Watcher) openReplies() (*folder, error) {
	if w.options.ReplyDir == "" {
		d, err := w.openSpool()
		if err != nil {
			return nil, err
		}
		defer d.Close()
		return d.subfolder(replyFolder)
	}
	if err := os.MkdirAll(w.options.ReplyDir, 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(w.options.ReplyDir); err == nil && current(w.path, info) {
		return nil, fmt.Errorf("%w on %s: it is also the reply folder, so replies would be typed", ErrUnsafe, w.path)
	}
	return openFolder(w.options.ReplyDir, 0)
}
