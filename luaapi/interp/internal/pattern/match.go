package pattern

import (
	"context"
	"strings"
)

const (
	// maxDepth bounds recursion, which grows with the repeated items of the
	// pattern and not with the subject.
	maxDepth = 10_000
	// pollEvery is the work, in bytes and items, between looks at the context.
	pollEvery = 1 << 16

	noMatch = -1
	failed  = -2 // Matcher.err says why
)

// Span is a part of the subject. For a position capture End is negative.
type Span struct{ Start, End int }

// Matcher searches one subject for one pattern. Set its first two fields.
type Matcher struct {
	Pattern *Pattern
	Subject string

	// After a successful Find, the match and its captures.
	Match    Span
	Captures [MaxCaptures]Span

	ctx  context.Context
	work int
	err  error
}

// Find looks for the first match that begins at from or later; only at from, if
// the pattern is anchored. Patterns backtrack, so it can take very long: it
// gives up with the context's error when that ends. Any other is an [Error].
func (m *Matcher) Find(ctx context.Context, from int) (bool, error) {
	p, s := m.Pattern, m.Subject
	m.ctx = ctx
	for at := from; at <= len(s); {
		switch {
		case p.anchored:
		case p.prefix != "":
			n := strings.Index(s[at:], p.prefix)
			if n < 0 {
				return false, nil
			}
			at += n
		case p.first != nil:
			for at < len(s) && !p.first.has(s[at]) {
				at++
			}
		}
		switch end := m.match(p.items, at, 0); {
		case end >= 0:
			m.Match = Span{at, end}
			return true, nil
		case end == failed:
			return false, m.err
		case p.anchored:
			return false, nil
		case p.run != nil:
			at = max(at+1, m.skip(p.run, at))
		default:
			at++
		}
	}
	return false, nil
}

// skip returns the end of the run of bytes in set that begins at i.
func (m *Matcher) skip(set *set, i int) int {
	s, start := m.Subject, i
	if *set == [4]uint64{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1} {
		return len(s)
	}
	for i < len(s) && set.has(s[i]) {
		i++
	}
	m.work += i - start
	return i
}

// match returns where items, matched from i, end.
func (m *Matcher) match(items []item, i, depth int) int {
	if m.work += 1 + len(items); m.work > pollEvery {
		if m.work, m.err = 0, m.ctx.Err(); m.err != nil {
			return failed
		}
	}
	if depth > maxDepth {
		m.err = Error("pattern is too complex")
		return failed
	}
	s := m.Subject
	for n := range items {
		it := &items[n]
		switch it.kind {
		case single:
			if it.repeat != 0 {
				return m.repeated(it, items[n+1:], i, depth+1)
			}
			if i == len(s) || !it.set.has(s[i]) {
				return noMatch
			}
			i++
		case open, position:
			m.Captures[it.capture] = Span{i, -1}
		case closing:
			m.Captures[it.capture].End = i
		case atEnd:
			if i != len(s) {
				return noMatch
			}
		case balanced:
			if i = m.balance(it, i); i < 0 {
				return noMatch
			}
		case frontier:
			if it.set.has(m.byteAt(i-1)) || !it.set.has(m.byteAt(i)) {
				return noMatch
			}
		case reference:
			c := m.Captures[it.capture]
			m.work += max(0, c.End-c.Start) / 16
			if c.End < 0 || !strings.HasPrefix(s[i:], s[c.Start:c.End]) {
				return noMatch
			}
			i += c.End - c.Start
		case malformed:
			m.err = it.fault
			return failed
		}
	}
	return i
}

// repeated matches an item with a quantifier, and then the rest.
func (m *Matcher) repeated(it *item, rest []item, i, depth int) int {
	s := m.Subject
	// Where the rest begins with a plain byte, most tries fail on that.
	var next *set
	for n := range rest {
		if r := &rest[n]; r.kind != closing {
			if r.kind == single && (r.repeat == 0 || r.repeat == '+') {
				next = &r.set
			}
			break
		}
	}
	least, step, at := i, -1, i
	switch it.repeat {
	case '-':
		step = 1
	case '?':
		if i < len(s) && it.set.has(s[i]) {
			at++
		}
	case '+':
		least, at = i+1, m.skip(&it.set, i)
	default:
		at = m.skip(&it.set, i)
	}
	for ; at >= least; at += step {
		m.work++
		if next == nil || at < len(s) && next.has(s[at]) {
			if end := m.match(rest, at, depth); end != noMatch {
				return end
			}
		}
		if step > 0 && (at == len(s) || !it.set.has(s[at])) {
			break
		}
	}
	return noMatch
}

// byteAt takes the subject to lie between two NULs.
func (m *Matcher) byteAt(i int) byte {
	if i < 0 || i >= len(m.Subject) {
		return 0
	}
	return m.Subject[i]
}

func (m *Matcher) balance(it *item, i int) int {
	s := m.Subject
	if i == len(s) || s[i] != it.x {
		return noMatch
	}
	for level := 1; i+1 < len(s); m.work++ {
		switch i++; s[i] {
		case it.y:
			if level--; level == 0 {
				return i + 1
			}
		case it.x:
			level++
		}
	}
	return noMatch
}
