package interp

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A Local is a variable of a function that was running.
type Local struct {
	File  string // of that function
	Name  string
	Value lua.LValue
	set   func(lua.LValue)
}

// Locals returns the locals and upvalues of the calls in progress. Of two with one name, the first hides the other.
func (s *State) Locals() (list []Local) {
	for _, th := range slices.Backward(s.running.threads) {
		frames := 0
		for a := range activations(th) {
			if frames++; frames > framesPerThread {
				break
			} else if !a.fn.IsG {
				list = append(list, a.locals()...)
			}
		}
	}
	return list
}

func (a activation) locals() (list []Local) {
	file := a.fn.Proto.SourceName
	for i, name := range a.fn.Proto.DbgUpvalues {
		list = append(list, Local{file, name, a.fn.Upvalues[i].Value(), a.fn.Upvalues[i].SetValue})
	}
	for n := 1; ; n++ {
		name, ok := a.fn.LocalName(n, a.pc)
		if !ok {
			break
		}
		_, value := a.th.GetLocal(a.call.Debug(), n)
		list = append(list, Local{file, name, value, func(v lua.LValue) { a.th.SetLocal(a.call.Debug(), n, v) }})
	}
	slices.Reverse(list)
	return slices.DeleteFunc(list, func(l Local) bool { return l.Value == nil || strings.HasPrefix(l.Name, "(") })
}

// KeepLocals has each error that nothing catches carry the Locals of its moment.
func (s *State) KeepLocals() { s.keepLocals = true }

// Borrow puts locals in the session's scope. giveBack hands what the session has assigned to them to their functions.
func (n *Session) Borrow(locals []Local) (giveBack func()) {
	cells := make([]*lua.Upvalue, len(locals))
	for i, l := range slices.Backward(locals) {
		cells[i] = n.scope.Bind(l.Name, l.Value)
	}
	return func() {
		for i, l := range locals {
			if v := cells[i].Value(); v != l.Value {
				l.set(v)
			}
		}
	}
}
