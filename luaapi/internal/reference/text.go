package reference

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const textWidth = 80

// index lists the entries of sections, each with the start of its help.
func (m *Manual) index(sections ...Section) string {
	var b strings.Builder
	for i, s := range sections {
		if i > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(s.Title + "\n")
		if len(sections) == 1 && s.Help != "" {
			b.WriteString(wrap(s.Help, "  ") + "\n")
		}
		for _, e := range s.Entries {
			summary, _, _ := strings.Cut(strings.ReplaceAll(plain(e.Help), "\n", " "), ". ")
			if runes, room := []rune(summary), textWidth-20; len(runes) > room {
				cut := string(runes[:room-3])
				summary = cut[:max(strings.LastIndexByte(cut, ' '), 0)] + " ..."
			} else {
				summary = strings.TrimSuffix(summary, ".")
			}
			fmt.Fprintf(&b, "  %-16s %s\n", e.Name, summary)
		}
	}
	return b.String()
}

func (m *Manual) text(e Entry) string {
	var b strings.Builder
	b.WriteString(e.signature())
	if e.Type != "" {
		b.WriteString(": " + e.Type)
	}
	b.WriteString("\n" + wrap(e.Help, "  "))
	for _, list := range e.lists() {
		b.WriteString("\n  " + list.title + "s:\n")
		for _, f := range list.fields {
			b.WriteString("    " + strings.TrimPrefix(f.Name+": ", ": ") + f.Type + "\n" + wrap(f.Help, "        "))
		}
	}
	var methods []string
	for method := range m.entries() {
		if name, ok := strings.CutPrefix(method.Name, e.Receiver+":"); ok {
			methods = append(methods, name)
		}
	}
	if methods != nil {
		b.WriteString("\n  Methods:\n" + wrap(strings.Join(methods, ", "), "    "))
	}
	return b.String()
}

type fieldList struct {
	title  string
	fields []Field
}

// lists returns those of an entry's lists that are not empty.
func (e Entry) lists() (lists []fieldList) {
	for _, list := range []fieldList{{"Argument", e.Params}, {"Option", e.Options}, {"Field", e.Fields}, {"Result", e.Returns}} {
		if len(list.fields) > 0 {
			lists = append(lists, list)
		}
	}
	return lists
}

func plain(markdown string) string { return strings.NewReplacer("`", "", "**", "").Replace(markdown) }

// wrap returns Markdown as indented lines of plain text.
func wrap(markdown, indent string) string {
	var b strings.Builder
	for paragraph := range strings.SplitSeq(plain(markdown), "\n\n") {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && utf8.RuneCountInString(indent+line+word) > textWidth {
				b.WriteString(indent + strings.TrimSpace(line) + "\n")
				line = ""
			}
			line += word + " "
		}
		if line != "" {
			b.WriteString(indent + strings.TrimSpace(line) + "\n")
		}
	}
	return b.String()
}
