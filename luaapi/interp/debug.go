package interp

import (
	"cmp"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) openDebug() {
	library := s.library("debug", []function{{"getinfo", s.debugGetInfo}, {"traceback", s.debugTraceback}})
	if s.cfg.Sandbox {
		return // the rest reach into functions and objects that the embedder provides
	}
	s.define(library, []function{
		{"getlocal", s.debugGetLocal},
		{"getmetatable", debugGetMetatable},
		{"getupvalue", debugGetUpvalue},
		{"setlocal", s.debugSetLocal},
		{"setmetatable", debugSetMetatable},
		{"setupvalue", debugSetUpvalue},
	})
}

// threadArg reads the optional coroutine that comes first, and returns the
// number of the next argument.
func (s *State) threadArg(L *lua.LState) (*coroutine, int) {
	if h, ok := L.Get(1).(*coroutineHandle); ok {
		return h.co, 2
	}
	return s.running, 1
}

func (s *State) debugTraceback(L *lua.LState) int {
	co, arg := s.threadArg(L)
	message, ok := asString(L.Get(arg))
	if ok {
		message += "\n"
	} else if L.Get(arg) != lua.LNil {
		return push(L, L.Get(arg)) // an error object stays one
	}
	frames, level := co.stack(), 0
	if co == s.running {
		frames, level = s.Stack(), 1
	}
	level = max(0, min(optional(L, arg+1, intArg, level), len(frames)))
	return push(L, lua.LString(message+traceback(frames[level:])))
}

func (s *State) debugGetInfo(L *lua.LState) int {
	co, arg := s.threadArg(L)
	at := Frame{Line: -1}
	fn, ok := L.Get(arg).(*lua.LFunction)
	if !ok {
		a, ok := co.level(intArg(L, arg))
		if !ok || intArg(L, arg) < 0 {
			return push(L, lua.LNil)
		}
		if fn = a.fn; fn != nil {
			if at = a.frame(); fn.IsG {
				at.Line = -1
			}
		}
	}
	what, short, first, last := "tail", "(tail call)", -1, -1
	switch {
	case fn == nil:
	case fn.IsG:
		what, short = "C", "[C]"
	default:
		what, short, first, last = "Lua", fn.Proto.SourceName, fn.Proto.LineDefined, fn.Proto.LastLineDefined
		if first == 0 {
			what, last = "main", 0
		}
	}
	info := L.CreateTable(0, 9)
	info.RawSetString("what", lua.LString(what))
	info.RawSetString("source", lua.LString(cmp.Or(s.chunks[short], "="+short)))
	info.RawSetString("short_src", lua.LString(short))
	info.RawSetString("currentline", lua.LNumber(at.Line))
	info.RawSetString("linedefined", lua.LNumber(first))
	info.RawSetString("lastlinedefined", lua.LNumber(last))
	if at.Name != "" {
		info.RawSetString("name", lua.LString(at.Name))
	}
	if fn != nil {
		info.RawSetString("nups", lua.LNumber(len(fn.Upvalues)))
		if !s.cfg.Sandbox && strings.Contains(optional(L, arg+1, stringArg, "f"), "f") {
			info.RawSetString("func", fn)
		}
	}
	return push(L, info)
}

// localArg reads a level and the number of a local; name is "" if there is none.
func (s *State) localArg(L *lua.LState) (a activation, n int, name string) {
	co, arg := s.threadArg(L)
	a, ok := co.level(intArg(L, arg))
	if !ok {
		argError(L, arg, "level out of range")
	}
	if n = intArg(L, arg+1); a.fn != nil && n > 0 {
		name, _ = a.fn.LocalName(n, a.pc)
	}
	return a, n, name
}

func (s *State) debugGetLocal(L *lua.LState) int {
	a, n, name := s.localArg(L)
	if name == "" {
		return push(L, lua.LNil)
	}
	_, value := a.th.GetLocal(a.debug, n)
	return push(L, lua.LString(name), value)
}

func (s *State) debugSetLocal(L *lua.LState) int {
	a, n, name := s.localArg(L)
	if name == "" {
		return push(L, lua.LNil)
	}
	_, arg := s.threadArg(L)
	return push(L, lua.LString(a.th.SetLocal(a.debug, n, anyArg(L, arg+2))))
}

func debugGetUpvalue(L *lua.LState) int {
	name, value := L.GetUpvalue(functionArg(L, 1), intArg(L, 2))
	if name == "" || value == nil {
		return 0
	}
	return push(L, lua.LString(name), value)
}

func debugSetUpvalue(L *lua.LState) int {
	if name := L.SetUpvalue(functionArg(L, 1), intArg(L, 2), anyArg(L, 3)); name != "" {
		return push(L, lua.LString(name))
	}
	return 0
}

func debugGetMetatable(L *lua.LState) int {
	switch v := anyArg(L, 1).(type) {
	case *lua.LTable:
		return push(L, v.Metatable)
	case *lua.LUserData:
		return push(L, v.Metatable)
	}
	return push(L, L.GetMetatable(L.Get(1)))
}

func debugSetMetatable(L *lua.LState) int {
	L.SetMetatable(anyArg(L, 1), anyArg(L, 2))
	return push(L, lua.LTrue)
}
