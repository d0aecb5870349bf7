package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/number"
)

// The instruction format; see compile.Instruction.
const (
	constantBit = 1 << 8
	wideMask    = 1<<18 - 1
	maxJump     = wideMask >> 1
)

// stepsPerCheck is how many jumps and calls pass between two looks at the context.
const stepsPerCheck = 64

func ended(th *thread) bool {
	select {
	case <-th.ctx.Done():
		return true
	default:
		return false
	}
}

// run takes the place of gopher-lua's main loop. It runs until the frame base returns.
func (m *Machine) run(l *lua.LState, base *frame) {
	th := threadOf(l)
	if th.makeRoom(); th.currentFrame.Fn.IsG {
		m.stockLoop(l, base)
		return
	}
	for steps := 1; ; steps++ {
		f := th.currentFrame
		inst := m.runSimple(th)
		op, look := int(inst>>26), steps%stepsPerCheck == 0
		th.makeRoom()
		switch op {
		case lua.OP_GETTABLE, lua.OP_SETTABLE, lua.OP_SETTABLEKS, lua.OP_SETGLOBAL, lua.OP_SETLIST:
			access(l, f, inst)
		default:
			if instructions[op](l, inst, base) == 1 {
				return
			} else if m.pausing {
				m.pausing = false
				return
			}
			// If the frame is the same, the call was of a Go function. No Lua must run after one that ended the context.
			look = look || th.currentFrame == f || op == lua.OP_TAILCALL
		}
		if look && ended(th) {
			l.RaiseError("%s", th.ctx.Err())
		}
	}
}

// window is a frame's view of the registry, while nothing can make that grow.
type window struct {
	reg       *registry
	values    []lua.LValue
	constants []lua.LValue
	base      int
}

// open sets each field, since copying in a whole struct costs a tenth of a call.
func (w *window) open(reg *registry, f *frame) {
	w.reg, w.values, w.constants, w.base = reg, reg.array[f.LocalBase:], f.Fn.Proto.Constants, f.LocalBase
}

func (w *window) operand(i int) lua.LValue {
	if i&constantBit != 0 {
		return w.constants[i&^constantBit]
	}
	return w.values[i]
}

func (w *window) numbers(b, c int) (x, y lua.LNumber, ok bool) {
	x, xOK := w.operand(b).(lua.LNumber)
	y, yOK := w.operand(c).(lua.LNumber)
	return x, y, xOK && yOK
}

func (w *window) set(i int, v lua.LValue) {
	w.values[i] = v
	w.reg.top = max(w.reg.top, w.base+i+1)
}

// runSimple runs f for as long as that needs no call and can raise no error. It returns the
// instruction that it stopped at, with f.Pc past that; a NOP if the context has ended.
// It is one switch because a call for each instruction is what makes a loop slow.
func (m *Machine) runSimple(th *thread) uint32 {
	f, reg := th.currentFrame, th.reg
	code, pc, jumps := f.Fn.Proto.Code, f.Pc, 0
	var w window
	w.open(reg, f)
	for {
		inst := code[pc]
		pc++
		a, b, c := int(inst>>18)&0xff, int(inst)&0x1ff, int(inst>>9)&0x1ff
		var truth bool // of a test, which the jump after it follows

		switch op := int(inst >> 26); op {
		case lua.OP_MOVE:
			w.set(a, w.values[b])
			continue
		case lua.OP_LOADK:
			w.set(a, w.constants[inst&wideMask])
			continue
		case lua.OP_GETUPVAL:
			w.set(a, f.Fn.Upvalues[b].Value())
			continue
		case lua.OP_GETGLOBAL:
			if v, ok := tableOf(f.Fn.Env).strdict[string(w.constants[inst&wideMask].(lua.LString))]; ok {
				w.set(a, v)
				continue
			}
		case lua.OP_GETTABLE, lua.OP_GETTABLEKS:
			if t, ok := w.values[b].(*lua.LTable); ok {
				if v := Get(t, w.operand(c)); !isNil(v) || isNil(t.Metatable) {
					w.set(a, v)
					continue
				}
			}
		case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
			if t, ok := w.values[a].(*lua.LTable); ok && isNil(metamethod(t, "__newindex")) && tableOf(t).set(w.operand(b), w.operand(c)) {
				continue
			}
		case lua.OP_LEN:
			if t, ok := w.values[b].(*lua.LTable); ok && isNil(t.Metatable) {
				w.set(a, m.box(lua.LNumber(t.Len())))
				continue
			}
		case lua.OP_ADD:
			if x, y, ok := w.numbers(b, c); ok {
				w.set(a, m.box(x+y))
				continue
			}
		case lua.OP_SUB:
			if x, y, ok := w.numbers(b, c); ok {
				w.set(a, m.box(x-y))
				continue
			}
		case lua.OP_MUL:
			if x, y, ok := w.numbers(b, c); ok {
				w.set(a, m.box(x*y))
				continue
			}
		case lua.OP_DIV:
			if x, y, ok := w.numbers(b, c); ok {
				w.set(a, m.box(x/y))
				continue
			}
		case lua.OP_MOD: // gopher-lua's is C's fmod with the sign mended: 1 % 0.1 is not 0 there
			if x, y, ok := w.numbers(b, c); ok {
				w.set(a, m.box(lua.LNumber(number.Mod(float64(x), float64(y)))))
				continue
			}
		case lua.OP_EQ:
			x, y := w.operand(b), w.operand(c)
			if truth = x == y; truth || !mayHaveMetatable(x) || !mayHaveMetatable(y) {
				goto test
			}
		case lua.OP_LT:
			if x, y, ok := w.numbers(b, c); ok {
				truth = x < y
				goto test
			}
		case lua.OP_LE:
			if x, y, ok := w.numbers(b, c); ok {
				truth = x <= y
				goto test
			}
		case lua.OP_TEST:
			truth, a = isTrue(w.values[a]), c
			goto test
		case lua.OP_JMP:
			goto jump
		case lua.OP_FORLOOP:
			limit, step, ok := w.numbers(a+1, a+2)
			if i, isNumber := w.values[a].(lua.LNumber); ok && isNumber {
				if i += step; step > 0 && i <= limit || step <= 0 && i >= limit {
					v := m.box(i)
					w.values[a] = v
					w.set(a+3, v)
					goto jump
				}
			}
		case lua.OP_TFORLOOP:
			if key, value, ok := m.iterate(w.values[a], w.values[a+1], w.values[a+2]); ok && c <= 2 {
				w.values[a+2] = key
				w.set(a+3, key)
				w.set(a+4, value)
				truth, a = !isNil(key), 1
				goto test
			}
		}
		f.Pc = pc
		return inst

	test:
		inst = code[pc]
		if pc++; truth != (a != 0) {
			continue
		}
	jump:
		if jumps++; jumps > stepsPerCheck {
			if jumps = 0; ended(th) {
				f.Pc = pc
				return uint32(lua.OP_NOP) << 26
			}
		}
		pc += int(inst&wideMask) - maxJump
	}
}

func isTrue(v lua.LValue) bool {
	switch v := v.(type) {
	case lua.LBool:
		return bool(v)
	case *lua.LNilType:
		return false
	}
	return true
}

func mayHaveMetatable(v lua.LValue) bool {
	switch v.(type) {
	case *lua.LTable, *lua.LUserData:
		return true
	}
	return false
}

// iterate takes a step of pairs or ipairs. It returns false for any other iterator.
func (m *Machine) iterate(iterator, state, control lua.LValue) (key, value lua.LValue, ok bool) {
	fn, _ := iterator.(*lua.LFunction)
	t, isTable := state.(*lua.LTable)
	if isTable && fn == m.NextFunction {
		var index int
		if index, key, value = tableOf(t).next(control); index > 0 {
			key = m.box(lua.LNumber(index))
		}
		return key, value, true
	}
	if i, isNumber := control.(lua.LNumber); isTable && isNumber && fn == m.IpairsStep {
		if value = GetInt(t, int(i)+1); isNil(value) {
			return lua.LNil, lua.LNil, true
		}
		return m.box(lua.LNumber(int(i) + 1)), value, true
	}
	return nil, nil, false
}
