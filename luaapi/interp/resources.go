package interp

import (
	"runtime/metrics"
	"weak"
)

// resources tracks what must be released both when the State closes and when
// Lua lets go of the handle H, as it does with io.open(name):read "a".
type resources[R comparable, H any] struct {
	handles map[R]weak.Pointer[H]
	added   int
	sweptAt uint64 // the count of garbage collections
}

// add tracks r. After a garbage collection it soon releases the orphans.
func (t *resources[R, H]) add(r R, handle *H, release func(R)) {
	if t.handles == nil {
		t.handles = map[R]weak.Pointer[H]{}
	}
	if t.added++; t.added%32 == 0 {
		if cycles := runtimeMetric("/gc/cycles/total:gc-cycles"); cycles != t.sweptAt {
			t.sweptAt = cycles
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

func runtimeMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
