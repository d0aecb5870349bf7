package term

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/skhost/skhost/term/internal/logfile"
	"github.com/skhost/skhost/term/internal/stream"
	"github.com/skhost/skhost/term/redact"
	"github.com/skhost/skhost/term/render"
)

// longestTranscriptLine is where a line that does not end is broken, so that it is not kept in memory.
const longestTranscriptLine = 64 << 10

// longestWrappedEcho is how much is kept of an echo whose end has not come.
const longestWrappedEcho = 16 << 20

// A transcript is the listener that writes input and output as timed lines of plain text.
type transcript struct {
	file *logfile.Shared
	name string
	err  error // the first

	output  *stream.Buffer
	unread  *stream.Reader
	wrapped wrappedEcho
	in, out transcriptLine
	person  bool // the last input was a person's

	now   time.Time
	batch []byte // one event's lines, which go in one write since other terminals may share the file
}

// A transcriptLine is the text of one direction that is not written yet.
type transcriptLine struct {
	sign     string
	redactor redact.Stream
	text     []byte
}

// openTranscript returns nil if there is none to keep.
func openTranscript(o Options, files *logfile.Set) (*transcript, error) {
	if o.Transcript == "" {
		return nil, nil
	}
	file, err := files.Append(o.Transcript)
	if err != nil {
		return nil, failf(KindIO, "cannot write the transcript: %w", err)
	}
	r := &transcript{file: file, name: render.Printable(o.Secrets.Redact(o.Name)), output: stream.New(longestWrappedEcho)}
	r.unread = r.output.Reader()
	r.in = transcriptLine{sign: ">", redactor: redact.Stream{Secrets: &o.Secrets.Set}}
	r.out = transcriptLine{sign: "<", redactor: r.in.redactor}
	return r, nil
}

// listen allows a nil r.
func (r *transcript) listen(e Event) {
	if r == nil || r.file == nil {
		return
	}
	r.now = e.Time
	switch e.Kind {
	case EventOutput:
		if r.output.Append(e.Data); !r.wrapped.open(r.unread.Pass) {
			r.add(&r.out, r.unread.Read(false))
		}
	case EventInput, EventSecret:
		r.input(e)
	case EventResize:
		r.note(fmt.Sprintf("resized to %dx%d", e.Cols, e.Rows))
	case EventExit:
		r.flush()
		r.note(e.Exit.String())
	}
	r.commit()
}

func (r *transcript) commit() {
	if len(r.batch) > 0 {
		_, err := r.file.Write(r.batch)
		r.err, r.batch = cmp.Or(r.err, err), r.batch[:0]
	}
}

func (r *transcript) input(e Event) {
	first := !r.person
	if r.person = e.Action == "person"; r.person {
		if first { // and no more, since it may be a password
			r.note("a person types")
		}
		return
	}
	if len(r.in.text) == 0 {
		r.flushOutput() // the prompt
	}
	text := e.Text
	switch {
	case e.Kind == EventSecret:
		text = "********\n"
	case e.Action == "send" && e.Pattern.Len() > 0:
		if r.wrapped.follow(r.output, e); text != "" {
			text = strings.TrimSuffix(text, "\n") + "\n"
		}
	case e.Action == "key" && text == "enter":
		text = "\n"
	case e.WantsSecret:
		text = "********"
	case e.Action == "send":
		text = newlines(string(e.Data))
	case e.Action == "key":
		text = "<" + text + ">"
	case e.Action != "type" && e.Action != "paste":
		text = "<" + strings.TrimSpace(e.Action+" "+text) + ">"
	}
	r.add(&r.in, []byte(text))
}

// add writes the lines that text ends.
func (r *transcript) add(l *transcriptLine, text []byte) {
	if l == &r.in && bytes.HasSuffix(text, []byte{'\n'}) { // a secret ends with its line
		r.take(l, append(l.redactor.Pass(text), l.redactor.Flush()...))
		return
	}
	r.take(l, l.redactor.Pass(text))
}

func (r *transcript) take(l *transcriptLine, redacted []byte) {
	for line := range bytes.Lines(redacted) {
		line, ended := bytes.CutSuffix(line, []byte{'\n'})
		if l.text = append(l.text, line...); !ended && len(l.text) < longestTranscriptLine {
			continue
		}
		if l == &r.out {
			r.end(&r.in) // the keys that this answers
		}
		r.write(l.sign, l.text)
		l.text = l.text[:0]
	}
}

// end writes an unfinished line, if there is one.
func (r *transcript) end(l *transcriptLine) {
	if len(l.text) > 0 {
		r.write(l.sign, l.text)
		l.text = l.text[:0]
	}
}

// flushOutput also gives up on an echo whose end has not come, which then was output.
func (r *transcript) flushOutput() {
	r.wrapped.abandon()
	r.add(&r.out, r.unread.Read(false))
	r.end(&r.out)
}

func (r *transcript) flush() {
	r.flushOutput()
	for _, l := range []*transcriptLine{&r.in, &r.out} {
		r.take(l, l.redactor.Flush())
		r.end(l)
	}
}

func (r *transcript) note(text string) {
	r.end(&r.in)
	r.flushOutput()
	r.write("#", []byte(text))
}

func (r *transcript) write(sign string, text []byte) {
	r.batch = fmt.Appendf(r.now.UTC().AppendFormat(r.batch, "2006-01-02T15:04:05.000Z"), " %s %s ", r.name, sign)
	for i, cell := range strings.Split(strings.ReplaceAll(string(text), "\r", " "), "\t") {
		if i > 0 {
			r.batch = append(r.batch, '\t')
		}
		r.batch = append(r.batch, render.Printable(cell)...)
	}
	r.batch = append(r.batch, '\n')
}

// close allows a nil r, and returns the first fault in writing.
func (r *transcript) close() error {
	if r == nil {
		return nil
	}
	if r.file != nil {
		r.flush()
		r.commit()
		r.err, r.file = cmp.Or(r.err, r.file.Close()), nil
	}
	return r.err
}
