// Package compile turns Lua source into functions for gopher-lua's VM.
package compile

import (
	"errors"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// Error is a fault in the source.
type Error struct {
	Line       int
	Message    string
	Incomplete bool
}

func (e *Error) Error() string { return e.Message }

// Operand says where a value came from.
type Operand struct{ Kind, Name string }

// OperandAt describes an operand of an instruction.
func OperandAt(*lua.FunctionProto, int, int) Operand { return Operand{} }

// Chunk compiles source.
func Chunk(name, source string, _ *Scope) (*lua.LFunction, error) {
	stmts, err := parse.Parse(strings.NewReader(source), name)
	if e, ok := errors.AsType[*parse.Error](err); ok {
		return nil, &Error{e.Pos.Line, e.Message, e.Pos.Line == parse.EOF}
	}
	proto, err := lua.Compile(stmts, name)
	if err != nil {
		return nil, &Error{Message: err.Error()}
	}
	return &lua.LFunction{Proto: proto}, nil
}
