// Package match finds literal text and regular expressions, in a text that is
// complete or in one that keeps arriving.
package match

import (
	"bytes"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// A Pattern is a list of alternatives: literal texts, regular expressions and
// events. The alternative that starts first wins, and ties go to list order.
// The zero Pattern matches nothing. Patterns are safe across goroutines.
type Pattern struct {
	alts []alt
	// spare keeps the automaton of the last search, with the states it learned.
	spare *atomic.Pointer[automaton]
	// bytewise is set by ForBytes.
	bytewise bool
}

type alt struct {
	literal string
	re      *regex
	event   Event
}

type regex struct {
	source string
	*regexp.Regexp
	prog *syntax.Prog
	// shifted matches one character of context and then the expression as group
	// 1, since package regexp cannot start a search in the middle of a text.
	shifted func() (*regexp.Regexp, error)
	// forBytes is the expression with each byte of its source as a character.
	forBytes func() (*regex, error)
}

// An Event is something other than text that can end a wait.
type Event int

// The events.
const (
	EOF Event = iota + 1
	Timeout
)

func newPattern(alts ...alt) Pattern {
	return Pattern{alts: alts, spare: new(atomic.Pointer[automaton])}
}

// Text returns a pattern that matches s literally.
func Text(s string) Pattern { return newPattern(alt{literal: s}) }

// On returns a pattern that matches an event, and no text.
func On(e Event) Pattern { return Pattern{alts: []alt{{event: e}}} }

// Regexp compiles an RE2 expression in which ^ and $ match at each line.
func Regexp(expr string) (Pattern, error) {
	re, err := compile(expr, expr)
	if err != nil {
		return Pattern{}, err
	}
	return newPattern(alt{re: re}), nil
}

func compile(source, expr string) (*regex, error) {
	tree, err := syntax.Parse(expr, syntax.Perl&^syntax.OneLine)
	if err != nil {
		return nil, err
	}
	re, err := regexp.Compile("(?m)" + expr)
	if err != nil {
		return nil, err
	}
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	shifted := sync.OnceValues(func() (*regexp.Regexp, error) {
		return regexp.Compile(`(?s:.)(` + tree.String() + `)`)
	})
	forBytes := sync.OnceValues(func() (*regex, error) { return compile(source, string(bytesAsRunes(source))) })
	return &regex{source, re, prog, shifted, forBytes}, nil
}

// Any returns the alternatives of all the patterns as one list.
func Any(patterns ...Pattern) Pattern {
	if len(patterns) == 1 {
		return patterns[0]
	}
	var alts []alt
	for _, p := range patterns {
		alts = append(alts, p.alts...)
	}
	return newPattern(alts...)
}

// Len returns the number of alternatives.
func (p Pattern) Len() int { return len(p.alts) }

// Alternative returns the one at an index, from 0.
func (p Pattern) Alternative(index int) Pattern { return newPattern(p.alts[index]) }

// Equal reports whether q has the same alternatives.
func (p Pattern) Equal(q Pattern) bool {
	return slices.EqualFunc(p.alts, q.alts, func(a, b alt) bool {
		return a == b || a.re != nil && b.re != nil && a.re.source == b.re.source
	})
}

// IndexOf returns the place of an event in the list, from 0, or -1.
func (p Pattern) IndexOf(e Event) int {
	return slices.IndexFunc(p.alts, func(a alt) bool { return a.event == e })
}

// Literals returns the alternatives that are literal text.
func (p Pattern) Literals() []string {
	var texts []string
	for _, a := range p.alts {
		if a.re == nil && a.event == 0 {
			texts = append(texts, a.literal)
		}
	}
	return texts
}

// String describes the pattern for a message.
func (p Pattern) String() string {
	const most = 8
	var names []string
	for _, a := range p.alts[:min(len(p.alts), most)] {
		switch {
		case a.event == EOF:
			names = append(names, "the end of output")
		case a.event == Timeout:
			names = append(names, "the timeout")
		case a.re != nil:
			names = append(names, "/"+a.re.source+"/")
		default:
			names = append(names, strconv.Quote(a.literal))
		}
	}
	if len(p.alts) > most {
		names = append(names, fmt.Sprintf("%d more", len(p.alts)-most))
	}
	return strings.Join(names, " or ")
}

// Found is one occurrence of a pattern.
type Found struct {
	Index      int // of the alternative, from 0
	Start, End int // offsets in the text
	Text       string
	Groups     []Group // the captures of a regular expression, in order
}

// A Group is one capture. Matched is false if the group took no part.
type Group struct {
	Name    string
	Text    string
	Matched bool
}

// found builds the result for the offsets at, laid out as package regexp does.
func (p Pattern) found(index int, text []byte, at []int) Found {
	f := Found{Index: index, Start: at[0], End: at[1], Text: string(text[at[0]:at[1]])}
	for i := 2; i < len(at); i += 2 {
		g := Group{Name: p.alts[index].re.SubexpNames()[i/2], Matched: at[i] >= 0}
		if g.Matched {
			g.Text = f.Text[at[i]-f.Start : at[i+1]-f.Start]
		}
		f.Groups = append(f.Groups, g)
	}
	return f
}

// occurrences yields the offsets of each occurrence. Those of a literal may overlap.
func (a alt) occurrences(text []byte) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		switch {
		case a.event != 0:
		case a.re != nil:
			slices.Values(a.re.FindAllSubmatchIndex(text, -1))(yield)
		default:
			for from := 0; from <= len(text); from++ {
				i := bytes.Index(text[from:], []byte(a.literal))
				if i < 0 || !yield([]int{from + i, from + i + len(a.literal)}) {
					return
				}
				from += i
			}
		}
	}
}

// Find returns the first occurrence in text that accept agrees to. A nil accept takes any.
func (p Pattern) Find(text []byte, accept func(start, end int) bool) (Found, bool) {
	var best []int
	index := 0
	for i, a := range p.alts {
		for at := range a.occurrences(text) {
			if best != nil && at[0] >= best[0] {
				break
			}
			if accept == nil || accept(at[0], at[1]) {
				best, index = at, i
				break
			}
		}
	}
	if best == nil {
		return Found{}, false
	}
	return p.found(index, text, best), true
}

// Each calls visit for every occurrence of every alternative.
func (p Pattern) Each(text []byte, visit func(start, end int)) {
	p.Find(text, func(start, end int) bool {
		visit(start, end)
		return false
	})
}

// CanBeEmpty reports whether some alternative can match without taking any text.
func (p Pattern) CanBeEmpty() bool {
	a := newAutomaton(p)
	_, matched := a.closure(a.starts, ^syntax.EmptyOp(0))
	return matched >= 0
}
