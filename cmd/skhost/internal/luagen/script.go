// Package luagen writes what was done to programs as a short Lua script that does it
// again. The REPL, the recorder and the MCP server share it. Nothing in it is safe
// across goroutines.
package luagen

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
)

// A Script collects steps. The zero value is empty and ready.
type Script struct {
	// Secrets never reach the script, even from steps that came before they were known. Where
	// a string holds one, the script reads it from $SKHOST_SECRET, $SKHOST_SECRET_2 and so
	// on, and a wait that holds one is left out. It may be nil.
	Secrets *term.Secrets

	steps []step
	names []string
}

// A step is a line of the script, with what its successor needs to merge with it.
type step struct {
	program *Program // nil for source that stands as it is
	method  string
	text    string   // the source, or else the text that is typed or awaited
	args    []string // as source
	notches int
}

// SpawnOptions are those of sk.spawn. Defaults are left out of the script.
type SpawnOptions struct {
	// Name is the variable, by default "t". A number is added to one that is taken.
	Name string
	// Global makes the variable a global, for source that expects one.
	Global     bool
	Cols, Rows int
	Dir        string
	Env        map[string]string
	Unset      []string
}

// Spawn adds the start of a program. The argv "/bin/sh", "-c", COMMAND is written as that string.
func (s *Script) Spawn(argv []string, o SpawnOptions) *Program {
	var options, env []string
	if o.Cols != 0 && o.Cols != 80 || o.Rows != 0 && o.Rows != 24 {
		options = slices.Concat(field("cols", o.Cols), field("rows", o.Rows))
	}
	if o.Dir != "" {
		options = append(options, "cwd = "+Quote(o.Dir))
	}
	for _, name := range slices.Sorted(maps.Keys(o.Env)) {
		env = append(env, Key(name)+" = "+Quote(o.Env[name]))
	}
	for _, name := range o.Unset {
		env = append(env, Key(name)+" = false")
	}
	if env != nil {
		options = append(options, "env = "+braces(env))
	}
	command := braces(quoteAll(argv))
	if len(argv) == 3 && argv[0] == "/bin/sh" && argv[1] == "-c" {
		command = Quote(argv[2])
	}
	p, scope := s.Program(s.freeName(o.Name)), "local "
	if o.Global {
		scope = ""
	}
	s.Lua(scope + p.name + " = " + call("sk.spawn", withOptions(options, command)))
	return p
}

// Program returns the writer of steps for a terminal that the expression gives when the script runs.
func (s *Script) Program(expression string) *Program {
	s.names = append(s.names, expression)
	return &Program{script: s, name: expression}
}

func (s *Script) freeName(wanted string) string {
	if !IsName(wanted) || slices.Contains([]string{"sk", "os", "error", "assert"}, wanted) {
		wanted = "t"
	}
	name := wanted
	for n := 2; slices.Contains(s.names, name); n++ {
		name = wanted + strconv.Itoa(n)
	}
	return name
}

// Lua adds statements as they are, but for their secrets. "" adds a blank line.
func (s *Script) Lua(source string) {
	// A parenthesis would call whatever the line before ends with.
	if strings.HasPrefix(strings.TrimSpace(source), "(") {
		source = ";" + source
	}
	s.steps = append(s.steps, step{text: source})
}

// Comment adds a comment, which stays one whatever the text holds.
func (s *Script) Comment(text string) {
	for line := range strings.Lines(luaapi.Printable(text)) {
		s.Lua(strings.TrimSpace("-- " + line))
	}
}

// String returns the script so far.
func (s *Script) String() string {
	body, v := s.body()
	if head := v.declarations(); head != nil {
		return strings.Join(head, "\n") + "\n\n" + body
	}
	return body
}

// Variables lists the environment variables from which the script reads its secrets.
func (s *Script) Variables() (names []string) {
	_, v := s.body()
	for _, text := range v.texts {
		names = append(names, v.name(text))
	}
	return names
}

func (s *Script) body() (string, *vault) {
	v := &vault{secrets: s.secrets()}
	var body strings.Builder
	for _, st := range s.steps {
		switch st.method {
		case "", "type", "line", "paste", "send", "secret":
			body.WriteString(v.conceal(st.source()) + "\n")
		default: // a key's name or a column is no secret, even if it is spelt like one
			if !v.holds(st.text) {
				body.WriteString(st.source() + "\n")
			}
		}
	}
	return body.String(), v
}

func (s *Script) secrets() *term.Secrets {
	if s.Secrets == nil {
		s.Secrets = new(term.Secrets)
	}
	return s.Secrets
}

func (st step) source() string {
	args := st.args
	switch st.method {
	case "":
		return st.text
	case "type", "line", "paste", "send", "secret", "wait":
		args = append([]string{Quote(st.text)}, args...)
	case "scroll":
		args = []string{strconv.Itoa(st.notches)}
	case "key":
		if len(args) > keysPerLine {
			return fmt.Sprintf("for _ = 1, %d do %s end", len(args), call(st.program.name+":key", args[:1]))
		}
	}
	return call(st.program.name+":"+st.method, args)
}

// call leaves out the parentheses where Lua lets it.
func call(function string, args []string) string {
	if len(args) == 1 && strings.IndexAny(args[0], `"'{`) == 0 {
		return function + " " + args[0]
	}
	return function + "(" + strings.Join(args, ", ") + ")"
}

func withOptions(options []string, args ...string) []string {
	if len(options) == 0 {
		return args
	}
	return append(args, braces(options))
}

// field returns a field of a table, or none for 0.
func field(name string, n int) []string {
	if n == 0 {
		return nil
	}
	return []string{name + " = " + strconv.Itoa(n)}
}

// timeout returns the option, if one is needed, for a wait that took this long: a replay may be three times slower.
func timeout(took time.Duration) []string {
	if seconds := int(math.Ceil(3*took.Seconds()/10)) * 10; seconds > 10 {
		return field("timeout", seconds)
	}
	return nil
}

func quoteAll(texts []string) (quoted []string) {
	for _, text := range texts {
		quoted = append(quoted, Quote(text))
	}
	return quoted
}

// Saved returns the message for a person whose script is now in a file.
func (s *Script) Saved(path string) string {
	message := "Wrote " + path + ". Replay it with: skhost " + path
	if names := s.Variables(); names != nil {
		message += "\nSecrets are left out of it, so first set " + strings.Join(names, " and ") + " in the environment."
	}
	return message
}
