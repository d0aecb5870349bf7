package session

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skhost/skhost/cmd/skhost/internal/socket/place"
	"github.com/skhost/skhost/term/suggest"
)

// A Command is a step as the command line has it. Its options are the step's arguments, but for those that its
// operands fill. An argument's tag `cli` may hide it with "-", or give "NAME", "NAME,path" or ",only" (not for MCP).
type Command struct {
	Name, Operands, Help string
	// Step is the name of the step, if it is one.
	Step string
	// Extra are options that the command's caller deals with.
	Extra []Option

	args     reflect.Type
	fields   string         // the arguments that the operands fill
	defaults map[string]any // that differ from the step's
	adjust   func(p *Parsed, fromInput bool) error
}

// An Option is an argument of a command.
type Option struct {
	Name, Short, Help string
	Kind              reflect.Kind

	argument string // "" if it is no argument of the step
	path     bool
}

// Parsed is a command line.
type Parsed struct {
	// Args are those of the step, and Extra the other options by name.
	Args, Extra map[string]any

	fromCaller bool // it has read this process's folder or environment
}

// NameOption is -s.
func NameOption() Option {
	return Option{Name: "session", Short: "s", Kind: reflect.String, Help: "The session's name (default $" + place.NameEnv + ", or else the only one; for start, the program's)"}
}

// JSONOption is --json.
func JSONOption() Option {
	return Option{Name: "json", Kind: reflect.Bool, Help: "Print the result as JSON"}
}

// ErrHelp is the error of a command line that asks for help.
var ErrHelp = errors.New("help was asked for")

func (c Command) arguments() (all []Option) {
	if c.args == nil {
		return nil
	}
	for _, field := range reflect.VisibleFields(c.args) {
		argument, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name, mark, _ := strings.Cut(field.Tag.Get("cli"), ",")
		if kind := field.Type.Kind(); argument != "" && name != "-" {
			if kind == reflect.Pointer {
				kind = field.Type.Elem().Kind()
			}
			help := field.Tag.Get("jsonschema")
			if value, differs := c.defaults[argument]; differs {
				help, _, _ = strings.Cut(help, " (default")
				help += fmt.Sprintf(" (default %v)", value)
			}
			all = append(all, Option{
				Name: cmp.Or(name, strings.ReplaceAll(argument, "_", "-")), Help: help,
				Kind: kind, argument: argument, path: strings.Contains(mark, "path"),
			})
		}
	}
	return all
}

// Options lists what the command takes beside its operands.
func (c Command) Options() []Option {
	return slices.Concat(c.Extra, slices.DeleteFunc(c.arguments(), func(o Option) bool { return slices.Contains(strings.Fields(c.fields), o.argument) }))
}

// Parse reads the words after the command's name. Options may follow operands, until "--". The text "-" is what input returns.
func (c Command) Parse(words []string, input func() (string, error)) (*Parsed, error) {
	p := &Parsed{Args: map[string]any{}, Extra: map[string]any{}}
	maps.Copy(p.Args, c.defaults)
	var operands []string
	literal := false
	for len(words) > 0 {
		var err error
		switch word := words[0]; {
		case word == "--":
			operands, literal, words = append(operands, words[1:]...), len(operands) == 0, nil
		case word == "-h" || word == "--help":
			return nil, ErrHelp
		case len(word) > 1 && word[0] == '-':
			if words, err = c.option(p, words); err != nil {
				return nil, err
			}
		case c.fields == "argv": // the rest is the program's
			operands, words = words, nil
		default:
			operands, words = append(operands, word), words[1:]
		}
	}
	fromInput := !literal && slices.Equal(operands, []string{"-"}) && (c.fields == "text" || c.fields == "code")
	if fromInput {
		text, err := input()
		if err != nil {
			return nil, err
		}
		operands = []string{text}
	}
	if err := c.fill(p, operands); err != nil {
		return nil, err
	} else if c.adjust != nil {
		return p, c.adjust(p, fromInput)
	}
	return p, nil
}

// option reads the option that the words start with, and returns the rest.
func (c Command) option(p *Parsed, words []string) ([]string, error) {
	given, value, hasValue := strings.Cut(words[0], "=")
	var known []string
	for _, o := range c.Options() {
		if known = append(known, "--"+o.Name); given != "--"+o.Name && (o.Short == "" || given != "-"+o.Short) {
			continue
		}
		if words = words[1:]; !hasValue && o.Kind == reflect.Bool {
			value = "true"
		} else if !hasValue && len(words) == 0 {
			return nil, fmt.Errorf("%s needs a value", given)
		} else if !hasValue {
			value, words = words[0], words[1:]
		}
		return words, o.set(p, given, value)
	}
	hint := suggest.Hint(given, known)
	if hint == "" && c.fields != "" {
		hint = "; put -- before text that starts with a dash"
	}
	return nil, fmt.Errorf("unknown option %s%s", given, hint)
}

func (c Command) fill(p *Parsed, operands []string) error {
	fields := strings.Fields(c.fields)
	switch {
	case len(operands) == 0 && (c.Operands == "" || c.Operands[0] == '['):
		return nil
	case len(fields) == 0:
		return fmt.Errorf("%s takes only options, and got %q", c.Name, operands[0])
	case len(operands) == 0, len(fields) > 1 && len(operands) != len(fields):
		return fmt.Errorf("%s needs %s", c.Name, c.Operands)
	}
	for _, o := range c.arguments() {
		values := operands
		if i := slices.Index(fields, o.argument); i < 0 {
			continue
		} else if len(fields) > 1 {
			values = operands[i : i+1]
		} else if o.Kind != reflect.Slice {
			values = []string{strings.Join(operands, " ")}
		}
		for _, value := range values {
			if err := o.set(p, "the "+o.argument, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o Option) set(p *Parsed, label, text string) (err error) {
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s is not UTF-8; eval's t:send can send any bytes", label)
	}
	into, name, wanted := p.Args, o.argument, ""
	if name == "" {
		into, name = p.Extra, o.Name
	}
	switch o.Kind { //nolint:exhaustive // the rest are text
	case reflect.Bool:
		wanted = "true or false"
		into[name], err = strconv.ParseBool(text)
	case reflect.Int:
		wanted = "a whole number"
		into[name], err = strconv.Atoi(text)
	case reflect.Float64:
		n, bad := strconv.ParseFloat(text, 64)
		if into[name], wanted = n, "a number of seconds"; bad != nil || math.IsInf(n, 0) || math.IsNaN(n) {
			err = strconv.ErrSyntax
		}
	case reflect.Slice:
		list, _ := into[name].([]string)
		into[name] = append(list, text)
	case reflect.Map:
		variable, value, ok := strings.Cut(text, "=")
		if !ok || variable == "" {
			return fmt.Errorf("%s must be NAME=VALUE", label)
		} else if into[name] == nil {
			into[name] = map[string]string{}
		}
		into[name].(map[string]string)[variable] = value
	default:
		if into[name] = text; o.path { // the session is in another folder
			p.fromCaller = true
			into[name], err = filepath.Abs(text)
			return err
		}
	}
	if err != nil {
		return fmt.Errorf("%s must be %s, not %q", label, wanted, text)
	}
	return nil
}

// dropLastNewline takes the end of the input's last line for the Enter.
func dropLastNewline(p *Parsed, fromInput bool) error {
	if fromInput {
		p.Args["text"] = strings.TrimSuffix(strings.TrimSuffix(p.Args["text"].(string), "\n"), "\r")
	}
	return nil
}

// readSecret takes the secret from the caller's own environment or input, and never from its arguments.
func readSecret(p *Parsed, fromInput bool) error {
	variable, _ := p.Args["variable"].(string)
	switch {
	case fromInput == (variable != ""), !fromInput && p.Args["text"] != nil:
		return errors.New("give --env VAR, or - for standard input; other users could read a secret in the arguments")
	case fromInput:
		return dropLastNewline(p, true)
	case os.Getenv(variable) == "":
		return fmt.Errorf("%s is not set, or is not exported", variable)
	}
	delete(p.Args, "variable")
	p.fromCaller = true
	return Option{argument: "text"}.set(p, "the secret", os.Getenv(variable))
}
