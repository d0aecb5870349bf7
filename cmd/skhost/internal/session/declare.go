package session

import (
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Step is something that can be done with sessions.
type Step struct {
	// Name and Help are those of its tool.
	Name, Help string
	ReadOnly   bool
	Commands   []Command

	args reflect.Type
	// These check the arguments of its tool, and those of its commands, which may have more.
	toolArgs, commandArgs func() *checker
	run                   func(c *call, args any) (reply any, err error)
}

func readOnly(s Step) Step {
	s.ReadOnly = true
	return s
}

// declare makes a step whose arguments are the fields of a struct. Those without omitempty are required.
func declare[Args, Reply any](name, help string, run func(*call, Args) (Reply, error), commands ...Command) Step {
	args := reflect.TypeFor[Args]()
	for i := range commands {
		commands[i].Step, commands[i].args = name, args
		commands[i].Extra = append([]Option{NameOption(), JSONOption()}, commands[i].Extra...)
	}
	return Step{
		Name: name, Help: help, Commands: commands, args: args,
		toolArgs:    sync.OnceValue(func() *checker { return newChecker(toolSchema(args)) }),
		commandArgs: sync.OnceValue(func() *checker { return newChecker(schemaFor(args)) }),
		run:         func(c *call, args any) (any, error) { return run(c, *args.(*Args)) },
	}
}

// Schema describes the arguments of the step's tool.
func (s Step) Schema() *jsonschema.Schema { return toolSchema(s.args) }

// target is the argument that names a session.
type target struct {
	SessionID string `json:"session_id,omitempty" cli:"-"`
}

// reactionLimit is the argument of every tool that sends input.
type reactionLimit struct {
	Timeout *float64 `json:"timeout,omitempty" jsonschema:"Seconds to wait for a busy program (default under 1)"`
}

// done is the reply of a tool that did something.
type done struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	*view
}
