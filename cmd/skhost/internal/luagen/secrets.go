package luagen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

// HoldsSecret reports whether Lua source gives a secret away, in plain or with escapes.
func HoldsSecret(source string, secrets *term.Secrets) bool {
	v := vault{secrets: secrets}
	return v.holds(source) || v.conceal(source) != source
}

// A vault names the secrets of one script, in the order in which it meets them.
type vault struct {
	secrets *term.Secrets
	texts   []string
}

func (v *vault) holds(text string) bool { return v.secrets.Redact(text) != text }

// name returns the environment variable for a secret, which is also the script's local for it.
func (v *vault) name(text string) string {
	if !slices.Contains(v.texts, text) {
		v.texts = append(v.texts, text)
	}
	if i := slices.Index(v.texts, text); i > 0 {
		return fmt.Sprintf("SKHOST_SECRET_%d", i+1)
	}
	return "SKHOST_SECRET"
}

// declarations come first in a script, so that it fails before it has started anything.
func (v *vault) declarations() (lines []string) {
	for _, text := range v.texts {
		lines = append(lines, fmt.Sprintf(`local %s = os.getenv "%[1]s" or error "set %[1]s to the secret that this script types"`, v.name(text)))
	}
	return lines
}

// expression returns text as a concatenation in which each secret is a variable.
func (v *vault) expression(text string) string {
	var parts []string
	for hidden := v.secrets.Find(text); text != ""; {
		n, spell := slices.Index(append(hidden, !hidden[0]), !hidden[0]), Quote
		if hidden[0] {
			spell = v.name
		}
		parts, text, hidden = append(parts, spell(text[:n])), text[n:], hidden[n:]
	}
	return strings.Join(parts, " .. ")
}

// conceal takes the secrets out of the strings, numbers and comments of Lua source.
func (v *vault) conceal(source string) string {
	var out []byte
	for source != "" {
		kind, n := token(source)
		text := source[:n]
		switch {
		case kind == commentToken:
			text = v.secrets.Redact(text)
		case kind == numberToken && strings.Trim(v.secrets.Redact(text), "*") == "":
			text = "tonumber(" + v.name(text) + ")"
		case kind == stringToken:
			if content := unquote(text); v.holds(content) {
				if text = v.expression(content); !IsName(text) || endsInCallee(out) {
					text = "(" + text + ")"
				}
				if endsInCallee(out) {
					out = []byte(strings.TrimRight(string(out), " \t\r\n"))
				}
			}
		}
		out, source = append(out, text...), source[n:]
	}
	return string(out)
}

// endsInCallee reports whether a string that follows this source may be the argument of a call.
func endsInCallee(source []byte) bool {
	end := len(source)
	for end > 0 && source[end-1] <= ' ' {
		end--
	}
	start := end
	for start > 0 && nameLength(string(source[start-1])) == 1 {
		start--
	}
	return IsName(string(source[start:end])) || end > 0 && strings.IndexByte(`)]}"'`, source[end-1]) >= 0
}

// unquote returns the value of a string literal, or the literal itself if it is not valid.
func unquote(literal string) string {
	if quote := literal[:1]; quote != "[" && !strings.Contains(literal, `\`) {
		return strings.TrimSuffix(literal[1:], quote)
	}
	state, err := interp.New(interp.Config{Sandbox: true})
	if err != nil {
		return literal
	}
	defer state.Close()
	if chunk, err := state.Load("literal", "return "+literal); err == nil {
		if values, err := state.Call(context.Background(), chunk); err == nil {
			return values[0].String()
		}
	}
	return literal
}

type tokenKind int

const (
	otherToken tokenKind = iota
	commentToken
	stringToken
	numberToken
)

// token returns the kind and length of what source starts with. A string that is not closed runs to the end.
func token(source string) (tokenKind, int) {
	switch c := source[0]; {
	case strings.HasPrefix(source, "--"):
		if n := longBracket(source[2:]); n > 0 {
			return commentToken, 2 + n
		}
		line, _, _ := strings.Cut(source, "\n")
		return commentToken, min(len(line)+1, len(source))
	case c == '"' || c == '\'':
		n := 1
		for ; n < len(source) && source[n] != c; n++ {
			if source[n] == '\\' {
				n++
			}
		}
		return stringToken, min(n+1, len(source))
	case longBracket(source) > 0:
		return stringToken, longBracket(source)
	case isDigit(c):
		n := nameLength(source)
		if strings.HasPrefix(source[n:], ".") {
			n += 1 + nameLength(source[n+1:])
		}
		return numberToken, n
	}
	return otherToken, max(nameLength(source), 1)
}

// longBracket returns the length of the [[...]] or [=[...]=] that source starts with, or 0.
func longBracket(source string) int {
	rest, ok := strings.CutPrefix(source, "[")
	if !ok {
		return 0
	}
	level := rest[:len(rest)-len(strings.TrimLeft(rest, "="))]
	if rest, ok = strings.CutPrefix(rest, level+"["); !ok {
		return 0
	}
	_, after, _ := strings.Cut(rest, "]"+level+"]")
	return len(source) - len(after)
}
