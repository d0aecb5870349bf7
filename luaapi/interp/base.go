package interp

import (
	"errors"
	"io"
	"math"
	"runtime"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/compile"
	"github.com/skhost/skhost/luaapi/interp/internal/number"
	"github.com/skhost/skhost/luaapi/interp/internal/vm"
)

func (s *State) openBase() {
	globals := s.L.Env
	globals.RawSetString("_G", globals)
	globals.RawSetString("_VERSION", lua.LString("Lua 5.1"))
	s.modules.loaded.RawSetString("_G", globals)
	next, step := s.L.NewFunction(baseNext), s.L.NewFunction(ipairsStep)
	s.machine.NextFunction, s.machine.IpairsStep = next, step
	globals.RawSetString("next", next)
	s.define(globals, []function{
		{"assert", baseAssert},
		{"collectgarbage", baseCollectGarbage},
		{"dofile", s.guarded(s.baseDoFile)},
		{"error", s.baseError},
		{"getfenv", s.baseGetFenv},
		{"getmetatable", func(l *lua.LState) int { return push(l, l.GetMetatable(anyArg(l, 1))) }},
		{"ipairs", func(l *lua.LState) int { return push(l, step, tableArg(l, 1), lua.LNumber(0)) }},
		{"load", s.baseLoad},
		{"loadfile", s.guarded(s.baseLoadFile)},
		{"loadstring", s.baseLoad},
		{"pairs", func(l *lua.LState) int { return basePairs(l, next) }},
		{"pcall", func(l *lua.LState) int { anyArg(l, 1); return s.protected(l, nil) }},
		{"print", s.basePrint},
		{"rawequal", func(l *lua.LState) int { return push(l, lua.LBool(anyArg(l, 1) == anyArg(l, 2))) }},
		{"rawget", func(l *lua.LState) int { return push(l, vm.Get(tableArg(l, 1), anyArg(l, 2))) }},
		{"rawlen", baseRawLen},
		{"rawset", func(l *lua.LState) int {
			vm.RawSet(l, tableArg(l, 1), anyArg(l, 2), anyArg(l, 3))
			return push(l, l.Get(1))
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
	return func(l *lua.LState) int {
		Raise(l, ErrSandbox)
		return 0
	}
}

func baseAssert(l *lua.LState) int {
	if lua.LVAsBool(anyArg(l, 1)) {
		return l.GetTop()
	}
	message := l.Get(2)
	if message == lua.LNil {
		l.RaiseError("assertion failed!")
	}
	if text, ok := asString(message); ok {
		l.RaiseError("%s", text)
	}
	panic(&Error{Value: message})
}

func (s *State) baseError(l *lua.LState) int {
	value, level := l.Get(1), optional(l, 2, intArg, 1)
	if text, ok := asString(value); ok && level > 0 {
		if a, _ := s.running.level(level); a.fn != nil {
			text = position(a.place()) + text
		}
		value = lua.LString(text)
	}
	panic(&Error{Value: value})
}

func (s *State) baseXpcall(l *lua.LState) int {
	handler := anyArg(l, 2)
	l.Remove(2)
	return s.protected(l, handler)
}

func baseCollectGarbage(l *lua.LState) int {
	switch option := optional(l, 1, stringArg, "collect"); option {
	case "count":
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return push(l, lua.LNumber(stats.HeapAlloc)/1024)
	case "step", "isrunning":
		return push(l, lua.LTrue)
	case "collect":
		runtime.GC()
	case "stop", "restart", "setpause", "setstepmul", "incremental", "generational":
	default:
		argError(l, 1, "invalid option '%s'", option)
	}
	return push(l, lua.LNumber(0))
}

// loaded returns the results of load and loadfile.
func loaded(l *lua.LState, fn *lua.LFunction, err error, envArg int) int {
	if err != nil {
		return push(l, lua.LNil, lua.LString(err.Error()))
	}
	fn.Env = optional(l, envArg, tableArg, fn.Env)
	return push(l, fn)
}

func (s *State) baseLoad(l *lua.LState) int {
	source, isText := asString(l.Get(1))
	name := source
	if !isText {
		var err error
		if source, err = s.readChunk(functionArg(l, 1)); err != nil {
			if e, ok := errors.AsType[*Error](err); ok && s.ctx.Err() == nil {
				return push(l, lua.LNil, e.Value)
			}
			panic(err)
		}
		name = "=(load)"
	}
	name = optional(l, 2, stringArg, name)
	short := chunkName(name)
	if name != source {
		s.chunks[short] = name
	}
	fn, err := s.load(short, source, nil)
	return loaded(l, fn, err, 4)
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
func (s *State) scriptArg(l *lua.LState) (*lua.LFunction, error) {
	if l.Get(1) != lua.LNil {
		return s.loadFile(stringArg(l, 1))
	}
	s.files.stdin.awaitOthers(l)
	source, err := io.ReadAll(s.files.stdin.reader())
	if err != nil {
		return nil, err
	}
	return s.Load("stdin", string(source))
}

func (s *State) baseLoadFile(l *lua.LState) int {
	fn, err := s.scriptArg(l)
	return loaded(l, fn, err, 3)
}

func (s *State) baseDoFile(l *lua.LState) int {
	fn, err := s.scriptArg(l)
	if err != nil {
		Raise(l, err)
	}
	l.SetTop(0)
	l.Push(fn)
	l.Call(0, lua.MultRet)
	return l.GetTop()
}

// fenvArg returns the function that getfenv or setfenv means; nil for level 0.
func (s *State) fenvArg(l *lua.LState) *lua.LFunction {
	if fn, ok := l.Get(1).(*lua.LFunction); ok {
		return fn
	}
	level := optional(l, 1, intArg, 1)
	if level == 0 {
		return nil
	}
	a, ok := s.running.level(level)
	if !ok || level < 0 {
		argError(l, 1, "invalid level")
	}
	if a.fn == nil {
		l.RaiseError("no function environment for tail call at level %d", level)
	}
	return a.fn
}

func (s *State) baseGetFenv(l *lua.LState) int {
	if fn := s.fenvArg(l); fn != nil && !fn.IsG {
		return push(l, fn.Env)
	}
	return push(l, s.L.Env)
}

func (s *State) baseSetFenv(l *lua.LState) int {
	env, fn := tableArg(l, 2), s.fenvArg(l)
	if fn == nil {
		s.L.Env = env
		return 0
	}
	if fn.IsG {
		l.RaiseError("'setfenv' cannot change environment of given object")
	}
	fn.Env = env
	return push(l, fn)
}

func baseNext(l *lua.LState) int {
	key, value := vm.Next(tableArg(l, 1), l.Get(2))
	if key == lua.LNil {
		return push(l, lua.LNil)
	}
	return push(l, key, value)
}

func basePairs(l *lua.LState, next *lua.LFunction) int {
	if method := l.GetMetaField(l.Get(1), "__pairs"); method != lua.LNil {
		push(l, method, l.Get(1))
		l.Call(1, 3)
		return 3
	}
	return push(l, next, tableArg(l, 1), lua.LNil)
}

func ipairsStep(l *lua.LState) int {
	i := intArg(l, 2) + 1
	value := vm.GetInt(tableArg(l, 1), i)
	if value == lua.LNil {
		return 0
	}
	return push(l, lua.LNumber(i), value)
}

func (s *State) basePrint(l *lua.LState) int {
	var line []byte
	for i := 1; i <= l.GetTop(); i++ {
		if i > 1 {
			line = append(line, '\t')
		}
		line = append(line, ToString(l, l.Get(i))...)
	}
	if s.cfg.Redact != nil {
		line = append(line[:0], s.cfg.Redact(string(line))...)
	}
	if err := s.output(s.cfg.Stdout, append(line, '\n')); err != nil {
		Raise(l, err)
	}
	return 0
}

func baseRawLen(l *lua.LState) int {
	if text, ok := l.Get(1).(lua.LString); ok {
		return push(l, lua.LNumber(len(text)))
	}
	return push(l, lua.LNumber(tableArg(l, 1).Len()))
}

func baseSelect(l *lua.LState) int {
	count := l.GetTop() - 1
	if l.Get(1) == lua.LString("#") {
		return push(l, lua.LNumber(count))
	}
	n := intArg(l, 1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		argError(l, 1, "index out of range")
	}
	return max(0, count-n+1)
}

func baseSetMetatable(l *lua.LState) int {
	t, meta := tableArg(l, 1), l.Get(2)
	if l.GetTop() < 2 || meta != lua.LNil && meta.Type() != lua.LTTable {
		argError(l, 2, "nil or table expected")
	}
	if l.GetMetaField(t, "__metatable") != lua.LNil {
		l.RaiseError("cannot change a protected metatable")
	}
	t.Metatable = meta
	return push(l, t)
}

func baseToNumber(l *lua.LState) int {
	base := optional(l, 2, intArg, 10)
	if base == 10 {
		if n, ok := number.FromLua(anyArg(l, 1)); ok {
			return push(l, lua.LNumber(n))
		}
		return push(l, lua.LNil)
	}
	if base < 2 || base > 36 {
		argError(l, 2, "base out of range")
	}
	digits, negative := strings.CutPrefix(strings.ToLower(strings.Trim(stringArg(l, 1), number.Space)), "-")
	if digits = strings.TrimPrefix(digits, "+"); base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	if digits == "" {
		return push(l, lua.LNil)
	}
	n := 0.0
	for _, c := range []byte(digits) {
		digit := strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyz"[:base], c)
		if digit < 0 {
			return push(l, lua.LNil)
		}
		n = math.FMA(n, float64(base), float64(digit))
	}
	if negative {
		n = -n
	}
	return push(l, lua.LNumber(n))
}

func baseToString(l *lua.LState) int {
	v := anyArg(l, 1)
	if method := l.GetMetaField(v, "__tostring"); method != lua.LNil {
		return push(l, call(l, method, v))
	}
	return push(l, lua.LString(ToString(l, v)))
}

// typeNames spares type an allocation.
var typeNames = [...]lua.LValue{
	lua.LTNil: lua.LString("nil"), lua.LTBool: lua.LString("boolean"), lua.LTNumber: lua.LString("number"),
	lua.LTString: lua.LString("string"), lua.LTFunction: lua.LString("function"), lua.LTUserData: lua.LString("userdata"),
	lua.LTThread: lua.LString("thread"), lua.LTTable: lua.LString("table"), lua.LTChannel: lua.LString("channel"),
}

func baseType(l *lua.LState) int { return push(l, typeNames[anyArg(l, 1).Type()]) }
