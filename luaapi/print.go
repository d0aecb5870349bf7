package luaapi

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// Source returns Lua that makes the values again: nil, booleans, numbers, strings, patterns and tables
// of those. It returns false for anything else, such as a function or a table that holds itself. It runs no Lua.
func Source(values ...lua.LValue) (sources []string, ok bool) {
	p := whole()
	sources = p.values(values)
	return sources, !p.inexact
}

func whole() *printer {
	return &printer{depth: math.MaxInt, perTable: math.MaxInt, fields: math.MaxInt, text: math.MaxInt, innerText: math.MaxInt, exact: true}
}

// Brief returns the start of the values, on one line and with secrets redacted. It runs no Lua. It keeps
// far more of a text than is worth showing, so that the cut splits no secret that only becomes known later.
func Brief(secrets *term.Secrets, values ...lua.LValue) string {
	p := printer{depth: 2, perTable: 60, fields: 60, text: 8 << 10, innerText: 1 << 10, secrets: secrets}
	return strings.Join(p.values(values), ", ")
}

// Inspect returns a value for a person to read, within bounds and with secrets redacted.
func (a *API) Inspect(ctx context.Context, v lua.LValue) string {
	p := printer{depth: 5, perTable: 60, fields: 300, text: 8000, innerText: 200, width: 76, secrets: &a.secrets, state: a.state, ctx: ctx}
	return p.value(v)
}

// A printer writes values as Lua, as far as Lua can say them.
type printer struct {
	depth, perTable int  // the most tables in tables, and fields of one
	fields          int  // how many more may be printed
	text, innerText int  // the most bytes of a string, and of one in a table
	width           int  // past which a table takes several lines; 0 keeps all on one
	exact           bool // numbers keep all their digits
	spread          bool // sorts the keys, and gives each field and each line of a text a line
	secrets         *term.Secrets
	state           *interp.State // runs __tostring, if it is set
	ctx             context.Context

	inexact bool // a value had no source
	within  []*lua.LTable
}

func (p *printer) values(values []lua.LValue) (texts []string) {
	for _, v := range values {
		texts = append(texts, p.value(v))
	}
	return texts
}

func (p *printer) value(v lua.LValue) string {
	switch v := v.(type) {
	case *lua.LNilType, lua.LBool:
		return v.String()
	case lua.LNumber:
		return p.number(float64(v))
	case lua.LString:
		text, note := p.cut(string(v))
		if p.spread && text != "" {
			var lines []string
			for line := range strings.Lines(text) {
				lines = append(lines, Quote(line))
			}
			return strings.Join(lines, " ..\n")
		} else if p.width > 0 && len(p.within) == 0 && strings.Contains(strings.TrimSuffix(text, "\n"), "\n") && Printable(text) == text && !strings.Contains(text+"]", "]]") {
			return "[[\n" + text + "]]" + note
		}
		return Quote(text) + note
	case *lua.LTable:
		// A match describes itself too, in Go, but its fields say more.
		if p.state == nil {
			return p.table(v)
		} else if describe, ok := p.state.L.GetMetaField(v, "__tostring").(*lua.LFunction); !ok || describe.IsG {
			return p.table(v)
		}
	}
	text, note := p.cut(p.object(v))
	return text + note
}

func (p *printer) object(v lua.LValue) string {
	if pattern, ok := unwrap[*patternValue](v); ok {
		return pattern.source
	}
	if p.inexact = true; ScreenOf(v) != nil && !p.spread {
		s := ScreenOf(v)
		return fmt.Sprintf("<screen %dx%d>", s.Cols, s.Rows)
	} else if t := TerminalOf(v); t != nil && p.state == nil {
		return t.Name()
	} else if p.state == nil || v.Type() == lua.LTFunction && !p.spread {
		return "<" + v.Type().String() + ">"
	}
	results, err := p.state.Call(p.ctx, p.state.L.NewFunction(func(L *lua.LState) int {
		L.Push(lua.LString(interp.ToString(L, v)))
		return 1
	}))
	if err != nil {
		return "<" + v.Type().String() + " whose __tostring failed>"
	}
	return results[0].String()
}

func (p *printer) number(n float64) string {
	switch text := interp.FormatNumber(n); {
	case !p.exact:
		return text
	case math.IsInf(n, 0):
		return strings.Replace(text, "inf", "math.huge", 1)
	case math.IsNaN(n):
		return "0/0"
	case n == math.Trunc(n) && math.Abs(n) < 1e14:
		return text
	}
	return strconv.FormatFloat(n, 'g', -1, 64)
}

// cut redacts first, since half of a secret would no longer be found.
func (p *printer) cut(text string) (kept, note string) {
	if p.secrets != nil {
		text = p.secrets.Redact(text)
	}
	most := p.text
	if len(p.within) > 0 {
		most = p.innerText
	}
	if kept = Clip(text, most); kept != text {
		note = fmt.Sprintf(" ... (%d bytes in all)", len(text))
	}
	return kept, note
}

// Clip returns the whole characters of text that fit in limit bytes. Redact first, or half a secret may be left.
func Clip(text string, limit int) string {
	for least := max(limit-utf8.UTFMax+1, 0); limit > least && limit < len(text) && !utf8.RuneStart(text[limit]); {
		limit--
	}
	return text[:min(limit, len(text))]
}

func (p *printer) table(t *lua.LTable) string {
	if slices.Contains(p.within, t) {
		p.inexact = true
		return "<cycle>"
	} else if first, _ := t.Next(lua.LNil); first == lua.LNil {
		return "{}"
	} else if len(p.within) == p.depth || p.fields == 0 {
		return "{...}"
	}
	p.within = append(p.within, t)
	defer func() { p.within = p.within[:len(p.within)-1] }()
	var fields []string
	listed, more, numbers := 0, 0, true
	var keys []lua.LValue
	for k, _ := t.Next(lua.LNil); k != lua.LNil; k, _ = t.Next(k) {
		keys = append(keys, k)
	}
	if p.spread {
		slices.SortFunc(keys, func(a, b lua.LValue) int {
			x, _ := a.(lua.LNumber)
			y, _ := b.(lua.LNumber)
			return cmp.Or(cmp.Compare(a.Type(), b.Type()), cmp.Compare(x, y), cmp.Compare(a.String(), b.String()))
		})
	}
	for _, k := range keys {
		v := interp.RawGet(t, k)
		if len(fields) == p.perTable || p.fields == 0 {
			more++
			continue
		}
		p.fields--
		key := ""
		if name, ok := k.(lua.LString); ok && IsName(string(name)) && len(name) <= p.innerText {
			key = string(name) + " = "
		} else if k == lua.LNumber(listed+1) {
			listed++
		} else {
			key = "[" + p.value(k) + "] = "
		}
		fields, numbers = append(fields, key+p.value(v)), numbers && key == "" && v.Type() == lua.LTNumber
	}
	if more > 0 {
		fields = append(fields, fmt.Sprintf("... (%d more)", more))
	}
	return p.layOut(fields, numbers)
}

// layOut puts fields on one line if they fit, and else on a line each, or on filled lines.
func (p *printer) layOut(fields []string, fill bool) string {
	width := p.width - 2*len(p.within)
	if line := strings.Join(fields, ", "); p.width == 0 && !p.spread || utf8.RuneCountInString(line) <= width && !strings.Contains(line, "\n") {
		return "{ " + line + " }"
	}
	var lines []string
	for _, field := range fields {
		if last := len(lines) - 1; fill && !p.spread && last >= 0 && len(lines[last])+len(field) < width {
			lines[last] += " " + field + ","
		} else {
			lines = append(lines, field+",")
		}
	}
	return "{\n  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ") + "\n}"
}

// Quote returns a Lua string literal for any bytes. It is one line and safe to print:
// what a person can read stays as it is, and the rest is escaped.
func Quote(text string) string {
	quote := '"'
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") {
		quote = '\''
	}
	var b strings.Builder
	b.WriteRune(quote)
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch named := strings.IndexRune("\n\r\t\x1b", r); {
		case r == quote, r == '\\':
			b.WriteString(`\` + string(r))
		case named >= 0:
			b.WriteString(`\` + "nrte"[named:named+1])
		case size == 1 && (r < ' ' || r > '~'):
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u{%x}`, r)
		default:
			b.WriteRune(r)
		}
		text = text[size:]
	}
	b.WriteRune(quote)
	return b.String()
}

// Keywords returns Lua's reserved words, sorted.
func Keywords() []string {
	return strings.Fields("and break do else elseif end false for function goto if in local nil not or repeat return then true until while")
}

// IsName reports whether text may stand unquoted as a variable or a field.
func IsName(text string) bool {
	const digits, letters = "0123456789", "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.IndexAny(text, letters) == 0 && strings.Trim(text, letters+digits) == "" && !slices.Contains(Keywords(), text)
}
