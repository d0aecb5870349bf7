package vm

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestLayout(t *testing.T) {
	if _, _, err := New(); err != nil {
		t.Fatal(err)
	}
	type swapped struct {
		Metatable     lua.LValue
		keys          []lua.LValue
		dict, strdict map[string]lua.LValue
		array         []lua.LValue
		k2i           map[lua.LValue]int
	}
	for _, copied := range []any{swapped{nil, nil, nil, nil, nil, nil}, struct{ Metatable lua.LValue }{}} {
		if fits(reflect.TypeOf(copied), reflect.TypeFor[lua.LTable](), map[reflect.Type]bool{}) {
			t.Errorf("%T fits a table", copied)
		}
	}
}

// model is a table beside the map that it should equal.
type model struct {
	*testing.T
	*rand.Rand
	table *lua.LTable
	want  map[lua.LValue]lua.LValue
	head  int // a key that creeps upwards, as a queue's does
}

func (m *model) set(key, value lua.LValue) {
	Set(m.table, key, value)
	m.expect(key, value)
}

func (m *model) expect(key, value lua.LValue) {
	if m.want[key] = value; value == lua.LNil {
		delete(m.want, key)
	}
}

func (m *model) at(i int) lua.LValue {
	if v := m.want[lua.LNumber(i)]; v != nil {
		return v
	}
	return lua.LNil
}

func (m *model) key() lua.LValue {
	switch m.IntN(7) {
	case 0:
		return lua.LString(fmt.Sprint(m.IntN(60)))
	case 1:
		return lua.LNumber(m.IntN(20)-10) / 2
	case 2:
		return lua.LNumber(m.IntN(5) * 20240131)
	case 3:
		return lua.LNumber(m.table.Len() + m.IntN(2*widestGap) - 4)
	}
	return lua.LNumber(m.IntN(400))
}

func (m *model) step(value lua.LValue) {
	switch n := m.table.Len(); m.IntN(12) {
	case 0, 1, 2:
		m.set(m.key(), value)
	case 3, 4:
		m.set(m.key(), lua.LNil)
	case 5:
		for range m.IntN(200) {
			m.head++
			m.set(lua.LNumber(m.head+3), value)
			m.set(lua.LNumber(m.head), lua.LNil)
		}
	case 6:
		for i := m.IntN(300); i > 0; i-- {
			m.set(lua.LNumber(n+i), value)
		}
	case 7:
		at := 1 + m.IntN(n+1)
		Insert(m.table, at, value)
		for i := n; i >= at; i-- {
			m.expect(lua.LNumber(i+1), m.at(i))
		}
		m.expect(lua.LNumber(at), value)
	case 8:
		if at := 1 + m.IntN(2)*m.IntN(n+1); at <= n {
			Remove(m.table, at)
			for i := at; i < n; i++ {
				m.expect(lua.LNumber(i), m.at(i+1))
			}
			m.expect(lua.LNumber(n), lua.LNil)
		}
	case 9:
		for range m.IntN(200) {
			if key, _ := Next(m.table, lua.LNil); key != lua.LNil {
				m.set(key, lua.LNil)
			}
		}
	case 10:
		m.traverseChanging(value)
	case 11:
		items := []lua.LValue{value, lua.LNil, value, lua.LNil}[:m.IntN(5)]
		offset := m.IntN(4) * lua.FieldsPerFlush
		SetList(m.table, offset, items)
		for i, item := range items {
			m.expect(lua.LNumber(offset+i+1), item)
		}
	}
}

// traverseChanging does all that Lua allows during a traversal, which must still see each key once.
func (m *model) traverseChanging(value lua.LValue) {
	due, removal := maps.Clone(m.want), m.Float64()*1.3
	for key, _ := Next(m.table, lua.LNil); key != lua.LNil; key, _ = Next(m.table, key) {
		if due[key] == nil {
			m.Fatalf("next gave %v twice, or after its removal", key)
		}
		delete(due, key)
		if m.set(key, value); m.Float64() < removal {
			m.set(key, lua.LNil)
		}
		other := m.key()
		m.set(other, lua.LNil)
		delete(due, other)
		Next(m.table, lua.LNil)
	}
	if len(due) > 0 {
		m.Fatalf("next missed %v", due)
	}
}

func (m *model) check() {
	for name, next := range map[string]func(*lua.LTable, lua.LValue) (lua.LValue, lua.LValue){"ours": Next, "gopher-lua's": (*lua.LTable).Next} {
		count := 0
		for key, value := next(m.table, lua.LNil); key != lua.LNil; key, value = next(m.table, key) {
			if count++; count > len(m.want) || m.want[key] != value || Get(m.table, key) != value {
				m.Fatalf("%s Next gave %v = %v as entry %d of %d; want %v", name, key, value, count, len(m.want), m.want[key])
			}
		}
		if count != len(m.want) {
			m.Fatalf("%s Next gave %d keys of %d", name, count, len(m.want))
		}
	}
	if n := m.table.Len(); n > 0 && m.at(n) == lua.LNil || m.at(n+1) != lua.LNil {
		m.Fatalf("the length %d is no border", n)
	}
}

func TestTableEqualsAMap(t *testing.T) {
	l := lua.NewState(lua.Options{SkipOpenLibs: true})
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := &model{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), table: l.CreateTable(0, 0), want: map[lua.LValue]lua.LValue{}}
			for i := range 150 {
				m.step(lua.LNumber(i))
				m.check()
			}
		})
	}
}
