package reference

import (
	"fmt"
	"slices"
	"strings"
)

// Markdown returns the whole manual as one page.
func (m *Manual) Markdown() string {
	var b strings.Builder
	b.WriteString("<!-- Generated: run `go test ./cmd/skhost -run TestReference -update`. -->\n\n# Lua reference\n\n" + m.Intro + "\n\n")
	b.WriteString("`skhost doc NAME` prints one entry. `skhost doc --luals > sk.d.lua` writes definitions for editors that use the Lua language server; " +
		"give a library its type with a comment such as `---@type sk.test`.\n\n")
	var contents []string
	for _, s := range m.Sections {
		contents = append(contents, fmt.Sprintf("[%s](#%s)", s.Title, strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(s.Title))))
	}
	b.WriteString(strings.Join(contents, " · ") + "\n")
	for _, s := range m.Sections {
		b.WriteString("\n## " + s.Title + "\n")
		if s.Local != "" {
			paragraph(&b, fmt.Sprintf("`local %s = require %q`", s.Local, s.Title))
		}
		paragraph(&b, s.Help)
		for _, e := range s.Entries {
			e.markdown(&b)
		}
	}
	return b.String()
}

func paragraph(b *strings.Builder, text string) {
	if text != "" {
		b.WriteString("\n" + text + "\n")
	}
}

func (e Entry) markdown(b *strings.Builder) {
	b.WriteString("\n### `" + e.signature() + "`\n")
	if e.Form == Alias {
		paragraph(b, "`"+e.Type+"`")
	}
	paragraph(b, e.Help)
	cell := strings.NewReplacer("|", `\|`, "\n", " ").Replace
	for _, list := range e.lists() {
		if list.title == "Result" {
			continue
		}
		if list.title == "Argument" && !slices.ContainsFunc(list.fields, func(f Field) bool { return f.Help != "" }) {
			var params []string
			for _, f := range list.fields {
				params = append(params, "`"+f.Name+": "+f.Type+"`")
			}
			paragraph(b, "Takes "+strings.Join(params, ", ")+".")
			continue
		}
		fmt.Fprintf(b, "\n| %s | Type | |\n|---|---|---|\n", list.title)
		for _, f := range list.fields {
			if list.title == "Option" && !f.Optional {
				f.Help = strings.TrimSpace("Required. " + f.Help)
			} else if list.title == "Field" && f.Optional {
				f.Type += "?"
			}
			fmt.Fprintf(b, "| `%s` | `%s` | %s |\n", f.Name, cell(f.Type), cell(f.Help))
		}
	}
	var results []string
	for _, r := range e.Returns {
		results = append(results, strings.TrimSpace("`"+r.Type+"`. "+r.Help))
	}
	if results != nil {
		paragraph(b, "Returns "+strings.Join(results, " Then "))
	}
}
