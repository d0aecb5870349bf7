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
func (s *State) threadArg(l *lua.LState) (*coroutine, int) {
	if h, ok := l.Get(1).(*coroutineHandle); ok {
		return h.co, 2
	}
	return s.running, 1
}

func (s *State) debugTraceback(l *lua.LState) int {
	co, arg := s.threadArg(l)
	message, ok := asString(l.Get(arg))
	if ok {
		message += "\n"
	} else if l.Get(arg) != lua.LNil {
		return push(l, l.Get(arg)) // an error object stays one
	}
	frames, level := co.stack(), 0
	if co == s.running {
		frames, level = s.Stack(), 1
	}
	level = max(0, min(optional(l, arg+1, intArg, level), len(frames)))
	return push(l, lua.LString(message+traceback(frames[level:])))
}

func (s *State) debugGetInfo(l *lua.LState) int {
	co, arg := s.threadArg(l)
	at := Frame{Line: -1}
	fn, ok := l.Get(arg).(*lua.LFunction)
	if !ok {
		a, ok := co.level(intArg(l, arg))
		if !ok || intArg(l, arg) < 0 {
			return push(l, lua.LNil)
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
	info := l.CreateTable(0, 9)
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
		if fn != pausedYield && !s.cfg.Sandbox && strings.Contains(optional(l, arg+1, stringArg, "f"), "f") {
			info.RawSetString("func", fn)
		}
	}
	return push(l, info)
}

// localArg reads a level and the number of a local; name is "" if there is none.
func (s *State) localArg(l *lua.LState) (a activation, n int, name string) {
	co, arg := s.threadArg(l)
	a, ok := co.level(intArg(l, arg))
	if !ok {
		argError(l, arg, "level out of range")
	}
	if n = intArg(l, arg+1); a.fn != nil && n > 0 {
		name, _ = a.fn.LocalName(n, a.pc)
	}
	return a, n, name
}

func (s *State) debugGetLocal(l *lua.LState) int {
	a, n, name := s.localArg(l)
	if name == "" {
		return push(l, lua.LNil)
	}
	_, value := a.th.GetLocal(a.call.Debug(), n)
	return push(l, lua.LString(name), value)
}

func (s *State) debugSetLocal(l *lua.LState) int {
	a, n, name := s.localArg(l)
	if name == "" {
		return push(l, lua.LNil)
	}
	_, arg := s.threadArg(l)
	return push(l, lua.LString(a.th.SetLocal(a.call.Debug(), n, anyArg(l, arg+2))))
}

func debugGetUpvalue(l *lua.LState) int {
	name, value := l.GetUpvalue(functionArg(l, 1), intArg(l, 2))
	if name == "" || value == nil {
		return 0
	}
	return push(l, lua.LString(name), value)
}

func debugSetUpvalue(l *lua.LState) int {
	if name := l.SetUpvalue(functionArg(l, 1), intArg(l, 2), anyArg(l, 3)); name != "" {
		return push(l, lua.LString(name))
	}
	return 0
}

func debugGetMetatable(l *lua.LState) int {
	switch v := anyArg(l, 1).(type) {
	case *lua.LTable:
		return push(l, v.Metatable)
	case *lua.LUserData:
		return push(l, v.Metatable)
	}
	return push(l, l.GetMetatable(l.Get(1)))
}

func debugSetMetatable(l *lua.LState) int {
	l.SetMetatable(anyArg(l, 1), anyArg(l, 2))
	return push(l, lua.LTrue)
}
