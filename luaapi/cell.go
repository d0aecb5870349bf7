package luaapi

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

var attributes = [...]struct {
	name string
	attr vt.Attr
}{
	{"bold", vt.Bold}, {"faint", vt.Faint}, {"italic", vt.Italic}, {"underline", vt.Underline},
	{"blink", vt.Blink}, {"inverse", vt.Inverse}, {"hidden", vt.Hidden}, {"strike", vt.Strike},
}

// cellClass is an object and not a table, which costs far more to make.
func cellClass() class {
	const colour = `nil for the default colour, a palette index, or "#rrggbb".`
	fields := []field{
		fieldOf("text", "string", `" " when blank, and "" for the second half of a wide character.`, cellText),
		fieldOf("width", "integer", "1, 2, or 0 for that second half.", func(_ *API, c *vt.Cell) lua.LValue { return lua.LNumber(c.Width) }),
		fieldOf("fg", "integer|string|nil", colour, func(_ *API, c *vt.Cell) lua.LValue { return colourValue(c.Fg) }),
		fieldOf("bg", "integer|string|nil", colour, func(_ *API, c *vt.Cell) lua.LValue { return colourValue(c.Bg) }),
		fieldOf("link", "string?", "The target of an OSC 8 hyperlink.", func(_ *API, c *vt.Cell) lua.LValue { return orNil(lua.LString(c.Link)) }),
	}
	for _, a := range attributes {
		fields = append(fields, fieldOf(a.name, "boolean", "", func(_ *API, c *vt.Cell) lua.LValue { return lua.LBool(c.Attr&a.attr != 0) }))
	}
	return class{
		name: "Cell", help: "One position of a screen. Cells with the same text and style are `==`, and `tostring` gives the text.",
		fields: fields,
		text:   func(c any) string { return c.(*vt.Cell).Text },
		same:   func(x, y any) bool { return *x.(*vt.Cell) == *y.(*vt.Cell) },
	}
}

// cellText spares ASCII the allocation that a string costs as a Lua value.
func cellText(a *API, c *vt.Cell) lua.LValue {
	if len(c.Text) != 1 || c.Text[0] >= utf8.RuneSelf {
		return lua.LString(c.Text)
	}
	text := &a.ascii[c.Text[0]]
	if *text == nil {
		*text = lua.LString(c.Text)
	}
	return *text
}

func colourValue(c vt.Color) lua.LValue {
	if c == 0 {
		return lua.LNil
	} else if index, ok := c.Index(); ok {
		return lua.LNumber(index)
	}
	return lua.LString(c.String())
}

var colourKind = &kind{typ: "integer|string|false", want: `a palette index, "#rrggbb", or false for the default`,
	decode: func(_ *API, v lua.LValue) (any, error) {
		switch v := v.(type) {
		case lua.LBool:
			if !v {
				return vt.Color(0), nil
			}
		case lua.LNumber:
			if v >= 0 && v <= 255 && v == lua.LNumber(uint8(v)) {
				return vt.Palette(uint8(v)), nil
			}
		case lua.LString:
			digits, ok := strings.CutPrefix(string(v), "#")
			if rgb, err := hex.DecodeString(digits); ok && err == nil && len(rgb) == 3 {
				return vt.RGB(rgb[0], rgb[1], rgb[2]), nil
			}
		}
		return nil, nil
	}}

// linkKind gives a string or a bool.
var linkKind = &kind{typ: "string|boolean", want: "a target, true or false", decode: func(a *API, v lua.LValue) (any, error) {
	if flag, ok := v.(lua.LBool); ok {
		return bool(flag), nil
	}
	return decodeText(a, v)
}}

func styleFields() []param {
	const colour = "As in a cell, with `false` for the default colour."
	fields := []param{opt("fg", colourKind, colour), opt("bg", colourKind, colour), opt("link", linkKind, "A target, or whether there is one.")}
	for _, a := range attributes {
		fields = append(fields, opt(a.name, flagKind, ""))
	}
	return fields
}

// styleKind gives a term.StyleTest.
var styleKind = &kind{typ: "sk.Style", want: "a table such as {inverse = true}", fields: styleFields,
	help: "The fields that a cell must have, such as `{inverse = true}`. Those left out may be anything.",
	decode: func(a *API, v lua.LValue) (any, error) {
		f, err := a.readFields(v, styleFields())
		if f == nil || err != nil {
			return nil, err
		}
		var named, set vt.Attr
		for _, a := range attributes {
			if f.has(a.name) {
				named |= a.attr
			}
			if f.flag(a.name) {
				set |= a.attr
			}
		}
		fg, bg, link := f.value("fg"), f.value("bg"), f.value("link")
		return term.StyleTest(func(s vt.Style) bool {
			return s.Attr&named == set && (fg == nil || fg == s.Fg) && (bg == nil || bg == s.Bg) &&
				(link == nil || link == s.Link || link == (s.Link != ""))
		}), nil
	}}
