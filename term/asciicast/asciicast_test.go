package asciicast_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/asciicast"
)

// read describes all that a cast holds, up to its first fault.
func read(cast string) string {
	r, err := asciicast.NewReader(strings.NewReader(cast))
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprintf("%dx%d idle %v", r.Cols, r.Rows, r.Idle)
	if r.Theme != nil {
		text += fmt.Sprint(" ", r.Theme.Bg, r.Theme.Palette[9])
	}
	for {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return text
		} else if err != nil {
			return err.Error()
		}
		text += fmt.Sprintf("; %v %s %s %d", e.Time, e.Code, e.Data, e.Cols)
	}
}

const v2 = `{"version": 2, "width": 80, "height": 24, "env": {"SHELL": null}, "idle_time_limit": null}` + "\n"

var casts = map[string]string{
	v2: "80x24 idle 0s",
	v2 + "[1,\"o\",\"a\"]\n[0.5,\"i\",\"b\"]":                                    "80x24 idle 0s; 1s o a 0; 1s i b 0",
	"\uFEFF" + v2 + "\r\n[1.5,\"r\",\"90x30\"]\r\n[2,\"o\",\"\xff\\ud800\"]\r\n": "80x24 idle 0s; 1.5s r 90x30 90; 2s o \uFFFD\uFFFD 0",
	`{"version":3,"idle_time_limit":1.5,"term":{"cols":9,"rows":2,"theme":{"fg":"#fff","bg":"#010203","palette":"#000:#f00:#000:#000:#000:#000:#000:#000"}}}
# a comment
[1,"o","a"]
[0.25,"m",""]
[1,"x",0]`: "9x2 idle 1.5s #010203 #ff0000; 1s o a 0; 1.25s m  0; 2.25s x  0",

	"":                                     "line 1: the cast is empty",
	"hello":                                "line 1: this is not the header of an asciicast of version 2 or 3: invalid JSON at byte 1",
	`{"version":1}`:                        "line 1: the version is 1",
	`{"version":2,"width":"80"}`:           "line 1: this is not the header of an asciicast of version 2 or 3: width has the wrong type",
	`{"version":2,"width":1e6,"height":1}`: "line 1: ",
	`{"version":2,"width":80}`:             "line 1: rows must be from 1",
	v2 + "[1,\"o\",\"a\"]\n\n[2,\"o\",\"b": "line 4: the line is cut short",
	v2 + `[1,"o"]`:                         `line 2: an event must be [seconds, "code", "data"]`,
	v2 + `[1,"o",5]`:                       `line 2: an event must be`,
	v2 + `[-1,"o",""]`:                     "line 2: the time -1 is out of range",
	v2 + `[1,"r","wide"]`:                  `line 2: a size must be as in 80x24, not "wide"`,
	v2 + `[1,"r","9999x1"]`:                "line 2: cols must be from 1",
}

func TestRead(t *testing.T) {
	for cast, want := range casts {
		if got := read(cast); got != want && (!strings.HasPrefix(want, "line") || !strings.HasPrefix(got, want)) {
			t.Errorf("%q:\n got %s\nwant %s", cast, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for cast := range casts {
		f.Add(cast)
	}
	f.Fuzz(func(t *testing.T, cast string) {
		if got := read(cast); !strings.HasPrefix(got, "line ") && !strings.Contains(got, " idle ") {
			t.Errorf("the error names no line: %s", got)
		}
	})
}
