package compile

import (
	"cmp"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Operand says where a value came from, for an error message.
type Operand struct {
	Kind string // "global", "local", "upvalue", "field", "method" or ForOperand
	Name string
}

// ForOperand is the Kind of the three numbers of a numeric for.
const ForOperand = "'for'"

// notes lists a function's named operands by address. It travels with the
// function as its last constant.
type notes []note

type note struct {
	pc, slot int
	Operand
}

// OperandAt describes an operand of the instruction at pc. Slot 0 is the
// function of a call, the table of an index, or the left side of an operator.
// The result is empty if the operand has no name.
func OperandAt(p *lua.FunctionProto, pc, slot int) Operand {
	if len(p.Constants) == 0 {
		return Operand{}
	}
	last, ok := p.Constants[len(p.Constants)-1].(*lua.LUserData)
	if !ok {
		return Operand{}
	}
	list, _ := last.Value.(notes)
	i, found := slices.BinarySearchFunc(list, note{pc: pc, slot: slot}, func(a, b note) int {
		return cmp.Or(a.pc-b.pc, a.slot-b.slot)
	})
	if !found {
		return Operand{}
	}
	return list[i].Operand
}

func (f *function) note(pc int, operands ...ast.Expr) {
	for slot, e := range operands {
		if o := f.describe(e); o.Name != "" {
			f.notes = append(f.notes, note{pc, slot, o})
		}
	}
}

func (f *function) describe(expr ast.Expr) Operand {
	switch e := expr.(type) {
	case *ast.IdentExpr:
		switch v := f.resolve(e.Value); {
		case v == nil:
			return Operand{"global", e.Value}
		case v.owner == f || v.cell != nil:
			return Operand{"local", e.Value}
		}
		return Operand{"upvalue", e.Value}
	case *ast.AttrGetExpr:
		if key, ok := e.Key.(*ast.StringExpr); ok {
			return Operand{"field", key.Value}
		}
		return Operand{"field", "?"}
	}
	return Operand{}
}
