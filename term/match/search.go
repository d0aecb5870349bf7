package match

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// A Search looks for a pattern in a text that arrives in pieces, in time linear
// in the text. It keeps only the stretch in which a match may have begun.
// It is not safe across goroutines.
type Search struct {
	pattern Pattern
	most    int
	auto    *automaton // nil for a literal that only events follow
	at      progress   // offsets in window
	// firm is the progress up to the text that Retract may take back, and firmState its state,
	// since the automaton may forget what an id means.
	firm      progress
	firmState state
	window    []byte
	base      int // the offset of window in the whole text
}

// Search starts a search. A match in the making is given up once it is longer than most bytes.
func (p Pattern) Search(most int) *Search {
	s := &Search{pattern: p, most: most}
	isText := func(a alt) bool { return a.event == 0 }
	if len(p.alts) == 0 || p.alts[0].re != nil || !isText(p.alts[0]) || slices.ContainsFunc(p.alts[1:], isText) {
		if p.spare != nil {
			s.auto = p.spare.Swap(nil)
		}
		if s.auto == nil {
			s.auto = newAutomaton(p)
		}
	}
	s.Reset()
	return s
}

// Reset forgets the text, for a new search.
func (s *Search) Reset() {
	s.window, s.base = s.window[:0], 0
	s.rewind()
}

func (s *Search) rewind() {
	s.at = progress{matched: -1}
	if s.auto != nil {
		s.at.id = s.auto.start()
	}
	s.keep()
}

func (s *Search) keep() {
	if s.firm = s.at; s.auto != nil {
		s.firmState = s.auto.state(s.at.id)
	}
}

// Close hands what the search learned to the pattern's next search.
func (s *Search) Close() {
	if s.auto != nil && s.pattern.spare != nil {
		s.pattern.spare.Store(s.auto)
	}
	s.auto = nil
}

// Len returns the length of all the text so far.
func (s *Search) Len() int { return s.base + len(s.window) }

// Extend searches the text that add appends to its argument. It reports whether
// there is a match that no further text could change.
func (s *Search) Extend(add func([]byte) []byte) bool {
	s.shrink()
	before := len(s.window)
	s.window = add(s.window)
	from := max(before, len(s.window)-longestRetraction)
	firm := len(s.window) - longestRetraction
	if i := bytes.LastIndexByte(s.window[from:], '\n'); i >= 0 {
		firm = from + i + 1
	}
	if firm >= s.at.pos || firm > s.firm.pos+longestRetraction {
		if firm < s.at.pos {
			s.backUp()
		}
		s.scan(s.window[:firm], false)
		s.keep()
	}
	return s.scan(s.window, false)
}

// longestRetraction is how many bytes Retract can always take back, if no newline is among them.
const longestRetraction = 2 << 10

// Retract lets edit shorten or change the end of the last line, and forgets that it was searched.
func (s *Search) Retract(edit func([]byte) []byte) {
	s.window = append(s.window[:s.firm.pos], edit(s.window[s.firm.pos:])...)
	s.backUp()
}

func (s *Search) backUp() {
	if s.at = s.firm; s.auto != nil {
		s.at.id = s.auto.intern(s.firmState)
	}
}

func (s *Search) shrink() {
	cut := s.firm.idle - utf8.UTFMax // one character stays, for ^ and \b
	switch {
	case s.at.matched >= 0:
	case cut > len(s.window)/2:
		s.cut(cut)
		s.at.shift(cut)
		s.firm.shift(cut)
	case len(s.window)-s.at.idle > s.most+s.most/2:
		s.cut(len(s.window) - s.most)
		s.rewind()
	}
}

func (p *progress) shift(n int) { p.pos, p.idle = p.pos-n, p.idle-n }

func (s *Search) cut(n int) {
	s.window = s.window[:copy(s.window, s.window[n:])]
	s.base += n
}

func (s *Search) scan(text []byte, final bool) bool {
	if s.auto != nil {
		s.auto.run(&s.at, text, final)
		return s.auto.traits(s.at.id)&dead != 0
	}
	literal := s.pattern.alts[0].literal
	i := bytes.Index(text[s.at.idle:], []byte(literal))
	if s.at.pos = len(text); i < 0 {
		s.at.idle = max(s.at.idle, len(text)-len(literal)+1)
		return false
	}
	s.at.idle += i
	s.at.matched, s.at.end = 0, s.at.idle+len(literal)
	return true
}

// Result returns the match that the text so far holds, with offsets in the whole
// text. With final, an incomplete last character counts as invalid bytes.
func (s *Search) Result(final bool) (Found, bool) {
	decided := s.scan(s.window, final)
	index, end := s.at.matched, s.at.end
	if s.auto != nil && !decided {
		if last := s.auto.matchAtEnd(s.at.id); last >= 0 {
			index, end = last, s.at.pos
		}
	}
	if index < 0 {
		return Found{}, false
	}
	a := s.pattern.alts[index]
	at := []int{max(end-len(a.literal), 0), end}
	if a.re != nil {
		if at = s.captures(a.re); at == nil {
			return Found{}, false
		}
	}
	f := s.pattern.found(index, s.window, at)
	f.Start += s.base
	f.End += s.base
	return f, true
}

// CanGrow reports whether more text could make the match that Result gave a longer one.
func (s *Search) CanGrow() bool {
	return s.auto != nil && s.auto.wantsMore(s.at.id)
}

// captures runs the expression on the stretch that the automaton picked out.
func (s *Search) captures(re *regex) []int {
	from, search, skip := s.at.idle, re.Regexp, 0
	if s.auto.looks && from > 0 {
		shifted, err := re.shifted()
		if err != nil {
			return nil
		}
		size := 1
		if !s.auto.bytewise {
			_, size = utf8.DecodeLastRune(s.window[:from])
		}
		from, search, skip = from-size, shifted, 2
	}
	var at []int
	if text := s.window[from:s.at.pos]; s.auto.bytewise {
		at = search.FindReaderSubmatchIndex(byteRunes{bytes.NewReader(text)})
	} else {
		at = search.FindSubmatchIndex(text)
	}
	if at == nil {
		return nil
	}
	at = at[skip:]
	for i := range at {
		if at[i] >= 0 {
			at[i] += from
		}
	}
	return at
}
