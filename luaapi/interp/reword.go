package interp

import (
	"fmt"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/compile"
)

// reword turns a message that the VM has just raised on th into PUC Lua's,
// which names the variable at fault. Other messages pass unchanged.
func reword(th *lua.LState, text string) string {
	at, inGo := activation{th: th}, false
	for a := range activations(th) {
		if !a.fn.IsG {
			at = a
			break
		}
		inGo = true
	}
	// With no Lua function on the thread, gopher-lua's position is one space.
	prefix, message := "", strings.TrimPrefix(text, " ")
	if at.fn != nil {
		prefix = position(at.place())
		var ok bool
		if message, ok = strings.CutPrefix(text, prefix); !ok {
			return text
		}
	}
	if inGo {
		at = activation{th: th}
	}
	return prefix + at.reword(message)
}

func (a activation) reword(message string) string {
	switch message {
	case "registry overflow":
		return "stack overflow"
	case "too many recursions in gettable":
		return "loop in gettable"
	case "too many recursions in settable":
		return "loop in settable"
	case "attempt to call a non-function object":
		if a.fn == nil {
			if _, started := a.th.GetStack(0); started {
				return message
			}
			return a.blame("call", 0, a.th.Get(1).Type().String()) // as in pcall(nil)
		}
		if op := a.instruction().Op(); op != lua.OP_CALL && op != lua.OP_TAILCALL && op != lua.OP_TFORLOOP {
			return message
		}
		return a.blame("call", 0, a.th.Get(a.instruction().A()+1).Type().String())
	case "__unm undefined", "__len undefined":
		action := "perform arithmetic on"
		if message == "__len undefined" {
			action = "get length of"
		}
		if a.fn != nil {
			return a.blame(action, 0, a.th.Get(a.instruction().B()+1).Type().String())
		}
	}
	if rest, ok := strings.CutPrefix(message, "attempt to index a non-table object("); ok {
		kind, _, _ := strings.Cut(rest, ")")
		return a.blame("index", 0, kind)
	}
	if rest, ok := strings.CutPrefix(message, "attempt to compare "); ok {
		if left, right, _ := strings.Cut(rest, " with "); left == right {
			return "attempt to compare two " + left + " values"
		}
	}
	if _, rest, ok := strings.Cut(message, " operation between "); ok && strings.HasPrefix(message, "cannot perform ") {
		left, right, _ := strings.Cut(rest, " and ")
		if left == "number" {
			return a.blame("perform arithmetic on", 1, right)
		}
		return a.blame("perform arithmetic on", 0, left)
	}
	if rest, ok := strings.CutPrefix(message, "attempt to "); ok { // as in compile.BadOperand
		action, rest, _ := strings.Cut(rest, " operand #")
		digits, kind, _ := strings.Cut(strings.TrimSuffix(rest, " value)"), " (a ")
		if slot, err := strconv.Atoi(digits); err == nil {
			return a.blame(action, slot, kind)
		}
	}
	return message
}

func (a activation) instruction() compile.Instruction {
	return compile.Instruction(a.fn.Proto.Code[a.pc])
}

// blame words the error of an operation on a value of the wrong type.
func (a activation) blame(action string, slot int, kind string) string {
	var o compile.Operand
	if a.fn != nil {
		o = compile.OperandAt(a.fn.Proto, a.pc, slot)
	}
	switch o.Kind {
	case "":
		return fmt.Sprintf("attempt to %s a %s value", action, kind)
	case compile.ForOperand:
		return fmt.Sprintf("'for' %s must be a number", o.Name)
	}
	return fmt.Sprintf("attempt to %s %s '%s' (a %s value)", action, o.Kind, o.Name, kind)
}
