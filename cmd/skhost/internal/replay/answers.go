package replay

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skhost/skhost/term"
)

// findSecrets replaces each answer to a password prompt with one action, and adds its text to secrets.
// It also returns the beginnings of secrets that were typed before their prompt, and so may have been echoed.
func findSecrets(actions []action, end *pause, secrets *term.Secrets) (found []action, early []string) {
	for len(actions) > 0 {
		l := readLine(actions)
		if l.actions == nil {
			found, actions = append(found, actions[0]), actions[1:]
			continue
		}
		actions = actions[len(l.actions):]
		if l.closing = end; len(actions) > 0 {
			l.closing, l.ender = actions[0].pause, &actions[0]
		}
		l.outcome = end
		if len(actions) > 1 {
			l.outcome = actions[1].pause
		}
		if from, kind, prompt := l.secretFrom(); from < 0 {
			found = append(found, l.actions...)
		} else {
			found = append(found, l.actions[:from]...)
			if asked := slices.IndexFunc(l.actions, func(a action) bool { return a.password && !a.ahead }); asked > from {
				early = append(early, edited(l.actions[from:asked]))
			}
			answer, entered := l.answer(from, kind, prompt, secrets)
			if found = append(found, answer...); entered {
				actions = actions[1:]
			}
			for _, a := range l.actions[from:] {
				if a.kind == resized {
					a.hurried = true // the answer has waited out its pause
					found = append(found, a)
				}
			}
		}
	}
	return found, early
}

// A line is a run of text and its corrections.
type line struct {
	actions []action
	ender   *action // what came next, such as Enter, if anything did
	closing *pause  // before that
	outcome *pause  // after it
}

func readLine(actions []action) line {
	n := 0
	for ; n < len(actions); n++ {
		a := actions[n]
		if a.kind != typed && a.kind != pasted && (n == 0 || !edits(a) && (!moves(a) && a.kind != resized || !actions[0].password)) {
			break
		}
		if strings.Contains(a.text, "\n") {
			return line{actions: actions[:n+1]}
		}
	}
	if n == 0 {
		return line{}
	}
	return line{actions: actions[:n]}
}

func edits(a action) bool {
	return a.is("backspace") || a.is("ctrl+h") || a.is("ctrl+u") || a.is("ctrl+w") || a.kind == sent && !strings.HasPrefix(a.text, escape)
}

func moves(a action) bool {
	return a.is("left") || a.is("right") || a.is("home") || a.is("end") || a.is("delete")
}

// edited returns the text that a line editor makes of the actions.
func edited(actions []action) string {
	var text []byte
	for _, a := range actions {
		switch {
		case a.kind != pressed:
			text = append(text, a.text...)
		case moves(a): // the text is then not exact, but no script shows it
		case a.is("ctrl+u"):
			text = nil
		case a.is("ctrl+w"):
			text = bytes.TrimRightFunc(bytes.TrimRight(text, " "), func(r rune) bool { return r != ' ' })
		default:
			_, size := utf8.DecodeLastRune(text)
			text = text[:len(text)-size]
		}
	}
	return string(text)
}

// secretFrom returns the first action of the line that is part of a secret, or -1. The
// kind is answered if t:secret will find the prompt, and else typed.
func (l line) secretFrom() (from int, kind, prompt string) {
	for i, a := range l.actions {
		if !a.password || a.ahead {
			continue
		}
		before := edited(l.actions[:i])
		_, hidden := masks(a.screen, l.closing.screen)
		switch {
		case echoed(before, a.screen): // the person wrote the word "password:" themselves
		case a.screen.Alt && (!hidden || !isBlankField(a.screen)): // it is in a file that they edit
		case utf8.RuneCountInString(before) == 1 && l.actions[0].state == term.Waiting && !l.actions[0].password:
			return i, answered, "" // a key of a menu led to the prompt
		default:
			return 0, answered, "" // with what was typed before the prompt came
		}
	}
	first, text := l.actions[0], edited(l.actions)
	shown, hidden := masks(first.screen, l.closing.screen)
	if !hidden || first.ahead || !first.ready() || utf8.RuneCountInString(strings.Trim(text, maskChars)) < shortestGuess {
		return -1, typed, ""
	}
	if prompt = l.silentPrompt(text); prompt != "" {
		return 0, answered, prompt
	}
	if shown >= shortestGuess && rowsChanged(first.screen, l.closing.screen, 0) > 0 { // a field of a form
		return 0, typed, ""
	}
	return -1, typed, ""
}

const maskChars = "*•●·"

// masks reports whether the cursor has stayed, or passed over nothing but a mask, and how long that is.
func masks(before, after *term.Screen) (n int, only bool) {
	from, to := before.Cursor, after.Cursor
	for col := from.Col; col < to.Col; col++ {
		if !strings.ContainsAny(after.Cell(to.Row, col).Text, maskChars) {
			return 0, false
		}
	}
	return to.Col - from.Col, from.Row == to.Row && from.Col <= to.Col
}

// isBlankField reports whether the cursor is on room for an answer, and not on text.
func isBlankField(s *term.Screen) bool {
	return strings.ContainsAny(s.Cell(s.Cursor.Row, s.Cursor.Col).Text, " _"+maskChars)
}

// echoed reports whether the end of a text is just before the cursor.
func echoed(text string, s *term.Screen) bool {
	tail := []rune(strings.TrimSpace(text))
	return len(tail) > 0 && strings.HasSuffix(strings.TrimSpace(leftOfCursor(s)), string(tail[max(len(tail)-3, 0):]))
}

// silentPrompt returns the last word of a question, in any words, that the line answers unseen.
func (l line) silentPrompt(text string) string {
	first := l.actions[0]
	question := strings.TrimSpace(leftOfCursor(first.screen))
	last, _ := utf8.DecodeLastRuneInString(question)
	if l.ender == nil || !l.ender.entersLine() || !strings.ContainsRune(":?：", last) ||
		!strings.ContainsFunc(question, unicode.IsLetter) || !isBlankField(first.screen) {
		return ""
	}
	// An echo may come late, and of a line that came in one read there is no earlier sight.
	after := l.outcome.screen
	if after.Find(term.Text(leftOfCursor(first.screen)+text)) != nil ||
		l.closing == first.pause && (l.outcome == l.closing || after.Find(term.Text(question)) == nil) {
		return ""
	}
	return question[strings.LastIndex(question, " ")+1:]
}

// shortestGuess is the fewest characters that are made a secret without proof that the
// person entered them as one. Every later use of those characters becomes the secret too.
const shortestGuess = 3

// answer returns what stands for the secret, and whether that includes the Enter after it.
func (l line) answer(from int, kind, prompt string, secrets *term.Secrets) (actions []action, entered bool) {
	a := l.actions[from]
	text, more, pastedEnter := strings.Cut(edited(l.actions[from:]), "\n")
	entered = !pastedEnter && l.ender != nil && l.ender.entersLine()
	if !entered && !pastedEnter && (l.ender == nil || interrupts(*l.ender) || l.ender.is("escape")) {
		// The person gave up, so a replay needs no secret.
		if utf8.RuneCountInString(text) >= shortestGuess {
			secrets.Add(text)
		}
		return nil, false
	}
	if text == "" && !pastedEnter {
		return nil, false
	}
	secrets.Add(text)
	a.kind, a.text, a.prompt = answered, text, prompt
	switch {
	case pastedEnter && (more != "" || text == ""):
		for line := range strings.Lines(more) {
			secrets.Add(strings.TrimSuffix(line, "\n"))
		}
		a.kind, a.text = pasted, text+"\n"+more
	case pastedEnter && kind == typed:
		a.kind, a.text = typed, text+"\n"
	case !pastedEnter && (!entered || kind == typed): // as in a form, where Tab ends the field
		a.kind, entered = typed, false
	}
	return []action{a}, entered
}

// leftOfCursor returns the cursor's row up to the cursor.
func leftOfCursor(s *term.Screen) string {
	var b strings.Builder
	for col := 1; col < s.Cursor.Col; col++ {
		b.WriteString(s.Cell(s.Cursor.Row, col).Text)
	}
	return b.String()
}
