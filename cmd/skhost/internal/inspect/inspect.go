// Package inspect makes a Lua value readable, within bounds, for the REPL and for agents.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/cmd/skhost/internal/luagen"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/luaapi/interp"
)

// The bounds of what is printed for one value.
const (
	deepest       = 5    // tables in tables
	mostPerTable  = 60   // fields
	mostFields    = 300  // in all
	longestText   = 8000 // bytes of a string that is the value
	longestInside = 200  // bytes of one in a table
	lineWidth     = 76
)

// Value returns v as Lua source where there is such, with secrets redacted.
func Value(ctx context.Context, api *luaapi.API, v lua.LValue) string {
	return (&printer{ctx: ctx, api: api}).value(v)
}

type printer struct {
	ctx    context.Context
	api    *luaapi.API
	within []*lua.LTable
	fields int
}

func (p *printer) value(v lua.LValue) string {
	if s := luaapi.ScreenOf(v); s != nil {
		return fmt.Sprintf("<screen %dx%d>", s.Cols, s.Rows)
	}
	switch v := v.(type) {
	case lua.LNumber:
		return interp.FormatNumber(float64(v))
	case lua.LString:
		return p.text(string(v))
	case *lua.LFunction:
		return "<function>"
	case *lua.LUserData:
		return p.described(v)
	case *lua.LTable:
		// A match describes itself too, in Go, but its fields say more.
		if describe, ok := p.api.State().L.GetMetaField(v, "__tostring").(*lua.LFunction); ok && !describe.IsG {
			return p.described(v)
		}
		return p.table(v)
	}
	return v.String()
}

// cut redacts first, since half of a secret would no longer be found.
func (p *printer) cut(text string) (kept, note string) {
	text = p.api.Secrets().Redact(text)
	most := longestText
	if p.within != nil {
		most = longestInside
	}
	if len(text) <= most {
		return text, ""
	}
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(text[most]) {
			most--
		}
	}
	return text[:most], fmt.Sprintf(" ... (%d bytes in all)", len(text))
}

func (p *printer) text(text string) string {
	text, note := p.cut(text)
	if p.within == nil && strings.Contains(strings.TrimSuffix(text, "\n"), "\n") && luaapi.Printable(text) == text && !strings.Contains(text+"]", "]]") {
		return "[[\n" + text + "]]" + note
	}
	return luagen.Quote(text) + note
}

func (p *printer) described(v lua.LValue) string {
	state := p.api.State()
	results, err := state.Call(p.ctx, state.L.NewFunction(func(L *lua.LState) int {
		L.Push(lua.LString(interp.ToString(L, v)))
		return 1
	}))
	if err != nil {
		return "<" + v.Type().String() + " whose __tostring failed>"
	}
	text, note := p.cut(results[0].String())
	return text + note
}

func (p *printer) table(t *lua.LTable) string {
	if slices.Contains(p.within, t) {
		return "<cycle>"
	} else if first, _ := t.Next(lua.LNil); first == lua.LNil {
		return "{}"
	} else if len(p.within) == deepest || p.fields >= mostFields {
		return "{...}"
	}
	p.within = append(p.within, t)
	defer func() { p.within = slices.Clip(p.within[:len(p.within)-1]) }()
	var fields []string
	listed, more, numbers := 0, 0, true
	for k, v := t.Next(lua.LNil); k != lua.LNil; k, v = t.Next(k) {
		if len(fields) == mostPerTable || p.fields >= mostFields {
			more++
			continue
		}
		p.fields++
		key := ""
		if name, ok := k.(lua.LString); ok && luagen.IsName(string(name)) && len(name) <= longestInside {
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
	return layOut(fields, lineWidth-2*len(p.within), numbers)
}

// layOut puts fields on one line if they fit, and else on a line each, or on filled lines.
func layOut(fields []string, width int, fill bool) string {
	if line := strings.Join(fields, ", "); utf8.RuneCountInString(line) <= width && !strings.Contains(line, "\n") {
		return "{ " + line + " }"
	}
	var lines []string
	for _, field := range fields {
		if last := len(lines) - 1; fill && last >= 0 && len(lines[last])+len(field) < width {
			lines[last] += " " + field + ","
		} else {
			lines = append(lines, field+",")
		}
	}
	return "{\n  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ") + "\n}"
}
