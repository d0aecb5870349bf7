package vm

import lua "github.com/yuin/gopher-lua"

// deepestPause bounds the frames that Pause looks through.
const deepestPause = 64

// Pause is for a Go function that is about to return no results. If only plain calls of Lua functions
// led to it, the outermost Call on l will return with those still in progress, and Pause reports true.
func (m *Machine) Pause(l *lua.LState) bool {
	caller := threadOf(l).currentFrame.Parent
	if caller == nil || caller.Idx >= deepestPause {
		return false
	}
	for f := caller; f != nil; f = f.Parent {
		if f.Fn.IsG || int(f.Fn.Proto.Code[f.Pc-1]>>26) != lua.OP_CALL {
			return false
		}
	}
	m.pausing = true
	return true
}

// Resume goes on with the Call that Pause ended, as if the Go function had returned results.
func (m *Machine) Resume(l *lua.LState, results []lua.LValue) {
	th := threadOf(l)
	f := th.currentFrame
	call := f.Fn.Proto.Code[f.Pc-1]
	first, wanted := int(call>>18)&0xff, int(call>>9)&0x1ff-1
	l.SetTop(first)
	for _, v := range results {
		l.Push(v)
	}
	if wanted >= 0 {
		l.SetTop(first + wanted)
	}
	m.run(l, nil)
}
