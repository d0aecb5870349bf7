package compile

import (
	"math"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Limits of the source, and of the VM's instruction format.
const (
	maxBrackets  = 200    // nested blocks and brackets
	maxNesting   = 50_000 // depth of the syntax tree, which each operator or elseif adds to
	maxLocals    = 200
	maxRegisters = 250
	maxUpvalues  = 255
	maxOperand   = 1<<9 - 1
	maxWide      = 1<<18 - 1
	maxJump      = maxWide >> 1
	constantBit  = 1 << 8 // marks an operand as a constant, if its index fits below
)

// function is the code of one Lua function while it is generated.
type function struct {
	*chunk
	parent   *function
	isVararg bool
	params   int

	code   []uint32
	lines  []int
	protos []*lua.FunctionProto
	pool   constantPool

	free, used int         // the next register, and the most in use at once
	locals     []*variable // in scope; the index is the register
	upvalues   []*variable
	block      *block
	exits      []exit

	debugLocals []*lua.DbgLocalInfo
	debugCalls  []lua.DbgCall
	notes       notes
}

func (c *chunk) function(parent *function, e *ast.FunctionExpr, isMethod bool) *function {
	f := &function{chunk: c, parent: parent, isVararg: e.ParList.HasVargs}
	f.openBlock(nil)
	if isMethod {
		f.declare("self", e.Line())
	}
	for _, name := range e.ParList.Names {
		f.declare(name, e.Line())
	}
	f.params = len(f.locals)
	f.statements(e.Stmts, false)
	f.emit(lua.OP_RETURN, 0, 1, 0, e.LastLine())
	f.dropLocals(0)
	return f
}

func (f *function) finish(e *ast.FunctionExpr) *lua.FunctionProto {
	f.finishExits()
	p := f.pool.prototype(f.code, e.Line())
	p.Constants = append(p.Constants, &lua.LUserData{Value: f.notes})
	p.SourceName, p.LineDefined, p.LastLineDefined = f.name, e.Line(), e.LastLine()
	p.NumParameters, p.NumUpvalues = uint8(f.params), uint8(len(f.upvalues))
	p.NumUsedRegisters = uint8(f.used + 1) // the VM's tail call loses the last one
	if p.IsVarArg = 0; f.isVararg {
		p.IsVarArg = lua.VarArgIsVarArg
	}
	p.Code, p.DbgSourcePositions, p.FunctionPrototypes = f.code, f.lines, f.protos
	p.DbgLocals, p.DbgCalls, p.DbgUpvalues = f.debugLocals, f.debugCalls, nil
	for _, v := range f.upvalues {
		p.DbgUpvalues = append(p.DbgUpvalues, v.name)
	}
	return p
}

// Instruction is one instruction of gopher-lua's VM: six bits of opcode, eight
// of A, nine of C and nine of B. C and B together make one wide operand.
type Instruction uint32

// Op returns one of gopher-lua's OP_ constants.
func (i Instruction) Op() int { return int(i >> 26) }

// A returns the first operand.
func (i Instruction) A() int { return int(i>>18) & 0xff }

// B returns the second operand.
func (i Instruction) B() int { return int(i) & maxOperand }

func encode(op, a, b, c int) uint32 { return uint32(op<<26 | a<<18 | c<<9 | b) }

// emit adds an instruction and returns its address. A wide operand goes in b.
func (f *function) emit(op, a, b, c, line int) int {
	f.code, f.lines = append(f.code, encode(op, a, b, c)), append(f.lines, line)
	return len(f.code) - 1
}

func (f *function) move(to, from, line int) {
	if to != from {
		f.emit(lua.OP_MOVE, to, from, 0, line)
	}
}

// reserve makes top the next free register.
func (f *function) reserve(top, line int) {
	if top > maxRegisters {
		fail(line, "function or expression is too complex (it needs over %d registers)", maxRegisters)
	}
	f.free, f.used = top, max(f.used, top)
}

// descend bounds the recursion over the syntax tree; undo it with f.nesting--.
func (f *function) descend(line int) {
	if f.nesting++; f.nesting > maxNesting {
		fail(line, "chunk has too many syntax levels")
	}
}

// label is a place that jumps lead to.
type label struct {
	bound bool
	pc    int
	jumps []int // those that came before it was bound
}

func (f *function) jump(op, a int, to *label, line int) {
	pc := f.emit(op, a, 0, 0, line)
	if to.bound {
		f.aim(pc, to.pc)
	} else {
		to.jumps = append(to.jumps, pc)
	}
}

// bind puts l at the next instruction.
func (f *function) bind(l *label) *label {
	l.bound, l.pc = true, len(f.code)
	for _, pc := range l.jumps {
		f.aim(pc, l.pc)
	}
	return l
}

func (f *function) aim(pc, target int) {
	distance := target - pc - 1
	if distance >= maxJump || distance <= -maxJump {
		fail(f.lines[pc], "control structure is too long")
	}
	f.code[pc] |= uint32(distance + maxJump)
}

// constantPool holds a function's constants. The near ones come first: the
// names of globals, and as many others as an operand can address. The far ones
// are only ever loaded into registers.
type constantPool struct {
	near, far []lua.LValue
	index     map[lua.LValue]int // of far[i], it is -1-i
	farLoads  []int              // the instructions that still lack len(near)
}

// negativeZero is the key of -0, which a map would take for 0.
type negativeZero struct{ lua.LNumber }

func (p *constantPool) add(v lua.LValue, mustBeNear bool) int {
	key := v
	if n, ok := v.(lua.LNumber); ok && n == 0 && math.Signbit(float64(n)) {
		key = negativeZero{}
	}
	i, known := p.index[key]
	switch {
	case known && (i >= 0 || !mustBeNear):
		return i
	case mustBeNear || len(p.near) < constantBit:
		i, p.near = len(p.near), append(p.near, v)
	default:
		i, p.far = -1-len(p.far), append(p.far, v)
	}
	if p.index == nil {
		p.index = map[lua.LValue]int{}
	}
	p.index[key] = i
	return i
}

func (f *function) loadConstant(to int, v lua.LValue, line int) {
	i := f.pool.add(v, false)
	if i < 0 {
		i, f.pool.farLoads = -1-i, append(f.pool.farLoads, len(f.code))
	}
	f.emit(lua.OP_LOADK, to, i, 0, line)
}

// prototype returns a FunctionProto with these constants. The VM reads names
// from a private copy of the constants, which only lua.Compile can fill, so
// this has it compile a stand-in with the near constants in the same order.
func (p *constantPool) prototype(code []uint32, line int) *lua.FunctionProto {
	if len(p.near)+len(p.far) > maxWide {
		fail(max(line, 1), "function has too many constants (the limit is %d)", maxWide)
	}
	for _, pc := range p.farLoads {
		code[pc] += uint32(len(p.near))
	}
	proto := new(lua.FunctionProto)
	if slices.ContainsFunc(p.near, func(v lua.LValue) bool { return v.Type() == lua.LTString }) {
		target := []ast.Expr{&ast.IdentExpr{Value: "_"}}
		standIn := []ast.Stmt{&ast.LocalAssignStmt{Names: []string{"_"}}}
		for i, v := range p.near {
			var e ast.Expr = &ast.NumberExpr{Value: strconv.Itoa(i)}
			if s, ok := v.(lua.LString); ok {
				e = &ast.StringExpr{Value: string(s)}
			}
			standIn = append(standIn, &ast.AssignStmt{Lhs: target, Rhs: []ast.Expr{e}})
		}
		var err error
		if proto, err = lua.Compile(standIn, ""); err != nil {
			fail(max(line, 1), "%v", err)
		}
	}
	proto.Constants = slices.Concat(p.near, p.far)
	return proto
}
