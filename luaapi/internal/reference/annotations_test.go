package reference_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skhost/skhost/luaapi/internal/reference"
)

const library = `--- Greets people.

---@class sk.greet
local M = {}

--- One who greets.
---@class sk.greet.Greeter
---@field names table<string, integer> How often each was greeted.
---@field private mood string
local Greeter = {}

--- Not part of the interface.
local function helper() end

--- Makes a greeter.
---@param format? fun(name: string): string | nil Builds the text.
---@return sk.greet.Greeter greeter # A new one.
function M.new(format) end

--- Says hello.
---@generic T: string
---@param ... T
function Greeter:hello(...) end

---@private
function M.reset() end
`

func TestFromAnnotations(t *testing.T) {
	manual := &reference.Manual{Sections: []reference.Section{reference.FromAnnotations("sk.greet", library)}}
	if got, want := manual.Names(), []string{"sk.greet.Greeter", "greet.new", "greeter:hello"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	help := func(name string) string {
		text, err := manual.Help(name)
		if err != nil {
			t.Error(err)
		}
		return text
	}
	for _, c := range []struct{ text, want string }{
		{help("sk.greet"), "Greets people."},
		{help("sk.greet.new"), "format: fun(name: string): string | nil\n        Builds the text."},
		{help("hello"), "greeter:hello(...)\n  Says hello."},
		{help("Greeter"), "Methods:\n    hello"},
		{manual.Markdown(), "### `greet.new([format])`"},
		{manual.Markdown(), "| `names` | `table<string, integer>` | How often each was greeted. |\n\n"},
		{manual.LuaLS(), "---@return sk.greet.Greeter # A new one.\nfunction greet.new(format) end"},
		{manual.LuaLS(), "---@generic T: string\n---@param ... T\n"},
		{manual.LuaLS(), "local greeter = {}"},
	} {
		if !strings.Contains(c.text, c.want) {
			t.Errorf("no %q in:\n%s", c.want, c.text)
		}
	}
}
