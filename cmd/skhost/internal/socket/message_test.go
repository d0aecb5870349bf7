package socket

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// However the bytes are split, each whole line is one message.
func FuzzReceive(f *testing.F) {
	f.Add([]byte(`{"version":"1","step":"x","args":{"a":[1]}}` + "\n{}\r\n[\n\xff\n{}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, lines := NewReader(iotest.HalfReader(bytes.NewReader(data))), bytes.Split(data, []byte("\n"))
		for _, line := range lines[:len(lines)-1] {
			var got, want Request
			if err, valid := r.Receive(&got), json.Unmarshal(line, &want) == nil; (err == nil) != valid || got.Step != want.Step || !slices.Equal(got.Args, want.Args) {
				t.Fatalf("%q gives %v, %v", line, got, err)
			}
		}
		if err := r.Receive(new(Request)); !errors.Is(err, io.EOF) {
			t.Fatalf("the end is %v", err)
		}
	})
}

func TestALongMessageIsRefused(t *testing.T) {
	if err := NewReader(strings.NewReader(strings.Repeat(" ", longestMessage) + "{}\n")).Receive(new(Request)); !errors.Is(err, ErrMalformed) {
		t.Error(err)
	}
}

func TestNameFor(t *testing.T) {
	for program, want := range map[string]string{"/usr/bin/python3.12": "python3.12", "./-é b": "__b", "..": "session", strings.Repeat("a", 99): strings.Repeat("a", 48)} {
		if got := NameFor(program); got != want || CheckName(got) != nil {
			t.Errorf("%q is named %q, want %q", program, got, want)
		}
	}
}
