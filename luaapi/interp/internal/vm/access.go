package vm

import lua "github.com/yuin/gopher-lua"

// access runs an instruction that reads or writes a table, with its metamethods.
func access(l *lua.LState, f *frame, inst uint32) {
	reg := threadOf(l).reg
	var w window
	w.open(reg, f)
	a, b, c := int(inst>>18)&0xff, int(inst)&0x1ff, int(inst>>9)&0x1ff
	switch int(inst >> 26) {
	case lua.OP_GETTABLE: // gopher-lua finds keys that are strings
		v := Index(l, w.values[b], w.operand(c))
		w.open(reg, f) // a metamethod may have moved the values
		w.set(a, v)
	case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
		assign(l, w.values[a], w.operand(b), w.operand(c))
	case lua.OP_SETGLOBAL:
		assign(l, f.Fn.Env, w.constants[inst&wideMask], w.values[a])
	case lua.OP_SETLIST:
		if c == 0 {
			c = int(f.Fn.Proto.Code[f.Pc])
			f.Pc++
		}
		if b == 0 {
			b = reg.top - f.LocalBase - a - 1
		}
		SetList(w.values[a].(*lua.LTable), (c-1)*lua.FieldsPerFlush, w.values[a+1:a+1+b])
	}
}

func metamethod(t *lua.LTable, event string) lua.LValue {
	if meta, ok := t.Metatable.(*lua.LTable); ok {
		return meta.RawGetString(event)
	}
	return lua.LNil
}

// Index is object[key]. It follows __index through tables, and leaves a function or an error to gopher-lua.
func Index(l *lua.LState, object, key lua.LValue) lua.LValue {
	for range lua.MaxTableGetLoop {
		if t, ok := object.(*lua.LTable); ok {
			if v := Get(t, key); v != lua.LNil {
				return v
			}
		}
		handler := l.GetMetaField(object, "__index")
		if handler == lua.LNil || handler.Type() == lua.LTFunction {
			return l.GetTable(object, key)
		}
		object = handler
	}
	l.RaiseError("loop in gettable")
	return nil
}

// assign is Index for __newindex.
func assign(l *lua.LState, object, key, value lua.LValue) {
	for range lua.MaxTableGetLoop {
		handler := l.GetMetaField(object, "__newindex")
		if t, ok := object.(*lua.LTable); ok && (handler == lua.LNil || Get(t, key) != lua.LNil) {
			RawSet(l, t, key, value)
			return
		}
		if handler == lua.LNil || handler.Type() == lua.LTFunction {
			l.SetTable(object, key, value)
			return
		}
		object = handler
	}
	l.RaiseError("loop in settable")
}

// RawSet is Lua's rawset. It raises if the key is nil or NaN.
func RawSet(l *lua.LState, t *lua.LTable, key, value lua.LValue) {
	if !tableOf(t).set(key, value) {
		l.RawSet(t, key, value)
	}
}
