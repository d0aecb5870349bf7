package term

import (
	"bytes"
	"context"
	"regexp"
	"sync"

	"github.com/skhost/skhost/term/internal/stream"
)

// Wrapping describes input that a library has put inside code of its own, as sk.shell does a command.
type Wrapping struct {
	// Text is what the input stands for. A transcript shows that in its place.
	Text string
	// EchoUntil is bytes that the program will print once it has read the input. All output
	// up to them is taken for the echo, which handlers and transcripts do not see. Further input ends that too.
	EchoUntil string
}

// SendWrapped is Send for wrapped input. Its event has Text, and EchoUntil as the Pattern.
func (t *Terminal) SendWrapped(ctx context.Context, data []byte, w Wrapping) error {
	if err := t.wait(ctx, 0).runHandlers(); err != nil { // for what came before
		return err
	}
	return t.send(ctx, Event{Action: "send", Data: data, Text: w.Text, Pattern: Text(w.EchoUntil)})
}

// A wrappedEcho looks for the end of the echo of wrapped input.
type wrappedEcho struct {
	reader *stream.Reader // nil unless an echo is under way
	scan   *stream.Scan
}

// follow starts on the echo of an input that is wrapped. Any input gives up on the last one's.
func (e *wrappedEcho) follow(output *stream.Buffer, input Event) {
	if e.abandon(); input.Action == "send" && input.Pattern.Len() > 0 {
		e.reader = output.Tip()
		e.scan = e.reader.Scan(input.Pattern, true)
	}
}

func (e *wrappedEcho) abandon() {
	if e.reader != nil {
		e.scan.Close()
		e.reader.Close()
		e.reader = nil
	}
}

// open reports whether the echo is still coming. Once it has ended, it calls skip with the end.
func (e *wrappedEcho) open(skip func(end *stream.Hit)) bool {
	if e.reader == nil {
		return false
	}
	end := e.scan.Advance()
	if end != nil {
		skip(end)
		e.abandon()
	}
	return end == nil
}

// inWrappedEcho reports whether handlers are to see nothing yet, and moves them past an echo that has ended. It runs under t.mu.
func (t *Terminal) inWrappedEcho() bool {
	return t.wrapped.open(func(end *stream.Hit) {
		t.commands.Interrupt() // the program has read every line, however many prompts it showed
		for _, h := range t.handlers {
			h.reader.Pass(end)
		}
	})
}

// withoutLateReports takes out of the answers to a read of output those that say where the cursor is, if a line
// editor asked that before it read wrapped input. BusyBox's does, at each prompt. They would follow the input,
// so the command would get them.
func (e *wrappedEcho) withoutLateReports(answers, read []byte, output *stream.Buffer) []byte {
	if e.reader == nil || len(answers) == 0 {
		return answers
	}
	if end := e.scan.Advance(); end != nil {
		read = read[:max(len(read)-(output.End()-end.Offset()), 0)]
	}
	late := bytes.Count(read, []byte("\x1b[6n"))
	return cursorReport().ReplaceAllFunc(answers, func(report []byte) []byte {
		if late--; late >= 0 {
			return nil
		}
		return report
	})
}

var cursorReport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[\d+;\d+R`) })
