// Package asciicast reads recordings in versions 2 and 3 of asciinema's format, an event at a time.
package asciicast

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/skhost/skhost/term/theme"
	"github.com/skhost/skhost/term/vt"
)

// The limits of a cast.
const (
	maxLine    = 64 << 20 // bytes
	maxSeconds = 1e9
)

// An Event is output ("o"), a resize ("r"), or something else that its Code names.
type Event struct {
	Time       time.Duration // since the start, and never before the last event's
	Code, Data string
	Cols, Rows int // of a resize
}

// A Reader has what the header says, and gives the events.
type Reader struct {
	Cols, Rows int
	Idle       time.Duration // the longest silence to play, or 0
	Theme      *vt.Theme     // or nil

	lines    *bufio.Scanner
	line     int
	relative bool // times count from the last event
	now      time.Duration
}

type colors struct {
	Fg      string `json:"fg"`
	Bg      string `json:"bg"`
	Palette string `json:"palette"`
}

// NewReader reads the header. Its errors, and those of Next, start with the number of the line.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{lines: bufio.NewScanner(in)}
	r.lines.Buffer(make([]byte, 64<<10), maxLine)
	line, err := r.nextLine()
	if errors.Is(err, io.EOF) {
		return nil, errors.New("line 1: the cast is empty")
	} else if err == nil {
		err = r.header(line)
	}
	return r, r.located(err)
}

func (r *Reader) header(line []byte) (err error) {
	var h struct {
		Version int     `json:"version"`
		Width   int     `json:"width"`
		Height  int     `json:"height"`
		Idle    float64 `json:"idle_time_limit"`
		Theme   *colors `json:"theme"`
		Term    struct {
			Cols  int     `json:"cols"`
			Rows  int     `json:"rows"`
			Theme *colors `json:"theme"`
		} `json:"term"`
	}
	if err := decode(line, &h); err != nil {
		return fmt.Errorf("this is not the header of an asciicast of version 2 or 3: %w", err)
	}
	if h.Version != 2 && h.Version != 3 {
		return fmt.Errorf("the version is %d, and skhost reads 2 and 3; asciinema convert can change it", h.Version)
	}
	r.Cols, r.Rows, r.relative = cmp.Or(h.Term.Cols, h.Width), cmp.Or(h.Term.Rows, h.Height), h.Version == 3
	r.Idle = duration(min(max(h.Idle, 0), maxSeconds))
	if c := cmp.Or(h.Term.Theme, h.Theme); c != nil {
		if r.Theme, err = c.theme(); err != nil {
			return fmt.Errorf("theme: %w", err)
		}
	}
	return vt.CheckSize(r.Cols, r.Rows)
}

func (c *colors) theme() (*vt.Theme, error) {
	t := new(vt.Theme)
	palette := strings.FieldsFunc(c.Palette, func(r rune) bool { return r == ':' })
	if len(palette) == 8 {
		palette = append(palette, palette...)
	}
	var errs [3]error
	t.Fg, errs[0] = theme.ParseColor(c.Fg)
	t.Bg, errs[1] = theme.ParseColor(c.Bg)
	for i := 0; i < min(len(palette), len(t.Palette)) && errs[2] == nil; i++ {
		t.Palette[i], errs[2] = theme.ParseColor(palette[i])
	}
	return t, cmp.Or(errs[:]...)
}

// Next returns the next event, or io.EOF.
func (r *Reader) Next() (Event, error) {
	line, err := r.nextLine()
	if err != nil {
		return Event{}, r.located(err)
	}
	e, err := r.event(line)
	return e, r.located(err)
}

func (r *Reader) event(line []byte) (e Event, err error) {
	var fields []any
	if err := decode(line, &fields); err != nil {
		return e, err
	}
	malformed := errors.New(`an event must be [seconds, "code", "data"]`)
	if len(fields) != 3 {
		return e, malformed
	}
	seconds, timed := fields[0].(float64)
	code, coded := fields[1].(string)
	data, isText := fields[2].(string)
	if !timed || !coded || !isText && (code == "o" || code == "r") {
		return e, malformed
	}
	if r.relative && seconds >= 0 {
		seconds += r.now.Seconds()
	}
	if seconds < 0 || seconds > maxSeconds {
		return e, fmt.Errorf("the time %g is out of range", fields[0])
	}
	r.now = max(r.now, duration(seconds))
	if e = (Event{Time: r.now, Code: code, Data: data}); code != "r" {
		return e, nil
	}
	if _, err := fmt.Sscanf(data, "%dx%d", &e.Cols, &e.Rows); err != nil {
		return e, fmt.Errorf("a size must be as in 80x24, not %.20q", data)
	}
	return e, vt.CheckSize(e.Cols, e.Rows)
}

func duration(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Microsecond)
}

// nextLine passes over blank lines and comments.
func (r *Reader) nextLine() ([]byte, error) {
	for r.line++; r.lines.Scan(); r.line++ {
		if line := bytes.TrimSpace(bytes.TrimPrefix(r.lines.Bytes(), []byte("\uFEFF"))); len(line) > 0 && line[0] != '#' {
			return line, nil
		}
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		return nil, errors.New("the line is longer than the limit of 64 MiB")
	}
	return nil, cmp.Or(r.lines.Err(), io.EOF)
}

func decode(line []byte, into any) error {
	err := json.Unmarshal(line, into, jsontext.AllowInvalidUTF8(true))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the line is cut short")
	} else if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("invalid JSON at byte %d: %w", e.ByteOffset+1, e.Err)
	} else if e, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s has the wrong type", cmp.Or(e.JSONPointer.LastToken(), "the line"))
	}
	return err
}

func (r *Reader) located(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // it is nextLine's own
		return err
	}
	return fmt.Errorf("line %d: %w", r.line, err)
}
