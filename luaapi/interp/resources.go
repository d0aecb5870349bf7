package interp

import (
	"runtime/debug"
	"weak"
)

// resources tracks what must be released both when the State closes and when
// Lua lets go of the handle H, as it does with io.open(name):read "a".
type resources[R comparable, H any] struct {
	handles map[R]weak.Pointer[H]
	added   int
	sweptAt int64 // the count of garbage collections
}

// add tracks r. After a garbage collection it soon releases the orphans.
func (t *resources[R, H]) add(r R, handle *H, release func(R)) {
	if t.handles == nil {
		t.handles = map[R]weak.Pointer[H]{}
	}
	if t.added++; t.added%32 == 0 {
		var stats debug.GCStats // linking runtime/metrics would slow every start
		if debug.ReadGCStats(&stats); stats.NumGC != t.sweptAt {
			t.sweptAt = stats.NumGC
			t.sweep(release)
		}
	}
	t.handles[r] = weak.Make(handle)
}

// sweep releases those whose handle the garbage collector has taken.
func (t *resources[R, H]) sweep(release func(R)) {
	for r, handle := range t.handles {
		if handle.Value() == nil {
			release(r)
		}
	}
}

// remove stops tracking r, and reports whether it was tracked. Whatever
// releases r must call it.
func (t *resources[R, H]) remove(r R) bool {
	_, ok := t.handles[r]
	delete(t.handles, r)
	return ok
}
