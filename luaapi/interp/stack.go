package interp

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/vm"
)

// Frame is one call in progress.
type Frame struct {
	File string // the name given to the loader; "" for a Go function
	Line int    // the line that is running
	Name string // what the caller called the function, if known
	// Defined is the line where the function begins; 0 for a main chunk.
	Defined int
}

// framesPerThread bounds a listing, which each error of sk and each traced step makes.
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
	if co.paused {
		frames = append(frames, Frame{Name: "yield"})
	}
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
	call      vm.Frame
	fn        *lua.LFunction
	pc        int // the instruction that is running
	tailCalls int // how many callers this frame has replaced
}

// activations yields the frames of th, innermost first.
func activations(th *lua.LState) iter.Seq[activation] {
	return func(yield func(activation) bool) {
		for call := range vm.Frames(th) {
			a := activation{th, call, call.Function(), call.Instruction(), call.TailCalls()}
			if a.fn.IsG && a.fn.Env == nil {
				continue // an operator that the compiler turned into a call
			}
			if !yield(a) {
				return
			}
		}
	}
}

// place returns the line that is running; the file is "" for a Go function.
func (a activation) place() (file string, line int) {
	if a.fn.IsG {
		return "", 0
	}
	return a.fn.Proto.SourceName, a.fn.Proto.DbgSourcePositions[a.pc]
}

func (a activation) frame() Frame {
	if a.fn == pausedYield {
		return Frame{Name: "yield"}
	}
	var f Frame
	debug := a.call.Debug()
	if _, err := a.th.GetInfo("n", debug, lua.LNil); err == nil && !strings.ContainsAny(debug.Name, "<(? ") {
		f.Name = debug.Name
	}
	if f.File, f.Line = a.place(); !a.fn.IsG {
		f.Defined = a.fn.Proto.LineDefined
	}
	return f
}

var pausedYield = &lua.LFunction{IsG: true}

// level returns the frame that Lua's error and debug functions know by that
// number, where 0 is the Go function that asks. As in PUC Lua, a caller lost
// to a tail call keeps its number; its activation has no function.
func (co *coroutine) level(n int) (activation, bool) {
	if co.paused { // yield has returned, so it has no frame
		if n--; n < 0 {
			return activation{fn: pausedYield}, true
		}
	}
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
