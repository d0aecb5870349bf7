package vm

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// SetList stores items, nil or not, in the array after index offset, as a constructor does.
func SetList(list *lua.LTable, offset int, items []lua.LValue) {
	if len(items) == 0 {
		return
	}
	t := tableOf(list)
	t.extend(offset + len(items))
	copy(t.array[offset:], items)
	delete(t.k2i, arrayStart)
	t.trim()
}

// Insert is table.insert, for a position from 1 up.
func Insert(list *lua.LTable, at int, value lua.LValue) {
	t, n := tableOf(list), list.Len()
	if at > n {
		SetInt(list, at, value)
		return
	}
	t.extend(n + 1)
	copy(t.array[at:n+1], t.array[at-1:n])
	t.array[at-1] = value
	delete(t.k2i, arrayStart)
}

// Remove is table.remove, for a position from 1 to the length.
func Remove(list *lua.LTable, at int) lua.LValue {
	t, n := tableOf(list), list.Len()
	value := t.array[at-1]
	if at == 1 && n > smallIndex { // a long queue moves nothing
		t.array[0], t.array = nil, t.array[1:]
		if n&(n-1) == 0 {
			t.array = slices.Clone(t.array) // to let go of the slots before it
		}
	} else {
		t.array = slices.Delete(t.array, at-1, at)
	}
	delete(t.k2i, arrayStart)
	t.trim()
	return value
}
