package interp_test

import (
	"runtime"
	"testing"

	"github.com/skhost/skhost/luaapi/interp"
)

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Each leaves a few keys in t. Keeping a slot for every number, or every key that was ever set, takes megabytes.
func TestTableMemoryFollowsItsKeys(t *testing.T) {
	for name, source := range map[string]string{
		"a date":             `t[20240131] = 1 assert(t[20240131] == 1)`,
		"a constructor":      `t = { [20240131] = 1, "first" } assert(t[20240131] == 1 and #t == 1)`,
		"rawset":             `rawset(t, 20240131, 1) assert(rawget(t, 20240131) == 1)`,
		"table.insert":       `table.insert(t, 20240131, 1) assert(table.maxn(t) == 20240131)`,
		"table.move":         `table.move({ 1, 2 }, 1, 2, 20240131, t) assert(table.concat(t, "", 20240131, 20240132) == "12")`,
		"gsub":               `t[1000] = "y" assert(("x"):rep(1000):gsub("()x", t):find "y" == 1000)`,
		"a removal":          `t[20240131] = nil`,
		"__newindex":         `setmetatable({}, { __newindex = t })[20240131] = 1 assert(setmetatable({}, { __index = t })[20240131] == 1)`,
		"a metatable":        `setmetatable(t, { __index = error })[20240131] = 1 assert(t[20240131] == 1)`,
		"doubling keys":      `for i = 0, 25 do t[2 ^ i] = i end assert(t[2 ^ 25] == 25)`,
		"a queue":            `for i = 1, 2e5 do t[i + 3], t[i] = i, nil end assert(t[2e5 + 3] == 2e5)`,
		"changing names":     `for i = 1, 1e5 do t["k" .. i + 3], t["k" .. i] = i, nil end`,
		"emptied of names":   `for i = 1, 1e5 do t["k" .. i] = i end for k in pairs(t) do t[k] = nil end`,
		"emptied of items":   `for i = 1, 2e5 do t[i] = i end for i = 1, 2e5 do t[i] = nil end assert(#t == 0)`,
		"drained from front": `for i = 1, 2e5 do t[i] = i end while #t > 3 do table.remove(t, 1) end assert(t[3] == 2e5)`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, interp.Config{})
			before := heapInUse()
			w.run("t = {} " + source)
			if grown := heapInUse() - before; grown > 512<<10 {
				t.Errorf("%s keeps %d kB", source, grown>>10)
			}
		})
	}
}

func TestAListIsWholeInAnyOrderOfFilling(t *testing.T) {
	newWorld(t, interp.Config{}).prints(`
		local t, order = {}, {}
		for i = 1, 1008 do t[i * 500 % 1009] = i * 500 % 1009 end
		for k in pairs(t) do order[#order + 1] = k end
		print(#t, table.concat(order, " ") == table.concat(t, " "), select("#", unpack(t)))`, "1008\ttrue\t1008")
}

func TestAppendingLeavesEarlierStringsAlone(t *testing.T) {
	newWorld(t, interp.Config{}).prints(`
		local s = ("x"):rep(300) .. "-"
		s = s .. "-"
		local a = s .. "a"
		local b = s .. "b"
		local twice = a .. a
		print(s:sub(300), a:sub(300), b:sub(300), (b .. 1):sub(300), #twice, twice:sub(-4))`, "x--\tx--a\tx--b\tx--b1\t606\tx--a")
}
