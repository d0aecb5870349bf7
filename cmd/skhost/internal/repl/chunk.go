package repl

import (
	"context"
	"errors"
	"io"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
)

// read returns a command, or as many lines as make a chunk. Ctrl-C starts it afresh.
func (r *REPL) read(ctx context.Context) (chunk, error) {
	const longBlock = 32 // lines, past which compiling after each would take too long
	var lines []string
	nesting := new(interp.Nesting)
	for {
		prompt := "> "
		if lines != nil {
			prompt = ">> "
		}
		line, err := r.input.readLine(ctx, prompt)
		switch {
		case errors.Is(err, errInterrupted):
			lines, nesting = nil, new(interp.Nesting)
			continue
		case errors.Is(err, io.EOF) && lines != nil:
			return r.compile(strings.Join(lines, "\n")), nil // to be told what it lacks
		case err != nil:
			return chunk{}, err
		case lines == nil && strings.TrimSpace(line) == "":
			continue
		}
		if lines = append(lines, line); nesting.Add(line) && len(lines) > longBlock {
			continue
		}
		if c := r.compile(strings.Join(lines, "\n")); !incomplete(c.err) {
			return c, nil
		}
	}
}

func incomplete(err error) bool {
	syntax, ok := errors.AsType[*interp.Error](err)
	return ok && syntax.Incomplete
}

// A chunk is input, compiled unless it is a command or has an err.
type chunk struct {
	*lua.LFunction
	typed  string
	source string // without the "=" or "return" before an expression
	err    error
}

// compile takes input for a list of expressions if it can, and else for statements.
func (r *REPL) compile(typed string) chunk {
	if isCommand(typed) {
		return chunk{typed: typed}
	}
	expression := strings.TrimPrefix(strings.TrimSpace(typed), "=")
	if rest, ok := strings.CutPrefix(expression, "return "); ok {
		expression = rest
	}
	fn, asExpression := r.session.Load(chunkName, "return "+expression)
	if asExpression == nil {
		return chunk{fn, typed, expression, nil}
	}
	fn, err := r.session.Load(chunkName, typed)
	if err != nil && incomplete(asExpression) {
		err = asExpression
	}
	return chunk{fn, typed, typed, err}
}
