package replay

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// HoldsSecret reports whether Lua source gives a secret away, in plain or with escapes.
func HoldsSecret(source string, secrets *term.Secrets) bool {
	v := variables{secrets: secrets}
	return v.holds(source) || v.conceal(source) != source
}

// variables name the secrets of one script, in the order in which they meet them.
type variables struct {
	secrets *term.Secrets
	numbers map[string]int // from 1
}

func (v *variables) holds(text string) bool { return v.secrets.Redact(text) != text }

// name returns the environment variable for a secret, which is also the script's local for it.
func (v *variables) name(text string) string {
	if v.numbers == nil {
		v.numbers = map[string]int{}
	}
	if v.numbers[text] == 0 {
		v.numbers[text] = len(v.numbers) + 1
	}
	return variableName(v.numbers[text])
}

func variableName(number int) string {
	if number > 1 {
		return fmt.Sprint("SKHOST_SECRET_", number)
	}
	return "SKHOST_SECRET"
}

// expression returns text as a concatenation in which each secret is a variable.
func (v *variables) expression(text string) string {
	var parts []string
	for hidden := v.secrets.Find(text); text != ""; {
		n, spell := slices.Index(hidden, !hidden[0]), luaapi.Quote
		if n < 0 {
			n = len(text)
		}
		if hidden[0] {
			spell = v.name
		}
		parts, text, hidden = append(parts, spell(text[:n])), text[n:], hidden[n:]
	}
	return strings.Join(parts, " .. ")
}

// token matches the start of a comment or a long string, or else a whole string, number or name.
// A string that is not closed runs to the end.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:--)?\[(=*)\[|--.*|"(?:[^"\\]|\\(?s:.))*"?|'(?:[^'\\]|\\(?s:.))*'?|\d\w*(?:\.\w*)?|\w+`)
})

// conceal takes the secrets out of the strings, numbers and comments of Lua source.
func (v *variables) conceal(source string) string {
	if v.secrets.Len() == 0 || !strings.Contains(source, `\`) && !v.holds(source) {
		return source
	}
	var out strings.Builder
	previous := ""
	for at := token().FindStringSubmatchIndex(source); at != nil; at = token().FindStringSubmatchIndex(source) {
		end := at[1]
		if at[2] >= 0 {
			_, rest, _ := strings.Cut(source[end:], "]"+source[at[2]:at[3]]+"]")
			end = len(source) - len(rest)
		}
		gap, text := source[:at[0]], source[at[0]:end]
		if signs := strings.TrimSpace(gap); signs != "" {
			previous = signs
		}
		// A string after these is the argument of a call.
		called := luaapi.IsName(previous) || previous != "" && strings.ContainsAny(previous[len(previous)-1:], `)]}"'`)
		switch previous = text; {
		case text[0] == '-':
			text, previous = v.secrets.Redact(text), ""
		case '0' <= text[0] && text[0] <= '9' && strings.Trim(v.secrets.Redact(text), "*") == "":
			text = "tonumber(" + v.name(text) + ")"
		case strings.ContainsAny(text[:1], `"'[`) && v.holds(interp.Unquote(text)):
			if text = v.expression(interp.Unquote(text)); !luaapi.IsName(text) || called {
				text = "(" + text + ")"
			}
			if called {
				gap = strings.TrimRight(gap, " \t\r\n")
			}
		}
		out.WriteString(gap + text)
		source = source[end:]
	}
	return out.String() + source
}
