package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/skhost/skhost/luaapi/interp/number"
)

// all asks a call or "..." for every value that it has. The VM's operands
// count values from one, and take zero for all.
const all = -1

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

func isMultiple(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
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

func (f *function) localRegister(e ast.Expr) (int, bool) {
	if name, ok := e.(*ast.IdentExpr); ok {
		if v := f.resolve(name.Value); v != nil && v.owner == f {
			return v.register, true
		}
	}
	return 0, false
}

// push evaluates e into a new register.
func (f *function) push(e ast.Expr) int {
	r := f.free
	f.evaluate(e, r)
	f.reserve(r+1, e.Line())
	return r
}

// register returns a register that holds e: a local's own, or a new one.
func (f *function) register(e ast.Expr) int {
	if r, ok := f.localRegister(e); ok {
		return r
	}
	return f.push(e)
}

// operand returns a register or a constant that holds e.
func (f *function) operand(e ast.Expr) int {
	if v, ok := constant(e); ok {
		return f.constantOperand(v, e.Line())
	}
	return f.register(e)
}

func (f *function) constantOperand(v lua.LValue, line int) int {
	if i := f.pool.add(v, false); 0 <= i && i < constantBit {
		return i | constantBit
	}
	return f.pushConstant(v, line)
}

func (f *function) pushConstant(v lua.LValue, line int) int {
	r := f.free
	f.reserve(r+1, line)
	f.loadConstant(r, v, line)
	return r
}

// pushMultiple evaluates a call or "..." into want new registers.
func (f *function) pushMultiple(e ast.Expr, want int) {
	first := f.free
	if call, ok := e.(*ast.FuncCallExpr); ok {
		f.call(call, lua.OP_CALL, want)
	} else if f.isVararg {
		f.emit(lua.OP_VARARG, first, want+1, 0, e.Line())
	} else {
		fail(e.Line(), "cannot use '...' outside a vararg function")
	}
	f.reserve(first+max(want, 0), e.Line())
}

// pushList evaluates a list into exactly want new registers.
func (f *function) pushList(list []ast.Expr, want, line int) {
	end := f.free + want
	for i, e := range list {
		if i == len(list)-1 && isMultiple(e) {
			f.pushMultiple(e, max(0, end-f.free))
		} else {
			f.push(e)
		}
	}
	if f.free < end {
		f.emit(lua.OP_LOADNIL, f.free, end-1, 0, line)
	}
	f.reserve(end, line)
}

// pushAll evaluates a list with all the values of its last item. It returns how
// many values there are from register first up, or all if only the VM can tell.
func (f *function) pushAll(list []ast.Expr, first int) int {
	for i, e := range list {
		if i == len(list)-1 && isMultiple(e) {
			f.pushMultiple(e, all)
			return all
		}
		f.push(e)
	}
	return f.free - first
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
	case *trimmingLength:
		f.trimmingLength(e)
		f.move(to, top, line)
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
		f.operator(modulo, to, e.Line(), e.Lhs, e.Rhs)
		return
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
// long chain such as a%b%c needs few registers.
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

// logical evaluates "and" or "or" into the first free register.
func (f *function) logical(e *ast.LogicalOpExpr) {
	var right, end label
	r, left, isOr := f.free, e.Lhs, e.Operator == "or"
	if and, ok := left.(*ast.LogicalOpExpr); ok && isOr && and.Operator == "and" {
		f.branch(and.Lhs, false, &right) // in "a and b or c", a is never the result
		left = and.Rhs
	}
	f.push(left)
	f.free = r
	f.emit(lua.OP_TEST, r, 0, flag(isOr), e.Line())
	f.jump(lua.OP_JMP, 0, &end, e.Line())
	f.bind(&right)
	f.push(e.Rhs)
	f.bind(&end)
}

// branch jumps if the truth of e is when, and else falls through.
func (f *function) branch(expr ast.Expr, when bool, to *label) {
	line, top := expr.Line(), f.free
	f.descend(line)
	defer func() { f.free = top; f.nesting-- }()
	if v, ok := constant(expr); ok {
		if lua.LVAsBool(v) == when {
			f.jump(lua.OP_JMP, 0, to, line)
		}
		return
	}
	switch e := expr.(type) {
	case *ast.UnaryNotOpExpr:
		f.branch(e.Expr, !when, to)
		return
	case *ast.LogicalOpExpr:
		var past label
		if decides := e.Operator == "or"; decides == when {
			f.branch(e.Lhs, when, to)
		} else {
			f.branch(e.Lhs, decides, &past)
		}
		f.branch(e.Rhs, when, to)
		f.bind(&past)
		return
	case *ast.RelationalOpExpr:
		a, b := f.operand(e.Lhs), f.operand(e.Rhs)
		op := lua.OP_EQ
		switch e.Operator {
		case "~=":
			when = !when
		case "<":
			op = lua.OP_LT
		case "<=":
			op = lua.OP_LE
		case ">":
			op, a, b = lua.OP_LT, b, a
		case ">=":
			op, a, b = lua.OP_LE, b, a
		}
		f.emit(op, flag(when), a, b, line)
	default:
		f.emit(lua.OP_TEST, f.register(e), 0, flag(when), line)
	}
	f.jump(lua.OP_JMP, 0, to, line)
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
	if len(e.Fields) == 0 {
		items, fields = 4, 1 // with no hint, the first store makes room for 32
	}
	f.code[create] = encode(lua.OP_NEWTABLE, table, min(items, maxOperand), min(fields, maxOperand))
}
