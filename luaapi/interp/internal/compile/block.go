package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// variable is a local: in a register of its owner, or in a cell of a Scope.
type variable struct {
	name     string
	owner    *function
	register int
	cell     *lua.Upvalue
	captured bool // by a closure, so leaving its block must close it
	debug    *lua.DbgLocalInfo
}

func anyCaptured(vars []*variable) bool {
	return slices.ContainsFunc(vars, func(v *variable) bool { return v.captured })
}

// declare names the register above the other locals.
func (f *function) declare(name string, line int) {
	if len(f.locals) >= maxLocals {
		fail(line, "function has too many local variables (the limit is %d)", maxLocals)
	}
	info := &lua.DbgLocalInfo{Name: name, StartPc: len(f.code) - 1}
	f.debugLocals = append(f.debugLocals, info)
	f.locals = append(f.locals, &variable{name: name, owner: f, register: len(f.locals), debug: info})
	f.reserve(len(f.locals), line)
}

func (f *function) dropLocals(keep int) {
	for _, v := range f.locals[keep:] {
		v.debug.EndPc = len(f.code)
	}
	f.locals, f.free = f.locals[:keep], keep
}

// resolve returns the local of that name, or nil for a global.
func (f *function) resolve(name string) *variable {
	find := func(vars []*variable) *variable {
		for _, v := range slices.Backward(vars) {
			if v.name == name {
				return v
			}
		}
		return nil
	}
	for g := f; g != nil; g = g.parent {
		if v := find(g.locals); v != nil {
			return v
		}
	}
	if f.scope == nil {
		return nil
	}
	if v := find(f.kept); v != nil {
		return v
	}
	if cell := f.scope.Find(name); cell != nil {
		return f.keep(name, cell)
	}
	return nil
}

func (c *chunk) keep(name string, cell *lua.Upvalue) *variable {
	v := &variable{name: name, cell: cell}
	c.kept = append(c.kept, v)
	return v
}

// keepsLocals reports whether a declaration here goes into the chunk's Scope.
func (f *function) keepsLocals() bool {
	return f.scope != nil && f.parent == nil && f.block.parent == nil
}

// upvalue returns f's index for a variable that another function owns.
func (f *function) upvalue(v *variable, line int) int {
	if i := slices.Index(f.upvalues, v); i >= 0 {
		return i
	}
	if len(f.upvalues) >= maxUpvalues {
		fail(line, "function has too many upvalues (the limit is %d)", maxUpvalues)
	}
	v.captured = true
	f.upvalues = append(f.upvalues, v)
	return len(f.upvalues) - 1
}

type block struct {
	parent *block
	base   int    // how many locals are declared outside it
	end    *label // where break goes, if it is a loop's
	labels map[string]*namedLabel
}

type namedLabel struct {
	label
	locals int // how many are in scope there
}

func (f *function) openBlock(end *label) {
	f.block = &block{parent: f.block, base: len(f.locals), end: end}
}

func (f *function) closeBlock(line int) {
	base := f.block.base
	if anyCaptured(f.locals[base:]) {
		f.emit(lua.OP_CLOSE, base, 0, 0, line)
	}
	f.dropLocals(base)
	f.block = f.block.parent
}

// findLabels records the block's labels before its statements are compiled, so
// that every goto knows its target. Labels at the very end are outside the
// scope of the block's locals, unless an until follows.
func (f *function) findLabels(stmts []ast.Stmt, untilFollows bool) {
	tail := len(stmts)
	for ; tail > 0 && !untilFollows; tail-- {
		if _, ok := stmts[tail-1].(*ast.LabelStmt); !ok {
			break
		}
	}
	locals := len(f.locals)
	for i, stmt := range stmts {
		switch s := stmt.(type) {
		case *ast.LocalAssignStmt:
			if !f.keepsLocals() {
				locals += len(s.Names)
			}
		case *ast.LabelStmt:
			if i >= tail {
				locals = len(f.locals)
			}
			if f.block.labels[s.Name] != nil {
				fail(s.Line(), "label '%s' is already defined", s.Name)
			} else if f.block.labels == nil {
				f.block.labels = map[string]*namedLabel{}
			}
			f.block.labels[s.Name] = &namedLabel{locals: locals}
		}
	}
}

func (f *function) gotoStatement(s *ast.GotoStmt) {
	inScope := len(f.locals)
	for b := f.block; b != nil; inScope, b = b.base, b.parent {
		if l := b.labels[s.Label]; l != nil {
			if l.locals > inScope {
				fail(s.Line(), "goto %s jumps into the scope of a local", s.Label)
			}
			f.leave(l.locals, &l.label, s.Line())
			return
		}
	}
	fail(s.Line(), "no visible label '%s' for goto", s.Label)
}

func (f *function) breakStatement(s *ast.BreakStmt) {
	for b := f.block; b != nil; b = b.parent {
		if b.end != nil {
			f.leave(b.base, b.end, s.Line())
			return
		}
	}
	fail(s.Line(), "no loop to break")
}

// exit is a jump out of the scope of some locals. Whether it must close them
// is known only at the end, since a closure further down may capture one.
type exit struct {
	pc   int // of the CLOSE before the jump
	left []*variable
}

// leave jumps to a place where only the first keep locals are in scope.
func (f *function) leave(keep int, to *label, line int) {
	if keep < len(f.locals) {
		f.exits = append(f.exits, exit{f.emit(lua.OP_CLOSE, keep, 0, 0, line), slices.Clone(f.locals[keep:])})
	}
	f.jump(lua.OP_JMP, 0, to, line)
}

// finishExits replaces each needless CLOSE with a copy of the jump after it.
func (f *function) finishExits() {
	for _, e := range f.exits {
		if !anyCaptured(e.left) {
			f.code[e.pc] = f.code[e.pc+1] + 1
		}
	}
}
