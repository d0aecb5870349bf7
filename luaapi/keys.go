package luaapi

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term/key"
)

func chordParam() param {
	return arg("chord", textKind, `A key with any modifiers, such as "enter", "ctrl+c" or "shift+tab".`)
}

func keyGroup() group {
	return group{
		title: "Keys",
		functions: []function{{
			name: "sk.key.encode", help: "Returns the bytes that a terminal in these modes sends for a chord.",
			params: []param{chordParam()},
			options: []param{
				opt("app_cursor", flagKind, "Application cursor keys."),
				opt("app_keypad", flagKind, "Application keypad."),
				opt("modify_other_keys", levelKind(), "xterm's level; `true` is 2."),
				opt("kitty", integerKind(0, 31), "The Kitty keyboard flags."),
			},
			returns: []result{{"string", "What the press sends."}, {"string", `What the release sends; "" unless the Kitty flags ask for event types.`}},
			run:     encodeKey,
		}},
	}
}

func levelKind() *kind {
	level := integerKind(0, 2)
	return &kind{typ: "integer|boolean", want: "0, 1, 2, true or false", decode: func(a *API, v lua.LValue) (any, error) {
		switch v {
		case lua.LTrue:
			return 2, nil
		case lua.LFalse:
			return 0, nil
		}
		return level.decode(a, v)
	}}
}

func encodeKey(c *call) error {
	chord, err := key.Parse(c.text("chord"))
	if err != nil {
		return usagef("%w", err)
	}
	press, release := chord.Encode(key.Modes{AppCursor: c.flag("app_cursor"), AppKeypad: c.flag("app_keypad"),
		ModifyOtherKeys: c.integer("modify_other_keys"), Kitty: c.integer("kitty")})
	return c.push(lua.LString(press), lua.LString(release))
}
