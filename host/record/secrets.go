package record

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skhost/skhost/term"
)

// findSecrets replaces each answer to a password prompt with one action, and adds its text to secrets.
func findSecrets(actions []action, end *pause, secrets *term.Secrets) (found []action) {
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
		// A read that brought more than one line was typed ahead, and its screen is about the first.
		if from, prompt := l.secretFrom(); from < 0 || len(found) > 0 && l.actions[from].pause == found[len(found)-1].pause {
			found = append(found, l.actions...)
		} else {
			found = append(found, l.actions[:from]...)
			answer, entered := l.answer(from, prompt, secrets)
			if found = append(found, answer...); entered {
				actions = actions[1:]
			}
		}
	}
	return found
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
		if a.kind != typed && a.kind != pasted && (n == 0 || !edits(a)) {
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

// edited returns the text that a line editor makes of the actions.
func edited(actions []action) (text string) {
	for _, a := range actions {
		switch {
		case a.kind != pressed:
			text += a.text
		case a.is("ctrl+u"):
			text = ""
		case a.is("ctrl+w"):
			text = strings.TrimRightFunc(strings.TrimRight(text, " "), func(r rune) bool { return r != ' ' })
		default:
			_, size := utf8.DecodeLastRuneInString(text)
			text = text[:len(text)-size]
		}
	}
	return text
}

// secretFrom returns the first action of the line that is part of a secret, or -1.
func (l line) secretFrom() (from int, prompt string) {
	for i, a := range l.actions {
		if !a.password || a.hurried {
			continue
		}
		before := edited(l.actions[:i])
		switch {
		case echoed(before, a.screen): // the person wrote the word "password:" themselves
		case l.closing.screen.Alt && echoed(edited(l.actions[i:]), l.closing.screen): // it is in a file that they edit
			return -1, ""
		case utf8.RuneCountInString(before) == 1 && l.actions[0].state == term.Waiting && !l.actions[0].password:
			return i, "" // a key of a menu led to the prompt
		default:
			return 0, "" // with what was typed before the prompt came
		}
	}
	if prompt = l.silentPrompt(); prompt != "" {
		return 0, prompt
	}
	return -1, ""
}

// echoed reports whether the end of a text is just before the cursor.
func echoed(text string, s *term.Screen) bool {
	tail := []rune(strings.TrimSpace(text))
	return len(tail) > 0 && strings.HasSuffix(strings.TrimSpace(leftOfCursor(s)), string(tail[max(len(tail)-3, 0):]))
}

// silentPrompt returns the last word of a question, in any words, whose answer never showed, or showed as a mask.
func (l line) silentPrompt() string {
	first, text := l.actions[0], edited(l.actions)
	question := strings.TrimSpace(leftOfCursor(first.screen))
	mask, kept := strings.CutPrefix(leftOfCursor(l.closing.screen), leftOfCursor(first.screen))
	last, _ := utf8.DecodeLastRuneInString(question)
	if l.ender == nil || !l.ender.is("enter") || !first.ready() || utf8.RuneCountInString(text) < shortestGuess ||
		!strings.ContainsRune(":?：", last) || !strings.ContainsFunc(question, unicode.IsLetter) ||
		!kept || strings.Trim(mask, "*•●·") != "" || rowsChanged(first.screen, l.closing.screen, first.screen.Cursor.Row) > 0 {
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
func (l line) answer(from int, prompt string, secrets *term.Secrets) (actions []action, entered bool) {
	a := l.actions[from]
	text, more, pastedEnter := strings.Cut(edited(l.actions[from:]), "\n")
	entered = !pastedEnter && l.ender != nil && (l.ender.is("enter") || l.ender.is("ctrl+j"))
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
	case !entered && !pastedEnter: // as in a form, where Tab ends the field
		a.kind = typed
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
