package luaapi

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

var colourKind = &kind{typ: "integer|string|false", want: `a name such as "red", a palette index, "#rrggbb", or false for the default`,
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
			return vt.ParseColor(string(v))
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
	fields := []param{
		opt("fg", colourKind, "As in a cell, or `false` for the default. The first eight of the palette are also black, red, green, yellow, "+
			`blue, magenta, cyan and white, and the next eight "bright_black" and so on.`),
		opt("bg", colourKind, "The same."), opt("link", linkKind, "A target, or whether there is one."),
	}
	for _, a := range attributes {
		fields = append(fields, opt(a.name, flagKind, ""))
	}
	return fields
}

// styleKind gives a term.Style.
var styleKind = &kind{typ: "sk.Style", want: "a table such as {inverse = true}", fields: styleFields, decode: decodeStyle,
	help: "The fields that a cell must have, such as `{inverse = true}`. Those left out may be anything. " +
		"A string says the same in words: `\"bold not italic red on #202020\"`."}

// styleOrWordsKind is styleKind, as editors are to see it in an argument.
var styleOrWordsKind = &kind{typ: "sk.Style|string", want: styleKind.want, decode: decodeStyle}

func styleOption() param {
	return opt("style", styleOrWordsKind, "Every cell of the match must have it.")
}

func decodeStyle(a *API, v lua.LValue) (any, error) {
	if words, ok := v.(lua.LString); ok {
		_, err := term.Style(words).Test()
		return term.Style(words), err
	}
	f, err := a.readFields(v, styleFields())
	if f == nil || err != nil {
		return nil, err
	}
	var words []string
	flag := func(name string) {
		if on, given := f.value(name).(bool); on {
			words = append(words, name)
		} else if given {
			words = append(words, "not", name)
		}
	}
	for _, a := range attributes {
		flag(a.name)
	}
	if f.has("fg") {
		words = append(words, get[vt.Color](f, "fg").Name())
	}
	if f.has("bg") {
		words = append(words, "on", get[vt.Color](f, "bg").Name())
	}
	flag("link")
	if target, ok := f.value("link").(string); ok {
		words = append(words, "link="+target)
	}
	return term.Style(strings.Join(words, " ")), nil
}

func (v *values) style() term.Style { return get[term.Style](v, "style") }

// styleTest returns nil for a style that asks for nothing.
func (v *values) styleTest() term.StyleTest {
	test, _ := v.style().Test() // decodeStyle has tried it
	return test
}
