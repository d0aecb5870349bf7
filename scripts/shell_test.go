package scripts_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/hosttest"
	"github.com/skhost/skhost/term/termtest"
)

var shells = []string{"bash", "zsh", "dash", "fish"}

func TestShell(t *testing.T) {
	for _, shell := range shells {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			termtest.Need(t, shell)
			hosttest.Run(t, "testdata/shell_test.lua", hosttest.Options{Setup: func(h *host.Host) error { return h.Register("SHELL", shell) }})
		})
	}
}

func TestShellInTheSandbox(t *testing.T) {
	for _, shell := range shells {
		t.Run(shell, func(t *testing.T) {
			path := termtest.Need(t, shell)
			h, err := host.New(host.Config{Sandbox: true, Args: []string{path, t.TempDir()}, AllowSpawn: func(c host.Command) error {
				if !slices.Contains(c.Argv, path) {
					return errors.New("not the shell")
				}
				return nil
			}})
			if err != nil {
				t.Fatal(err)
			}
			defer h.Close()
			err = h.RunString(t.Context(), "sandboxed", `
				local shell = require "sk.shell"
				local sh = shell.start { shell = arg[1], env = { HOME = arg[2] } }
				local output, code = sh:run "echo 'one\n世界'; false"
				assert(output == "one\n世界\n" and code == 1, output)
				sh.terminal:on("serving", function() sh:run "true" end, { once = true })
				local _, err = pcall(sh.run, sh, "/bin/sh -c 'echo serving; exec /bin/sleep 600'")
				assert(err:find "a handler cannot run", err)
				assert(select(2, pcall(shell.start, "/bin/other")).kind == "denied")`)
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestShellOutlivesAStoppedScript(t *testing.T) {
	h, err := host.New(host.Config{Args: []string{termtest.Need(t, "bash")}})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err = errors.Join(h.Register("stop", func() { stop() }), h.RunString(ctx, "first", `
		sh = require("sk.shell").start(arg[1])
		sh.terminal:on("started", function() stop() end)
		sh:run "x=kept; sh -c 'echo started; exec sleep 600'"`))
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the first script gave %v", err)
	}
	if err := h.RunString(t.Context(), "second", `assert(sh:run "echo $x" == "kept\n")`); err != nil {
		t.Fatal(err)
	}
}

// BenchmarkShellRun is the cost of run itself, since the command is a builtin.
func BenchmarkShellRun(b *testing.B) {
	for _, shell := range shells {
		b.Run(shell, func(b *testing.B) {
			h, err := host.New(host.Config{Args: []string{termtest.Need(b, shell), b.TempDir()}})
			if err != nil {
				b.Fatal(err)
			}
			defer h.Close()
			run := func(source string) {
				if err := h.RunString(b.Context(), "bench", source); err != nil {
					b.Fatal(err)
				}
			}
			run(`sh = require("sk.shell").start { shell = arg[1], env = { HOME = arg[2] } }`)
			for b.Loop() {
				run(`assert(sh:run "echo hi" == "hi\n")`)
			}
		})
	}
}
