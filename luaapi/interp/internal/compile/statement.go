package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

func (f *function) statements(stmts []ast.Stmt, untilFollows bool) {
	f.findLabels(stmts, untilFollows)
	for _, s := range stmts {
		f.descend(s.Line())
		f.statement(s)
		f.free = len(f.locals)
		f.nesting--
	}
}

// body compiles a block that declares the given names first. If it is a loop's,
// break goes to end.
func (f *function) body(stmts []ast.Stmt, end *label, line int, names ...string) {
	f.openBlock(end)
	for _, name := range names {
		f.declare(name, line)
	}
	f.statements(stmts, false)
	f.closeBlock(line)
}

func (f *function) statement(stmt ast.Stmt) {
	line := stmt.Line()
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		f.assign(s)
	case *ast.LocalAssignStmt:
		f.local(s)
	case *ast.FuncCallStmt:
		f.call(s.Expr.(*ast.FuncCallExpr), lua.OP_CALL, 0)
	case *ast.FuncDefStmt:
		f.functionStatement(s)
	case *ast.DoBlockStmt:
		f.body(s.Stmts, nil, line)
	case *ast.IfStmt:
		var otherwise, end label
		f.branch(s.Condition, false, &otherwise)
		f.body(s.Then, nil, line)
		if len(s.Else) > 0 {
			f.jump(lua.OP_JMP, 0, &end, line)
		}
		f.bind(&otherwise)
		f.body(s.Else, nil, line)
		f.bind(&end)
	case *ast.WhileStmt:
		top, end := f.bind(new(label)), new(label)
		f.branch(s.Condition, false, end)
		f.body(s.Stmts, end, line)
		f.jump(lua.OP_JMP, 0, top, line)
		f.bind(end)
	case *ast.RepeatStmt:
		f.repeat(s)
	case *ast.NumberForStmt:
		f.numericFor(s)
	case *ast.GenericForStmt:
		f.genericFor(s)
	case *ast.ReturnStmt:
		f.returnStatement(s)
	case *ast.BreakStmt:
		f.breakStatement(s)
	case *ast.GotoStmt:
		f.gotoStatement(s)
	case *ast.LabelStmt:
		f.bind(&f.block.labels[s.Name].label)
	}
}

func (f *function) local(s *ast.LocalAssignStmt) {
	first, line := f.free, s.Line()
	// Only in "local function" is the name in scope inside the body. The parser
	// marks that form in no other way than by giving it a last line.
	recursive := s.LastLine() != 0
	if !recursive {
		f.pushList(s.Exprs, len(s.Names), line)
	}
	var kept []*variable
	for _, name := range s.Names {
		if f.keepsLocals() {
			kept = append(kept, f.keep(name, f.scope.declare(name)))
		} else {
			f.declare(name, line)
		}
	}
	if recursive {
		f.reserve(first+1, line)
		f.evaluate(s.Exprs[0], first)
	}
	for i, v := range kept {
		f.emit(lua.OP_SETUPVAL, first+i, f.upvalue(v, line), 0, line)
	}
}

func (f *function) functionStatement(s *ast.FuncDefStmt) {
	name, isMethod := s.Name.Func, s.Name.Func == nil
	if isMethod {
		name = &ast.AttrGetExpr{Object: s.Name.Receiver, Key: &ast.StringExpr{Value: s.Name.Method}}
		name.SetLine(f.methodLine())
	}
	t := f.target(name, false)
	value := f.free
	f.reserve(value+1, s.Line())
	f.closure(s.Func, value, isMethod)
	f.store(t, value)
}

// target is the left side of an assignment, with its operands evaluated.
type target struct {
	ast.Expr
	table, key int
}

// target evaluates e's table and key. If other assignments follow, which might
// change a local that they use, they are copied.
func (f *function) target(e ast.Expr, copied bool) target {
	t := target{Expr: e}
	field, ok := e.(*ast.AttrGetExpr)
	if !ok {
		return t
	}
	key := field.Key
	switch _, isConstant := constant(key); {
	case copied && !isConstant:
		t.table, t.key = f.push(field.Object), f.push(key)
	case copied:
		t.table, t.key = f.push(field.Object), f.operand(key)
	default:
		t.table, t.key = f.register(field.Object), f.operand(key)
	}
	return t
}

// store assigns a register, or to a field also a constant.
func (f *function) store(t target, value int) {
	line := t.Line()
	if field, ok := t.Expr.(*ast.AttrGetExpr); ok {
		f.note(f.emit(keyed(field.Key, lua.OP_SETTABLE, lua.OP_SETTABLEKS), t.table, t.key, value, line), field.Object)
		return
	}
	name := t.Expr.(*ast.IdentExpr).Value
	switch v := f.resolve(name); {
	case v == nil:
		f.emit(lua.OP_SETGLOBAL, value, f.pool.add(lua.LString(name), true), 0, line)
	case v.owner == f:
		f.move(v.register, value, line)
	default:
		f.emit(lua.OP_SETUPVAL, value, f.upvalue(v, line), 0, line)
	}
}

func (f *function) assign(s *ast.AssignStmt) {
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 {
		t := f.target(s.Lhs[0], false)
		if register, ok := f.localRegister(t.Expr); ok {
			f.evaluate(s.Rhs[0], register)
		} else if _, isField := t.Expr.(*ast.AttrGetExpr); isField {
			f.store(t, f.operand(s.Rhs[0]))
		} else {
			f.store(t, f.register(s.Rhs[0]))
		}
		return
	}
	targets := make([]target, len(s.Lhs))
	for i, e := range s.Lhs {
		targets[i] = f.target(e, true)
	}
	first := f.free
	f.pushList(s.Rhs, len(targets), s.Line())
	for i, target := range slices.Backward(targets) {
		f.store(target, first+i)
	}
}

func (f *function) returnStatement(s *ast.ReturnStmt) {
	first := f.free
	if len(s.Exprs) == 1 {
		if call, ok := s.Exprs[0].(*ast.FuncCallExpr); ok && !call.AdjustRet {
			f.call(call, lua.OP_TAILCALL, all)
			f.emit(lua.OP_RETURN, first, 0, 0, s.Line())
			return
		}
		if register, ok := f.localRegister(s.Exprs[0]); ok {
			f.emit(lua.OP_RETURN, register, 2, 0, s.Line())
			return
		}
	}
	f.emit(lua.OP_RETURN, first, f.pushAll(s.Exprs, first)+1, 0, s.Line())
}

func (f *function) repeat(s *ast.RepeatStmt) {
	top, again, end := f.bind(new(label)), new(label), new(label)
	line, base := s.Condition.Line(), len(f.locals)
	f.openBlock(end)
	f.statements(s.Stmts, true)
	f.branch(s.Condition, false, again)
	if anyCaptured(f.locals[base:]) {
		f.leave(base, end, line)
		f.bind(again)
		f.leave(base, top, line)
	} else {
		for _, pc := range again.jumps {
			f.aim(pc, top.pc)
		}
	}
	f.closeBlock(line)
	f.bind(end)
}

func (f *function) numericFor(s *ast.NumberForStmt) {
	base, line := f.free, s.Line()
	step := s.Step
	if step == nil {
		step = &ast.NumberExpr{Value: "1"}
		step.SetLine(line)
	}
	for i, e := range []ast.Expr{s.Init, s.Limit, step} {
		r := f.push(e)
		if !isNumeric(e) {
			// The VM's loop refuses a string of digits; adding zero converts it.
			pc := f.emit(lua.OP_ADD, r, r, f.constantOperand(lua.LNumber(0), line), line)
			f.notes = append(f.notes, note{pc, 0, Operand{ForOperand, [...]string{"initial value", "limit", "step"}[i]}})
			f.free = r + 1
		}
	}
	f.loop(line, [3]string{"(for index)", "(for limit)", "(for step)"}, func(top, test, end *label) {
		f.jump(lua.OP_FORPREP, base, test, line)
		f.bind(top)
		f.body(s.Stmts, end, line, s.Name)
		f.bind(test)
		f.jump(lua.OP_FORLOOP, base, top, line)
	})
}

func (f *function) genericFor(s *ast.GenericForStmt) {
	base, line := f.free, s.Line()
	f.pushList(s.Exprs, 3, line)
	f.reserve(base+6, line) // the VM calls the iterator above the three
	f.loop(line, [3]string{"(for generator)", "(for state)", "(for control)"}, func(top, test, end *label) {
		f.jump(lua.OP_JMP, 0, test, line)
		f.bind(top)
		f.body(s.Stmts, end, line, s.Names...)
		f.bind(test)
		f.emit(lua.OP_TFORLOOP, base, 0, len(s.Names), line)
		f.jump(lua.OP_JMP, 0, top, line)
	})
}

// loop wraps a for loop in the scope of its hidden locals.
func (f *function) loop(line int, hidden [3]string, inside func(top, test, end *label)) {
	f.openBlock(nil)
	for _, name := range hidden {
		f.declare(name, line)
	}
	end := new(label)
	inside(new(label), new(label), end)
	f.bind(end)
	f.closeBlock(line)
}
