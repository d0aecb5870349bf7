package interp

import (
	"runtime"
	"runtime/debug"
	"weak"
)

// resources tracks what must be released both when the State closes and when
// Lua lets go of the handle H, as it does with io.open(name):read "a".
type resources[R comparable, H any] struct {
	handles map[R]weak.Pointer[H]
	added   int
	sweptAt int64 // the count of garbage collections
	limit   int   // how many more than fewResources there may be before one is forced
}

// A resource holds memory that the garbage collector does not count as free until the
// collection after its release, so left to itself it would let ever more pile up.
const (
	fewResources = keptIdle
	resourceSize = 16 << 10 // roughly, in bytes
)

// add tracks r. After a garbage collection it soon releases the orphans.
func (t *resources[R, H]) add(r R, handle *H, release func(R)) {
	if t.handles == nil {
		t.handles = map[R]weak.Pointer[H]{}
	}
	if t.added++; len(t.handles) >= fewResources+t.limit {
		runtime.GC()
		t.sweep(release)
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		t.limit = 2*len(t.handles) + max(0, int(stats.HeapAlloc/resourceSize)-fewResources) // so that collecting stays a fixed share
	} else if t.added%32 == 0 {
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

func (t *resources[R, H]) has(r R) bool {
	_, ok := t.handles[r]
	return ok
}

// remove stops tracking r, and reports whether it was tracked. Whatever
// releases r must call it.
func (t *resources[R, H]) remove(r R) bool {
	ok := t.has(r)
	delete(t.handles, r)
	return ok
}
