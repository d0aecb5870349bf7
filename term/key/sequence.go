package key

import (
	"strconv"
	"strings"
	"unicode"
)

// params are the numbers of a sequence: fields split by ";", each split by ":".
type params [][]int

// parseParams gives 0 for a number that is absent or malformed.
func parseParams(body string) params {
	var p params
	for field := range strings.SplitSeq(body, ";") {
		var numbers []int
		for part := range strings.SplitSeq(field, ":") {
			n, err := strconv.Atoi(part)
			if err != nil || n < 0 || n > unicode.MaxRune {
				n = 0
			}
			numbers = append(numbers, n)
		}
		p = append(p, numbers)
	}
	return p
}

func (p params) at(field, part int) int {
	if field >= len(p) || part >= len(p[field]) {
		return 0
	}
	return p[field][part]
}

// mods drops the bits that a Chord lacks, such as Kitty's Num Lock.
func (p params) mods(field int) Mods { return Mods(max(p.at(field, 0), 1)-1) & allMods }

func ss3Chord(p params, final byte) Chord {
	s := findSpecial(func(s *special) bool {
		return s.letter == final || s.keypad == final || s.code == keyF3 && final == 'R'
	})
	return Chord{code: s.code, mods: p.mods(len(p) - 1)}
}

// decodeCSI interprets a whole CSI sequence.
func decodeCSI(body string, final byte, m Modes) Event {
	body, sgrMouse := strings.CutPrefix(body, "<")
	p := parseParams(body)
	switch {
	case sgrMouse && (final == 'M' || final == 'm') && len(p) == 3:
		return decodeMouse(p.at(0, 0), p.at(1, 0), p.at(2, 0), final == 'm', m.MouseFormat)
	case sgrMouse:
		return Event{}
	case final == 'M' && len(p) == 3:
		return decodeMouse(p.at(0, 0)-mouseOffset, p.at(1, 0), p.at(2, 0), false, FormatURXVT)
	case strings.ContainsAny(body, "?>=$"), strings.IndexByte("IORnt", final) >= 0:
		return Event{Kind: ReportEvent}
	case final == 'u' && p.at(0, 0) == 0:
		return kittyTextEvent(p)
	}
	c := csiChord(p, final)
	c.mods &^= specialOf(c.code).holds
	e := chordEvent(c, p.at(1, 1) == eventRelease)
	// The text knows the person's layout and Caps Lock, which the chord does not.
	if typed := kittyTextEvent(p); final == 'u' && !e.Release && typed.Text != "" && typed.Text != e.Text {
		return typed
	}
	return e
}

// kittyTextEvent reads the text field of a Kitty report.
func kittyTextEvent(p params) Event {
	if len(p) < 3 {
		return Event{}
	}
	var text strings.Builder
	for _, n := range p[2] {
		if !isText(rune(n), 2) {
			return Event{}
		}
		text.WriteRune(rune(n))
	}
	return Event{Kind: TextEvent, Text: text.String()}
}

func csiChord(p params, final byte) Chord {
	number, mods := p.at(0, 0), p.mods(1)
	var code rune
	switch {
	case final == 'Z':
		code, mods = keyTab, mods|Shift
	case final == 'u':
		code = rune(number)
	case final != '~':
		code = findSpecial(func(s *special) bool { return s.letter == final }).code
	case number == 27:
		code = rune(p.at(2, 0))
	case number == 1, number == 7: // Home and End as tmux, the Linux console and rxvt send them
		code = keyHome
	case number == 4, number == 8:
		code = keyEnd
	case number >= 11 && number <= 14:
		code = keyF1 + rune(number-11)
	case number != 0:
		code = findSpecial(func(s *special) bool { return s.number == number }).code
	}
	if !isKey(code) {
		return Chord{}
	}
	return chordFor(code, mods)
}
