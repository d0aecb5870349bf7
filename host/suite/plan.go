package suite

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/suggest"
)

// attach offers sk.test the module through which it hands over its tests.
func (f *file) attach(h *host.Host) {
	f.host, f.api = h, h.API()
	if f.Debugger != nil {
		f.api.SetDebugger(f.debug)
	}
	if f.Debug {
		f.api.State().KeepLocals()
	}
	f.api.State().Preload("sk.test.runner", func(l *lua.LState) int {
		f.runner = l.SetFuncs(l.NewTable(), map[string]lua.LGFunction{
			"line": f.line, "skip": f.skipTest, "unknown": f.unknown,
		})
		l.Push(f.runner)
		return 1
	})
}

// line returns the line of the test file that is running.
func (f *file) line(l *lua.LState) int {
	stack, line := f.api.State().Stack(), 0
	if i := slices.IndexFunc(stack, func(at interp.Frame) bool { return at.File == f.path }); i >= 0 {
		line = stack[i].Line
	}
	l.Push(lua.LNumber(line))
	return 1
}

// skipTest ends the context, since a pcall in the test could catch an error.
func (f *file) skipTest(l *lua.LState) int {
	f.skip(skipCause(l.CheckString(1)))
	return 0
}

// unknown(owner, name, known) raises for a name that is not a key of known.
func (f *file) unknown(l *lua.LState) int {
	name := l.CheckString(2)
	f.raise(l, term.KindUsage, "%s has no %q%s", l.CheckString(1), name, suggest.Hint(name, f.api.Members(l.Get(3))))
	return 0
}

// raise is sk.fail, and does not return.
func (f *file) raise(l *lua.LState, kind term.Kind, format string, args ...any) {
	options := l.NewTable()
	options.RawSetString("kind", lua.LString(kind))
	l.Push(f.api.Member(l.GetGlobal("sk"), "fail"))
	l.Push(lua.LString(fmt.Sprintf(format, args...)))
	l.Push(options)
	l.Call(2, 0)
}

// root returns what the file has declared, or nil.
func (f *file) root() *lua.LTable {
	if f.runner == nil {
		return nil
	}
	root, _ := f.runner.RawGetString("root").(*lua.LTable)
	return root
}

// A node is a test, a group or the whole file.
type node struct {
	table    *lua.LTable
	parent   *node
	children []*node
	names    []string // from the outermost group
	line     int
	timeout  time.Duration
	reason   string

	group, skipped, only, chosen bool

	entered bool             // its before_all hooks have run
	blocked *Result          // for which they failed or skipped
	outer   []*term.Terminal // that were open before them
	scope   *luaapi.Scope    // of what they start and defer
}

const separator = " > "

func (n *node) title() string { return strings.Join(n.names, separator) }

func join(group, name string) string {
	if group == "" {
		return name
	}
	return group + separator + name
}

// ancestors lists the groups around a node, outermost first.
func (n *node) ancestors() []*node {
	if n.parent == nil {
		return nil
	}
	return append(n.parent.ancestors(), n.parent)
}

func (n *node) hooks(kind string) (steps []step) {
	for _, fn := range items(n.table.RawGetString(kind)) {
		steps = append(steps, step{kind, fn})
	}
	return steps
}

func items(list lua.LValue) (values []lua.LValue) {
	if table, ok := list.(*lua.LTable); ok {
		for i := 1; i <= table.Len(); i++ {
			values = append(values, table.RawGetInt(i))
		}
	}
	return values
}

// plan reads the declarations, and chooses the tests that are to run.
func (f *file) plan() *node {
	var (
		tests []*node
		read  func(*node)
		uses  = map[string]int{}
	)
	read = func(parent *node) {
		for _, value := range items(parent.table.RawGetString("children")) {
			n := parent.child(value.(*lua.LTable))
			if n.group {
				read(n)
				continue
			}
			// Reports, snapshots and traces all go by the name.
			name := n.names[len(n.names)-1]
			for first := n.title(); uses[n.title()] > 0; {
				uses[first]++
				n.names[len(n.names)-1] = fmt.Sprintf("%s #%d", name, uses[first])
			}
			uses[n.title()], tests = 1, append(tests, n)
		}
	}
	root := &node{table: f.root(), group: true, timeout: cmp.Or(f.Timeout, DefaultTimeout)}
	root.readOptions()
	read(root)
	if len(tests) == 0 {
		f.failOutside(0, errNoTests)
	}
	f.narrow(tests)
	f.choose(tests)
	return root
}

func (f *file) failOutside(line int, err error) {
	r := f.begin(outsideTests, line)
	f.failed("", err)
	f.results = append(f.results, r)
}

// narrow skips the other tests of a file in which some are marked only.
func (f *file) narrow(tests []*node) {
	first := slices.IndexFunc(tests, func(n *node) bool { return n.only })
	if first < 0 {
		return
	}
	if ci, _ := f.api.State().LookupEnv("CI"); ci != "" {
		f.failOutside(tests[first].line, errOnlyInCI)
	}
	for _, n := range tests {
		if !n.only && !n.skipped {
			n.skipped, n.reason = true, "another test is marked only"
		}
	}
}

func (n *node) child(table *lua.LTable) *node {
	c := &node{table: table, parent: n, names: append(slices.Clone(n.names), table.RawGetString("name").String()),
		line: int(lua.LVAsNumber(table.RawGetString("line"))), group: table.RawGetString("children") != lua.LNil,
		timeout: n.timeout, skipped: n.skipped, reason: n.reason, only: n.only || lua.LVAsBool(table.RawGetString("only"))}
	c.readOptions()
	n.children = append(n.children, c)
	return c
}

// readOptions puts a node's own options in place of those that it inherited.
func (n *node) readOptions() {
	if seconds, ok := n.table.RawGetString("timeout").(lua.LNumber); ok {
		n.timeout, _ = luaapi.Timeout(float64(seconds))
	}
	if skip := n.table.RawGetString("skip"); lua.LVAsBool(skip) {
		n.skipped, n.reason = true, lua.LVAsString(skip)
	}
}

// choose deals a file's tests out to the shards in the order of their names. Neither the
// other files, the way that paths were spelled nor the order of declaration has a say.
func (f *file) choose(tests []*node) {
	f.declared.Add(int64(len(tests)))
	if f.Filter != nil {
		tests = slices.DeleteFunc(tests, func(n *node) bool { return !f.Filter.MatchString(n.title()) })
	}
	f.matched.Add(int64(len(tests)))
	slices.SortFunc(tests, func(a, b *node) int { return slices.Compare(a.names, b.names) })
	start := int(crc32.ChecksumIEEE([]byte(filepath.Base(f.path))) >> 8)
	for i, n := range tests {
		n.chosen = f.Shards == 0 || (start+i)%f.Shards == f.Shard-1
	}
}
