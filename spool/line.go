package spool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// maxID leaves room for the rest of a reply's file name.
const maxID = 200

var errEncoding = errors.New("invalid UTF-8")

// A File is a claimed spool file. It is no longer in the directory.
type File struct {
	Path string // where it was published
	Data []byte
}

// Lines yields each line that is not empty, with its number from 1. A byte
// order mark and the CRs that end a line are dropped, and nothing else is. In a
// file without any LF, each CR ends a line.
func (f *File) Lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number, text := 0, strings.TrimPrefix(string(f.Data), "\ufeff")
		if !strings.Contains(text, "\n") {
			text = strings.ReplaceAll(text, "\r", "\n")
		}
		for line := range strings.Lines(text) {
			number++
			if line = strings.TrimRight(line, "\r\n"); line != "" && !yield(number, line) {
				return
			}
		}
	}
}

// A LineError is the failure of one line of a spool file.
type LineError struct {
	Path string
	Line int
	Err  error
}

func (e *LineError) Error() string {
	return fmt.Sprintf("%s:%d: %v", printable(e.Path), e.Line, e.Err)
}

func (e *LineError) Unwrap() error { return e.Err }

// printable quotes a file name that would otherwise act on a terminal.
func printable(name string) string {
	if quoted := fmt.Sprintf("%q", name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

// isWord reports whether s matches [A-Za-z0-9._-]+.
func isWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		letter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		return !letter && (r < '0' || r > '9') && r != '.' && r != '_' && r != '-'
	})
}

// cutID splits the "@id " off a line. It returns the id with an error where it
// can, so that the sender of a bad line gets an answer.
func cutID(line string) (id, rest string, err error) {
	rest = line
	if tag, after, ok := strings.Cut(line, " "); ok && strings.HasPrefix(tag, "@") && isWord(tag[1:]) {
		id, rest = tag[1:], after
	}
	if len(id) > maxID {
		return "", rest, badID(id)
	}
	if !utf8.ValidString(rest) {
		err = errEncoding
	}
	return id, rest, err
}

// withID is the reverse of cutID.
func withID(id, line string) (string, error) {
	switch {
	case id == "":
		return line, nil
	case !isWord(id) || len(id) > maxID:
		return "", badID(id)
	}
	return "@" + id + " " + line, nil
}

func badID(id string) error {
	return fmt.Errorf("bad id %.40q: use up to %d letters, digits, dots, dashes and underscores", id, maxID)
}

// appendLines adds lines to the content of a spool file, refusing any that a
// listener would not read back as the same single line.
func appendLines(data []byte, lines []string) ([]byte, error) {
	size := len(data)
	for _, line := range lines {
		size += len(line) + 1
	}
	if size > MaxFileSize {
		return nil, fmt.Errorf("%w; send it in parts", tooLarge(int64(size)))
	}
	for _, line := range lines {
		switch {
		case strings.Contains(line, "\n") || strings.HasSuffix(line, "\r"):
			return nil, fmt.Errorf("a spool line cannot hold a line break: %.60q", line)
		case !utf8.ValidString(line):
			return nil, fmt.Errorf("%w in %.60q", errEncoding, line)
		case line != "":
			data = append(append(data, line...), '\n')
		}
	}
	return data, nil
}

// marshal is json.Marshal without the escapes for HTML.
func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}
