package stream

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A page gives each line of some output as it finally reads, with all that was written over or
// erased gone. Unlike a screen it has no top or bottom, so nothing scrolls away, a move to a
// given row starts a new line, and tabs and invalid bytes stay as they are.
type page struct {
	*cursor
	done  []byte // the lines that the cursor can no longer reach
	lines []row
	at    int  // the cursor's row in lines
	cut   bool // the last line was ended by a move
}

type row struct {
	// A cell is a character with its marks, "" if nothing is written there, or covered.
	cells   []string
	from    int  // the text starts at this cell
	wraps   bool // it goes on in the next row
	rewrote bool // so blanks at its end are there to erase
}

const (
	covered = "\x00" // belongs to the wide character or tab on its left
	earlier = "\x01" // was written before this output
)

func newPage(c *cursor) *page {
	return &page{cursor: c, lines: []row{{cells: slices.Repeat([]string{earlier}, c.col)}}}
}

func (p *page) feed(src []byte) {
	for len(src) > 0 {
		if p.syntax == ground && printable(src[0]) {
			text, n := p.shown(src)
			p.print(text)
			src = src[n:]
			continue
		}
		t, n := p.next(src)
		p.follow(p.obey(t))
		src = src[n:]
	}
}

func (p *page) print(text []byte) {
	for len(text) > 0 {
		char, n := p.character(text)
		if text = text[n:]; char == nil {
			continue
		}
		r, _ := utf8.DecodeRune(char)
		width, wrapped := p.passRune(r)
		if wrapped {
			p.lines[p.at].wraps = true
			p.descendRows(1, 0)
		}
		p.lines[p.at].put(string(char), p.col-width, width)
	}
}

func (r *row) put(char string, col, width int) {
	switch {
	case char == "\t" && col < len(r.cells): // it only moves over what is there
	case width == 0:
		r.extend(max(col, r.from+1))
		for col = max(col-1, r.from); r.cells[col] == covered && col > 0; {
			col--
		}
		r.cells[col] = strings.TrimPrefix(r.cells[col], earlier) + char
	default:
		r.erase(col, col+width)
		r.extend(col + width)
		r.cells[col] = char
		for i := 1; i < width; i++ {
			r.cells[col+i] = covered
		}
	}
}

func (r *row) extend(n int) {
	for len(r.cells) < n {
		r.cells = append(r.cells, "")
	}
}

// erase empties some cells, and all of any character that they are part of.
func (r *row) erase(from, to int) {
	if from >= len(r.cells) {
		return
	}
	r.split(from)
	r.split(to)
	r.rewrote = true
	if clear(r.cells[from:min(to, len(r.cells))]); to >= len(r.cells) {
		r.cells = r.cells[:from]
	}
}

// split empties the character that lies across the left edge of a cell.
func (r *row) split(col int) {
	if col >= len(r.cells) || r.cells[col] != covered {
		return
	}
	for i := col; i < len(r.cells) && r.cells[i] == covered; i++ {
		r.cells[i] = ""
	}
	for col--; col > 0 && r.cells[col] == covered; col-- {
		r.cells[col] = ""
	}
	r.cells[max(col, 0)] = ""
}

func (p *page) follow(e effect, n int) {
	r, col := &p.lines[p.at], p.shownCol()
	switch e {
	case nothing:
		return
	case lineFeed:
		p.descendRows(1, col)
		p.cut = false
	case down:
		p.descendRows(n, 0)
		p.cut = false
	case up:
		if n <= p.at {
			p.at -= n
		} else {
			p.cut = p.startLine() || p.cut
		}
	case jump:
		p.cut = p.startLine() || p.cut
	case scroll:
		if !p.startLine() && !p.cut {
			p.descendRows(1, 0)
		}
		p.cut = false
	case repeat:
		p.print(p.repeated(n))
	case eraseBelow:
		p.lines, r.wraps = p.lines[:p.at+1], false
		r.erase(p.col, p.cols)
	case eraseRight:
		r.wraps = r.wraps && p.col+n < p.cols
		r.erase(p.col, p.col+n)
	case eraseLeft:
		r.erase(0, col+1)
	case eraseRow:
		r.wraps = false
		r.erase(0, len(r.cells))
	case deleteCells:
		if r.erase(col, col+n); col < len(r.cells) {
			r.cells = slices.Delete(r.cells, col, col+n)
		}
	case insertCells:
		if r.split(col); col < len(r.cells) {
			r.cells = slices.Insert(r.cells, col, make([]string, min(n, p.cols))...)
			r.erase(p.cols, len(r.cells))
		}
	}
	r = &p.lines[p.at]
	r.from = min(r.from, p.col)
}

// descendRows goes down, to new rows if need be. A line feed without CR does not indent its line, so that starts at from.
func (p *page) descendRows(n, from int) {
	for p.at += n; len(p.lines) <= p.at; {
		var cells []string
		if len(p.lines) > p.rows {
			p.done, cells = p.lines[0].appendTo(p.done, true), p.lines[0].cells[:0]
			p.lines, p.at = p.lines[1:], p.at-1
		}
		p.lines = append(p.lines, row{cells: cells, from: from})
	}
}

// startLine goes to an empty line below all the others, and reports whether it had to make one.
func (p *page) startLine() bool {
	p.at = len(p.lines) - 1
	if !slices.ContainsFunc(p.lines[p.at].cells, func(cell string) bool { return cell != earlier }) {
		p.lines[p.at] = row{}
		return false
	}
	p.descendRows(1, 0)
	return true
}

func (r *row) appendTo(text []byte, more bool) []byte {
	cells := r.cells[min(r.from, len(r.cells)):]
	for n := len(cells); n > 0 && !r.wraps && r.rewrote && strings.Trim(cells[n-1], " ") == ""; n-- {
		cells = cells[:n-1]
	}
	for _, cell := range cells {
		if cell == "" {
			text = append(text, ' ')
		} else if cell != covered && cell != earlier {
			text = append(text, cell...)
		}
	}
	if more && !r.wraps {
		text = append(text, '\n')
	}
	return text
}

// text returns all the lines.
func (p *page) text() string {
	for i := range p.lines {
		p.done = p.lines[i].appendTo(p.done, i < len(p.lines)-1)
	}
	return string(p.done)
}

// final returns the output from p up to the offset to, with each line as it finally reads.
func (b *output) final(p place, to int) string {
	start := p
	p.plain.rewrote = false
	if text := b.read(nil, &p, to, false); !p.plain.rewrote {
		return string(text)
	}
	p = start
	p.plain.size = b.size
	page := newPage(&p.plain.cursor)
	for p.pos < to {
		src, echo, ends := b.piece(p.pos, to)
		if p.pos += len(src); !echo {
			page.feed(src)
			continue
		}
		newPage(page.cursor).feed(src)
		if ends {
			page.startLine()
			page.cut = src[len(src)-1] != '\n'
		}
	}
	text := page.text()
	// What one sequence wrote may have been taken in part by the last match.
	if taken := start.taken; taken > 0 {
		start.taken = 0
		first := b.read(nil, &start, start.pos+1, false)
		text = strings.TrimPrefix(text, strings.TrimPrefix(string(first[:min(taken, len(first))]), "\r"))
	}
	return text
}
