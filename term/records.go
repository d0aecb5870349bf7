package term

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/skhost/skhost/term/internal/logfile"
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/redact"
	"github.com/skhost/skhost/term/timing"
)

// records is the listener that keeps the copies of the output which Options asked for.
// The files are not buffered, so they are whole however the process ends.
type records struct {
	redactor   redact.Stream
	log, cast  *os.File
	events     func(at time.Duration, code, data string) error
	files      *logfile.Set // which may outlast the rest
	show       *Relay
	transcript *transcript
	began      time.Time
	err        error // the first
}

// openRecords returns nil if there are none to keep.
func openRecords(o Options) (*records, error) {
	if o.Log == "" && o.Cast == "" && o.Show == nil && o.Transcript == "" {
		return nil, nil
	}
	r := &records{redactor: redact.Stream{Secrets: &o.Secrets.Set}, files: &logfile.Set{Secrets: &o.Secrets.Set}, began: time.Now()}
	var err error
	if o.Log != "" {
		if r.log, err = r.files.CreateLog(o.Log); err != nil {
			return nil, failf(KindIO, "cannot write the log: %w", err)
		}
	}
	if o.Cast != "" {
		if r.cast, err = r.files.CreateCast(o.Cast); err != nil {
			r.close()
			return nil, failf(KindIO, "cannot write the cast: %w", err)
		}
		r.events = logfile.CastEncoder(r.cast)
		_, r.err = fmt.Fprintf(r.cast, `{"version":2,"width":%d,"height":%d,"timestamp":%d,"env":{"TERM":"xterm-256color"}}`+"\n", o.Cols, o.Rows, r.began.Unix())
	}
	if r.transcript, err = openTranscript(o, r.files); err != nil {
		r.close()
		return nil, err
	}
	if o.Show != nil {
		r.show = NewRelay(showOn(o.Show))
	}
	return r, nil
}

// showOn ignores errors, since a watcher who has gone is no fault of the run.
func showOn(w io.Writer) func(Event, int) {
	var drawing stream.Drawing
	return func(e Event, skipped int) {
		if skipped > 0 {
			fmt.Fprint(w, "\r\n[skhost: some output is not shown, since it came faster than it was read]\r\n")
		}
		if e.Kind == EventClose {
			_, _ = w.Write(drawing.Restore(nil))
		} else {
			_, _ = w.Write(drawing.Append(nil, e.Data))
		}
	}
}

func (r *records) listen(e Event) {
	r.transcript.listen(e)
	switch e.Kind {
	case EventOutput:
		r.write(r.redactor.Pass(e.Data))
	case EventResize:
		r.event("r", fmt.Sprintf("%dx%d", e.Cols, e.Rows))
	case EventExit:
		r.write(r.redactor.Flush())
	case EventClose:
		if r.close(); r.show != nil {
			r.show.Send(e)
		}
	}
}

func (r *records) write(p []byte) {
	if len(p) == 0 {
		return
	}
	if r.log != nil {
		_, err := r.log.Write(p)
		r.err = cmp.Or(r.err, err)
	}
	if r.event("o", string(p)); r.show != nil {
		r.show.Send(Event{Kind: EventOutput, Data: p})
	}
}

func (r *records) event(code, data string) {
	if r.cast != nil {
		r.err = cmp.Or(r.err, r.events(time.Since(r.began), code, data))
	}
}

// close allows a nil r, and may be repeated.
func (r *records) close() {
	if r == nil {
		return
	}
	r.write(r.redactor.Flush())
	for _, f := range []*os.File{r.log, r.cast} {
		if f != nil {
			r.err = cmp.Or(r.err, f.Close())
		}
	}
	r.log, r.cast, r.err = nil, nil, cmp.Or(r.err, r.transcript.close())
}

// finish follows EventClose, and returns the first fault in writing.
func (r *records) finish() error {
	if r == nil {
		return nil
	}
	if r.show != nil {
		r.show.Flush(timing.LastShown)
	}
	return cmp.Or(r.err, r.files.RedactAgain())
}

// LateRedaction returns a function that takes the secrets that have been added since Close out of the
// terminal's log, cast and transcript, or nil if it has none. Close itself does so for those up to then.
func (t *Terminal) LateRedaction() func() error {
	if t.opts.Log == "" && t.opts.Cast == "" && t.opts.Transcript == "" {
		return nil
	}
	return t.records.files.RedactAgain
}
