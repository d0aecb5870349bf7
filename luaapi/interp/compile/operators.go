package compile

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/skhost/skhost/luaapi/interp/number"
)

// MaxString is the length of the longest string that an operation may build.
// Go cannot recover from running out of memory.
const MaxString = 1 << 30

// These stand in for instructions that the VM lacks or gets wrong. They hold no
// state, so all Lua states share them. That they have no Env marks them as
// frames which a script does not see.
var (
	// The VM's ".." writes numbers with 17 digits.
	concatenate = &lua.LFunction{IsG: true, GFunction: concat}
	// The VM's "%" is C's fmod with the sign mended: 1 % 0.1 is not 0 there.
	modulo        = &lua.LFunction{IsG: true, GFunction: mod}
	power         = &lua.LFunction{IsG: true, GFunction: pow}
	floorDivide   = &lua.LFunction{IsG: true, GFunction: idiv}
	trimmedLength = &lua.LFunction{IsG: true, GFunction: length}
)

// BadOperand is the format of the error that an operator raises: what it tried,
// the operand's slot for [OperandAt], and its type.
const BadOperand = "attempt to %s operand #%d (a %s value)"

// StringArithmetic adds to the strings' metatable the methods that convert
// strings to numbers. The VM's own conversion reads "010" as 8 and refuses "1\r".
func StringArithmetic(meta *lua.LTable) {
	define := func(event string, op func(a, b float64) float64) {
		meta.RawSetString(event, &lua.LFunction{IsG: true, GFunction: func(L *lua.LState) int { return arithmetic(L, event, op) }})
	}
	define("__add", func(a, b float64) float64 { return a + b })
	define("__sub", func(a, b float64) float64 { return a - b })
	define("__mul", func(a, b float64) float64 { return a * b })
	define("__div", func(a, b float64) float64 { return a / b })
	meta.RawSetString("__unm", &lua.LFunction{IsG: true, GFunction: func(L *lua.LState) int {
		L.SetTop(1)
		L.Push(L.Get(1))
		return arithmetic(L, "__unm", func(a, _ float64) float64 { return -a })
	}})
}

func mod(L *lua.LState) int {
	// The conversion keeps Go from fusing the product with the difference.
	return arithmetic(L, "__mod", func(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) })
}

func pow(L *lua.LState) int { return arithmetic(L, "__pow", number.Pow) }

func idiv(L *lua.LState) int {
	return arithmetic(L, "__idiv", func(a, b float64) float64 { return math.Floor(a / b) })
}

func arithmetic(L *lua.LState, event string, op func(a, b float64) float64) int {
	left, right := L.Get(1), L.Get(2)
	a, leftOK := number.FromLua(left)
	b, rightOK := number.FromLua(right)
	if leftOK && rightOK {
		L.Push(lua.LNumber(op(a, b)))
	} else if !metamethod(L, event, left, right) {
		slot := flag(leftOK)
		L.RaiseError(BadOperand, "perform arithmetic on", slot, L.Get(slot+1).Type())
	}
	return 1
}

// metamethod pushes the result of a binary metamethod, if an operand has one.
func metamethod(L *lua.LState, event string, left, right lua.LValue) bool {
	for _, v := range [...]lua.LValue{left, right} {
		method := L.GetMetaField(v, event)
		if fn, ok := method.(*lua.LFunction); method == lua.LNil || ok && fn.Env == nil {
			continue // none, or one of StringArithmetic's
		}
		L.Push(method)
		L.Push(left)
		L.Push(right)
		L.Call(2, 1)
		return true
	}
	return false
}

// concat works from the right, joining each run of strings and numbers at once.
func concat(L *lua.LState) int {
	for top := L.GetTop(); top > 1; top = L.GetTop() {
		first, size := top+1, 0
		for ; first > 1; first-- {
			if s, ok := L.Get(first - 1).(lua.LString); ok {
				size += len(s)
			} else if _, ok := L.Get(first - 1).(lua.LNumber); ok {
				size += 8
			} else {
				break
			}
		}
		if first < top {
			L.Push(join(L, first, size))
		} else if left, right := L.Get(top-1), L.Get(top); metamethod(L, "__concat", left, right) {
			first = top - 1
		} else if lua.LVCanConvToString(left) {
			L.RaiseError(BadOperand, "concatenate", top-1, right.Type())
		} else {
			L.RaiseError(BadOperand, "concatenate", top-2, left.Type())
		}
		if first == 1 {
			break
		}
		L.Replace(first, L.Get(-1))
		L.SetTop(first)
	}
	return 1
}

func join(L *lua.LState, first, size int) lua.LValue {
	if size > MaxString {
		L.RaiseError("resulting string is too large")
	}
	var b strings.Builder
	b.Grow(size)
	for i, top := first, L.GetTop(); i <= top; i++ {
		switch v := L.Get(i).(type) {
		case lua.LString:
			b.WriteString(string(v))
		case lua.LNumber:
			var digits [24]byte
			b.Write(number.Append(digits[:0], float64(v)))
		}
	}
	return lua.LString(b.String())
}

// tidyLengthExpr is "#operand" by way of [Length].
type tidyLengthExpr struct {
	ast.ExprBase
	operand ast.Expr
}

// tidyLength rewrites the key in "t[#t] = nil" and "t[#t+1] = v". Otherwise
// emptying or refilling a list in those ways takes quadratic time.
func tidyLength(key ast.Expr) ast.Expr {
	switch e := key.(type) {
	case *ast.UnaryLenOpExpr:
		tidy := &tidyLengthExpr{operand: e.Expr}
		tidy.SetLine(e.Line())
		return tidy
	case *ast.ArithmeticOpExpr:
		if _, ok := e.Lhs.(*ast.UnaryLenOpExpr); ok {
			e.Lhs = tidyLength(e.Lhs)
		}
	}
	return key
}

func length(L *lua.LState) int {
	v := L.Get(1)
	t, isTable := v.(*lua.LTable)
	if s, ok := v.(lua.LString); ok {
		L.Push(lua.LNumber(len(s)))
	} else if isTable && (t.Metatable == lua.LNil || L.GetMetaField(t, "__len") == lua.LNil) {
		L.Push(lua.LNumber(Length(t)))
	} else if !metamethod(L, "__len", v, v) {
		L.RaiseError(BadOperand, "get length of", 0, v.Type())
	}
	return 1
}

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
