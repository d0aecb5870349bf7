package reference

import (
	"regexp"
	"slices"
	"strings"
)

// FromAnnotations describes a Lua library from its LuaLS comments.
//
// A first block of "---" lines with no tag, followed by a blank line, is the library's
// help. Any other block describes what it declares: an @class with its @field lines,
// an @alias, or the "function M.name(" or "function Class:name(" on the next line.
// A block with @private or @package, or before anything else, is left out.
func FromAnnotations(module, source string) Section {
	s := Section{Title: module, Local: lastPart(module)}
	function := regexp.MustCompile(`^function (\w+)([.:]\w+)\s*\(`)
	local := regexp.MustCompile(`^local (\w+)\s*=`)
	receivers := map[string]string{}
	var block []string
	for line := range strings.SplitSeq(source+"\n", "\n") {
		line = strings.TrimRight(line, " \r")
		if text, ok := strings.CutPrefix(line, "---"); ok {
			block = append(block, strings.TrimPrefix(text, " "))
			continue
		}
		e, private := readBlock(block)
		name := function.FindStringSubmatch(line)
		switch {
		case block == nil || private || e.Name == module:
		case e.Name != "":
			if variable := local.FindStringSubmatch(line); variable != nil {
				if e.Receiver = strings.ToLower(variable[1]); e.Receiver == s.Local {
					e.Receiver = variable[1]
				}
				receivers[variable[1]] = e.Receiver
			}
			s.Entries = append(s.Entries, e)
		case name != nil && name[2][0] == '.':
			e.Name = s.Local + name[2]
			s.Entries = append(s.Entries, e)
		case name != nil && receivers[name[1]] != "":
			e.Name = receivers[name[1]] + name[2]
			s.Entries = append(s.Entries, e)
		case line == "" && s.Help == "" && s.Entries == nil:
			s.Help = e.Help
		}
		block = nil
	}
	return s
}

func readBlock(block []string) (e Entry, private bool) {
	var help []string
	for _, line := range block {
		tag, rest, _ := strings.Cut(line, " ")
		name, afterName, _ := strings.Cut(rest, " ")
		switch tag {
		case "@class":
			e.Form, e.Name = Class, strings.TrimSuffix(name, ":")
		case "@alias":
			e.Form, e.Name, e.Type = Alias, name, readField("", afterName).Type
		case "@field":
			if !slices.Contains([]string{"private", "package", "protected"}, name) {
				e.Fields = append(e.Fields, readField(name, afterName))
			}
		case "@generic":
			e.Generics = append(e.Generics, rest)
		case "@param":
			e.Params = append(e.Params, readField(name, afterName))
		case "@return":
			e.Returns = append(e.Returns, readField("", rest))
		case "@private", "@package":
			private = true
		default:
			if !strings.HasPrefix(tag, "@") {
				help = append(help, line)
			}
		}
	}
	e.Help = strings.TrimSpace(strings.Join(help, "\n"))
	return e, private
}

// readField reads a type, which ends at a space that is outside brackets and follows no operator, and then help.
func readField(name, text string) Field {
	depth, end := 0, 0
	for ; end < len(text); end++ {
		if c := text[end]; strings.IndexByte("([{<", c) >= 0 {
			depth++
		} else if strings.IndexByte(")]}>", c) >= 0 {
			depth--
		} else if c == ' ' && depth == 0 && end > 0 && !strings.ContainsAny(text[end-1:min(end+2, len(text))], ":|") {
			break
		}
	}
	f := Field{Type: text[:end], Help: strings.TrimSpace(text[end:]), Variadic: name == "..."}
	if _, help, ok := strings.Cut(f.Help, "# "); ok {
		f.Help = help
	}
	f.Name, f.Optional = strings.CutSuffix(name, "?")
	return f
}
