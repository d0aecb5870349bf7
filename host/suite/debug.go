package suite

import (
	"context"
	"errors"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/luaapi"
)

// debug hands the console to a person, one file at a time, and stops the clock of the test meanwhile.
func (f *file) debug(ctx context.Context, stop luaapi.Stop) error {
	defer f.limit.suspend()()
	f.person.Lock()
	defer f.person.Unlock()
	defer f.Console.suspend()()
	f.output.through(f.Host.Stdout)
	defer f.output.through(nil)
	return f.Debugger(ctx, f.host, stop)
}

// debugFailure is debug for the failure that was recorded last, if that is wanted.
func (f *file) debugFailure(ctx context.Context, err error) {
	if !f.Debug || ctx.Err() != nil {
		return
	}
	var stop luaapi.Stop
	if e, ok := errors.AsType[*host.Error](err); ok {
		stop = luaapi.StopAt(e)
	}
	f.secrets.AddAll(f.api.Secrets())
	stop.Failure = "FAIL " + f.current.file() + separator + f.current.Name() + "\n" + f.current.describe(f.current.failures[len(f.current.failures)-1:])
	_ = f.debug(ctx, stop) // the test has failed already
}
