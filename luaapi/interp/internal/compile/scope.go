package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// Scope holds top-level locals that outlive their chunk, as a REPL's do. Each
// is a closed upvalue, which has no value until its declaration has run.
type Scope struct {
	names []string
	cells []*lua.Upvalue
}

func (s *Scope) declare(name string) *lua.Upvalue {
	cell := new(lua.Upvalue)
	s.names, s.cells = append(s.names, name), append(s.cells, cell)
	return cell
}

// Bind declares a local that has a value already.
func (s *Scope) Bind(name string, value lua.LValue) *lua.Upvalue {
	cell := s.declare(name)
	cell.SetValue(value)
	return cell
}

// Find returns the latest local of that name, or nil.
func (s *Scope) Find(name string) *lua.Upvalue {
	for i, cell := range slices.Backward(s.cells) {
		if s.names[i] == name && cell.Value() != nil {
			return cell
		}
	}
	return nil
}

// Names lists the locals in the order of declaration.
func (s *Scope) Names() []string {
	var names []string
	for i, cell := range s.cells {
		if cell.Value() != nil {
			names = append(names, s.names[i])
		}
	}
	return names
}
