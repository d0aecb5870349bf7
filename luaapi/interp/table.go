package interp

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/vm"
)

func (s *State) openTable() {
	s.library("table", []function{
		{"concat", tableConcat},
		{"getn", func(l *lua.LState) int { return push(l, lua.LNumber(tableArg(l, 1).Len())) }},
		{"insert", tableInsert},
		{"maxn", tableMaxn},
		{"move", tableMove},
		{"pack", tablePack},
		{"remove", tableRemove},
		{"sort", tableSort},
		{"unpack", tableUnpack},
	})
}

// RawGet is Lua's rawget. Unlike t.RawGet, it finds a whole number far past the end of the list.
func RawGet(t *lua.LTable, key lua.LValue) lua.LValue { return vm.Get(t, key) }

// RawSet is Lua's rawset, for a key that is neither nil nor NaN. Use it in place of t.RawSet
// for a key that a script chose: gopher-lua would make an array that reaches up to a number.
func RawSet(t *lua.LTable, key, value lua.LValue) { vm.Set(t, key, value) }

// checkContextAt looks at the context now and then in a loop over i.
func checkContextAt(l *lua.LState, i int) {
	if i&0xffff == 0 {
		checkContext(l)
	}
}

func tableConcat(l *lua.LState) int {
	t, separator := tableArg(l, 1), optional(l, 2, stringArg, "")
	first, last := optional(l, 3, intArg, 1), optional(l, 4, intArg, t.Len())
	var out strings.Builder
	for i := first; i <= last; i++ {
		text, ok := asString(vm.GetInt(t, i))
		if !ok {
			l.RaiseError("invalid value (%s) at index %d in table for 'concat'", vm.GetInt(t, i).Type(), i)
		}
		if i > first {
			write(l, &out, separator)
		}
		write(l, &out, text)
	}
	return push(l, lua.LString(out.String()))
}

func tableInsert(l *lua.LState) int {
	t := tableArg(l, 1)
	n := t.Len()
	switch l.GetTop() {
	case 2:
		vm.SetInt(t, n+1, l.Get(2))
	case 3:
		at := intArg(l, 2)
		if at < 1 {
			argError(l, 2, "position out of bounds")
		}
		vm.Insert(t, at, l.Get(3))
	default:
		l.RaiseError("wrong number of arguments to 'insert'")
	}
	return 0
}

func tableRemove(l *lua.LState) int {
	t := tableArg(l, 1)
	n := t.Len()
	at := optional(l, 2, intArg, n)
	if at < 1 || at > n {
		return 0
	}
	return push(l, vm.Remove(t, at))
}

func tableMaxn(l *lua.LState) int {
	most := lua.LNumber(0)
	tableArg(l, 1).ForEach(func(key, _ lua.LValue) {
		if n, ok := key.(lua.LNumber); ok {
			most = max(most, n)
		}
	})
	return push(l, most)
}

func tableMove(l *lua.LState) int {
	from, first, last, target := tableArg(l, 1), intArg(l, 2), intArg(l, 3), intArg(l, 4)
	to := optional(l, 5, tableArg, from)
	for n := 0; n <= last-first; n++ {
		checkContextAt(l, n)
		i := n
		if to == from && target > first {
			i = last - first - n
		}
		vm.SetInt(to, target+i, vm.GetInt(from, first+i))
	}
	return push(l, to)
}

func tablePack(l *lua.LState) int {
	n := l.GetTop()
	t := l.CreateTable(n, 1)
	vm.SetList(t, 0, values(l, 1))
	t.RawSetString("n", lua.LNumber(n))
	return push(l, t)
}

func tableUnpack(l *lua.LState) int {
	t, first := tableArg(l, 1), optional(l, 2, intArg, 1)
	return pushEach(l, optional(l, 3, intArg, t.Len())-first+1, func(i int) lua.LValue { return vm.GetInt(t, first+i) })
}

// tableSort sorts a copy, so a comparison that fails leaves the table as it was.
func tableSort(l *lua.LState) int {
	t := tableArg(l, 1)
	q := quicksort{L: l, before: optional(l, 2, functionArg, nil), items: make([]lua.LValue, t.Len())}
	for i := range q.items {
		q.items[i] = t.RawGetInt(i + 1)
	}
	q.sort(0, len(q.items)-1)
	for i, v := range q.items {
		vm.SetInt(t, i+1, v)
	}
	return 0
}

// quicksort takes the median of three as its pivot. That leaves equal items in
// the order that PUC Lua 5.1 does, and notices the same bad order functions,
// where the slices package would do neither.
type quicksort struct {
	L      *lua.LState
	before *lua.LFunction
	items  []lua.LValue
	steps  int
}

func (q *quicksort) less(a, b lua.LValue) bool {
	q.steps++
	checkContextAt(q.L, q.steps)
	if q.before != nil {
		return lua.LVAsBool(call(q.L, q.before, a, b))
	}
	if x, ok := a.(lua.LString); ok {
		if y, ok := b.(lua.LString); ok {
			return x < y
		}
	}
	return q.L.LessThan(a, b)
}

func (q *quicksort) swap(i, j int) { q.items[i], q.items[j] = q.items[j], q.items[i] }

// order swaps two items if the later belongs first, and reports that.
func (q *quicksort) order(i, j int) bool {
	wrong := q.less(q.items[j], q.items[i])
	if wrong {
		q.swap(i, j)
	}
	return wrong
}

func (q *quicksort) sort(low, high int) {
	for low < high {
		middle := (low + high) / 2
		if q.order(low, high); middle > low && !q.order(low, middle) {
			q.order(middle, high)
		}
		if high-low < 3 {
			return
		}
		// Recursing into the smaller side keeps the depth logarithmic.
		if at := q.partition(low, middle, high); at-low < high-at {
			q.sort(low, at-1)
			low = at + 1
		} else {
			q.sort(at+1, high)
			high = at - 1
		}
	}
}

// partition returns the final place of the pivot, which starts in the middle.
func (q *quicksort) partition(low, middle, high int) int {
	pivot := q.items[middle]
	q.swap(middle, high-1)
	for i, j := low+1, high-2; ; i, j = i+1, j-1 {
		for ; q.less(q.items[i], pivot); i++ {
			q.check(i <= high && i+1 < len(q.items))
		}
		for ; q.less(pivot, q.items[j]); j-- {
			q.check(j >= low && j > 0)
		}
		if j < i {
			q.swap(high-1, i)
			return i
		}
		q.swap(i, j)
		q.check(j > 0)
	}
}

func (q *quicksort) check(inBounds bool) {
	if !inBounds {
		q.L.RaiseError("invalid order function for sorting")
	}
}
