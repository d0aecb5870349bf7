package vt

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestCellsAndRuns(t *testing.T) {
	s := small("^[7m日^[me\u0301X").Screen()
	inverse := Style{Attr: Inverse}
	equal(t, s.Cell(1, 1), Cell{"日", 2, inverse})
	equal(t, s.Cell(1, 2), Cell{"", 0, inverse})
	equal(t, s.Cell(1, 3), Cell{Text: "e\u0301", Width: 1})
	equal(t, s.Cell(5, 5), Cell{Text: " ", Width: 1})
	equal(t, s.Cell(6, 1), Cell{})
	if got := slices.Collect(s.Runs(1)); !slices.Equal(got, []Run{{1, 1, 2, "日", inverse}, {1, 3, 3, "e\u0301X ", Style{}}}) {
		t.Errorf("runs are %v", got)
	}
	equal(t, testing.AllocsPerRun(10, func() { s.Cell(1, 4) }), 0)
}

func TestCrop(t *testing.T) {
	s := small("終a端fghij^[2;3H").Screen()
	c := s.Crop(Region{Col: 2, Cols: 3, Rows: 2})
	equal(t, c.Text(), " a\nghi")
	equal(t, c.Cursor, Cursor{2, 2, true})
	equal(t, c.Wrapped(1), false)
	equal(t, s.Line(1), "終a端")
	equal(t, s.Crop(Region{Rows: 1}).Cursor.Visible, false)
	equal(t, s.Crop(Region{Row: 2, Rows: math.MaxInt}).Rows, 4)
	equal(t, len(s.Crop(Region{Row: 9}).Lines()), 0)
	equal(t, len(s.Flatten(Region{Row: 9, Col: 9}).Text), 0)
}

func TestSharingAndSameRow(t *testing.T) {
	e := small("a\r\n^[1mb\r\nc\r\nd")
	before := e.Screen()
	equal(t, e.Screen(), before)
	e.Mark()
	feed(e, "^[2Hb^[m  ^[3Hc^[4H^[1mx")
	after := e.Screen()
	equal(t, &after.rows[0].cells[0], &before.rows[0].cells[0])
	for y, want := range []bool{true, true, false, false, true} {
		equal(t, after.SameRow(before, y+1), want)
	}
	equal(t, small("^[31ma").Screen().SameRow(small("^[32ma").Screen(), 1), false)
}

func TestFlatten(t *testing.T) {
	s := small("abcd終 \r\n$ ").Screen()
	f := s.Flatten(Region{})
	equal(t, string(f.Text), "abcd終\n$ \n\n")
	equal(t, f.Cursor, 10)
	for offset, want := range map[int]string{0: "1 1", 4: "2 1", 6: "2 1", 7: "2 3", 9: "3 2", 12: "5 1"} {
		equal(t, fmt.Sprint(f.Pos(offset)), want)
	}
	for _, offset := range []int{7, 6, 4, 7, 3, 1, 2, 0, 10, 9, 8} { // no answer depends on the one before
		equal(t, fmt.Sprint(f.Pos(offset)), fmt.Sprint(s.Flatten(Region{}).Pos(offset)))
	}
	f = s.Flatten(Region{Col: 3, Rows: 2})
	equal(t, string(f.Text), "cd\n")
	equal(t, f.Cursor, -1)
	equal(t, fmt.Sprint(f.Pos(1)), "1 4")
	equal(t, small("abcde").Screen().Flatten(Region{}).Cursor, 5)
}

// freshText returns the screen's text with a dot for each stale byte.
func freshText(e Emulator) string {
	f := e.Screen().Flatten(Region{})
	text := slices.Clone(f.Text)
	for i, b := range text {
		if b != '\n' && !f.Fresh(i, i+1) {
			text[i] = '.'
		}
	}
	return strings.TrimSpace(string(text))
}

func TestFresh(t *testing.T) {
	e := small("\nok\r\nok")
	equal(t, freshText(e), "ok\nok")
	e.Mark()
	feed(e, "\rok^[A\r^[@^[S")
	equal(t, freshText(e), "...\nok")
	for range 2 * stampMask / stampOne {
		e.Mark()
		equal(t, freshText(e), "...\n..")
	}
}
