package vt

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/skhost/skhost/term/internal/vttest"
)

// feedInPieces feeds p in pieces of random sizes, most of them tiny.
func feedInPieces(e Emulator, p []byte, rng *rand.Rand) {
	for len(p) > 0 {
		n := min(len(p), 1+rng.IntN(1<<rng.IntN(7)))
		e.Feed(p[:n])
		p = p[n:]
	}
}

func TestRecordedScreens(t *testing.T) {
	steps := 0
	for _, rec := range vttest.Recordings(t) {
		steps += len(rec.Steps)
		t.Run(rec.Name, func(t *testing.T) {
			for seed := range uint64(4) {
				e := newNative(Config{Cols: rec.Cols, Rows: rec.Rows, Scrollback: 100})
				rng, done := rand.New(rand.NewPCG(seed, 0)), 0
				for _, step := range rec.Steps {
					if p := rec.Raw[done:step.Offset]; seed == 0 {
						e.Feed(p)
					} else {
						feedInPieces(e, p, rng)
					}
					done = step.Offset
					if err := compareStep(e.Screen(), step); err != nil {
						t.Fatalf("seed %d, offset %d: %v", seed, step.Offset, err)
					}
				}
			}
		})
	}
	if steps != 193 {
		t.Errorf("found %d steps, want 193", steps)
	}
}

func compareStep(s *Screen, step vttest.Step) error {
	if len(step.Lines) != s.Rows {
		return fmt.Errorf("%d rows, want %d", s.Rows, len(step.Lines))
	}
	for y, got := range s.Lines() {
		if got != step.Lines[y] {
			return fmt.Errorf("row %d:\n got %q\nwant %q", y+1, got, step.Lines[y])
		}
	}
	if s.Cursor.Row != step.Cursor.Row || s.Cursor.Col != step.Cursor.Col {
		return fmt.Errorf("cursor %+v, want %+v", s.Cursor, step.Cursor)
	}
	color := func(c Color) any {
		if i, ok := c.Index(); ok {
			return float64(i)
		} else if c != 0 {
			return c.String()
		}
		return nil
	}
	for _, want := range step.Cells {
		c := s.Cell(want.Row, want.Col)
		has := func(a Attr) bool { return c.Attr&a != 0 }
		got := vttest.Cell{
			Row: want.Row, Col: want.Col, Text: c.Text, Fg: color(c.Fg), Bg: color(c.Bg),
			Bold: has(Bold), Faint: has(Faint), Italic: has(Italic), Underline: has(Underline),
			Blink: has(Blink), Inverse: has(Inverse), Hidden: has(Hidden), Strike: has(Strike),
		}
		if got != want {
			return fmt.Errorf("cell:\n got %+v\nwant %+v", got, want)
		}
	}
	return nil
}
