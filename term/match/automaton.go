package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// An automaton is a DFA for all the alternatives of a pattern, built as the text
// asks for its states. It exists because package regexp cannot resume a search
// when more text arrives. It finds which alternative wins and where the match
// ends, by the same priorities; regexp then takes the captures from that stretch.
type automaton struct {
	insts  []syntax.Inst // the programs end to end; a match holds its alternative in Arg
	starts []uint32
	looks  bool // some assertion looks at the neighbouring characters
	// bytewise is set if each byte is a character: for a list of literals, and after ForBytes.
	bytewise bool

	// Characters that no instruction tells apart share a class.
	bounds []rune // the first character of each class
	class  [256]int32

	// A state's id is the offset of its row in next. The last column is the end of the text.
	next   []int32
	stride int32
	states []state
	ids    map[string]int32

	seen  []bool // scratch for closure
	sieve *sieve // nil until there is much text
}

type state struct {
	threads []uint32 // in order of priority
	prev    rune     // stands for the character before
	open    bool     // nothing has matched, so a match may still start here
	matched int      // the alternative that ended before the last character, or -1
}

// A state's row ends with the column for the end of the text, and then its traits.
const (
	idle    = 1 << iota // no match has begun
	dead                // no more text can change the result
	matches             // matched is set
)

const (
	unbuilt = -1
	// maxTable bounds the memory of the states; past it they are forgotten and built again.
	maxTable = 1 << 20
)

func newAutomaton(p Pattern) *automaton {
	a := &automaton{bytewise: p.bytewise || !slices.ContainsFunc(p.alts, func(a alt) bool { return a.re != nil })}
	for i, alt := range p.alts {
		switch {
		case alt.re != nil:
			a.add(i, alt.re.prog)
		case alt.event == 0:
			a.add(i, a.literal(alt.literal))
		}
	}
	a.seen = make([]bool, len(a.insts))
	a.classify()
	a.forget()
	return a
}

func (a *automaton) literal(s string) *syntax.Prog {
	chars := []rune(s)
	if a.bytewise {
		chars = bytesAsRunes(s)
	}
	prog := &syntax.Prog{}
	for i := range chars {
		prog.Inst = append(prog.Inst, syntax.Inst{Op: syntax.InstRune1, Out: uint32(i + 1), Rune: chars[i : i+1]})
	}
	prog.Inst = append(prog.Inst, syntax.Inst{Op: syntax.InstMatch})
	return prog
}

func (a *automaton) add(index int, prog *syntax.Prog) {
	base := uint32(len(a.insts))
	a.starts = append(a.starts, base+uint32(prog.Start))
	for _, inst := range prog.Inst {
		inst.Out += base
		switch inst.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			inst.Arg += base
		case syntax.InstMatch:
			inst.Arg = uint32(index)
		case syntax.InstEmptyWidth:
			a.looks = true
		}
		a.insts = append(a.insts, inst)
	}
}

func (a *automaton) classify() {
	bounds := []rune{0, '\n', '\n' + 1}
	if a.looks {
		bounds = append(bounds, '0', '9'+1, 'A', 'Z'+1, '_', '_'+1, 'a', 'z'+1)
	}
	for _, inst := range a.insts {
		if len(inst.Rune) != 1 {
			for i, r := range inst.Rune {
				bounds = append(bounds, r+rune(i%2))
			}
			continue
		}
		r := inst.Rune[0]
		bounds = append(bounds, r, r+1)
		if syntax.Flags(inst.Arg)&syntax.FoldCase != 0 {
			for f := unicode.SimpleFold(r); f != r; f = unicode.SimpleFold(f) {
				bounds = append(bounds, f, f+1)
			}
		}
	}
	slices.Sort(bounds)
	a.bounds = slices.Compact(bounds)
	a.stride = int32(len(a.bounds)) + 2
	for b := range a.class {
		a.class[b] = a.classOf(rune(b))
	}
}

func (a *automaton) classOf(r rune) int32 {
	if last := len(a.bounds) - 1; r >= a.bounds[last] {
		return int32(last)
	}
	i, exact := slices.BinarySearch(a.bounds, r)
	if !exact {
		i--
	}
	return int32(i)
}

func (a *automaton) forget() {
	a.next, a.states, a.ids = a.next[:0], nil, map[string]int32{}
}

func (a *automaton) traits(id int32) int32 { return a.next[id+a.stride-1] }

func (a *automaton) state(id int32) state { return a.states[id/a.stride] }

// start returns the state at the beginning of a text.
func (a *automaton) start() int32 { return a.intern(state{prev: -1, open: true, matched: -1}) }

func (a *automaton) intern(s state) int32 {
	switch {
	case !a.looks:
		s.prev = -1
	case syntax.IsWordChar(s.prev):
		s.prev = 'a'
	case s.prev != '\n' && s.prev != -1:
		s.prev = ' '
	}
	var traits int32
	if len(s.threads) == 0 {
		traits = dead
		if s.open {
			traits = idle
		}
	}
	if s.matched >= 0 {
		traits |= matches
	}
	name := []byte{byte(s.prev), 0}
	if s.open {
		name[1] = 1
	}
	name = binary.AppendVarint(name, int64(s.matched))
	for _, pc := range s.threads {
		name = binary.AppendUvarint(name, uint64(pc))
	}
	id, ok := a.ids[string(name)]
	if !ok {
		id = int32(len(a.next))
		a.ids[string(name)] = id
		a.states = append(a.states, s)
		for range a.stride - 1 {
			a.next = append(a.next, unbuilt)
		}
		a.next = append(a.next, traits)
	}
	return id
}

// closure follows the steps that take no character. It returns the instructions
// that want one, and the alternative that matches here, or -1. A match cuts off
// the threads of lower priority.
func (a *automaton) closure(threads []uint32, context syntax.EmptyOp) (waiting []uint32, matched int) {
	clear(a.seen)
	stack := slices.Clone(threads)
	slices.Reverse(stack)
	for len(stack) > 0 {
		pc := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if a.seen[pc] {
			continue
		}
		a.seen[pc] = true
		switch inst := &a.insts[pc]; inst.Op {
		case syntax.InstMatch:
			return waiting, int(inst.Arg)
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Arg, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				stack = append(stack, inst.Out)
			}
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstFail:
		default:
			waiting = append(waiting, pc)
		}
	}
	return waiting, -1
}

// build works out where a character of the class leads from a state.
func (a *automaton) build(from, class int32) int32 {
	s := a.state(from)
	r := rune(-1)
	if int(class) < len(a.bounds) {
		r = a.bounds[class]
	}
	waiting, matched := a.closure(a.threads(s), syntax.EmptyOpContext(s.prev, r))
	to := state{prev: r, open: s.open && matched < 0, matched: matched}
	for _, pc := range waiting {
		if inst := &a.insts[pc]; r >= 0 && inst.MatchRune(r) {
			to.threads = append(to.threads, inst.Out)
		}
	}
	id := a.intern(to)
	a.next[from+class] = id
	return id
}

// matchAtEnd returns the alternative that would match if the text ended in this state, or -1.
func (a *automaton) matchAtEnd(id int32) int {
	end := a.stride - 2
	to := a.next[id+end]
	if to == unbuilt {
		to = a.build(id, end)
	}
	return a.state(to).matched
}

// wantsMore reports whether, at the end of the text, something that outranks the best match is waiting for a character.
func (a *automaton) wantsMore(id int32) bool {
	s := a.state(id)
	waiting, _ := a.closure(a.threads(s), syntax.EmptyOpContext(s.prev, -1))
	return len(waiting) > 0
}

func (a *automaton) threads(s state) []uint32 {
	if s.open {
		return slices.Concat(s.threads, a.starts)
	}
	return s.threads
}

// progress is how far an automaton has come in a text.
type progress struct {
	id      int32
	pos     int
	idle    int // no match starts before this offset
	matched int // the best alternative so far, or -1
	end     int // where that one ends
}

// run advances p to the end of text, or until the result is decided. It stops
// before an incomplete last character unless the text is final.
func (a *automaton) run(p *progress, text []byte, final bool) {
	id, i := p.id, p.pos
	plain := byte(utf8.RuneSelf - 1)
	if a.bytewise {
		plain = 0xff
	}
	if a.sieve == nil && len(text)-i >= worthSifting {
		a.sieve = a.newSieve()
	}
	for traits, sifted := a.traits(id), 0; traits&dead == 0; {
		if traits&idle != 0 && i >= sifted && a.sieve != nil {
			i, sifted = a.sieve.sift(text, i)
		}
		if traits&matches == 0 {
			// Most bytes leave the state as it is.
			row := a.next[id:]
			for i < len(text) && text[i] <= plain && row[a.class[text[i]]] == id {
				i++
			}
		}
		if traits&idle != 0 {
			p.idle = i
		}
		if i == len(text) {
			break
		}
		class, size := a.class[text[i]], 1
		if text[i] > plain {
			var r rune
			if r, size = utf8.DecodeRune(text[i:]); size == 1 && !final && !utf8.FullRune(text[i:]) {
				break
			}
			class = a.classOf(r)
		}
		to := a.next[id+class]
		if to == unbuilt {
			if len(a.next) > maxTable {
				s := a.state(id)
				a.forget()
				id = a.intern(s)
			}
			to = a.build(id, class)
		}
		id, traits = to, a.traits(to)
		if traits&matches != 0 {
			p.matched, p.end = a.state(id).matched, i
		}
		i += size
	}
	p.id, p.pos = id, i
}
