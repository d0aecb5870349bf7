package prompt

import (
	"regexp"
	"strings"
	"sync"

	"github.com/clipperhouse/displaywidth"

	"github.com/skhost/skhost/term/internal/probe"
	"github.com/skhost/skhost/term/match"
	"github.com/skhost/skhost/term/vt"
)

func lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	secretWord = lazy(`(?i)pass ?(word|phrase|code|wort)|\b(PIN|OTP|token|secret|senha|parola|heslo)\b|(api|encryption|secret) key|(verification|security) code|` +
		`kennwort|mot de passe|phrase secrète|contraseña|palavra-passe|wachtwoord|hasło|lösenord|passord|adgangskode|salasana|jelszó|şifre|` +
		`kata sandi|mật khẩu|пароль|κωδικό|סיסמה|كلمة (المرور|السر)|密码|密碼|口令|パスワード|パスフレーズ|암호|비밀번호`)
	// question is what follows that word. It has to end as a question does, so that
	// a shell's prompt in a folder called "tokens" is not taken for one.
	question = lazy(`^[^$#%]*[:?›»：？]\s*$`)
	yesOrNo  = lazy(`(?i)\by(es)?/no?\b`)
	// active starts the question that a prompt library or a form is on.
	active = lazy(`^\s*[?◆┃] `)
	filled = lazy(`[*•●▪]\s*$`)
	// logLine starts as the messages of a kernel or a network device do.
	logLine = lazy(`^\s*(%[A-Z]|\[ *\d+\.\d+\]|<\d+>|[*.]?[A-Z][a-z]{2} +\d+ |\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d)`)
)

// A Request is a program's request for a secret.
type Request struct {
	Row  int
	Text string // of that row
	// Passed is set if log lines have come after it, so that only its being new shows it to be open.
	Passed bool
}

// An Asker is what is known of a program that may be asking.
type Asker struct {
	Screen *vt.Screen
	Line   probe.Line
	Kind   Kind
	Unseen bool   // it is closed or elsewhere, and could be any program
	Typed  string // since the last Enter
}

// Secret finds a request, with the given prompt or else a usual one.
func (a Asker) Secret(given match.Pattern) (Request, bool) {
	s := a.Screen
	here, left := Request{Row: s.Cursor.Row, Text: s.Line(s.Cursor.Row)}, lineBeforeCursor(s)
	sign, _ := lastSign(left)
	typed := strings.TrimSpace(a.Typed)
	switch {
	case Shell(left) && sign != '>' && sign != '»' && (given.Len() == 0 || !secretWord().MatchString(left)):
		return here, false
	case a.Line.Canonical && !a.Line.Echo:
		return here, true
	case a.Kind == AShell && s.Modes.Paste, a.Kind == AnEditor && s.Cursor.Row < s.Rows:
		return here, false
	case typed != "" && strings.HasSuffix(strings.TrimSpace(left), typed), a.Line.Canonical && given.Len() == 0:
		return here, false
	}
	names := func(text string) bool {
		if given.Len() > 0 {
			_, ok := given.Find([]byte(text+" "), nil)
			return ok
		}
		return secretWord().MatchString(text) && !yesOrNo().MatchString(text)
	}
	if a.asksAtCursor(given, left) && names(left) {
		return here, true
	}
	if row := drawnCursorPrompt(s); row > 0 && names(s.Line(row)) && (given.Len() > 0 || asksInWords(s.Line(row))) {
		return Request{Row: row, Text: s.Line(row)}, true
	}
	if row := fieldLabel(s, names); row > 0 {
		return Request{Row: row, Text: s.Line(row)}, true
	}
	// A log line may have come since, on a row of its own or straight after the prompt.
	row := aboveLogLines(s)
	if row == s.Cursor.Row && left == "" {
		row--
	}
	label, after, _ := strings.Cut(s.Line(row), ": ")
	logged := logLine().MatchString(after) || row == aboveLogLines(s) && row < s.Cursor.Row && asks(s.Line(row))
	return Request{Row: row, Text: s.Line(row), Passed: true}, logged && names(strings.TrimSuffix(label, ":")+":") && !s.Alt
}

func (a Asker) asksAtCursor(given match.Pattern, left string) bool {
	s := a.Screen
	if a.Unseen && s.Alt && (textBelow(s, 1) || aboveCommandRow(s)) && !inBox(s) { // an editor has the rest of the file there, or its status
		return false
	}
	if given.Len() > 0 {
		flat := s.Flatten(vt.Region{})
		_, ok := given.Find(flat.Text, AtCursor(flat))
		return ok
	}
	return asksInWords(left)
}

// aboveCommandRow reports whether the last row is an editor's, and the cursor is in its text. That row
// names the mode, or is plain where a multiplexer's status is in colour.
func aboveCommandRow(s *vt.Screen) bool {
	last := s.Line(s.Rows)
	plain := s.Cell(s.Rows, 1).Style == vt.Style{} && !strings.HasPrefix(last, "[")
	return s.Cursor.Row < s.Rows && (plain && s.Modes.Paste || inserting(s))
}

func asksInWords(text string) bool {
	words := secretWord().FindAllStringIndex(text, -1)
	return words != nil && question().MatchString(text[words[len(words)-1][1]:])
}

// drawnCursorPrompt returns the last row whose text is followed by a cursor that the program draws itself, as Ink's do, or 0.
func drawnCursorPrompt(s *vt.Screen) int {
	for row := s.Rows; row >= 1 && !s.Cursor.Visible; row-- {
		end := displaywidth.String(s.Line(row))
		if end > 0 && (s.Cell(row, end+1).Attr|s.Cell(row, end+2).Attr)&vt.Inverse != 0 && s.Cell(row, end+3).Attr&vt.Inverse == 0 {
			return row
		}
	}
	return 0
}

// fieldLabel returns the row that names the empty field which has the focus, or 0.
func fieldLabel(s *vt.Screen, names func(string) bool) int {
	empty := func(row int) bool { return strings.Trim(s.Line(row), " _█>"+borders) == "" }
	if row := s.Cursor.Row; inBox(s) {
		for ; row > max(s.Cursor.Row-3, 1) && empty(row); row-- {
			if names(s.Line(row - 1)) {
				return row - 1
			}
		}
	}
	for row := 1; row <= s.Rows && !s.Cursor.Visible; row++ {
		if names(s.Line(row)) && focusedPlaceholder(s, row) {
			return row
		}
	}
	// Prompt libraries hide the cursor or park it, and mark the question that they are on.
	for row := s.Rows; row >= 1; row-- {
		switch line := s.Line(row); {
		case !active().MatchString(line), empty(row):
		case !names(line) || filled().MatchString(line), s.Cursor.Visible && row != s.Cursor.Row:
			return 0
		case empty(row + 1), strings.HasPrefix(line, "?") && !strings.ContainsAny(s.Line(row+1), "❯>●○◯◉"):
			return row
		default:
			return 0
		}
	}
	return 0
}

// focusedPlaceholder reports whether a row is text in a box, with a drawn cursor on its first letter, as Textual has it.
func focusedPlaceholder(s *vt.Screen, row int) bool {
	line := s.Line(row)
	margin := line[:len(line)-len(strings.TrimLeft(line, " "+borders))]
	col := displaywidth.String(margin) + 1
	first, second, blank := s.Cell(row, col), s.Cell(row, col+max(s.Cell(row, col).Width, 1)), s.Cell(row, col-1)
	return strings.TrimSpace(margin) != "" && blank.Bg == second.Bg && (first.Bg != second.Bg || (first.Attr&^second.Attr)&vt.Inverse != 0)
}

// aboveLogLines returns the row that only log lines follow, which is the cursor's if there are none.
func aboveLogLines(s *vt.Screen) int {
	above := s.Cursor.Row
	for row := above; row > 1 && (s.Line(row) == "" || logLine().MatchString(s.Line(row))); row-- {
		if s.Line(row) != "" || above < s.Cursor.Row {
			above = row - 1
		}
	}
	return above
}

// inBox reports whether the cursor has a border on each side.
func inBox(s *vt.Screen) bool {
	left := s.BeforeCursor()
	return strings.ContainsAny(left, borders) && strings.ContainsAny(strings.TrimPrefix(s.Line(s.Cursor.Row), left), borders)
}

// lineBeforeCursor is BeforeCursor with the rows that wrap into that one.
func lineBeforeCursor(s *vt.Screen) string {
	text := s.BeforeCursor()
	for row := s.Cursor.Row - 1; s.Wrapped(row); row-- {
		text = s.Line(row) + text
	}
	return text
}
