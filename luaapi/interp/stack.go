package interp

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Frame is one call in progress.
type Frame struct {
	File string // the name given to the loader; "" for a Go function
	Line int    // the line that is running
	Name string // what the caller called the function, if known
	// Defined is the line where the function begins; 0 for a main chunk.
	Defined int
}

// framesPerThread bounds a listing: gopher-lua takes time n to reach frame n.
const framesPerThread = 200

// Stack returns the calls in progress, innermost first, across protected calls
// and coroutines. Of each of those it lists the innermost 200 calls. A function
// that ended in a tail call is no longer in progress. In a task, the calls that
// started it come last.
func (s *State) Stack() []Frame {
	var frames []Frame
	for co := s.running; co != nil; co = co.resumer {
		frames = append(frames, co.stack()...)
	}
	return append(frames, s.task.origin...)
}

func (co *coroutine) stack() []Frame {
	var frames []Frame
	for _, th := range slices.Backward(co.threads) {
		frames = appendFrames(frames, th, framesPerThread)
	}
	return frames
}

func appendFrames(frames []Frame, th *lua.LState, limit int) []Frame {
	for a := range activations(th) {
		frames = append(frames, a.frame())
		if limit--; limit == 0 {
			break
		}
	}
	return frames
}

func innermostLua(frames []Frame) Frame {
	for _, f := range frames {
		if f.File != "" {
			return f
		}
	}
	return Frame{}
}

// where returns "file:line: " for the innermost Lua function.
func (s *State) where() string {
	at := innermostLua(s.Stack())
	return position(at.File, at.Line)
}

// activation is a frame on one of gopher-lua's threads.
type activation struct {
	th        *lua.LState
	debug     *lua.Debug
	fn        *lua.LFunction
	pc        int // the instruction that is running
	tailCalls int // how many callers this frame has replaced
}

// activations yields the frames of th, innermost first.
func activations(th *lua.LState) iter.Seq[activation] {
	return func(yield func(activation) bool) {
		for level := 0; ; level++ {
			debug, ok := th.GetStack(level)
			if !ok {
				return
			}
			fn, _ := th.GetInfo("f", debug, lua.LNil)
			a := activation{th: th, debug: debug, fn: fn.(*lua.LFunction)}
			if a.fn.IsG && a.fn.Env == nil {
				continue // an operator that the compiler turned into a call
			}
			if !a.fn.IsG {
				// gopher-lua exports neither number. They are only read.
				frame := reflect.ValueOf(debug).Elem().FieldByName("frame").Elem()
				a.pc = max(0, int(frame.FieldByName("Pc").Int())-1)
				a.tailCalls = int(frame.FieldByName("TailCall").Int())
				level += a.tailCalls
			}
			if !yield(a) {
				return
			}
		}
	}
}

func (a activation) frame() Frame {
	var f Frame
	if _, err := a.th.GetInfo("n", a.debug, lua.LNil); err == nil && !strings.ContainsAny(a.debug.Name, "<(? ") {
		f.Name = a.debug.Name
	}
	if a.fn != nil && !a.fn.IsG {
		p := a.fn.Proto
		f.File, f.Line, f.Defined = p.SourceName, p.DbgSourcePositions[a.pc], p.LineDefined
	}
	return f
}

// level returns the frame that Lua's error and debug functions know by that
// number, where 0 is the Go function that asks. As in PUC Lua, a caller lost
// to a tail call keeps its number; its activation has no function.
func (co *coroutine) level(n int) (activation, bool) {
	for _, th := range slices.Backward(co.threads) {
		for a := range activations(th) {
			if n == 0 {
				return a, true
			}
			if n -= 1 + a.tailCalls; n < 0 {
				return activation{}, true
			}
		}
	}
	return activation{}, false
}

func traceback(frames []Frame) string {
	const head, tail = 12, 10
	var b strings.Builder
	b.WriteString("stack traceback:")
	for i, f := range frames {
		if i >= head && i < len(frames)-tail {
			if i == head {
				b.WriteString("\n\t...")
			}
			continue
		}
		b.WriteString("\n\t")
		if f.File == "" {
			b.WriteString("[Go]: ")
		}
		b.WriteString(position(f.File, f.Line))
		switch {
		case f.Name != "":
			fmt.Fprintf(&b, "in function '%s'", f.Name)
		case f.File == "":
			b.WriteString("?")
		case f.Defined == 0:
			b.WriteString("in main chunk")
		default:
			fmt.Fprintf(&b, "in function <%s:%d>", f.File, f.Defined)
		}
	}
	return b.String()
}
