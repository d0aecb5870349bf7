package luaapi

import (
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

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
