package term

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/term/vt"
)

// HistoryOptions choose part of the history, counted from its end.
type HistoryOptions struct {
	Lines  int // how many; 0 for all
	Offset int // how many to leave off the end
}

// History returns lines of the scrollback and the screen, oldest first, and how
// many there are in all. A line that wrapped is one line. Blank rows at the bottom
// of the screen are left out. The cost is that of the lines asked for and the offset.
func (t *Terminal) History(options ...HistoryOptions) (lines []string, total int) {
	o := option(options)
	wanted := math.MaxInt32
	if o.Lines > 0 {
		wanted = min(o.Lines, wanted/2) + min(max(o.Offset, 0), wanted/2)
	}
	lines, total = t.lastLines(wanted)
	end := max(len(lines)-max(o.Offset, 0), 0)
	if lines = lines[:end]; o.Lines > 0 {
		lines = lines[max(end-o.Lines, 0):]
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines, total
}

// lastLines returns at least so many whole lines from the end of the history, if it has them, and its length.
func (t *Terminal) lastLines(wanted int) (lines []string, total int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	first, next := t.emu.Scrollback()
	for rows := int64(wanted); ; rows = 4*rows + 1 {
		from := max(next-rows, first)
		past := t.readPast(from)
		if text := strings.TrimRight(string(slices.Concat(past.text, past.screen.Flatten(Region{}).Text)), " \n"); text != "" {
			lines = strings.Split(text, "\n")
		}
		// The first line may lack its start.
		if len(lines) > wanted || from == first {
			return lines, t.emu.LinesBefore(from) + len(lines)
		}
	}
}

// past is the text of some rows of the scrollback, up to the screen that follows them.
type past struct {
	text   []byte
	rows   []pastRow
	next   int64 // the number that the screen's top row will have
	screen *vt.Screen
}

type pastRow struct {
	end   int // in text
	fresh bool
}

func (t *Terminal) pastFrom(from int64) past {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.readPast(from)
}

func (t *Terminal) readPast(from int64) past {
	first, next := t.emu.Scrollback()
	p := past{next: next, screen: t.emu.Screen()}
	for n := max(from, first); n < next; n++ {
		line := t.emu.Line(n)
		if p.text = append(p.text, line.Text...); !line.Wrapped {
			p.text = append(p.text, '\n')
		}
		p.rows = append(p.rows, pastRow{len(p.text), line.Fresh})
	}
	return p
}

func (p past) rowAt(offset int) int {
	return sort.Search(len(p.rows), func(i int) bool { return p.rows[i].end > offset })
}

// A historySearch finds matches that start in the scrollback, and reads each row of it about once.
type historySearch struct {
	pattern Pattern
	from    int64
	old     *Match // the first that was found, in case no fresh one comes
}

func (h *historySearch) search(t *Terminal, afresh bool) (m *Match, fresh bool) {
	if afresh {
		h.from, h.old = 0, nil
	}
	p := t.pastFrom(h.from)
	// A match may take in the rows to come, so the next search goes a screenful back.
	resumed := h.from > 0 && len(p.rows) > 0 && p.next-int64(len(p.rows)) == h.from
	h.from = p.next - int64(p.screen.Rows)
	text := slices.Concat(p.text, p.screen.Flatten(Region{}).Text)
	find := func(wantFresh bool) *Match {
		found, ok := h.pattern.Find(text, func(start, _ int) bool {
			row := p.rowAt(start)
			// Where a search resumes may be the middle of a line, so ^ means nothing there.
			return row < len(p.rows) && (p.rows[row].fresh || !wantFresh) && (start > 0 || !resumed)
		})
		if !ok {
			return nil
		}
		row, start := p.rowAt(found.Start), 0
		if row > 0 {
			start = p.rows[row-1].end
		}
		at := Position{row - len(p.rows) + 1, 1 + displaywidth.Bytes(text[start:found.Start])}
		return &Match{Text: found.Text, Index: found.Index, Groups: found.Groups, Position: at, Screen: frozen(p.screen)}
	}
	if m := find(true); m != nil {
		return m, true
	}
	if h.old == nil {
		h.old = find(false)
	}
	return h.old, false
}
