package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// all asks a call or "..." for every value that it has. The VM's operands
// count values from one, and take zero for all.
const all = -1

func isMultiple(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

func (f *function) localRegister(e ast.Expr) (int, bool) {
	if name, ok := e.(*ast.IdentExpr); ok {
		if v := f.resolve(name.Value); v != nil && v.owner == f {
			return v.register, true
		}
	}
	return 0, false
}

// push evaluates e into a new register.
func (f *function) push(e ast.Expr) int {
	r := f.free
	f.evaluate(e, r)
	f.reserve(r+1, e.Line())
	return r
}

// register returns a register that holds e: a local's own, or a new one.
func (f *function) register(e ast.Expr) int {
	if r, ok := f.localRegister(e); ok {
		return r
	}
	return f.push(e)
}

// operand returns a register or a constant that holds e.
func (f *function) operand(e ast.Expr) int {
	if v, ok := constant(e); ok {
		return f.constantOperand(v, e.Line())
	}
	return f.register(e)
}

func (f *function) constantOperand(v lua.LValue, line int) int {
	if i := f.pool.add(v, false); 0 <= i && i < constantBit {
		return i | constantBit
	}
	return f.pushConstant(v, line)
}

func (f *function) pushConstant(v lua.LValue, line int) int {
	r := f.free
	f.reserve(r+1, line)
	f.loadConstant(r, v, line)
	return r
}

// pushMultiple evaluates a call or "..." into want new registers.
func (f *function) pushMultiple(e ast.Expr, want int) {
	first := f.free
	if call, ok := e.(*ast.FuncCallExpr); ok {
		f.call(call, lua.OP_CALL, want)
	} else if f.isVararg {
		f.emit(lua.OP_VARARG, first, want+1, 0, e.Line())
	} else {
		fail(e.Line(), "cannot use '...' outside a vararg function")
	}
	f.reserve(first+max(want, 0), e.Line())
}

// pushList evaluates a list into exactly want new registers.
func (f *function) pushList(list []ast.Expr, want, line int) {
	end := f.free + want
	for i, e := range list {
		if i == len(list)-1 && isMultiple(e) {
			f.pushMultiple(e, max(0, end-f.free))
		} else {
			f.push(e)
		}
	}
	if f.free < end {
		f.emit(lua.OP_LOADNIL, f.free, end-1, 0, line)
	}
	f.reserve(end, line)
}

// pushAll evaluates a list with all the values of its last item. It returns how
// many values there are from register first up, or all if only the VM can tell.
func (f *function) pushAll(list []ast.Expr, first int) int {
	for i, e := range list {
		if i == len(list)-1 && isMultiple(e) {
			f.pushMultiple(e, all)
			return all
		}
		f.push(e)
	}
	return f.free - first
}
