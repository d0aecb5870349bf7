package key

import (
	"errors"
	"strings"
	"testing"
)

func TestMouseFormats(t *testing.T) {
	for _, tc := range []struct {
		format MouseFormat
		e      Mouse
		want   string
	}{
		{FormatX10, Mouse{Row: 2, Col: 1}, "\x1b[M !\""},
		{FormatX10, Mouse{Action: Release, Button: Right, Mods: Ctrl, Row: 1, Col: 223}, "\x1b[M3\xff!"},
		{FormatUTF8, Mouse{Button: Back, Row: 1, Col: 300}, "\x1b[M\u00a0\u014c!"},
		{FormatURXVT, Mouse{Button: WheelDown, Row: 5, Col: 300}, "\x1b[97;300;5M"},
		{FormatSGR, Mouse{Action: Release, Button: Right, Mods: Shift | Alt, Row: 5, Col: 7}, "\x1b[<14;7;5m"},
		{FormatSGR, Mouse{Action: Move, Button: NoButton, Row: 5, Col: 7}, "\x1b[<35;7;5M"},
		{FormatSGRPixels, Mouse{Row: 2, Col: 3}, "\x1b[<0;25;29M"},
	} {
		if got, err := tc.e.Encode(Modes{Mouse: TrackAny, MouseFormat: tc.format}); string(got) != tc.want || err != nil {
			t.Errorf("%+v in format %d = %q, %v; want %q", tc.e, tc.format, got, err, tc.want)
		}
	}
}

func TestMouseTracking(t *testing.T) {
	for _, tc := range []struct {
		e    Mouse
		want string
	}{
		{Mouse{}, "x10 normal button any"},
		{Mouse{Action: Release}, "normal button any"},
		{Mouse{Button: WheelUp}, "normal button any"},
		{Mouse{Action: Move}, "button any"},
		{Mouse{Action: Move, Button: NoButton}, "any"},
		{Mouse{Action: Release, Button: WheelUp}, ""},
	} {
		tc.e.Row, tc.e.Col = 1, 1
		var reported []string
		for _, tracking := range []Tracking{TrackX10, TrackNormal, TrackButton, TrackAny} {
			if b, err := tc.e.Encode(Modes{Mouse: tracking}); err != nil {
				t.Fatal(err)
			} else if b != nil {
				reported = append(reported, tracking.String())
			}
		}
		if got := strings.Join(reported, " "); got != tc.want {
			t.Errorf("%+v is reported by %q, want %q", tc.e, got, tc.want)
		}
	}
	if got, _ := (Mouse{Mods: Ctrl, Row: 1, Col: 1}).Encode(Modes{Mouse: TrackX10}); string(got) != "\x1b[M !!" {
		t.Errorf("X10 tracking sent %q, want no modifiers", got)
	}
}

func TestMouseErrors(t *testing.T) {
	if _, err := (Mouse{Row: 1, Col: 1}).Encode(Modes{}); !errors.Is(err, ErrNoMouse) {
		t.Errorf("with tracking off: %v", err)
	}
	for e, want := range map[Mouse]string{
		{Row: 1, Col: 224}:                 "past 223",
		{Col: 1}:                           "count from 1",
		{Button: NoButton, Row: 1, Col: 1}: "needs a button",
		{Button: 99, Row: 1, Col: 1}:       "no such",
		{Mods: Super, Row: 1, Col: 1}:      "only shift, alt and ctrl",
	} {
		if _, err := e.Encode(Modes{Mouse: TrackNormal}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %s", e, err, want)
		}
	}
}

func TestMouseNames(t *testing.T) {
	if b, err := ParseButton("WheelUp"); b != WheelUp || err != nil {
		t.Errorf("got %v, %v", b, err)
	}
	if _, err := ParseButton("rigth"); err == nil || !strings.Contains(err.Error(), `did you mean "right"`) {
		t.Errorf("got %v, want a hint", err)
	}
	if _, err := ParseAction("click"); err == nil || !strings.Contains(err.Error(), `"press" "release" "move"`) {
		t.Errorf("got %v, want the choices", err)
	}
}

func TestWheelAsArrows(t *testing.T) {
	for m, want := range map[Modes]string{
		{WheelAsArrows: true}:                                             "\x1b[B",
		{WheelAsArrows: true, AppCursor: true}:                            "\x1bOB",
		{WheelAsArrows: true, Mouse: TrackNormal, MouseFormat: FormatSGR}: "\x1b[<65;1;1M",
	} {
		if got, err := (Mouse{Button: WheelDown, Row: 1, Col: 1}).Encode(m); string(got) != want || err != nil {
			t.Errorf("%+v: got %q, %v; want %q", m, got, err, want)
		}
	}
	if _, err := (Mouse{Row: 1, Col: 1}).Encode(Modes{WheelAsArrows: true}); !errors.Is(err, ErrNoMouse) {
		t.Errorf("a click gave %v", err)
	}
}
