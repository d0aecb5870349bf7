package replay

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/atomicfile"
)

// A Script collects steps. It needs its Secrets.
type Script struct {
	// Secrets never reach the script, even from steps that came before they were known. Where
	// a string holds one, the script reads it from $SKHOST_SECRET, $SKHOST_SECRET_2 and so
	// on, and a wait that holds one is left out.
	Secrets *term.Secrets

	steps  []step
	nested int
	// count and size are of all that it has been asked to hold.
	count, size int
}

// A script holds at most so many steps, and bytes of their text.
const mostSteps, mostBytes = 1_000_000, 64 << 20

// ErrFull tells of a script that has reached its limit. It has the steps up to there, and then raises this.
var ErrFull = errors.New("the later steps are left out, since a script holds at most 1,000,000 steps and 64 MiB")

// Err returns ErrFull or nil.
func (s *Script) Err() error {
	if s.count > mostSteps || s.size > mostBytes {
		return ErrFull
	}
	return nil
}

// admit counts a step with these texts, and reports whether there is room for it.
func (s *Script) admit(text string, args ...string) bool {
	s.count, s.size = s.count+1, s.size+len(text)
	for _, arg := range args {
		s.size += len(arg)
	}
	return s.Err() == nil
}

func (s *Script) add(st step) {
	if s.admit(st.text, st.args...) {
		s.steps = append(s.steps, st)
	}
}

// A step is a line of the script, with what its successor needs to merge with it.
type step struct {
	program *Program // nil for source that stands as it is
	method  string
	text    string   // the source, or else the text that is typed or awaited
	args    []string // as source
	notches int
}

// Spawn adds the start of a program as the variable t, with the size, folder and Env of the options. The declaration
// is "local t", or "t" for a global. The argv "/bin/sh", "-c", COMMAND is written as that string.
func (s *Script) Spawn(declaration string, argv []string, o term.Options) *Program {
	var options, env, words []string
	if o.Cols != 0 && o.Cols != 80 || o.Rows != 0 && o.Rows != 24 {
		options = slices.Concat(field("cols", o.Cols), field("rows", o.Rows))
	}
	if o.Dir != "" {
		options = append(options, "cwd = "+luaapi.Quote(o.Dir))
	}
	for _, name := range slices.Sorted(maps.Keys(o.Env)) {
		key := name
		if !luaapi.IsName(name) {
			key = "[" + luaapi.Quote(name) + "]"
		}
		env = append(env, key+" = "+luaapi.Quote(o.Env[name]))
	}
	if env != nil {
		options = append(options, "env = "+braces(env))
	}
	for _, word := range argv {
		words = append(words, luaapi.Quote(word))
	}
	command := braces(words)
	if len(argv) == 3 && argv[0] == "/bin/sh" && argv[1] == "-c" {
		command = words[2]
	}
	s.Lua(declaration + " = " + Call("sk.spawn", withOptions(options, command)))
	return s.Program("t")
}

// Program returns the writer of steps for a terminal that the expression gives when the script runs.
func (s *Script) Program(expression string) *Program { return &Program{script: s, name: expression} }

// Lua adds statements as they are, but for their secrets. "" adds a blank line.
func (s *Script) Lua(source string) {
	// A parenthesis would call whatever the line before ends with.
	if strings.HasPrefix(strings.TrimSpace(source), "(") {
		source = ";" + source
	}
	s.add(step{text: source})
}

// Nest puts the steps to come in a function of their own, which has room for 200 more locals.
func (s *Script) Nest() {
	s.Lua("return (function(...) -- one function holds only 200 locals")
	if s.Err() == nil {
		s.nested++
	}
}

// Comment adds a comment, which stays one whatever the text holds.
func (s *Script) Comment(text string) {
	for line := range strings.Lines(luaapi.Printable(text)) {
		s.Lua(strings.TrimSpace("-- " + line))
	}
}

// mostLocalSecrets leaves most of a function's 200 locals to the steps. Further secrets are globals.
const mostLocalSecrets = 20

// Text returns the script so far, and the environment variables from which it reads its secrets.
func (s *Script) Text() (text string, names []string) {
	v := &variables{secrets: s.Secrets}
	var head, body strings.Builder
	for _, st := range s.steps {
		switch st.method {
		case "", "type", "line", "secret":
			body.WriteString(v.conceal(st.source()) + "\n")
		default: // a key's name or a column is no secret, even if it is spelt like one
			if !v.holds(st.text) {
				body.WriteString(st.source() + "\n")
			}
		}
	}
	if err := s.Err(); err != nil {
		body.WriteString(Call("error", []string{luaapi.Quote(err.Error())}) + "\n")
	}
	// The declarations come first, so that the script fails before it has started anything.
	for i := range len(v.numbers) {
		if names = append(names, variableName(i+1)); i < mostLocalSecrets {
			head.WriteString("local ")
		}
		fmt.Fprintf(&head, `%s = os.getenv "%[1]s" or error "set %[1]s to the secret that this script types"`+"\n", names[i])
	}
	if names != nil {
		head.WriteString("\n")
	}
	return head.String() + body.String() + strings.Repeat("end)(...)\n", s.nested), names
}

// String is Text without the names.
func (s *Script) String() string {
	text, _ := s.Text()
	return text
}

// Save writes a script's text to a file, whole or not at all. Unless replace is set, a file that exists is an error that matches fs.ErrExist.
func Save(path, text string, replace bool) error {
	if _, err := os.Lstat(path); err == nil && !replace {
		return &fs.PathError{Op: "write", Path: path, Err: fs.ErrExist}
	}
	return atomicfile.Write(path, []byte(text), 0o666)
}

func (st step) source() string {
	args := st.args
	switch st.method {
	case "":
		return st.text
	case "type", "line", "secret", "wait":
		args = append([]string{luaapi.Quote(st.text)}, args...)
	case "scroll":
		args = []string{strconv.Itoa(st.notches)}
	case "key":
		if len(args) > keysPerLine {
			return fmt.Sprintf("for _ = 1, %d do %s end", len(args), Call(st.program.name+":key", args[:1]))
		}
	}
	return Call(st.program.name+":"+st.method, args)
}

// Call returns the source of a call, without the parentheses where Lua allows that.
func Call(function string, args []string) string {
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

func braces(fields []string) string { return "{ " + strings.Join(fields, ", ") + " }" }

// Saved returns the message for a person whose script is now in a file.
func Saved(path string, variables []string) string {
	message := "Wrote " + path + ". Replay it with: skhost " + path
	if variables != nil {
		message += "\nSecrets are left out of it, so first set " + strings.Join(variables, " and ") + " in the environment."
	}
	return message
}
