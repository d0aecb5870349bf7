// Package compile turns Lua source into functions for gopher-lua's VM.
//
// It mends the source text, parses it with gopher-lua's parser, and generates
// the code itself. gopher-lua's generator silently miscompiles multiple
// assignment (yuin/gopher-lua#440), goto, break, and some table constructors,
// calls and loops; TestUpstreamFaults in package interp lists the cases. It
// also keeps no names for error messages.
package compile

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// Error is a fault in the source.
type Error struct {
	Line       int
	Message    string
	Incomplete bool // more lines could mend it
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// fail abandons the compilation; Chunk recovers.
func fail(line int, format string, args ...any) {
	panic(&Error{Line: line, Message: fmt.Sprintf(format, args...)})
}

// chunk is what the functions of one source text share.
type chunk struct {
	name        string
	scope       *Scope
	kept        []*variable // the locals of scope that the chunk has used or declared
	methodLines []int       // the line of each ":name" not yet compiled
	nesting     int
}

// Chunk compiles source to a function whose Env the caller must set. With a
// scope, top-level locals live in that. The error is an [*Error].
func Chunk(name, source string, scope *Scope) (fn *lua.LFunction, err error) {
	defer func() {
		if p := recover(); p != nil {
			e, ok := p.(*Error)
			if !ok {
				panic(p)
			}
			fn, err = nil, e
		}
	}()
	text := mend(source)
	stmts, err := parse.Parse(strings.NewReader(text.String()), name)
	if err != nil {
		return nil, text.syntaxError(err)
	}
	main := &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: stmts}
	main.SetLastLine(text.line)
	f := (&chunk{name: name, scope: scope, methodLines: text.methodLines}).function(nil, main, false)
	fn = &lua.LFunction{Proto: f.finish(main)}
	for _, v := range f.upvalues {
		fn.Upvalues = append(fn.Upvalues, v.cell)
	}
	return fn, nil
}

func (m *mender) syntaxError(err error) *Error {
	e, ok := errors.AsType[*parse.Error](err)
	if !ok {
		return &Error{Line: m.line, Message: err.Error()}
	}
	if e.Pos.Line == parse.EOF {
		message := "unexpected end of input"
		if n := len(m.open); n > 0 {
			o := m.open[n-1]
			message = fmt.Sprintf("'%s' expected (to close '%s' at line %d) near <eof>", o.closer, o.token, o.line)
		}
		return &Error{Line: m.line, Message: message, Incomplete: true}
	}
	message := strings.ToLower(e.Message)
	switch {
	case message == "parse error":
		message = "'=' or a call expected"
	case e.Token == "" && message == "syntax error":
		return &Error{Line: e.Pos.Line, Message: message}
	}
	return &Error{Line: e.Pos.Line, Message: fmt.Sprintf("%s near '%.40s'", message, printable(e.Token))}
}

// printable keeps control bytes in the source out of a message.
func printable(text string) string {
	quoted := fmt.Sprintf("%q", text)
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(quoted[1 : len(quoted)-1])
}
