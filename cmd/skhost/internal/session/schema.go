package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skhost/skhost/term/suggest"
)

func schemaFor(args reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(args, nil)
	if err != nil {
		panic(err) // it has a field that JSON cannot carry
	}
	for name, property := range schema.Properties {
		constrain(name, property)
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some clients refuse a schema without
	}
	return schema
}

// toolSchema leaves out the arguments that only commands have.
func toolSchema(args reflect.Type) *jsonschema.Schema {
	schema := schemaFor(args)
	for field := range args.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); strings.Contains(field.Tag.Get("cli"), ",only") {
			delete(schema.Properties, name)
			schema.PropertyOrder = slices.DeleteFunc(schema.PropertyOrder, func(other string) bool { return other == name })
		}
	}
	return schema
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
	case "nth":
		s.Minimum = new(1.0)
	case "enter_delay":
		s.Minimum, s.Maximum = new(0.0), new(10.0)
	case "lines", "offset", "history":
		if s.Type == "boolean" {
			break
		}
		s.Minimum = new(0.0)
	case "type":
		s.Enum = []any{"tab", "window"}
	case "button":
		s.Enum = []any{"left", "middle", "right", "wheel_up", "wheel_down"}
	}
}

// A checker is a schema that is ready to check arguments.
type checker struct {
	*jsonschema.Schema
	rules map[string]*jsonschema.Resolved
}

func newChecker(schema *jsonschema.Schema) *checker {
	c := &checker{schema, map[string]*jsonschema.Resolved{}}
	for name, property := range schema.Properties {
		rules, err := property.Resolve(nil)
		if err != nil {
			panic(err) // constrain has given it a limit that makes no sense
		}
		c.rules[name] = rules
	}
	return c
}

// decode checks arguments, and stores them. The SDK's own check would
// answer in another shape, and quote a value, which may be a secret.
func (c *checker) decode(raw []byte, args any) error {
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return errors.New("the arguments must be an object")
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := c.Properties[name]
		if property == nil {
			known := slices.Sorted(maps.Keys(c.Properties))
			if hint := suggest.Hint(name, known); hint != "" || known == nil {
				return fmt.Errorf("unknown argument %q%s", name, hint)
			}
			return fmt.Errorf("unknown argument %q; the arguments are %s", name, strings.Join(known, ", "))
		}
		if c.rules[name].Validate(given[name]) != nil {
			return fmt.Errorf("%s must be %s", name, describeValue(property))
		}
	}
	for _, name := range c.Required {
		if given[name] == nil {
			return fmt.Errorf("%s is required, and must be %s", name, describeValue(c.Properties[name]))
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

// describeValue says in words what an argument must be.
func describeValue(s *jsonschema.Schema) string {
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
