package match

import (
	"regexp/syntax"
	"unicode/utf8"
)

// A sieve knows which bytes can stand in each of the first places of a match. It
// passes over text in which none can start far faster than the automaton does,
// which is drawn out of its idle state by every likely first letter.
type sieve struct {
	places int       // how many it knows; with none it is of no use
	barred [256]uint // bit i is set if the byte cannot stand in place i
}

// worthSifting is the least text for which a sieve is built.
const worthSifting = 1 << 10

func (a *automaton) newSieve() *sieve {
	const anywhere = ^syntax.EmptyOp(0) // every assertion may hold
	s := &sieve{}
	for threads := a.starts; s.places < 8; s.places++ {
		waiting, matched := a.closure(threads, anywhere)
		if matched >= 0 {
			break
		}
		// One character stands for each class. Past one of several bytes the places are unknown.
		taken := make([]bool, len(a.bounds))
		threads = nil
		for _, pc := range waiting {
			for class, r := range a.bounds {
				taken[class] = taken[class] || a.insts[pc].MatchRune(r)
			}
			threads = append(threads, a.insts[pc].Out)
		}
		for _, long := range taken[a.class[utf8.RuneSelf]:] {
			if long && !a.bytewise {
				return s
			}
		}
		for b, class := range a.class {
			if !taken[class] {
				s.barred[b] |= 1 << s.places
			}
		}
	}
	return s
}

// sift passes over the text from the offset i on, eight bytes at a time, until a match
// could have begun. The automaton must then run from one offset to at least the other.
// It starts a byte before that match, for ^ and \b.
func (s *sieve) sift(text []byte, i int) (from, end int) {
	if s.places == 0 {
		return i, len(text)
	}
	// Bit n is set if no match can have its place n at the last byte.
	failed, whole := ^uint(0), uint(0xff)<<(s.places-1)
	rest, m := text[i:], &s.barred
	for ; len(rest) >= 8; rest = rest[8:] {
		failed = failed<<8 | m[rest[0]]<<7 | m[rest[1]]<<6 | m[rest[2]]<<5 | m[rest[3]]<<4 |
			m[rest[4]]<<3 | m[rest[5]]<<2 | m[rest[6]]<<1 | m[rest[7]]
		if failed&whole != whole {
			break
		}
	}
	passed := len(text) - len(rest)
	return max(i, passed-s.places), passed + 8
}
