package interp

import (
	"errors"
	"io"
	"math"
	"runtime"
	"runtime/metrics"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/compile"
	"github.com/skhost/skhost/luaapi/interp/number"
)

func (s *State) openBase() {
	globals := s.L.Env
	globals.RawSetString("_G", globals)
	globals.RawSetString("_VERSION", lua.LString("Lua 5.1"))
	s.modules.loaded.RawSetString("_G", globals)
	next, step := s.L.NewFunction(baseNext), s.L.NewFunction(ipairsStep)
	globals.RawSetString("next", next)
	s.define(globals, []function{
		{"assert", baseAssert},
		{"collectgarbage", baseCollectGarbage},
		{"dofile", s.guarded(s.baseDoFile)},
		{"error", s.baseError},
		{"getfenv", s.baseGetFenv},
		{"getmetatable", func(L *lua.LState) int { return push(L, L.GetMetatable(anyArg(L, 1))) }},
		{"ipairs", func(L *lua.LState) int { return push(L, step, tableArg(L, 1), lua.LNumber(0)) }},
		{"load", s.baseLoad},
		{"loadfile", s.guarded(s.baseLoadFile)},
		{"loadstring", s.baseLoad},
		{"pairs", func(L *lua.LState) int { return basePairs(L, next) }},
		{"pcall", func(L *lua.LState) int { anyArg(L, 1); return s.protected(L, nil) }},
		{"print", s.basePrint},
		{"rawequal", func(L *lua.LState) int { return push(L, lua.LBool(anyArg(L, 1) == anyArg(L, 2))) }},
		{"rawget", func(L *lua.LState) int { return push(L, tableArg(L, 1).RawGet(anyArg(L, 2))) }},
		{"rawlen", baseRawLen},
		{"rawset", func(L *lua.LState) int {
			L.RawSet(tableArg(L, 1), anyArg(L, 2), anyArg(L, 3))
			return push(L, L.Get(1))
		}},
		{"select", baseSelect},
		{"setfenv", s.baseSetFenv},
		{"setmetatable", baseSetMetatable},
		{"tonumber", baseToNumber},
		{"tostring", baseToString},
		{"type", baseType},
		{"unpack", tableUnpack},
		{"xpcall", s.baseXpcall},
	})
}

// ErrSandbox is behind the error that Lua gets for a file or a command under
// Config.Sandbox.
var ErrSandbox = errors.New("files and commands are not allowed in the sandbox")

// guarded returns fn, or in the sandbox a function that refuses.
func (s *State) guarded(fn lua.LGFunction) lua.LGFunction {
	if !s.cfg.Sandbox {
		return fn
	}
	return func(L *lua.LState) int {
		Raise(L, ErrSandbox)
		return 0
	}
}

func baseAssert(L *lua.LState) int {
	if lua.LVAsBool(anyArg(L, 1)) {
		return L.GetTop()
	}
	message := L.Get(2)
	if message == lua.LNil {
		L.RaiseError("assertion failed!")
	}
	if text, ok := asString(message); ok {
		L.RaiseError("%s", text)
	}
	panic(&Error{Value: message})
}

func (s *State) baseError(L *lua.LState) int {
	value, level := L.Get(1), optional(L, 2, intArg, 1)
	if text, ok := asString(value); ok && level > 0 {
		if a, _ := s.running.level(level); a.fn != nil {
			at := a.frame()
			text = position(at.File, at.Line) + text
		}
		value = lua.LString(text)
	}
	panic(&Error{Value: value})
}

func (s *State) baseXpcall(L *lua.LState) int {
	handler := anyArg(L, 2)
	L.Remove(2)
	return s.protected(L, handler)
}

func baseCollectGarbage(L *lua.LState) int {
	switch option := optional(L, 1, stringArg, "collect"); option {
	case "count":
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(heap)
		return push(L, lua.LNumber(heap[0].Value.Uint64())/1024)
	case "step", "isrunning":
		return push(L, lua.LTrue)
	case "collect":
		runtime.GC()
	case "stop", "restart", "setpause", "setstepmul", "incremental", "generational":
	default:
		argError(L, 1, "invalid option '%s'", option)
	}
	return push(L, lua.LNumber(0))
}

// loaded returns the results of load and loadfile.
func loaded(L *lua.LState, fn *lua.LFunction, err error, envArg int) int {
	if err != nil {
		return push(L, lua.LNil, lua.LString(err.Error()))
	}
	fn.Env = optional(L, envArg, tableArg, fn.Env)
	return push(L, fn)
}

func (s *State) baseLoad(L *lua.LState) int {
	source, isText := asString(L.Get(1))
	name := source
	if !isText {
		var err error
		if source, err = s.readChunk(functionArg(L, 1)); err != nil {
			if e, ok := errors.AsType[*Error](err); ok && s.ctx.Err() == nil {
				return push(L, lua.LNil, e.Value)
			}
			panic(err)
		}
		name = "=(load)"
	}
	name = optional(L, 2, stringArg, name)
	short := chunkName(name)
	if name != source {
		s.chunks[short] = name
	}
	fn, err := s.load(short, source, nil)
	return loaded(L, fn, err, 4)
}

// readChunk gathers source from the reader function of load.
func (s *State) readChunk(reader *lua.LFunction) (string, error) {
	var source strings.Builder
	for {
		results, err := s.Call(s.ctx, reader)
		if err != nil || len(results) == 0 || results[0] == lua.LNil || results[0] == lua.LString("") {
			return source.String(), err
		}
		piece, ok := asString(results[0])
		if !ok {
			return "", &Error{Value: lua.LString("reader function must return a string")}
		}
		if source.Len()+len(piece) > compile.MaxString {
			return "", &Error{Value: lua.LString("chunk is too large")}
		}
		source.WriteString(piece)
	}
}

// chunkName returns how positions name a chunk given to load.
func chunkName(name string) string {
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return name[1:]
	}
	const longest = 43
	end := min(len(name), longest)
	if n := strings.IndexAny(name[:end], "\r\n"); n >= 0 {
		end = n
	}
	if end < len(name) {
		name = name[:end] + "..."
	}
	return `[string "` + name + `"]`
}

// scriptArg compiles the file named by the first argument, or standard input.
func (s *State) scriptArg(L *lua.LState) (*lua.LFunction, error) {
	if L.Get(1) != lua.LNil {
		return s.loadFile(stringArg(L, 1))
	}
	source, err := io.ReadAll(s.files.stdin.reader())
	if err != nil {
		return nil, err
	}
	return s.Load("stdin", string(source))
}

func (s *State) baseLoadFile(L *lua.LState) int {
	fn, err := s.scriptArg(L)
	return loaded(L, fn, err, 3)
}

func (s *State) baseDoFile(L *lua.LState) int {
	fn, err := s.scriptArg(L)
	if err != nil {
		Raise(L, err)
	}
	L.SetTop(0)
	L.Push(fn)
	L.Call(0, lua.MultRet)
	return L.GetTop()
}

// fenvArg returns the function that getfenv or setfenv means; nil for level 0.
func (s *State) fenvArg(L *lua.LState) *lua.LFunction {
	if fn, ok := L.Get(1).(*lua.LFunction); ok {
		return fn
	}
	level := optional(L, 1, intArg, 1)
	if level == 0 {
		return nil
	}
	a, ok := s.running.level(level)
	if !ok || level < 0 {
		argError(L, 1, "invalid level")
	}
	if a.fn == nil {
		L.RaiseError("no function environment for tail call at level %d", level)
	}
	return a.fn
}

func (s *State) baseGetFenv(L *lua.LState) int {
	if fn := s.fenvArg(L); fn != nil && !fn.IsG {
		return push(L, fn.Env)
	}
	return push(L, s.L.Env)
}

func (s *State) baseSetFenv(L *lua.LState) int {
	env, fn := tableArg(L, 2), s.fenvArg(L)
	if fn == nil {
		s.L.Env = env
		return 0
	}
	if fn.IsG {
		L.RaiseError("'setfenv' cannot change environment of given object")
	}
	fn.Env = env
	return push(L, fn)
}

func baseNext(L *lua.LState) int {
	t, key := tableArg(L, 1), L.Get(2)
	if n, ok := key.(lua.LNumber); ok && n >= 1 && int(n) < lua.MaxArrayIndex && n == lua.LNumber(int(n)) && t.RawGetInt(int(n)) == lua.LNil {
		// The item was removed. If the array has shrunk past it, Next would
		// skip the first key of the hash part.
		if t.RawGetInt(int(n)+1) == lua.LNil {
			if key = lua.LNumber(min(int(n), t.Len())); key == lua.LNumber(0) {
				key = lua.LNil
			}
		}
	}
	key, value := t.Next(key)
	if key == lua.LNil {
		return push(L, lua.LNil)
	}
	return push(L, key, value)
}

func basePairs(L *lua.LState, next *lua.LFunction) int {
	if method := L.GetMetaField(L.Get(1), "__pairs"); method != lua.LNil {
		push(L, method, L.Get(1))
		L.Call(1, 3)
		return 3
	}
	return push(L, next, tableArg(L, 1), lua.LNil)
}

func ipairsStep(L *lua.LState) int {
	i := intArg(L, 2) + 1
	value := item(tableArg(L, 1), i)
	if value == lua.LNil {
		return 0
	}
	return push(L, lua.LNumber(i), value)
}

func (s *State) basePrint(L *lua.LState) int {
	var line []byte
	for i := 1; i <= L.GetTop(); i++ {
		if i > 1 {
			line = append(line, '\t')
		}
		line = append(line, ToString(L, L.Get(i))...)
	}
	if _, err := s.cfg.Stdout.Write(append(line, '\n')); err != nil {
		Raise(L, err)
	}
	return 0
}

func baseRawLen(L *lua.LState) int {
	if text, ok := L.Get(1).(lua.LString); ok {
		return push(L, lua.LNumber(len(text)))
	}
	return push(L, lua.LNumber(tableArg(L, 1).Len()))
}

func baseSelect(L *lua.LState) int {
	count := L.GetTop() - 1
	if L.Get(1) == lua.LString("#") {
		return push(L, lua.LNumber(count))
	}
	n := intArg(L, 1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		argError(L, 1, "index out of range")
	}
	return max(0, count-n+1)
}

func baseSetMetatable(L *lua.LState) int {
	t, meta := tableArg(L, 1), L.Get(2)
	if L.GetTop() < 2 || meta != lua.LNil && meta.Type() != lua.LTTable {
		argError(L, 2, "nil or table expected")
	}
	if L.GetMetaField(t, "__metatable") != lua.LNil {
		L.RaiseError("cannot change a protected metatable")
	}
	t.Metatable = meta
	return push(L, t)
}

func baseToNumber(L *lua.LState) int {
	base := optional(L, 2, intArg, 10)
	if base == 10 {
		if n, ok := number.FromLua(anyArg(L, 1)); ok {
			return push(L, lua.LNumber(n))
		}
		return push(L, lua.LNil)
	}
	if base < 2 || base > 36 {
		argError(L, 2, "base out of range")
	}
	digits, negative := strings.CutPrefix(strings.ToLower(strings.Trim(stringArg(L, 1), number.Space)), "-")
	if digits = strings.TrimPrefix(digits, "+"); base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	if digits == "" {
		return push(L, lua.LNil)
	}
	n := 0.0
	for _, c := range []byte(digits) {
		digit := strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyz"[:base], c)
		if digit < 0 {
			return push(L, lua.LNil)
		}
		n = math.FMA(n, float64(base), float64(digit))
	}
	if negative {
		n = -n
	}
	return push(L, lua.LNumber(n))
}

func baseToString(L *lua.LState) int {
	v := anyArg(L, 1)
	if method := L.GetMetaField(v, "__tostring"); method != lua.LNil {
		return push(L, call(L, method, v))
	}
	return push(L, lua.LString(ToString(L, v)))
}

// typeNames spares type an allocation.
var typeNames = [...]lua.LValue{
	lua.LTNil: lua.LString("nil"), lua.LTBool: lua.LString("boolean"), lua.LTNumber: lua.LString("number"),
	lua.LTString: lua.LString("string"), lua.LTFunction: lua.LString("function"), lua.LTUserData: lua.LString("userdata"),
	lua.LTThread: lua.LString("thread"), lua.LTTable: lua.LString("table"), lua.LTChannel: lua.LString("channel"),
}

func baseType(L *lua.LState) int { return push(L, typeNames[anyArg(L, 1).Type()]) }
