package record

import (
	"bytes"
	"strings"

	"github.com/skhost/skhost/term/key"
)

const escape = "\x1b"

// decode returns the actions in what a terminal sent, and the rest if that ends in the
// middle of one. Replies to queries, key releases and a hovering mouse are no actions.
func decode(input []byte, modes key.Modes) (actions []action, rest []byte) {
	for len(input) > 0 {
		e, n := key.Decode(input, modes)
		if isBareEscape(input, e, n, modes) {
			actions, input = append(actions, action{kind: pressed, text: "escape"}), input[1:]
			continue
		}
		if n == 0 {
			return actions, input
		}
		switch e.Kind {
		case key.TextEvent:
			actions = append(actions, action{kind: typed, text: e.Text})
		case key.ChordEvent:
			if e.Text != "" {
				actions = append(actions, action{kind: typed, text: e.Text})
			} else if !e.Release && !isModifier(e.Chord) {
				actions = append(actions, action{kind: pressed, text: e.Chord.String()})
			}
		case key.PasteEvent:
			actions = append(actions, action{kind: pasted, text: e.Text})
		case key.MouseEvent:
			if e.Mouse.Action != key.Move || e.Mouse.Button != key.NoButton {
				actions = append(actions, action{kind: pointed, mouse: e.Mouse})
			}
		case key.UnknownEvent:
			actions = append(actions, action{kind: sent, text: string(input[:n])})
		case key.ReportEvent:
		}
		input = input[n:]
	}
	return actions, nil
}

// isModifier reports whether a chord is Shift or its like going down, as the Kitty protocol can tell.
func isModifier(c key.Chord) bool {
	name := c.String()
	return (strings.HasSuffix(name, "_left") || strings.HasSuffix(name, "_right")) && !strings.Contains(name, "numpad_")
}

// isBareEscape reports whether input starts with an Escape from a terminal that lacks the
// keyboard mode that the program asked for. With a key close behind, that reads as an Alt
// chord, which a replay would encode in a way that the program takes for something else.
func isBareEscape(input []byte, e key.Event, n int, modes key.Modes) bool {
	if string(input) == escape {
		return true
	}
	if e.Kind != key.ChordEvent || !bytes.HasPrefix(input, []byte(escape)) || n < 2 || n > 2 && (input[1] == '[' || input[1] == 'O') {
		return false
	}
	press, _ := e.Chord.Encode(modes)
	return !bytes.Equal(press, input[:n])
}
