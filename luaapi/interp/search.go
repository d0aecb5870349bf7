package interp

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/pattern"
	"github.com/skhost/skhost/luaapi/interp/internal/vm"
)

// compiled returns a pattern, from a small cache if it is short.
func (s *State) compiled(l *lua.LState, text string) *pattern.Pattern {
	const cached, longestCached, longest = 256, 256, 1 << 20
	p := s.patterns[text]
	if p != nil {
		return p
	}
	if len(text) > longest {
		l.RaiseError("pattern is too complex")
	}
	if p = pattern.Compile(text); len(text) <= longestCached {
		if s.patterns == nil || len(s.patterns) == cached {
			s.patterns = map[string]*pattern.Pattern{}
		}
		s.patterns[strings.Clone(text)] = p
	}
	return p
}

func (s *State) find(l *lua.LState, m *pattern.Matcher, from int) bool {
	found, err := m.Find(s.ctx, from)
	if err != nil {
		l.RaiseError("%s", err)
	}
	return found
}

// capture returns capture i, counted from 0; with no captures, the whole match.
func capture(m *pattern.Matcher, i int) lua.LValue {
	span := m.Match
	if m.Pattern.Captures() > 0 {
		span = m.Captures[i]
	}
	if span.End < 0 {
		return lua.LNumber(span.Start + 1)
	}
	return lua.LString(m.Subject[span.Start:span.End])
}

func pushCaptures(l *lua.LState, m *pattern.Matcher, least int) int {
	n := max(least, m.Pattern.Captures())
	for i := range n {
		l.Push(capture(m, i))
	}
	return n
}

// searchArgs reads a subject, a pattern and the offset to start at.
func searchArgs(l *lua.LState) (subject, text string, from int) {
	subject, text = stringArg(l, 1), stringArg(l, 2)
	return subject, text, max(0, min(fromStart(optional(l, 3, intArg, 1), len(subject))-1, len(subject)))
}

func (s *State) stringFind(l *lua.LState) int {
	subject, text, from := searchArgs(l)
	if l.ToBool(4) || !strings.ContainsAny(text, "^$*+?.([%-") {
		n := strings.Index(subject[from:], text)
		if n < 0 {
			return push(l, lua.LNil)
		}
		return push(l, lua.LNumber(from+n+1), lua.LNumber(from+n+len(text)))
	}
	m := pattern.Matcher{Pattern: s.compiled(l, text), Subject: subject}
	if !s.find(l, &m, from) {
		return push(l, lua.LNil)
	}
	return push(l, lua.LNumber(m.Match.Start+1), lua.LNumber(m.Match.End)) + pushCaptures(l, &m, 0)
}

func (s *State) stringMatch(l *lua.LState) int {
	subject, text, from := searchArgs(l)
	m := pattern.Matcher{Pattern: s.compiled(l, text), Subject: subject}
	if !s.find(l, &m, from) {
		return push(l, lua.LNil)
	}
	return pushCaptures(l, &m, 1)
}

// nextSearch returns where to look for the match after m's.
func nextSearch(m *pattern.Matcher) int { return max(m.Match.End, m.Match.Start+1) }

func (s *State) stringGmatch(l *lua.LState) int {
	subject, text, from := searchArgs(l)
	if strings.HasPrefix(text, "^") {
		text = "%" + text // an anchor would stop the loop, so Lua has none here
	}
	m := &pattern.Matcher{Pattern: s.compiled(l, text), Subject: subject}
	return push(l, l.NewFunction(func(l *lua.LState) int {
		if !s.find(l, m, from) {
			from = len(subject) + 1
			return 0
		}
		from = nextSearch(m)
		return pushCaptures(l, m, 1)
	}))
}

func (s *State) stringGsub(l *lua.LState) int {
	subject, replacement := stringArg(l, 1), l.Get(3)
	m := pattern.Matcher{Pattern: s.compiled(l, stringArg(l, 2)), Subject: subject}
	limit := optional(l, 4, intArg, len(subject)+1)
	if m.Pattern.Anchored() {
		limit = min(limit, 1)
	}
	template, isText := asString(replacement)
	if !isText && replacement.Type() != lua.LTTable && replacement.Type() != lua.LTFunction {
		argError(l, 3, "string/function/table expected")
	}
	var out strings.Builder
	count, copied := 0, 0
	for from := 0; count < limit && s.find(l, &m, from); from = nextSearch(&m) {
		if count++; count == 1 {
			out.Grow(len(subject))
		}
		out.WriteString(subject[copied:m.Match.Start])
		if copied = m.Match.End; isText {
			expand(l, &out, template, &m)
		} else {
			write(l, &out, lookUp(l, replacement, &m))
		}
	}
	if count > 0 {
		write(l, &out, subject[copied:])
		subject = out.String()
	}
	return push(l, lua.LString(subject), lua.LNumber(count))
}

// write adds to a string under construction, up to the limit on strings.
func write(l *lua.LState, out *strings.Builder, text string) {
	checkLength(l, float64(out.Len()+len(text)))
	if len(text) > out.Cap()-out.Len() {
		out.Grow(len(text)) // doubles, where append would add a quarter
	}
	out.WriteString(text)
}

// expand writes a replacement string with its %1 and the like filled in.
func expand(l *lua.LState, out *strings.Builder, template string, m *pattern.Matcher) {
	for {
		plain, rest, found := strings.Cut(template, "%")
		write(l, out, plain)
		if !found {
			return
		}
		if rest == "" {
			l.RaiseError("invalid use of '%s' at the end of a replacement string", "%")
		}
		text := rest[:1]
		if c := rest[0]; c == '0' {
			text = m.Subject[m.Match.Start:m.Match.End]
		} else if '1' <= c && c <= '9' {
			if int(c-'0') > max(1, m.Pattern.Captures()) {
				l.RaiseError("invalid capture index")
			}
			text, _ = asString(capture(m, int(c-'1')))
		}
		write(l, out, text)
		template = rest[1:]
	}
}

// lookUp returns the replacement that a table or a function gives for a match.
func lookUp(l *lua.LState, replacement lua.LValue, m *pattern.Matcher) string {
	var value lua.LValue
	if replacement.Type() == lua.LTTable {
		value = vm.Index(l, replacement, capture(m, 0))
	} else {
		l.Push(replacement)
		l.Call(pushCaptures(l, m, 1), 1)
		value = l.Get(-1)
		l.Pop(1)
	}
	if lua.LVIsFalse(value) {
		return m.Subject[m.Match.Start:m.Match.End]
	}
	text, ok := asString(value)
	if !ok {
		l.RaiseError("invalid replacement value (a %s)", value.Type())
	}
	return text
}
