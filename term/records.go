package term

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/skhost/skhost/term/internal/stream"
)

// records are the copies of the output that Options asked for. Nothing is buffered,
// so they are whole however the process ends. A nil *records keeps none.
type records struct {
	redactor
	log, cast *os.File
	events    *json.Encoder
	show      io.Writer
	drawing   stream.Drawing
	began     time.Time
	closed    bool
	err       error // the first
}

func openRecords(o Options) (*records, error) {
	if o.Log == "" && o.Cast == "" && o.Show == nil {
		return nil, nil
	}
	r := &records{secrets: o.Secrets, show: o.Show, began: time.Now()}
	var err error
	if o.Log != "" {
		if r.log, err = os.Create(o.Log); err != nil {
			return nil, failf(KindIO, "cannot write the log: %w", err)
		}
	}
	if o.Cast != "" {
		if r.cast, err = os.Create(o.Cast); err != nil {
			return nil, failf(KindIO, "cannot write the cast: %w", errors.Join(err, r.close()))
		}
		r.events = json.NewEncoder(r.cast)
		r.events.SetEscapeHTML(false)
		_, r.err = fmt.Fprintf(r.cast, `{"version":2,"width":%d,"height":%d,"timestamp":%d,"env":{"TERM":"xterm-256color"}}`+"\n", o.Cols, o.Rows, r.began.Unix())
	}
	return r, nil
}

func (r *records) output(p []byte) {
	if r != nil {
		r.write(r.pass(p))
	}
}

// flush writes what the redactor still holds.
func (r *records) flush() {
	if r != nil {
		r.write(r.held)
		r.held = nil
	}
}

func (r *records) write(p []byte) {
	if len(p) == 0 || r.closed {
		return
	}
	if r.log != nil {
		_, err := r.log.Write(p)
		r.err = cmp.Or(r.err, err)
	}
	if r.cast != nil {
		r.event("o", string(p))
	}
	if r.show != nil {
		_, _ = r.show.Write(r.drawing.Append(nil, p)) // a watcher who has gone is no fault of the run
	}
}

func (r *records) resize(cols, rows int) {
	if r != nil && r.cast != nil && !r.closed {
		r.event("r", fmt.Sprintf("%dx%d", cols, rows))
	}
}

func (r *records) event(code, data string) {
	r.err = cmp.Or(r.err, r.events.Encode([]any{float64(time.Since(r.began).Microseconds()) / 1e6, code, data}))
}

// close can be called again, and returns the same error.
func (r *records) close() error {
	if r == nil {
		return nil
	}
	if !r.closed {
		r.flush()
		if r.closed = true; r.show != nil {
			_, _ = r.show.Write(r.drawing.Restore(nil))
		}
		for _, f := range []*os.File{r.log, r.cast} {
			if f != nil {
				r.err = cmp.Or(r.err, f.Close())
			}
		}
	}
	return r.err
}
