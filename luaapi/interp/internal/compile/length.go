package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Length is t.Len, and also drops the nils at the end of t's array. gopher-lua
// keeps them, and each Len scans them again.
func Length(t *lua.LTable) int {
	n := t.Len()
	if n == 0 {
		t.RawSetInt(1, lua.LTrue) // so that the loop stops
	}
	last := t.Remove(0) // position 0 is the array's last slot, nil or not
	for last == lua.LNil {
		last = t.Remove(0)
	}
	if n > 0 {
		t.RawSetInt(n, last)
	}
	return n
}

// trim is called like an operator, and has no result.
var trim = &lua.LFunction{IsG: true, GFunction: func(l *lua.LState) int {
	if t, ok := l.Get(1).(*lua.LTable); ok {
		Length(t)
	}
	return 0
}}

// trimmingLength is "#operand" that also trims the table.
type trimmingLength struct {
	*ast.UnaryLenOpExpr
	onlyIfEmpty bool
}

// withTrimming rewrites the key in "t[#t] = nil" and "t[#t+1] = v". Otherwise
// it takes quadratic time to empty a list, or to refill one that was emptied.
func withTrimming(key ast.Expr) ast.Expr {
	switch e := key.(type) {
	case *ast.UnaryLenOpExpr:
		return &trimmingLength{e, false}
	case *ast.ArithmeticOpExpr:
		if length, ok := e.Lhs.(*ast.UnaryLenOpExpr); ok {
			e.Lhs = &trimmingLength{length, true} // appending must stay quick
		}
	}
	return key
}

// trimmingLength evaluates e into the first free register.
func (f *function) trimmingLength(e *trimmingLength) {
	result, line := f.free, e.Line()
	f.reserve(result+1, line)
	table := f.register(e.Expr)
	f.note(f.emit(lua.OP_LEN, result, table, 0, line), e.Expr)
	var end label
	if e.onlyIfEmpty {
		f.emit(lua.OP_EQ, 0, result, f.constantOperand(lua.LNumber(0), line), line)
		f.jump(lua.OP_JMP, 0, &end, line)
	}
	base := f.pushConstant(trim, line)
	f.reserve(base+2, line)
	f.move(base+1, table, line)
	f.emit(lua.OP_CALL, base, 2, 1, line)
	f.bind(&end)
}
