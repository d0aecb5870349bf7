package luaapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp"
	"github.com/skhost/skhost/term"
)

func helperGroup() group {
	epoch := time.Now()
	return group{
		title: "Helpers",
		functions: []function{{
			name: "sk.sleep", step: true, help: "Lets time pass, and runs handlers as they fall due. To wait for a program, use `t:wait` or `t:settle`.",
			params: []param{arg("seconds", timeoutKind, "")},
			run:    func(c *call) error { return c.task.handlers.Sleep(c.ctx, c.duration("seconds")) },
		}, {
			name: "sk.now", help: "Returns the seconds since 1970, with fractions. It never goes back, so differences are durations.",
			returns: []result{{"number", ""}},
			run:     func(c *call) error { return c.push(lua.LNumber(epoch.UnixMicro())/1e6 + seconds(time.Since(epoch))) },
		}, {
			name: "sk.run", step: true, unsafe: true,
			help: "Runs a command without a terminal, and waits for it. A code other than 0 is not an error. " +
				"At the timeout, or past 256 MiB on either output, its process group is killed and the call raises. No handlers run meanwhile.",
			params: []param{commandParam()},
			options: append([]param{
				opt("stdin", textKind, "Its input; by default none."),
				opt("timeout", timeoutKind, "10, or what `--timeout` says."),
			}, placeOptions()...),
			returns: []result{{"sk.Result", ""}},
			run:     runCommand,
		}, {
			name: "sk.tempdir", unsafe: true, help: "Makes an empty folder, which is removed when the script ends.",
			returns: []result{{"string", "Its absolute path."}},
			run:     tempdir,
		}, {
			name: "sk.quote", help: "Quotes text as one word for a POSIX shell.",
			params: []param{arg("text", textKind, "")}, returns: []result{{"string", ""}},
			run: func(c *call) error {
				if strings.ContainsRune(c.text("text"), 0) {
					return usagef("sk.quote: a shell word cannot hold a NUL byte")
				}
				return c.push(lua.LString("'" + strings.ReplaceAll(c.text("text"), "'", `'\''`) + "'"))
			},
		}, promptFunction()},
		classes: []class{{
			name: "Result", help: "The table that `sk.run` returns.",
			fields: append([]field{
				fieldOf("stdout", "string", "", func(_ *API, r *outcome) lua.LValue { return lua.LString(r.stdout.data.String()) }),
				fieldOf("stderr", "string", "", func(_ *API, r *outcome) lua.LValue { return lua.LString(r.stderr.data.String()) }),
			}, exitFields(func(r *outcome) *term.Exit { return &r.exit })...),
		}},
	}
}

func seconds(d time.Duration) lua.LNumber {
	switch d {
	case term.Forever:
		return lua.LNumber(math.Inf(1))
	case instant:
		return 0
	}
	return lua.LNumber(d.Seconds())
}

type outcome struct {
	stdout, stderr capture
	exit           term.Exit
}

// A capture keeps a command's output, and stops the command if there is too much.
type capture struct {
	data bytes.Buffer
	stop context.CancelCauseFunc
}

var errFlood = errors.New("wrote more than 256 MiB")

func (c *capture) Write(p []byte) (int, error) {
	if c.data.Len()+len(p) > 256<<20 {
		c.stop(errFlood)
		return 0, errFlood
	}
	return c.data.Write(p)
}

func runCommand(c *call) error {
	timeout := cmp.Or(c.duration("timeout"), c.cfg.Timeout)
	limited, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	ctx, stop := context.WithCancelCause(limited)
	defer stop(nil)

	place, r := c.place(), &outcome{stdout: capture{stop: stop}, stderr: capture{stop: stop}}
	cmd := interp.Command{Argv: get[[]string](&c.values, "command"), Dir: place.Dir, Env: environ(place), Stdout: &r.stdout, Stderr: &r.stderr}
	if c.has("stdin") {
		cmd.Stdin = strings.NewReader(c.text("stdin"))
	}
	exit, err := cmd.Run(ctx)
	switch name := fmt.Sprintf("%q", strings.TrimPrefix(strings.Join(cmd.Argv, " "), "/bin/sh -c ")); {
	case err == nil:
		r.exit = term.Exit{Code: exit.Code, Signal: exit.Signal}
		return c.push(c.record("Result", r))
	case c.ctx.Err() != nil:
		return c.ctx.Err()
	case errors.Is(context.Cause(ctx), errFlood):
		return fmt.Errorf("%s %w", name, errFlood)
	case ctx.Err() != nil:
		return &Error{Kind: term.KindTimeout, output: r.stdout.data.String(),
			Message: fmt.Sprintf("timed out after %s s waiting for %s to exit", interp.FormatNumber(float64(seconds(timeout))), name)}
	}
	return errorFrom(err, term.KindSpawn)
}

func tempdir(c *call) error {
	parent, _ := c.state.LookupEnv("TMPDIR")
	dir, err := os.MkdirTemp(c.state.Resolve(cmp.Or(parent, os.TempDir())), "skhost-")
	if err != nil {
		return fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	c.atEnd(func() error { return removeTree(dir) })
	return c.push(lua.LString(dir))
}

// removeTree also removes folders that a program made read-only, as Go's module cache does.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what this leaves in the way
		}
		return nil
	})
	return os.RemoveAll(dir)
}
