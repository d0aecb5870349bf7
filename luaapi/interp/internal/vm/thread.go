package vm

import (
	"context"
	"iter"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// A Machine runs the threads of one Lua state.
type Machine struct {
	// NextFunction and IpairsStep are the iterators whose work a for loop does without calling them.
	NextFunction, IpairsStep *lua.LFunction

	stockLoop, loop func(*lua.LState, *frame)
	numbers         *[32]float64 // room for results
	boxed           uint         // how many there have been
	pausing         bool
}

// The room that a thread starts with, and the most values that it can hold.
const (
	firstSegments = 4
	firstValues   = 64
	maxValues     = 1 << 20
)

// New returns a machine, and its state with no libraries. It fails if gopher-lua is of a version that does not fit.
func New() (*Machine, *lua.LState, error) {
	l := lua.NewState(lua.Options{SkipOpenLibs: true, MinimizeStackMemory: true, CallStackSize: firstSegments * lua.FramesPerSegment,
		RegistrySize: 128, RegistryGrowStep: 4096, RegistryMaxSize: maxValues})
	if err := check(l); err != nil {
		return nil, nil, err
	}
	l.G.MainThread, l.G.CurrentThread = l, l
	m := &Machine{stockLoop: threadOf(l).mainLoop}
	m.loop = m.run
	return m, l, nil
}

// NewThread returns an empty thread of a state from New. gopher-lua's NewThread makes
// a second set of globals and drops it, which is most of the cost of a coroutine.
func NewThread(state *lua.LState) *lua.LState {
	th, reg := *threadOf(state), *threadOf(state).reg
	frames := &frameStack{segments: make([]*segment, firstSegments)}
	frames.segments[0] = new(segment)
	th.reg, reg.array, reg.top = &reg, make([]lua.LValue, firstValues), 0
	th.currentFrame, th.uvcache = nil, nil
	*pointerIn(&th.stack), *pointerIn(&reg.handler) = unsafe.Pointer(frames), unsafe.Pointer(&th)
	return (*lua.LState)(unsafe.Pointer(&th))
}

// SetDepth sets how deep the calls on an empty thread may go. It takes room for them as they come.
func SetDepth(l *lua.LState, frames int) {
	l.Options.CallStackSize = frames
	stack := threadOf(l).frames()
	stack.segments = stack.segments[:min(len(stack.segments), frames/lua.FramesPerSegment)]
}

// makeRoom is called at least once for each frame that is pushed.
func (th *thread) makeRoom() {
	if stack := th.frames(); th.currentFrame.Idx+2 >= len(stack.segments)*lua.FramesPerSegment {
		n := len(stack.segments)
		stack.segments = append(stack.segments, make([]*segment, min(n, th.Options.CallStackSize/lua.FramesPerSegment-n))...)
	}
}

// SetContext takes the place of l.SetContext, and has the machine run l.
func (m *Machine) SetContext(l *lua.LState, ctx context.Context) {
	th := threadOf(l)
	th.ctx, th.mainLoop = ctx, m.loop
}

// Reset empties a thread, whether its call returned or failed. It reports whether the thread is small enough to keep.
func Reset(l *lua.LState) bool {
	th := threadOf(l)
	for uv := th.uvcache; uv != nil; uv = uv.next {
		(*lua.Upvalue)(unsafe.Pointer(uv)).Close()
	}
	if th.currentFrame != nil {
		any(th.stack).(interface{ SetSp(int) }).SetSp(0)
	}
	clear(th.reg.array[:th.reg.top])
	th.uvcache, th.currentFrame, th.reg.top = nil, nil, 0
	return len(th.reg.array) < 1<<14
}

// A Frame is a call in progress on a thread. It is good until that call ends.
type Frame struct{ frame *frame }

// Frames yields the calls on l, innermost first.
func Frames(l *lua.LState) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		for f := threadOf(l).currentFrame; f != nil && yield(Frame{f}); {
			f = f.Parent
		}
	}
}

// Function returns the function that was called.
func (f Frame) Function() *lua.LFunction { return f.frame.Fn }

// Instruction returns the address of the instruction that is running.
func (f Frame) Instruction() int { return max(0, f.frame.Pc-1) }

// TailCalls returns how many callers the frame has replaced.
func (f Frame) TailCalls() int { return f.frame.TailCall }

// Debug returns the frame as gopher-lua's GetInfo and GetLocal take it.
func (f Frame) Debug() *lua.Debug {
	d := new(lua.Debug)
	(*debug)(unsafe.Pointer(d)).frame = f.frame
	return d
}

// zero is any number, for the type that an interface value of one holds.
var zero lua.LValue = lua.LNumber(0)

// box returns a number as a value, and -0 as 0, as gopher-lua does. Like that, it allocates room for many at once.
func (m *Machine) box(n lua.LNumber) lua.LValue {
	at := m.boxed % uint(len(m.numbers))
	if m.boxed++; at == 0 {
		m.numbers = new([32]float64)
	}
	m.numbers[at] = float64(n) + 0
	v := zero
	*pointerIn(&v) = unsafe.Pointer(&m.numbers[at])
	return v
}
