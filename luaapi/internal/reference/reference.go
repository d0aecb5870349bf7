// Package reference holds the description of a Lua API, and writes it as a Markdown
// page, as help for a terminal and as definitions for editors. It runs no Lua.
package reference

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/skhost/skhost/term/suggest"
)

// A Manual describes an API. Help texts are Markdown, and types are those of LuaLS.
type Manual struct {
	Intro    string
	Sections []Section
}

// A Section is a topic or a library.
type Section struct {
	Title, Help string
	// Local is what the entries of a library call it, such as "test"; "" for a topic.
	Local   string
	Entries []Entry
}

// Form says what an entry describes.
type Form int

// The forms.
const (
	Function Form = iota
	Value         // of Type
	Class         // with Fields
	Alias         // of Type
)

// An Entry describes one name, such as "sk.spawn", "t:send" or "sk.Screen".
type Entry struct {
	Form                             Form
	Name, Type, Help                 string
	Params, Options, Returns, Fields []Field
	Generics                         []string // of a function, each as it follows @generic
	Bare                             string   // the option that a number may stand for
	Receiver                         string   // what a class's methods call an instance
	Others                           string   // the type of a class's other fields, if it has any
}

// A Field is a parameter, an option, a result or a field.
type Field struct {
	Name, Type, Help   string
	Optional, Variadic bool
}

func (m *Manual) entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, s := range m.Sections {
			for _, e := range s.Entries {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// Names lists the names of the entries, for completion.
func (m *Manual) Names() (names []string) {
	for e := range m.entries() {
		names = append(names, e.Name)
	}
	return names
}

func (e Entry) needsOptions() bool {
	return slices.ContainsFunc(e.Options, func(f Field) bool { return !f.Optional })
}

// signature returns a function as it is called, and the name of anything else.
func (e Entry) signature() string {
	if e.Form != Function {
		return e.Name
	}
	var params []string
	for _, p := range e.Params {
		switch {
		case p.Variadic && p.Name != "...":
			params = append(params, p.Name, "...")
		case p.Optional:
			params = append(params, "["+p.Name+"]")
		default:
			params = append(params, p.Name)
		}
	}
	if e.needsOptions() {
		params = append(params, "options")
	} else if len(e.Options) > 0 {
		params = append(params, "[options]")
	}
	return e.Name + "(" + strings.Join(params, ", ") + ")"
}

// Help returns plain text about a name, or a list of all names for "". The name may be a
// section's, a field's, or the end of a longer one: "expect" gives t:expect and sk.expect.
func (m *Manual) Help(name string) (string, error) {
	if name == "" || name == "sk" {
		return m.index(m.Sections...), nil
	}
	last := lastPart(name)
	texts := m.texts(func(e Entry) bool { return e.Name == name || "sk."+e.Name == name && e.Form != Class })
	if texts == nil {
		texts = m.texts(func(e Entry) bool { return strings.EqualFold(lastPart(e.Name), name) })
	}
	for _, s := range m.Sections {
		inside := func(e Entry) bool {
			return strings.HasPrefix(e.Name, name+".") || strings.HasPrefix(e.Name, "sk."+name+".")
		}
		if texts == nil && (strings.EqualFold(s.Title, name) || slices.ContainsFunc(s.Entries, inside)) {
			return m.index(s), nil
		}
	}
	if texts == nil { // a method under the user's own name for the receiver, a field or an option
		texts = m.texts(func(e Entry) bool {
			return lastPart(e.Name) == last || slices.ContainsFunc(slices.Concat(e.Fields, e.Options), func(f Field) bool { return f.Name == last })
		})
	}
	if texts != nil {
		return strings.Join(texts, "\n"), nil
	}
	known := m.Names()
	if !strings.ContainsAny(name, ".:") {
		for i := range known {
			known[i] = lastPart(known[i])
		}
	}
	return "", fmt.Errorf("the reference has no %q%s", name, suggest.Hint(name, known))
}

func lastPart(name string) string { return name[strings.LastIndexAny(name, ".:")+1:] }

func (m *Manual) texts(matches func(Entry) bool) (texts []string) {
	for e := range m.entries() {
		if matches(e) {
			texts = append(texts, m.text(e))
		}
	}
	return texts
}
