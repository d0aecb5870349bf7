// Package vm puts a loop of our own in front of gopher-lua's virtual machine, for the
// threads that ask for it. The loop does moves, arithmetic, jumps and table access.
// gopher-lua does the rest: calls, returns, closures, varargs, metamethods and errors.
//
// gopher-lua keeps every whole-number key below 2^26 in an array that reaches up to it, and
// never forgets a key. It has no hook on a table, and calling Go for each store would double
// the cost of a loop. So this package, and no other, uses gopher-lua's private fields, through
// the copies of its types in this file. [New] compares them with the originals. Nothing here
// changes a variable of gopher-lua's, so other Lua states in the process are as they were.
package vm

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// instructions holds gopher-lua's code for each opcode. A result of 1 ends the loop.
//
//go:linkname instructions github.com/yuin/gopher-lua.jumpTable
var instructions [lua.OP_NOP + 1]func(l *lua.LState, instruction uint32, base *frame) int

// thread is lua.LState.
type thread struct {
	G       *lua.Global
	Parent  *lua.LState
	Env     *lua.LTable
	Panic   func(*lua.LState)
	Dead    bool
	Options lua.Options

	_            int32
	reg          *registry
	stack        interface{ notCallable() } // holds a pointer to a frameStack
	_            unsafe.Pointer
	currentFrame *frame
	_            bool
	uvcache      *upvalue // the open ones
	_            bool
	mainLoop     func(*lua.LState, *frame)
	ctx          context.Context
	_            func()
}

// registry holds the values of all a thread's frames. A call pushes above top.
type registry struct {
	array   []lua.LValue
	top     int
	_, _    int
	_       unsafe.Pointer
	handler interface{ notCallable() } // holds the thread
}

// frameStack is gopher-lua's autoGrowingCallFrameStack. It overflows at the end of segments.
type frameStack struct {
	segments []*segment
	_        uint16
	_        uint8
}

type segment struct{ _ [lua.FramesPerSegment]frame }

type frame struct {
	Idx       int
	Fn        *lua.LFunction
	Parent    *frame
	Pc        int
	_         int
	LocalBase int
	_, _, _   int
	TailCall  int
}

type upvalue struct {
	next *upvalue
	_    unsafe.Pointer
	_    int
	_    lua.LValue
	_    bool
}

type debug struct {
	frame      *frame
	_, _, _    string
	_, _, _, _ int
}

// table is lua.LTable. See table.go for what the fields hold.
type table struct {
	Metatable lua.LValue

	array   []lua.LValue
	dict    map[lua.LValue]lua.LValue
	strdict map[string]lua.LValue
	keys    []lua.LValue
	k2i     map[lua.LValue]int
}

// pointerIn returns the address of the pointer in an interface value.
func pointerIn[T any](value *T) *unsafe.Pointer {
	return &(*[2]unsafe.Pointer)(unsafe.Pointer(value))[1]
}

func (th *thread) frames() *frameStack { return (*frameStack)(*pointerIn(&th.stack)) }

func threadOf(l *lua.LState) *thread { return (*thread)(unsafe.Pointer(l)) }
func tableOf(t *lua.LTable) *table   { return (*table)(unsafe.Pointer(t)) }

// check fails if the program was built with a gopher-lua that this package does not fit.
func check(l *lua.LState) error {
	checking.Do(func() {
		seen := map[reflect.Type]bool{}
		fitted := fits(reflect.TypeFor[*thread](), reflect.TypeOf(l), seen) &&
			fits(reflect.TypeFor[*frameStack](), reflect.TypeOf(threadOf(l).stack), seen) &&
			fits(reflect.TypeFor[table](), reflect.TypeFor[lua.LTable](), seen) &&
			fits(reflect.TypeFor[debug](), reflect.TypeFor[lua.Debug](), seen)
		if !fitted || instructions[lua.OP_NOP] == nil {
			errMisfit = errors.New("skhost does not fit this version of gopher-lua; build with the version in skhost's go.mod")
		}
	})
	return errMisfit
}

var (
	checking  sync.Once
	errMisfit error
)

// fits reports whether a copy of a type has the original's shape, and its names where it has any.
func fits(copied, original reflect.Type, seen map[reflect.Type]bool) bool {
	switch kind := copied.Kind(); {
	case copied == original, seen[copied], kind == reflect.UnsafePointer && original.Kind() == reflect.Pointer:
		return true
	case kind != original.Kind(), copied.Size() != original.Size():
		return false
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array:
		return fits(copied.Elem(), original.Elem(), seen)
	case kind != reflect.Struct:
		return true
	}
	seen[copied] = true
	for i := range min(copied.NumField(), original.NumField()) {
		ours, theirs := copied.Field(i), original.Field(i)
		if ours.Name != "_" && ours.Name != theirs.Name || !fits(ours.Type, theirs.Type, seen) {
			return false
		}
	}
	return copied.NumField() == original.NumField()
}
