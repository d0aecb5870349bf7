package interp_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term/termtest"
)

var (
	seed  = flag.Uint64("lua.seed", 1, "seed of the programs compared with lua5.1")
	scale = flag.Int("lua.scale", 1, "multiplies how many programs are compared with lua5.1")
)

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// driver runs each line of the file "cases" and prints one line for it.
const driver = `
local function show(...)
  local words = {...}
  for i = 1, select("#", ...) do
    local kind = type(words[i])
    words[i] = (kind == "table" or kind == "function") and kind or tostring(words[i])
  end
  print((table.concat(words, "|"):gsub("-nan", "nan"):gsub("\n", "\\n")))
end
for line in io.lines "cases" do
  local fn, err = loadstring(line, "=case")
  if fn then show(pcall(fn)) else show("syntax", err) end
end`

// agree runs one-line programs here and in PUC Lua, and compares the results.
func agree(t *testing.T, cases []string) {
	t.Helper()
	w := newWorld(t, interp.Config{})
	writeFile(t, filepath.Join(w.Dir(), "cases"), strings.Join(cases, "\n"))
	puc := exec.Command(termtest.Need(t, "lua5.1"), "-e", driver)
	puc.Dir = w.Dir()
	output, err := puc.CombinedOutput()
	if err != nil {
		t.Fatalf("lua5.1: %v: %.500s", err, output)
	}
	got, want := strings.Split(w.run(driver), "\n"), strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	if len(got) != len(cases) || len(want) != len(cases) {
		t.Fatalf("%d cases gave %d lines here and %d in lua5.1", len(cases), len(got), len(want))
	}
	for i, wrong := 0, 0; i < len(cases) && wrong < 5; i++ {
		if got[i] != want[i] || strings.HasPrefix(want[i], "syntax|") {
			t.Errorf("%s\n got %q\nwant %q", cases[i], got[i], want[i])
			wrong++
		}
	}
}

type generator struct{ *rand.Rand }

func generate(t *testing.T, n int, one func(g generator) string) {
	t.Helper()
	g := generator{rand.New(rand.NewPCG(*seed, 0))}
	cases := make([]string, n**scale)
	for i := range cases {
		cases[i] = one(g)
	}
	agree(t, cases)
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) list(least, most int, separator string, one func() string) string {
	items := make([]string, least+g.IntN(most-least+1))
	for i := range items {
		items[i] = one()
	}
	return strings.Join(items, separator)
}

func TestEverydayProgramsAgree(t *testing.T) {
	text, err := os.ReadFile("testdata/everyday.txt")
	if err != nil {
		t.Fatal(err)
	}
	agree(t, strings.Split(strings.TrimSpace(string(text)), "\n"))
}

func (g generator) pattern(depth int) string {
	return g.list(0, 4, "", func() string {
		switch n := g.IntN(20); {
		case n < 3 && depth > 0:
			return "(" + g.pattern(depth-1) + ")"
		case n == 3:
			return g.pick("()", "%1", "%2", "%b()", "%bab", "%baa", "%f[%w]", "%f[^a]", "%f[%z]", "$", "^")
		case n == 4:
			return g.pick("[", "]", ")", "-", "*", "%-", "%]", "[]]", "[^]]", "[a-]", "[%a-1]", "[b-a]", "%f", "%0")
		}
		return g.pick("a", "a", "b", ".", ".", "%a", "%d", "%s", "%S", "%w", "%W", "%p", "%u", "%x", "%c", "%(", "[ab]", "[^a]", "[%w-_]", "[a-c1]") +
			g.pick("", "", "", "*", "+", "-", "?")
	})
}

func TestPatternsAgree(t *testing.T) {
	generate(t, 6000, func(g generator) string {
		subject := g.list(0, 12, "", func() string {
			return g.pick("a", "a", "a", "b", "b", "B", "1", " ", "(", ")", "-", "_", "]", "é", `\t`)
		})
		start := fmt.Sprintf(`local s, p = "%s", "%s" `, subject, g.pick("", "", "", "^")+g.pattern(2))
		switch g.IntN(4) {
		case 0:
			return start + fmt.Sprintf("return s:find(p, %d)", g.IntN(20)-8)
		case 1:
			return start + "return s:match(p)"
		case 2:
			return start + `local r = "" for a, b in s:gmatch(p) do r = r .. a .. "," .. tostring(b) .. ";" end return r`
		}
		// PUC's gsub overlooks an unfinished capture that it does not use; match does not.
		return start + "s:match(p) return s:gsub(p, " + g.pick(`"x"`, `"<%0>"`, `"%1%%"`, `"%2"`, `{a = "A", b = false}`, "string.upper") + g.pick("", "", ", 1", ", 0") + ")"
	})
}

func (g generator) float() string {
	switch g.IntN(4) {
	case 0:
		return g.pick("0", "1", "-1", "0.5", "2.5", "255", "100000", "999999.5", "1e15", "0.0001", "0.00001", "123456789012")
	case 1:
		return fmt.Sprint(g.IntN(2000) - 1000)
	}
	return fmt.Sprintf("%.*fe%d", g.IntN(16), g.NormFloat64()+0.001, g.IntN(26)-10)
}

func TestFormatsAgree(t *testing.T) {
	generate(t, 6000, func(g generator) string {
		verb, value := g.pick("d", "i", "u", "o", "x", "X", "e", "E", "f", "g", "G", "s", "q", "c"), g.float()
		flags := g.list(0, 3, "", func() string { return g.pick("-", "+", " ", "#", "0") })
		switch {
		case verb == "c":
			value = fmt.Sprint(32 + g.IntN(224))
		case (verb == "s" || verb == "q") && g.IntN(2) == 0:
			value = g.pick(`""`, `"héllo"`, `"a\"b\\\r\n"`)
		case strings.ContainsAny(verb, "eEfgG") && g.IntN(20) == 0:
			value = g.pick("1/0", "-1/0", "1e300")
		case strings.ContainsAny(verb, "gG") && value == "999999.5":
			flags = "" // glibc drops zeros that "#" should keep when this rounds up
		}
		return fmt.Sprintf(`return ("<%%%s%s%s%s>"):format(%s)`, flags, g.pick("", "", "1", "8", "20"), g.pick("", "", ".", ".0", ".1", ".3", ".17"), verb, value)
	})
}

func TestNumbersAgree(t *testing.T) {
	generate(t, 3000, func(g generator) string {
		return fmt.Sprintf(
			`local a, b, n = %s, %s, %d if a == 0 or b == 0 then return end `+
				`return a, a .. "", a / b, a %% b, a ^ n, math.abs(a) ^ (1 / n), tostring(a) + 1, math.floor(a), math.floor((n ^ 3) ^ (1 / 3))`,
			g.float(), g.float(), 1+g.IntN(12))
	})
}

func TestSortsAgree(t *testing.T) {
	generate(t, 500, func(g generator) string {
		keys := g.list(0, 40, ",", func() string { return fmt.Sprint(g.IntN(8)) })
		return `local t = {` + keys + `} for i, k in ipairs(t) do t[i] = k + i / 100 end ` +
			`table.sort(t, function(a, b) return math.floor(a) < math.floor(b) end) return unpack(t)`
	})
}

// A generated program works on small positive numbers, nil and booleans, held
// in every kind of variable, and logs the order of its calls.
const programStart = `local log, fs, t, u = {}, {}, {1, 2, 3, x = 4}, 5 g = 6 ` +
	`local function id(...) log[#log + 1] = tostring((...)) return ... end ` +
	`local function num(v) return type(v) == "number" and v % 7 + 1 or 1 end ` +
	`local function main(a, b, ...) local c, d = 3 `

const programEnd = ` return a, b, c, d end local r = {main(1, 2, 8, nil, 9)} ` +
	`for i, f in ipairs(fs) do log[#log + 1] = tostring(f()) end ` +
	`return r[1], r[2], r[3], r[4], t[1], t[2], t[3], t[4], t.x, u, g, table.concat(log, " ")`

func (g generator) variable() string {
	return g.pick("a", "b", "c", "d", "a", "b", "u", "g", "t.x", "t[1]", "t[num(a)]", "t[b or 2]")
}

func (g generator) expression(depth int) string {
	if depth == 0 {
		return g.pick(g.variable(), g.variable(), g.variable(), "1", "2", "nil", "true", "false", `"s"`, "...", "(...)")
	}
	e := func() string { return g.expression(g.IntN(depth)) }
	switch g.IntN(11) {
	case 0, 1:
		return e() + g.pick(" and ", " or ") + e()
	case 2:
		return "(" + e() + " and " + e() + " or " + e() + ")"
	case 3:
		return "not " + e()
	case 4:
		return "(" + e() + ")" + g.pick(" == ", " ~= ") + "(" + e() + ")"
	case 5:
		return "(num(" + e() + ")" + g.pick(" < ", " <= ", " > ", " >= ", " + ", " * ", " % ", " ^ ", " .. ") + "num(" + e() + "))"
	case 6:
		return "id(" + g.list(0, 3, ", ", e) + ")"
	case 7:
		return "(id(" + g.list(0, 3, ", ", e) + "))"
	case 8:
		return "({" + g.list(0, 3, ", ", func() string { return g.pick("", "", "x = ") + e() }) + "})" + g.pick("[1]", "[2]", "[3]", ".x")
	case 9:
		return "(function(...) return " + g.list(0, 2, ", ", e) + " end)(" + e() + ")"
	}
	return `select("#", ` + g.list(1, 3, ", ", e) + ")"
}

func (g generator) assignment() string {
	return g.list(1, 4, ", ", g.variable) + " = " + g.list(1, 4, ", ", func() string { return g.expression(g.IntN(3)) })
}

func (g generator) block(depth int, inLoop bool) string {
	return g.list(1, 4, "; ", func() string {
		e := func() string { return g.expression(g.IntN(4)) }
		name := func() string { return g.pick("a", "b", "c", "d") }
		kinds := 4
		if depth > 0 {
			kinds = 12
		}
		switch g.IntN(kinds) {
		case 0:
			return g.assignment()
		case 1:
			return "local " + g.list(1, 3, ", ", name) + " = " + g.list(1, 3, ", ", e)
		case 2:
			v := name()
			return "fs[#fs + 1] = function() " + v + " = num(" + v + ") return " + v + " end"
		case 3:
			if inLoop {
				return "if " + e() + " then break end"
			}
			return "id(fs[#fs] and fs[#fs]())"
		case 4, 5:
			return "if " + e() + " then " + g.block(depth-1, inLoop) + " elseif " + e() + " then " + g.block(depth-1, inLoop) + " else " + g.block(0, inLoop) + " end"
		case 6:
			return "for " + name() + " = 1, num(" + e() + "), 3 do " + g.block(depth-1, true) + " end"
		case 7:
			return "for " + g.list(1, 3, ", ", name) + " in ipairs{5, 6} do " + g.block(depth-1, true) + " end"
		case 8:
			return "local n = 0 while n < 2 do n = n + 1 do " + g.block(depth-1, true) + " end end"
		case 9:
			return "local m = 0 repeat m = m + 1 local last = m > 1 local k = last " + g.block(0, true) + " until k or " + e()
		case 10:
			return "pcall(function(...) " + g.block(depth-1, false) + " error() end, 4)"
		}
		return "coroutine.wrap(function(...) " + g.block(0, false) + " coroutine.yield() end)(7)"
	})
}

func TestMultipleAssignmentsAgree(t *testing.T) {
	generate(t, 1500, func(g generator) string { return programStart + g.list(1, 3, "; ", g.assignment) + programEnd })
}

func TestProgramsAgree(t *testing.T) {
	generate(t, 1000, func(g generator) string { return programStart + "do " + g.block(3, false) + " end" + programEnd })
}
