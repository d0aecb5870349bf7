package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/skhost/skhost/luaapi/interp/internal/number"
)

func constant(e ast.Expr) (lua.LValue, bool) {
	switch e := e.(type) {
	case *ast.NilExpr:
		return lua.LNil, true
	case *ast.TrueExpr:
		return lua.LTrue, true
	case *ast.FalseExpr:
		return lua.LFalse, true
	case *ast.StringExpr:
		return lua.LString(e.Value), true
	case *ast.NumberExpr:
		n, _ := number.Parse(e.Value) // mend has checked it
		return lua.LNumber(n), true
	case *ast.UnaryMinusOpExpr:
		if digits, ok := e.Expr.(*ast.NumberExpr); ok {
			n, _ := number.Parse(digits.Value)
			return lua.LNumber(-n), true
		}
	}
	return nil, false
}

// isNumeric reports whether e gives a number, short of a metamethod.
func isNumeric(e ast.Expr) bool {
	switch e.(type) {
	case *ast.NumberExpr, *ast.ArithmeticOpExpr, *ast.UnaryMinusOpExpr, *ast.UnaryLenOpExpr:
		return true
	}
	return false
}

// keyed picks the quicker opcode where a key is a string constant.
func keyed(key ast.Expr, general, forString int) int {
	if _, ok := key.(*ast.StringExpr); ok {
		return forString
	}
	return general
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// evaluate puts one value of e in a register: a local's, which only the last
// instruction may write, or the first free one.
func (f *function) evaluate(expr ast.Expr, to int) {
	line, top := expr.Line(), f.free
	f.descend(line)
	defer func() { f.free = top; f.nesting-- }()
	if v, ok := constant(expr); ok {
		f.loadConstant(to, v, line)
		return
	}
	switch e := expr.(type) {
	case *ast.IdentExpr:
		switch v := f.resolve(e.Value); {
		case v == nil:
			f.emit(lua.OP_GETGLOBAL, to, f.pool.add(lua.LString(e.Value), true), 0, line)
		case v.owner == f:
			f.move(to, v.register, line)
		default:
			f.emit(lua.OP_GETUPVAL, to, f.upvalue(v, line), 0, line)
		}
	case *ast.AttrGetExpr:
		table, key := f.register(e.Object), f.operand(e.Key)
		f.note(f.emit(keyed(e.Key, lua.OP_GETTABLE, lua.OP_GETTABLEKS), to, table, key, e.Key.Line()), e.Object)
	case *ast.ArithmeticOpExpr:
		f.arithmetic(e, to)
	case *ast.UnaryMinusOpExpr:
		f.note(f.emit(lua.OP_UNM, to, f.register(e.Expr), 0, line), e.Expr)
	case *ast.UnaryLenOpExpr:
		f.note(f.emit(lua.OP_LEN, to, f.register(e.Expr), 0, line), e.Expr)
	case *ast.UnaryNotOpExpr:
		f.emit(lua.OP_NOT, to, f.register(e.Expr), 0, line)
	case *ast.RelationalOpExpr:
		var yes label
		f.branch(e, true, &yes)
		f.emit(lua.OP_LOADBOOL, to, 0, 1, line)
		f.bind(&yes)
		f.emit(lua.OP_LOADBOOL, to, 1, 0, line)
	case *ast.FunctionExpr:
		f.closure(e, to, false)
	case *ast.StringConcatOpExpr:
		f.operator(concatenate, to, line, concatOperands(e)...)
	case *ast.LogicalOpExpr:
		f.logical(e)
		f.move(to, top, line)
	case *ast.TableExpr:
		f.table(e)
		f.move(to, top, line)
	default:
		f.pushMultiple(e, 1)
		f.move(to, top, line)
	}
}

func (f *function) arithmetic(e *ast.ArithmeticOpExpr, to int) {
	op := 0
	switch e.Operator {
	case "+":
		op = lua.OP_ADD
	case "-":
		op = lua.OP_SUB
	case "*":
		op = lua.OP_MUL
	case "^":
		f.operator(power, to, e.Line(), e.Lhs, e.Rhs)
		return
	case "%":
		op = lua.OP_MOD
	case "/":
		if left, ok := e.Lhs.(*ast.ArithmeticOpExpr); ok {
			if name, ok := left.Rhs.(*ast.IdentExpr); ok && name.Value == floorDivision {
				f.operator(floorDivide, to, e.Line(), left.Lhs, e.Rhs)
				return
			}
		}
		op = lua.OP_DIV
	}
	f.note(f.emit(op, to, f.operand(e.Lhs), f.operand(e.Rhs), e.Rhs.Line()), e.Lhs, e.Rhs)
}

// concatOperands flattens a..b..c, which associates to the right.
func concatOperands(e *ast.StringConcatOpExpr) []ast.Expr {
	operands := []ast.Expr{e.Lhs}
	for {
		next, ok := e.Rhs.(*ast.StringConcatOpExpr)
		if !ok {
			return append(operands, e.Rhs)
		}
		operands, e = append(operands, next.Lhs), next
	}
}

// operator calls a Go function in place of an instruction of the VM. The first
// operand is evaluated in the function's register and then moved up, so that a
// long chain such as a//b//c needs few registers.
func (f *function) operator(fn *lua.LFunction, to, line int, operands ...ast.Expr) {
	base := f.free
	first := f.register(operands[0])
	f.reserve(base+2, line)
	f.move(base+1, first, line)
	f.loadConstant(base, fn, line)
	for _, e := range operands[1:] {
		f.push(e)
	}
	f.note(f.emit(lua.OP_CALL, base, len(operands)+1, 2, line), operands...)
	f.move(to, base, line)
}

// methodLine returns the line of the next ":name". The parser gives a whole
// chain of calls the line where it begins.
func (c *chunk) methodLine() int {
	line := c.methodLines[0]
	c.methodLines = c.methodLines[1:]
	return line
}

// call leaves want results from the first free register up.
func (f *function) call(e *ast.FuncCallExpr, op, want int) {
	base, line := f.free, e.Line()
	var callee Operand
	if e.Func == nil {
		receiver := f.register(e.Receiver)
		line, callee = f.methodLine(), Operand{"method", e.Method}
		f.note(f.emit(lua.OP_SELF, base, receiver, f.constantOperand(lua.LString(e.Method), line), line), e.Receiver)
		f.reserve(base+2, line)
	} else {
		f.push(e.Func)
		callee = f.describe(e.Func)
		if field, ok := e.Func.(*ast.AttrGetExpr); ok {
			line = field.Key.Line()
		}
	}
	pc := f.emit(op, base, f.pushAll(e.Args, base+1)+1, want+1, line)
	if callee.Name != "" {
		f.notes = append(f.notes, note{pc, 0, callee})
		f.debugCalls = append(f.debugCalls, lua.DbgCall{Name: callee.Name, Pc: pc})
	}
	f.free = base
}

func (f *function) closure(e *ast.FunctionExpr, to int, isMethod bool) {
	line := e.Line()
	inner := f.function(f, e, isMethod)
	if len(f.protos) > maxWide {
		fail(line, "function holds too many functions")
	}
	f.emit(lua.OP_CLOSURE, to, len(f.protos), 0, line)
	f.protos = append(f.protos, inner.finish(e))
	for _, v := range inner.upvalues {
		if v.owner == f {
			f.emit(lua.OP_MOVE, 0, v.register, 0, line)
		} else {
			f.emit(lua.OP_GETUPVAL, 0, f.upvalue(v, line), 0, line)
		}
	}
}

// table evaluates a constructor into the first free register.
func (f *function) table(e *ast.TableExpr) {
	table, line := f.free, e.Line()
	f.reserve(table+1, line)
	create := f.emit(lua.OP_NEWTABLE, table, 0, 0, line)
	items, fields, batch := 0, 0, 1
	flush := func(count int) {
		if batch <= maxOperand {
			f.emit(lua.OP_SETLIST, table, count, batch, line)
		} else {
			f.emit(lua.OP_SETLIST, table, count, 0, line)
			f.emit(0, 0, batch, 0, line) // read as a plain number
		}
		batch, f.free = batch+1, table+1
	}
	for i, field := range e.Fields {
		switch top := f.free; {
		case field.Key != nil:
			f.emit(keyed(field.Key, lua.OP_SETTABLE, lua.OP_SETTABLEKS), table, f.operand(field.Key), f.operand(field.Value), field.Value.Line())
			f.free, fields = top, fields+1
		case i == len(e.Fields)-1 && isMultiple(field.Value):
			f.pushMultiple(field.Value, all)
			flush(0)
			items += 4
		default:
			f.push(field.Value)
			if items++; f.free-table > lua.FieldsPerFlush {
				flush(lua.FieldsPerFlush)
			}
		}
	}
	if f.free > table+1 {
		flush(f.free - table - 1)
	}
	f.code[create] = encode(lua.OP_NEWTABLE, table, min(items, maxOperand), min(fields, maxOperand))
}
