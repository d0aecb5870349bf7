// Package pattern matches Lua 5.1 patterns against bytes. It also knows %g and
// takes a NUL in a pattern as itself, as later versions of Lua do.
package pattern

import (
	"slices"
	"strings"
)

type kind uint8

const (
	single    kind = iota // a byte of set, repeated as repeat says
	open                  // (
	closing               // )
	position              // ()
	balanced              // %bxy
	frontier              // %f[set]
	reference             // %1
	atEnd                 // $
	malformed             // as in Lua, an error only if matching gets this far
)

type item struct {
	kind    kind
	repeat  byte // 0, '*', '+', '-' or '?'
	x, y    byte // of %bxy
	capture int
	set     set
	fault   Error
}

// Error is a malformed pattern, in Lua's words.
type Error string

func (e Error) Error() string { return string(e) }

// MaxCaptures is the most captures that a pattern may have.
const MaxCaptures = 32

// Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct {
	items    []item
	captures int
	anchored bool

	// These let a search skip places where no match can begin.
	prefix string // what every match begins with
	first  *set   // what its first byte is in
	run    *set   // a failure within a run of these bytes holds for the rest of the run
}

// Compile compiles a pattern. Its faults are reported by [Matcher.Find].
func Compile(text string) *Pattern {
	p := new(Pattern)
	text, p.anchored = strings.CutPrefix(text, "^")
	var unclosed []int
	for text != "" {
		var it item
		it, text = parseItem(text)
		switch it.kind {
		case open, position:
			if it.capture = p.captures; p.captures == MaxCaptures {
				it = faulty("too many captures")
				break
			}
			if p.captures++; it.kind == open {
				unclosed = append(unclosed, it.capture)
			}
		case closing:
			if n := len(unclosed) - 1; n >= 0 {
				it.capture, unclosed = unclosed[n], unclosed[:n]
			} else {
				it = faulty("invalid pattern capture")
			}
		case reference:
			if it.capture < 0 || it.capture >= p.captures || slices.Contains(unclosed, it.capture) {
				it = faulty("invalid capture index")
			}
		}
		if p.items = append(p.items, it); it.kind == malformed {
			return p
		}
	}
	if len(unclosed) > 0 {
		p.items = append(p.items, faulty("unfinished capture"))
	}
	p.study()
	return p
}

// Anchored reports whether the pattern begins with ^.
func (p *Pattern) Anchored() bool { return p.anchored }

// Captures returns how many captures the pattern has.
func (p *Pattern) Captures() int { return p.captures }

func faulty(message Error) item { return item{kind: malformed, fault: message} }

func parseItem(text string) (it item, rest string) {
	switch {
	case strings.HasPrefix(text, "()"):
		return item{kind: position}, text[2:]
	case text[0] == '(':
		return item{kind: open}, text[1:]
	case text[0] == ')':
		return item{kind: closing}, text[1:]
	case text == "$":
		return item{kind: atEnd}, ""
	case text == "%":
		return faulty("malformed pattern (ends with '%')"), ""
	case strings.HasPrefix(text, "%b"):
		if len(text) < 4 {
			return faulty("unbalanced pattern"), ""
		}
		return item{kind: balanced, x: text[2], y: text[3]}, text[4:]
	case strings.HasPrefix(text, "%f"):
		if !strings.HasPrefix(text, "%f[") {
			return faulty("missing '[' after '%f' in pattern"), ""
		}
		return parseSet(frontier, text[3:])
	case text[0] == '%' && '0' <= text[1] && text[1] <= '9':
		return item{kind: reference, capture: int(text[1]) - '1'}, text[2:]
	case text[0] == '%':
		it.set, rest = class(text[1]), text[2:]
	case text[0] == '[':
		it, rest = parseSet(single, text[1:])
	case text[0] == '.':
		it.set, rest = set{}.inverse(), text[1:]
	default:
		it.set, rest = span(text[0], text[0]), text[1:]
	}
	if rest != "" && strings.IndexByte("*+-?", rest[0]) >= 0 {
		it.repeat, rest = rest[0], rest[1:]
	}
	return it, rest
}

// parseSet reads what follows a "[".
func parseSet(k kind, text string) (item, string) {
	text, negated := strings.CutPrefix(text, "^")
	end := 0
	for end < len(text) && (end == 0 || text[end] != ']') {
		if text[end] == '%' {
			end++
		}
		end++
	}
	if end >= len(text) {
		return faulty("malformed pattern (missing ']')"), ""
	}
	var s set
	for i := 0; i < end; i++ {
		switch c := text[i]; {
		case c == '%':
			i++
			s = s.union(class(text[i]))
		case i+2 < end && text[i+1] == '-':
			i += 2
			s = s.union(span(c, text[i]))
		default:
			s = s.union(span(c, c))
		}
	}
	if negated {
		s = s.inverse()
	}
	return item{kind: k, set: s}, text[end+1:]
}

// study finds the shortcuts for a search.
func (p *Pattern) study() {
	lead := slices.IndexFunc(p.items, func(it item) bool { return it.kind != open && it.kind != position })
	if lead < 0 || p.items[lead].kind != single {
		return
	}
	it := &p.items[lead]
	if it.repeat == 0 || it.repeat == '+' {
		p.first = &it.set
	}
	refers := slices.ContainsFunc(p.items, func(it item) bool { return it.kind == reference })
	if it.repeat != 0 && it.repeat != '?' && !refers {
		p.run = &it.set
	}
	var prefix []byte
	for _, it := range p.items[lead:] {
		c, ok := it.set.only()
		if !ok || it.kind != single || it.repeat != 0 {
			break
		}
		prefix = append(prefix, c)
	}
	p.prefix = string(prefix)
}
