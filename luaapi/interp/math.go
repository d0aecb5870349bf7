package interp

import (
	"math"
	"math/bits"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/number"
)

func (s *State) openMath() {
	seed := rand.NewPCG(rand.Uint64(), rand.Uint64())
	generator := rand.New(seed)
	library := s.library("math", []function{
		{"abs", unary(math.Abs)},
		{"acos", unary(math.Acos)},
		{"asin", unary(math.Asin)},
		{"atan", func(L *lua.LState) int {
			return push(L, lua.LNumber(math.Atan2(numberArg(L, 1), optional(L, 2, numberArg, 1))))
		}},
		{"atan2", binary(math.Atan2)},
		{"ceil", unary(math.Ceil)},
		{"cos", unary(math.Cos)},
		{"cosh", unary(math.Cosh)},
		{"deg", unary(func(x float64) float64 { return x / (math.Pi / 180) })},
		{"exp", unary(math.Exp)},
		{"floor", unary(math.Floor)},
		{"fmod", binary(math.Mod)},
		{"frexp", func(L *lua.LState) int {
			fraction, exponent := math.Frexp(numberArg(L, 1))
			return push(L, lua.LNumber(fraction), lua.LNumber(exponent))
		}},
		{"ldexp", func(L *lua.LState) int { return push(L, lua.LNumber(math.Ldexp(numberArg(L, 1), intArg(L, 2)))) }},
		{"log", mathLog},
		{"log10", unary(log10)},
		{"max", extreme(func(x, best float64) bool { return x > best })},
		{"min", extreme(func(x, best float64) bool { return x < best })},
		{"modf", mathModf},
		{"pow", binary(number.Pow)},
		{"rad", unary(func(x float64) float64 { return x * (math.Pi / 180) })},
		{"random", func(L *lua.LState) int { return mathRandom(L, generator) }},
		{"randomseed", func(L *lua.LState) int {
			seed.Seed(math.Float64bits(optional(L, 1, numberArg, rand.Float64())), 0)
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
	return func(L *lua.LState) int { return push(L, lua.LNumber(fn(numberArg(L, 1)))) }
}

func binary(fn func(x, y float64) float64) lua.LGFunction {
	return func(L *lua.LState) int { return push(L, lua.LNumber(fn(numberArg(L, 1), numberArg(L, 2)))) }
}

func extreme(beats func(x, best float64) bool) lua.LGFunction {
	return func(L *lua.LState) int {
		best := numberArg(L, 1)
		for i := 2; i <= L.GetTop(); i++ {
			if x := numberArg(L, i); beats(x, best) {
				best = x
			}
		}
		return push(L, lua.LNumber(best))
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

func mathLog(L *lua.LState) int {
	x := numberArg(L, 1)
	switch base := optional(L, 2, numberArg, math.E); base {
	case math.E:
		x = math.Log(x)
	case 2:
		x = math.Log2(x)
	case 10:
		x = log10(x)
	default:
		x = math.Log(x) / math.Log(base)
	}
	return push(L, lua.LNumber(x))
}

func mathModf(L *lua.LState) int {
	whole, fraction := math.Modf(numberArg(L, 1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return push(L, lua.LNumber(whole), lua.LNumber(fraction))
}

func mathRandom(L *lua.LState, generator *rand.Rand) int {
	low := 1
	switch L.GetTop() {
	case 0:
		return push(L, lua.LNumber(generator.Float64()))
	case 1:
	case 2:
		low = intArg(L, 1)
	default:
		L.RaiseError("wrong number of arguments")
	}
	high := intArg(L, L.GetTop())
	if low > high {
		argError(L, L.GetTop(), "interval is empty")
	}
	return push(L, lua.LNumber(low+generator.IntN(high-low+1)))
}

func mathToInteger(L *lua.LState) int {
	if x, ok := number.FromLua(anyArg(L, 1)); ok && x == math.Trunc(x) && !math.IsInf(x, 0) {
		return push(L, lua.LNumber(x))
	}
	return push(L, lua.LNil)
}

// openBit32 adds the common part of Lua 5.2's library, for want of operators.
func (s *State) openBit32() {
	shift := func(fn func(x uint32, by int) uint32) lua.LGFunction {
		return func(L *lua.LState) int { return push(L, lua.LNumber(fn(uint32(intArg(L, 1)), intArg(L, 2)))) }
	}
	left := func(x uint32, by int) uint32 {
		if by < 0 {
			return x >> -by
		}
		return x << by
	}
	fold := func(start uint32, fn func(x, y uint32) uint32) lua.LGFunction {
		return func(L *lua.LState) int {
			x := start
			for i := 1; i <= L.GetTop(); i++ {
				x = fn(x, uint32(intArg(L, i)))
			}
			return push(L, lua.LNumber(x))
		}
	}
	s.library("bit32", []function{
		{"band", fold(math.MaxUint32, func(x, y uint32) uint32 { return x & y })},
		{"bnot", func(L *lua.LState) int { return push(L, lua.LNumber(^uint32(intArg(L, 1)))) }},
		{"bor", fold(0, func(x, y uint32) uint32 { return x | y })},
		{"bxor", fold(0, func(x, y uint32) uint32 { return x ^ y })},
		{"lrotate", shift(bits.RotateLeft32)},
		{"lshift", shift(left)},
		{"rrotate", shift(func(x uint32, by int) uint32 { return bits.RotateLeft32(x, -by) })},
		{"rshift", shift(func(x uint32, by int) uint32 { return left(x, -by) })},
	})
}
