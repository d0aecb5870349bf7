package vm

import (
	"maps"
	"math"
	"slices"
	"sort"

	lua "github.com/yuin/gopher-lua"
)

// A table has an array, for the keys from 1 up, and a hash part: strdict for strings and dict
// for the rest. keys lists the hash part's keys in order, removed ones too, and k2i has the
// place of each there. The functions of this file keep these rules:
//
//   - The array does not end in nil, and dict holds no key from 1 to one past its end. So a
//     list without holes is all in the array, and gopher-lua's own methods are right for it.
//   - A whole number far past the array's end is in dict, where RawGet and RawGetInt miss it.
//     Next and ForEach find it.
//   - Keys change places only when one is added, which Lua forbids during a traversal.
const (
	// smallIndex is the highest key that always goes in the array.
	smallIndex = 128
	// widestGap is how far past its end a key may extend the array.
	widestGap = 32
	// leastDensity is the n of one slot in n that must be in use for an array to grow.
	leastDensity = 8
)

// What stands in keys for one that k2i has forgotten. Neither can be a key.
var (
	// skipped fills the start of keys and nothing else, so that a binary search finds its end.
	skipped            = (*lua.LNilType)(nil)
	moved   lua.LValue = lua.LNumber(math.NaN())
)

// arrayStart is a key of k2i alone. If it is there, the array is empty up to that index.
var arrayStart lua.LValue = (*lua.LTable)(nil)

// Get is Lua's rawget.
func Get(t *lua.LTable, key lua.LValue) lua.LValue { return tableOf(t).get(key) }

// GetInt is Get for a whole number.
func GetInt(t *lua.LTable, i int) lua.LValue {
	if array := tableOf(t).array; uint(i-1) < uint(len(array)) {
		return array[i-1]
	}
	return tableOf(t).getHashed(lua.LNumber(i))
}

func (t *table) get(key lua.LValue) lua.LValue {
	if n, ok := key.(lua.LNumber); ok {
		if i := int(n); uint(i-1) < uint(len(t.array)) && lua.LNumber(i) == n {
			return t.array[i-1]
		}
	}
	return t.getHashed(key)
}

func (t *table) getHashed(key lua.LValue) (v lua.LValue) {
	if name, ok := key.(lua.LString); ok {
		v = t.strdict[string(name)]
	} else if len(t.dict) > 0 {
		v = t.dict[key]
	}
	if v == nil {
		return lua.LNil
	}
	return v
}

// Set is Lua's rawset, for a key that is neither nil nor NaN.
func Set(t *lua.LTable, key, value lua.LValue) { tableOf(t).set(key, value) }

// SetInt is Set for a whole number.
func SetInt(t *lua.LTable, i int, value lua.LValue) {
	if !tableOf(t).setInArray(i, value) {
		tableOf(t).setHashed(lua.LNumber(i), value)
	}
}

// set returns false, and does nothing, if the key is nil or NaN.
func (t *table) set(key, value lua.LValue) bool {
	switch n := key.(type) {
	case lua.LNumber:
		if i := int(n); lua.LNumber(i) == n && t.setInArray(i, value) {
			return true
		} else if math.IsNaN(float64(n)) {
			return false
		}
	case *lua.LNilType:
		return false
	}
	t.setHashed(key, value)
	return true
}

func isNil(v lua.LValue) bool {
	_, yes := v.(*lua.LNilType)
	return yes
}

// setInArray returns false if the key belongs in the hash part.
func (t *table) setInArray(i int, value lua.LValue) bool {
	n := len(t.array)
	switch {
	case i < 1:
		return false
	case i <= n:
		if t.k2i != nil && isNil(t.array[i-1]) {
			delete(t.k2i, arrayStart)
		}
		if t.array[i-1] = value; i == n && isNil(value) {
			t.trim()
		}
		return true
	case isNil(value), i > max(n+widestGap, smallIndex), i > n+1 && len(t.dict) > 0 && t.dict[lua.LNumber(i)] != nil:
		return false
	case i > cap(t.array) && n > smallIndex && t.isSparse():
		t.spill()
		return t.setInArray(i, value)
	case i == n+1 && t.dict == nil:
		t.array = append(t.array, value)
	default:
		t.extend(i)
		t.array[i-1] = value
	}
	return true
}

// trim drops the nils that end the array, and the room that it no longer needs.
func (t *table) trim() {
	n := len(t.array)
	for n > 0 && isNil(t.array[n-1]) {
		n--
	}
	if t.array = t.array[:n]; cap(t.array) > smallIndex && n < cap(t.array)/4 {
		t.array = append(make([]lua.LValue, 0, 2*n), t.array...)
	}
	if t.k2i != nil && t.k2i[arrayStart] >= n {
		delete(t.k2i, arrayStart)
	}
}

// extend makes the array reach n, and then as far as the keys in dict follow on.
func (t *table) extend(n int) {
	for i := len(t.array) + 1; i <= n || len(t.dict) > 0; i++ {
		value := lua.LNil
		if t.dict != nil {
			key := lua.LNumber(i)
			if value = t.getHashed(key); i > n && isNil(value) {
				return
			}
			if at, known := t.k2i[key]; known {
				t.keys[at] = moved
				delete(t.k2i, key)
				t.remove(key)
			}
		}
		t.array = append(t.array, value)
	}
}

func (t *table) isSparse() bool {
	used := 0
	for _, v := range t.array {
		if isNil(v) {
			continue
		} else if used++; used*leastDensity >= len(t.array) {
			return false
		}
	}
	return true
}

// spill moves all that follows the array's first hole to the hash part, as for a queue whose head has moved on.
func (t *table) spill() {
	array, kept := t.array, slices.IndexFunc(t.array, isNil)
	t.array = append([]lua.LValue{}, array[:kept]...)
	delete(t.k2i, arrayStart)
	for i := kept; i < len(array); i++ {
		if !isNil(array[i]) {
			t.setHashed(lua.LNumber(i+1), array[i])
		}
	}
}

func (t *table) setHashed(key, value lua.LValue) {
	if isNil(value) {
		t.remove(key)
		return
	}
	before := t.hashed()
	if name, ok := key.(lua.LString); !ok {
		if t.dict == nil {
			t.dict = map[lua.LValue]lua.LValue{}
		}
		if t.dict[key] = value; t.array == nil {
			t.array = []lua.LValue{} // without one, gopher-lua's Next starts again after a whole number
		}
	} else {
		if t.strdict == nil {
			t.strdict = map[string]lua.LValue{}
		}
		t.strdict[string(name)] = value
	}
	if t.hashed() > before {
		t.list(key)
	}
}

// hashed counts the keys in the hash part.
func (t *table) hashed() int { return len(t.strdict) + len(t.dict) }

// fewRemoved is how many removed keys are not worth the work of forgetting them.
const fewRemoved = 16

// list gives a key that has just been added its place in the order.
func (t *table) list(key lua.LValue) {
	if t.keys == nil {
		t.keys, t.k2i = make([]lua.LValue, 0, 4), map[lua.LValue]int{}
	}
	known := false
	if len(t.keys) >= t.hashed() { // some have been removed, and this may be one
		_, known = t.k2i[key]
	}
	if !known {
		t.k2i[key], t.keys = len(t.keys), append(t.keys, key)
	}
	if len(t.keys) > 2*t.hashed()+fewRemoved {
		t.compact()
	}
}

func (t *table) remove(key lua.LValue) {
	if name, ok := key.(lua.LString); ok {
		delete(t.strdict, string(name))
	} else {
		delete(t.dict, key)
	}
	if len(t.keys) > fewRemoved && t.hashed() == 0 {
		t.strdict, t.dict, t.keys, t.k2i = nil, nil, nil, nil
	}
}

// compact forgets the removed keys. It makes new maps, since Go's never shrink.
func (t *table) compact() {
	keys, places := make([]lua.LValue, 0, t.hashed()), make(map[lua.LValue]int, t.hashed())
	for _, key := range t.keys {
		if !isNil(t.getHashed(key)) {
			places[key], keys = len(keys), append(keys, key)
		}
	}
	t.keys, t.k2i, t.strdict, t.dict = keys, places, fitted(t.strdict), fitted(t.dict)
}

func fitted[K comparable](old map[K]lua.LValue) map[K]lua.LValue {
	if len(old) == 0 {
		return nil
	}
	fresh := make(map[K]lua.LValue, len(old))
	maps.Copy(fresh, old)
	return fresh
}

// Next is Lua's next. The key is nil after the last.
func Next(t *lua.LTable, previous lua.LValue) (key, value lua.LValue) {
	index, key, value := tableOf(t).next(previous)
	if index > 0 {
		key = lua.LNumber(index)
	}
	return key, value
}

// next returns an index of the array, or else 0 and a key.
func (t *table) next(previous lua.LValue) (index int, key, value lua.LValue) {
	from, inArray := 0, isNil(previous)
	if inArray {
		from = t.firstInArray()
	} else if n, ok := previous.(lua.LNumber); ok {
		from = int(n)
		inArray = lua.LNumber(from) == n && 1 <= from && from <= len(t.array)
	}
	for i := from; inArray && i < len(t.array); i++ {
		if !isNil(t.array[i]) {
			return i + 1, nil, t.array[i]
		}
	}
	// A key that is not known was in the array, or was skipped, so all the hash part is still to come.
	at, known := 0, false
	if !inArray {
		at, known = t.k2i[previous]
	}
	if at++; !known {
		at = t.firstHashed()
	}
	for _, key := range t.keys[at:] {
		if value := t.getHashed(key); !isNil(value) {
			return 0, key, value
		}
	}
	return 0, lua.LNil, lua.LNil
}

// firstInArray counts the nils that begin the array. It remembers a long run, for a queue that next drains.
func (t *table) firstInArray() int {
	if len(t.array) == 0 || !isNil(t.array[0]) {
		return 0
	}
	at := t.k2i[arrayStart]
	for at < len(t.array) && isNil(t.array[at]) {
		at++
	}
	if at > widestGap {
		if t.keys == nil {
			t.keys, t.k2i = []lua.LValue{}, map[lua.LValue]int{}
		}
		t.k2i[arrayStart] = at
	}
	return at
}

// firstHashed returns the place of the first key in use, and forgets those before it.
func (t *table) firstHashed() int {
	at := sort.Search(len(t.keys), func(i int) bool { return t.keys[i] != lua.LValue(skipped) })
	for ; at < len(t.keys) && isNil(t.getHashed(t.keys[at])); at++ {
		delete(t.k2i, t.keys[at])
		t.keys[at] = skipped
	}
	return at
}
