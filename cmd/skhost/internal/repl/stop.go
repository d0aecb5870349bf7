package repl

import (
	"slices"
	"strings"

	"github.com/skhost/skhost/luaapi"
)

// visit takes in the locals of a script that has stopped, and shows what there is to work with.
func (r *REPL) visit(stop *luaapi.Stop) (leave func()) {
	giveBack := r.session.Borrow(stop.Locals)
	for _, t := range r.api.Terminals() {
		r.follow(t)
	}
	if open := r.api.Terminals(); stop.Failure == "" && len(open) > 0 { // a failure comes with its screens
		r.current = open[len(open)-1]
		r.view.screen(r.current, r.label(r.current))
	}
	if names := slices.DeleteFunc(r.session.Locals(), func(name string) bool { return name == "_" }); len(names) > 0 {
		r.view.note("The locals are " + strings.Join(names, ", ") + ".")
	}
	r.view.note("Leave the REPL to go on.")
	return giveBack
}
