package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// logical evaluates "and" or "or" into the first free register.
func (f *function) logical(e *ast.LogicalOpExpr) {
	var right, end label
	r, left, isOr := f.free, e.Lhs, e.Operator == "or"
	if and, ok := left.(*ast.LogicalOpExpr); ok && isOr && and.Operator == "and" {
		f.branch(and.Lhs, false, &right) // in "a and b or c", a is never the result
		left = and.Rhs
	}
	f.push(left)
	f.free = r
	f.emit(lua.OP_TEST, r, 0, flag(isOr), e.Line())
	f.jump(lua.OP_JMP, 0, &end, e.Line())
	f.bind(&right)
	f.push(e.Rhs)
	f.bind(&end)
}

// branch jumps if the truth of e is when, and else falls through.
func (f *function) branch(expr ast.Expr, when bool, to *label) {
	line, top := expr.Line(), f.free
	f.descend(line)
	defer func() { f.free = top; f.nesting-- }()
	if v, ok := constant(expr); ok {
		if lua.LVAsBool(v) == when {
			f.jump(lua.OP_JMP, 0, to, line)
		}
		return
	}
	switch e := expr.(type) {
	case *ast.UnaryNotOpExpr:
		f.branch(e.Expr, !when, to)
		return
	case *ast.LogicalOpExpr:
		var past label
		if decides := e.Operator == "or"; decides == when {
			f.branch(e.Lhs, when, to)
		} else {
			f.branch(e.Lhs, decides, &past)
		}
		f.branch(e.Rhs, when, to)
		f.bind(&past)
		return
	case *ast.RelationalOpExpr:
		a, b := f.operand(e.Lhs), f.operand(e.Rhs)
		op := lua.OP_EQ
		switch e.Operator {
		case "~=":
			when = !when
		case "<":
			op = lua.OP_LT
		case "<=":
			op = lua.OP_LE
		case ">":
			op, a, b = lua.OP_LT, b, a
		case ">=":
			op, a, b = lua.OP_LE, b, a
		}
		f.emit(op, flag(when), a, b, line)
	default:
		f.emit(lua.OP_TEST, f.register(e), 0, flag(when), line)
	}
	f.jump(lua.OP_JMP, 0, to, line)
}
