package compile

import (
	"math"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/number"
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
	// The VM's "^" is Go's; see number.Pow.
	power       = &lua.LFunction{IsG: true, GFunction: pow}
	floorDivide = &lua.LFunction{IsG: true, GFunction: idiv}
)

// BadOperand is the format of the error that an operator raises: what it tried,
// the operand's slot for [OperandAt], and its type.
const BadOperand = "attempt to %s operand #%d (a %s value)"

// StringArithmetic adds to the strings' metatable the methods that convert
// strings to numbers. The VM's own conversion reads "010" as 8 and refuses "1\r".
func StringArithmetic(meta *lua.LTable) {
	define := func(event string, op func(a, b float64) float64) {
		meta.RawSetString(event, &lua.LFunction{IsG: true, GFunction: func(l *lua.LState) int { return arithmetic(l, event, op) }})
	}
	define("__add", func(a, b float64) float64 { return a + b })
	define("__sub", func(a, b float64) float64 { return a - b })
	define("__mul", func(a, b float64) float64 { return a * b })
	define("__div", func(a, b float64) float64 { return a / b })
	define("__mod", number.Mod)
	meta.RawSetString("__unm", &lua.LFunction{IsG: true, GFunction: func(l *lua.LState) int {
		l.SetTop(1)
		l.Push(l.Get(1))
		return arithmetic(l, "__unm", func(a, _ float64) float64 { return -a })
	}})
}

func pow(l *lua.LState) int { return arithmetic(l, "__pow", number.Pow) }

func idiv(l *lua.LState) int {
	return arithmetic(l, "__idiv", func(a, b float64) float64 { return math.Floor(a / b) })
}

func arithmetic(l *lua.LState, event string, op func(a, b float64) float64) int {
	left, right := l.Get(1), l.Get(2)
	a, leftOK := number.FromLua(left)
	b, rightOK := number.FromLua(right)
	if leftOK && rightOK {
		l.Push(lua.LNumber(op(a, b)))
	} else if !metamethod(l, event, left, right) {
		slot := flag(leftOK)
		l.RaiseError(BadOperand, "perform arithmetic on", slot, l.Get(slot+1).Type())
	}
	return 1
}

// metamethod pushes the result of a binary metamethod, if an operand has one.
func metamethod(l *lua.LState, event string, left, right lua.LValue) bool {
	for _, v := range [...]lua.LValue{left, right} {
		method := l.GetMetaField(v, event)
		if fn, ok := method.(*lua.LFunction); method == lua.LNil || ok && fn.Env == nil {
			continue // none, or one of StringArithmetic's
		}
		l.Push(method)
		l.Push(left)
		l.Push(right)
		l.Call(2, 1)
		return true
	}
	return false
}

// concat works from the right, joining each run of strings and numbers at once.
func concat(l *lua.LState) int {
	for top := l.GetTop(); top > 1; top = l.GetTop() {
		first, size := top+1, 0
		for ; first > 1; first-- {
			if s, ok := l.Get(first - 1).(lua.LString); ok {
				size += len(s)
			} else if _, ok := l.Get(first - 1).(lua.LNumber); ok {
				size += 8
			} else {
				break
			}
		}
		if first < top {
			l.Push(join(l, first, size))
		} else if left, right := l.Get(top-1), l.Get(top); metamethod(l, "__concat", left, right) {
			first = top - 1
		} else if lua.LVCanConvToString(left) {
			l.RaiseError(BadOperand, "concatenate", top-1, right.Type())
		} else {
			l.RaiseError(BadOperand, "concatenate", top-2, left.Type())
		}
		if first == 1 {
			break
		}
		l.Replace(first, l.Get(-1))
		l.SetTop(first)
	}
	return 1
}

func join(l *lua.LState, first, size int) lua.LValue {
	if size > MaxString {
		l.RaiseError("resulting string is too large")
	}
	var fresh strings.Builder
	if size < longString {
		fresh.Grow(size)
		return appendAll(&fresh, l, first)
	}
	recent := recentJoins.Get().(*joins)
	defer recentJoins.Put(recent)
	if left, ok := l.Get(first).(lua.LString); ok {
		for i := range recent.results {
			// It is the same memory if it is that result, so comparing takes no time.
			if b := &recent.results[i]; b.Len() > 0 && b.String() == string(left) {
				return appendAll(b, l, first+1)
			}
		}
	}
	recent.count++
	b := &recent.results[recent.count%len(recent.results)]
	b.Reset()
	b.Grow(size)
	return appendAll(b, l, first)
}

// joins holds the latest results of ".." that were at least longString bytes. Adding to
// one in place leaves the strings already taken from it alone, and makes s = s .. x linear.
type joins struct {
	results [8]strings.Builder
	count   int
}

const longString = 256

var recentJoins = sync.Pool{New: func() any { return new(joins) }}

// appendAll adds the strings and numbers on the stack from first up.
func appendAll(b *strings.Builder, l *lua.LState, first int) lua.LValue {
	for i, top := first, l.GetTop(); i <= top; i++ {
		switch v := l.Get(i).(type) {
		case lua.LString:
			b.WriteString(string(v))
		case lua.LNumber:
			var digits [24]byte
			b.Write(number.Append(digits[:0], float64(v)))
		}
	}
	return lua.LString(b.String())
}
