package luaapi

import (
	"io/fs"
	"strings"

	"github.com/skhost/skhost/luaapi/internal/reference"
)

const conventions = "`sk` is a global, and also `require \"sk\"`. `arg` and `...` hold the script's arguments.\n\n" +
	"- Durations are in seconds, and may have fractions. A `timeout` of `math.huge` never passes, and one of 0 looks once.\n" +
	"- Where the options are only a timeout, a number will do: `t:expect(\"done\", 30)`.\n" +
	"- Rows and columns count from 1.\n" +
	"- An unknown option, method or name is an error that suggests the nearest one."

// Reference returns the declarations of sk, and of the bundled libraries, which may be nil.
func Reference(libraries fs.FS) (*reference.Manual, error) {
	manual := &reference.Manual{Intro: conventions}
	for _, g := range sharedCatalog().groups {
		manual.Sections = append(manual.Sections, g.section())
	}
	for _, name := range libraryNames(libraries) {
		source, err := librarySource(libraries, name)
		if err != nil {
			return nil, err
		}
		manual.Sections = append(manual.Sections, reference.FromAnnotations(name, source))
	}
	return manual, nil
}

func (g group) section() reference.Section {
	s := reference.Section{Title: g.title, Help: g.help}
	for i := range g.functions {
		s.Entries = append(s.Entries, g.functions[i].entry())
	}
	for _, k := range g.constants {
		s.Entries = append(s.Entries, reference.Entry{Form: reference.Value, Name: k.name, Type: k.typ, Help: k.help})
	}
	for _, c := range g.classes {
		e := reference.Entry{Form: reference.Class, Name: "sk." + c.name, Help: c.help, Receiver: c.receiver, Others: c.others}
		for _, f := range c.fields {
			typ, optional := strings.CutSuffix(f.typ, "?")
			e.Fields = append(e.Fields, reference.Field{Name: f.name, Type: typ, Help: f.help, Optional: optional})
		}
		s.Entries = append(s.Entries, e)
	}
	for _, k := range g.kinds {
		e := reference.Entry{Form: reference.Alias, Name: k.typ, Type: k.alias, Help: k.help}
		if k.fields != nil {
			e.Form, e.Fields = reference.Class, describeParams(k.fields())
		}
		s.Entries = append(s.Entries, e)
	}
	return s
}

func (fn *function) entry() reference.Entry {
	e := reference.Entry{Form: reference.Function, Name: fn.name, Help: fn.help, Bare: fn.bare,
		Params: describeParams(fn.params), Options: describeParams(fn.options)}
	if fn.unsafe {
		e.Help += notInSandbox
	}
	if fn.chains {
		e.Returns = []reference.Field{{Type: "sk." + fn.class.name}}
	}
	for _, r := range fn.returns {
		e.Returns = append(e.Returns, reference.Field{Type: r.typ, Help: r.help})
	}
	return e
}

const notInSandbox = " Denied in the sandbox."

func describeParams(params []param) (fields []reference.Field) {
	for _, p := range params {
		if p.unsafe {
			p.help += notInSandbox
		}
		fields = append(fields, reference.Field{Name: p.name, Type: p.kind.typ, Help: p.help, Optional: !p.required, Variadic: p.variadic})
	}
	return fields
}
