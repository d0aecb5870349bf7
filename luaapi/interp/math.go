package interp

import (
	"math"
	"math/bits"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/number"
)

func (s *State) openMath() {
	seed := rand.NewPCG(rand.Uint64(), rand.Uint64())
	generator := rand.New(seed)
	library := s.library("math", []function{
		{"abs", unary(math.Abs)},
		{"acos", unary(math.Acos)},
		{"asin", unary(math.Asin)},
		{"atan", func(l *lua.LState) int {
			return push(l, lua.LNumber(math.Atan2(numberArg(l, 1), optional(l, 2, numberArg, 1))))
		}},
		{"atan2", binary(math.Atan2)},
		{"ceil", unary(math.Ceil)},
		{"cos", unary(math.Cos)},
		{"cosh", unary(math.Cosh)},
		{"deg", unary(func(x float64) float64 { return x / (math.Pi / 180) })},
		{"exp", unary(math.Exp)},
		{"floor", unary(math.Floor)},
		{"fmod", binary(math.Mod)},
		{"frexp", func(l *lua.LState) int {
			fraction, exponent := math.Frexp(numberArg(l, 1))
			return push(l, lua.LNumber(fraction), lua.LNumber(exponent))
		}},
		{"ldexp", func(l *lua.LState) int { return push(l, lua.LNumber(math.Ldexp(numberArg(l, 1), intArg(l, 2)))) }},
		{"log", mathLog},
		{"log10", unary(log10)},
		{"max", extreme(func(x, best float64) bool { return x > best })},
		{"min", extreme(func(x, best float64) bool { return x < best })},
		{"modf", mathModf},
		{"pow", binary(number.Pow)},
		{"rad", unary(func(x float64) float64 { return x * (math.Pi / 180) })},
		{"random", func(l *lua.LState) int { return mathRandom(l, generator) }},
		{"randomseed", func(l *lua.LState) int {
			seed.Seed(math.Float64bits(optional(l, 1, numberArg, rand.Float64())), 0)
			return 0
		}},
		{"sin", unary(math.Sin)},
		{"sinh", unary(math.Sinh)},
		{"sqrt", unary(math.Sqrt)},
		{"tan", unary(math.Tan)},
		{"tanh", unary(math.Tanh)},
		{"tointeger", mathToInteger},
	})
	library.RawSetString("pi", lua.LNumber(math.Pi))
	library.RawSetString("huge", lua.LNumber(math.Inf(1)))
	library.RawSetString("maxinteger", lua.LNumber(1<<53))
	library.RawSetString("mininteger", lua.LNumber(-1<<53))
}

func unary(fn func(float64) float64) lua.LGFunction {
	return func(l *lua.LState) int { return push(l, lua.LNumber(fn(numberArg(l, 1)))) }
}

func binary(fn func(x, y float64) float64) lua.LGFunction {
	return func(l *lua.LState) int { return push(l, lua.LNumber(fn(numberArg(l, 1), numberArg(l, 2)))) }
}

func extreme(beats func(x, best float64) bool) lua.LGFunction {
	return func(l *lua.LState) int {
		best := numberArg(l, 1)
		for i := 2; i <= l.GetTop(); i++ {
			if x := numberArg(l, i); beats(x, best) {
				best = x
			}
		}
		return push(l, lua.LNumber(best))
	}
}

// log10 is exact at powers of ten, where Go's can fall just short.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole) < 309 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func mathLog(l *lua.LState) int {
	x := numberArg(l, 1)
	switch base := optional(l, 2, numberArg, math.E); base {
	case math.E:
		x = math.Log(x)
	case 2:
		x = math.Log2(x)
	case 10:
		x = log10(x)
	default:
		x = math.Log(x) / math.Log(base)
	}
	return push(l, lua.LNumber(x))
}

func mathModf(l *lua.LState) int {
	whole, fraction := math.Modf(numberArg(l, 1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return push(l, lua.LNumber(whole), lua.LNumber(fraction))
}

func mathRandom(l *lua.LState, generator *rand.Rand) int {
	low := 1
	switch l.GetTop() {
	case 0:
		return push(l, lua.LNumber(generator.Float64()))
	case 1:
	case 2:
		low = intArg(l, 1)
	default:
		l.RaiseError("wrong number of arguments")
	}
	high := intArg(l, l.GetTop())
	if low > high {
		argError(l, l.GetTop(), "interval is empty")
	}
	return push(l, lua.LNumber(low+generator.IntN(high-low+1)))
}

func mathToInteger(l *lua.LState) int {
	if x, ok := number.FromLua(anyArg(l, 1)); ok && x == math.Trunc(x) && !math.IsInf(x, 0) {
		return push(l, lua.LNumber(x))
	}
	return push(l, lua.LNil)
}

// openBit32 adds the common part of Lua 5.2's library, for want of operators.
func (s *State) openBit32() {
	shift := func(fn func(x uint32, by int) uint32) lua.LGFunction {
		return func(l *lua.LState) int { return push(l, lua.LNumber(fn(uint32(intArg(l, 1)), intArg(l, 2)))) }
	}
	left := func(x uint32, by int) uint32 {
		if by < 0 {
			return x >> -by
		}
		return x << by
	}
	fold := func(start uint32, fn func(x, y uint32) uint32) lua.LGFunction {
		return func(l *lua.LState) int {
			x := start
			for i := 1; i <= l.GetTop(); i++ {
				x = fn(x, uint32(intArg(l, i)))
			}
			return push(l, lua.LNumber(x))
		}
	}
	s.library("bit32", []function{
		{"band", fold(math.MaxUint32, func(x, y uint32) uint32 { return x & y })},
		{"bnot", func(l *lua.LState) int { return push(l, lua.LNumber(^uint32(intArg(l, 1)))) }},
		{"bor", fold(0, func(x, y uint32) uint32 { return x | y })},
		{"bxor", fold(0, func(x, y uint32) uint32 { return x ^ y })},
		{"lrotate", shift(bits.RotateLeft32)},
		{"lshift", shift(left)},
		{"rrotate", shift(func(x uint32, by int) uint32 { return bits.RotateLeft32(x, -by) })},
		{"rshift", shift(func(x uint32, by int) uint32 { return left(x, -by) })},
	})
}
