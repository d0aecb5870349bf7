package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skhost/skhost/term/suggest"
)

// A tool is what a client is told, and what a call of it does.
type tool struct {
	sdk.Tool
	run func(*call, json.RawMessage) (reply any, err error)
}

// tools lists them all. The first four have the names, arguments and results of ghostty-mcp's.
func tools() []tool {
	return []tool{
		readOnly(declare("list_sessions", "List the terminal sessions.", listSessions)),
		declare("create_session", "Start a shell, or a program, on a new terminal. Returns its screen.", createSession),
		declare("send_keys", "Type literal text, and return the screen once the program has reacted.", sendKeys),
		readOnly(declare("read_from_session", "Read the last lines of scrollback and screen, or only the new ones.", readFromSession)),
		declare("press_keys", "Press keys in turn, and return the screen once the program has reacted.", pressKeys),
		declare("send_secret", "Answer a password prompt, and press Enter. The secret is hidden from all later replies.", sendSecret),
		declare("click", "Click on text or on a cell, and return the screen. The program must have the mouse on.", click),
		declare("resize", "Resize the terminal, and return the screen.", resize),
		readOnly(declare("read_screen", "Return the screen now, with the cursor, the selected text and whether the program waits for input.", readScreen)),
		readOnly(declare("wait_for", "Wait for text on the screen or, without text, until the program wants input or exits.", waitFor)),
		readOnly(declare("screenshot", "Return the screen as a PNG, for when colour or layout matters.", screenshot)),
		declare("run_lua", luaHelp, runLua),
		declare("export_script", "Return what was done in a session as a Lua script, which `skhost FILE` replays.", exportScript),
		declare("close_session", "End a session's program and all that it started.", closeSession),
	}
}

func readOnly(t tool) tool {
	t.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true}
	return t
}

// declare makes a tool whose arguments are the fields of a struct. Those without omitempty are required.
func declare[Args, Reply any](name, help string, run func(*call, Args) (Reply, error)) tool {
	schema, err := jsonschema.For[Args](nil)
	if err != nil {
		panic(err) // Args has a field that JSON cannot carry
	}
	for name, property := range schema.Properties {
		constrain(name, property)
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some clients refuse a schema without
	}
	return tool{sdk.Tool{Name: name, Description: help, InputSchema: schema}, func(c *call, raw json.RawMessage) (any, error) {
		var args Args
		if err := decode(raw, schema, &args); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return run(c, args)
	}}
}

// constrain adds the limits that an argument of this name has in every tool.
func constrain(name string, s *jsonschema.Schema) {
	if len(s.Types) > 0 { // "null" and one more, which not all clients can read
		s.Type, s.Types = s.Types[len(s.Types)-1], nil
	}
	switch name {
	case "timeout":
		s.Minimum, s.Maximum = new(0.0), new(3600.0)
	case "cols", "col":
		s.Minimum, s.Maximum = new(1.0), new(500.0)
	case "rows", "row":
		s.Minimum, s.Maximum = new(1.0), new(200.0)
	case "lines", "offset":
		s.Minimum = new(0.0)
	case "type":
		s.Enum = []any{"tab", "window"}
	case "button":
		s.Enum = []any{"left", "middle", "right", "wheel_up", "wheel_down"}
	}
}

// decode checks arguments against a schema, and stores them. The SDK's own check would
// answer in another shape, and quote a value, which may be a secret.
func decode(raw json.RawMessage, schema *jsonschema.Schema, args any) error {
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return errors.New("the arguments must be an object")
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := schema.Properties[name]
		if property == nil {
			known := slices.Sorted(maps.Keys(schema.Properties))
			if hint := suggest.Hint(name, known); hint != "" || known == nil {
				return fmt.Errorf("unknown argument %q%s", name, hint)
			}
			return fmt.Errorf("unknown argument %q; the arguments are %s", name, strings.Join(known, ", "))
		}
		rules, err := property.Resolve(nil)
		if err != nil || rules.Validate(given[name]) != nil {
			return fmt.Errorf("%s must be %s", name, describe(property))
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil {
			return fmt.Errorf("%s is required, and must be %s", name, describe(schema.Properties[name]))
		}
	}
	// Encoding again turns a number such as 5.0 into one that fits an int.
	plain, err := json.Marshal(given)
	if err == nil {
		err = json.Unmarshal(plain, args)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s is too large", e.Field)
	}
	return err
}

func describe(s *jsonschema.Schema) string {
	what := map[string]string{"string": "a string", "boolean": "true or false", "integer": "a whole number",
		"number": "a number", "array": "a list of strings", "object": "an object of strings"}[s.Type]
	switch {
	case s.Enum != nil:
		return "one of " + strings.Trim(fmt.Sprintf("%q", s.Enum), "[]")
	case s.Maximum != nil:
		return fmt.Sprintf("%s from %g to %g", what, *s.Minimum, *s.Maximum)
	case s.Minimum != nil:
		return fmt.Sprintf("%s, %g or more", what, *s.Minimum)
	}
	return what
}

// target is the argument that names a session.
type target struct {
	SessionID string `json:"session_id,omitempty"`
}

// reactionLimit is the argument of every tool that sends input.
type reactionLimit struct {
	Timeout *float64 `json:"timeout,omitempty" jsonschema:"Seconds to wait for a busy program (default under 1)"`
}

// done is the reply of a tool that did something.
type done struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	*view
}
