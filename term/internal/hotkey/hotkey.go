// Package hotkey finds chosen keys, and sequences of them, in what a person types.
package hotkey

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/skhost/skhost/term/key"
)

// A Sequence is chords that are pressed one after another.
type Sequence []key.Chord

// longest bounds a sequence, and so the keys that are held back.
const longest = 16

// Parse reads a chord such as "ctrl+]", characters such as "~.", or several of those with spaces between, as in "ctrl+a x".
func Parse(text string) (s Sequence, err error) {
	words := strings.Fields(text)
	if len(words) == 0 {
		words = []string{text}
	}
	for _, word := range words {
		names := []string{word}
		// What looks like a chord or a key's name is a misspelt one, and not characters.
		if _, err := key.Parse(word); err != nil && !regexp.MustCompile(`^$|\w\+|^\w{4}`).MatchString(word) {
			names = strings.Split(word, "")
		}
		for _, name := range names[:min(len(names), longest+1)] {
			chord, err := key.Parse(name)
			if err != nil {
				return nil, err
			}
			s = append(s, chord)
		}
		if len(s) > longest {
			return nil, errors.New("a sequence has at most 16 keys")
		}
	}
	return s, nil
}

// Conflicts reports whether one of two sequences starts the other, which could then never be typed.
func (s Sequence) Conflicts(other Sequence) bool {
	n := min(len(s), len(other))
	return slices.Equal(s[:n], other[:n])
}

// A press is one key, with the bytes that it came as.
type press struct {
	chord key.Chord
	text  string
	data  []byte
}

func (p press) is(c key.Chord) bool { return p.chord == c || p.text != "" && p.text == c.Text() }

// A Filter takes its sequences out of a person's input. It holds back keys that may be the start of one.
type Filter struct {
	Sequences []Sequence

	held    []press
	pasting bool
	tail    []byte // the end of a paste so far, in case its closing bracket comes in two reads
}

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// Next reads input up to the end of the first sequence in it. It returns what is for the
// program, the index of that sequence or else -1, and the input that it has not read.
func (f *Filter) Next(input []byte, modes key.Modes) (pass []byte, found int, rest []byte) {
	for len(input) > 0 {
		if f.pasting || bytes.HasPrefix(input, []byte(pasteStart)) {
			n := f.paste(input)
			pass, input = append(f.release(pass, len(f.held)), input[:n]...), input[n:]
			continue
		}
		e, n := key.Decode(input, modes)
		if n == 0 {
			e, n = key.Event{}, len(input)
		}
		if e.Release || e.Kind == key.ReportEvent { // these do not break a sequence
			pass, input = append(pass, input[:n]...), input[n:]
			continue
		}
		for _, p := range presses(e, input[:n]) {
			input = input[len(p.data):]
			if pass, found = f.press(pass, p); found >= 0 {
				return pass, found, input
			}
		}
	}
	return pass, -1, nil
}

// presses returns one for an event, or one for each character of a run of text.
func presses(e key.Event, data []byte) (all []press) {
	if e.Kind != key.TextEvent || e.Text != string(data) {
		return []press{{e.Chord, e.Text, data}}
	}
	for char := range strings.SplitSeq(e.Text, "") {
		all = append(all, press{text: char, data: []byte(char)})
	}
	return all
}

// paste returns how much of the input belongs to the paste that is open or that it opens.
func (f *Filter) paste(input []byte) int {
	seen := slices.Concat(f.tail, input)
	if at := bytes.Index(seen, []byte(pasteEnd)); at >= 0 {
		n := at + len(pasteEnd) - len(f.tail)
		f.pasting, f.tail = false, nil
		return n
	}
	f.pasting, f.tail = true, seen[max(len(seen)-len(pasteEnd), 0):]
	return len(input)
}

func (f *Filter) press(pass []byte, p press) (_ []byte, found int) {
	p.data = bytes.Clone(p.data)
	for f.held = append(f.held, p); len(f.held) > 0; pass = f.release(pass, 1) {
		for i, s := range f.Sequences {
			if len(s) < len(f.held) || !slices.EqualFunc(f.held, s[:len(f.held)], press.is) {
				continue
			}
			if len(s) > len(f.held) {
				return pass, -1
			}
			f.held = nil
			return pass, i
		}
	}
	return pass, -1
}

// release adds the oldest n keys that are held to pass.
func (f *Filter) release(pass []byte, n int) []byte {
	for _, p := range f.held[:n] {
		pass = append(pass, p.data...)
	}
	f.held = f.held[n:]
	return pass
}
