package reference

import (
	"fmt"
	"strings"
)

// LuaLS returns a definition file for the Lua language server.
func (m *Manual) LuaLS() string {
	var b strings.Builder
	b.WriteString("---@meta sk\n\nsk = {}\n")
	declared := map[string]bool{"sk": true}
	for _, s := range m.Sections {
		if s.Local != "" {
			fmt.Fprintf(&b, "\n---@class %s\nlocal %s = {}\n", s.Title, s.Local)
			declared[s.Local] = true
		}
		// A class comes before its methods.
		for _, e := range s.Entries {
			if e.Form == Class || e.Form == Alias {
				e.defineType(&b)
			}
		}
		for _, e := range s.Entries {
			if e.Form != Function && e.Form != Value {
				continue
			}
			if dot := strings.LastIndexByte(e.Name, '.'); dot >= 0 && !declared[e.Name[:dot]] {
				declared[e.Name[:dot]] = true
				b.WriteString("\n" + e.Name[:dot] + " = {}\n")
			}
			e.defineMember(&b)
		}
	}
	b.WriteString("\nreturn sk\n")
	return b.String()
}

func comment(b *strings.Builder, help string) {
	b.WriteByte('\n')
	for line := range strings.Lines(help) {
		b.WriteString("---" + strings.TrimSuffix(line, "\n") + "\n")
	}
}

// tag writes a line such as "---@param name? type # help".
func tag(b *strings.Builder, tag string, f Field) {
	if f.Optional && f.Name != "..." {
		f.Name += "?"
	}
	b.WriteString("---@" + tag + " " + strings.TrimSpace(f.Name+" "+f.Type))
	if f.Help != "" {
		b.WriteString(" # " + strings.ReplaceAll(f.Help, "\n", " "))
	}
	b.WriteByte('\n')
}

func (e Entry) defineType(b *strings.Builder) {
	comment(b, e.Help)
	if e.Form == Alias {
		tag(b, "alias", Field{Name: e.Name, Type: e.Type})
		return
	}
	tag(b, "class", Field{Name: e.Name})
	for _, f := range e.Fields {
		tag(b, "field", f)
	}
	if e.Others != "" {
		tag(b, "field", Field{Name: "[integer|string]", Type: e.Others})
	}
	if e.Receiver != "" {
		b.WriteString("local " + e.Receiver + " = {}\n")
	}
}

func (e Entry) defineMember(b *strings.Builder) {
	options := "sk.options." + strings.NewReplacer("sk.", "", ":", ".").Replace(e.Name)
	if len(e.Options) > 0 {
		Entry{Form: Class, Name: options, Fields: e.Options}.defineType(b)
	}
	comment(b, e.Help)
	if e.Form == Value {
		fmt.Fprintf(b, "---@type %s\n%s = nil\n", e.Type, e.Name)
		return
	}
	for _, generic := range e.Generics {
		b.WriteString("---@generic " + generic + "\n")
	}
	var names []string
	add := func(p Field) {
		names = append(names, p.Name)
		tag(b, "param", p)
	}
	variadic := false
	for _, p := range e.Params {
		add(p)
		if variadic = p.Variadic; variadic && p.Name != "..." {
			if len(e.Options) > 0 {
				p.Type += "|" + options
			}
			add(Field{Name: "...", Type: p.Type})
		}
	}
	if len(e.Options) > 0 && !variadic {
		if e.Bare != "" {
			options += "|number"
		}
		add(Field{Name: "options", Type: options, Optional: !e.needsOptions()})
	}
	for _, r := range e.Returns {
		tag(b, "return", Field{Type: r.Type, Help: r.Help})
	}
	fmt.Fprintf(b, "function %s(%s) end\n", e.Name, strings.Join(names, ", "))
}
