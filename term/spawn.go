package term

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/skhost/skhost/term/internal/backend"
	"github.com/skhost/skhost/term/internal/proc"
	"github.com/skhost/skhost/term/lookup"
)

// Spawn starts a program, given as its name and arguments, on a new terminal.
func Spawn(argv []string, options ...Options) (*Terminal, error) {
	cmd, err := command(argv, option(options))
	if err != nil {
		return nil, err
	}
	t, err := newTerminal(filepath.Base(argv[0]), option(options))
	if err != nil {
		return nil, err
	}
	pty, err := backend.Start(cmd, t.opts.Cols, t.opts.Rows, !t.opts.NoEcho)
	if err != nil {
		t.records.close()
		return nil, spawnError(argv[0], err)
	}
	if t.pid = pty.Pid; len(argv) == 3 && argv[0] == "/bin/sh" && argv[1] == "-c" {
		t.script = argv[2]
	}
	t.run(pty)
	return t, nil
}

// command checks what Spawn was given, since exec would blame every fault on the program's file.
func command(argv []string, opts Options) (proc.Command, error) {
	cmd := proc.Command{Args: argv, Dir: opts.Dir, Keep: opts.Keep, Spare: opts.spare()}
	if len(argv) == 0 || argv[0] == "" {
		return cmd, failf(KindUsage, "there is no program to start")
	}
	if slices.ContainsFunc(argv, func(arg string) bool { return strings.ContainsRune(arg, 0) }) {
		return cmd, failf(KindUsage, "cannot start %q: an argument holds a NUL byte", argv[0])
	}
	if opts.Dir != "" {
		if _, err := os.Stat(opts.Dir + "/."); err != nil {
			return cmd, failf(KindSpawn, "cannot start %q in the directory %q: %w", argv[0], opts.Dir, errors.Unwrap(err))
		}
	}
	env, err := backend.Environment(opts.Environ, opts.Dir, opts.Env, opts.Unset)
	if err != nil {
		return cmd, failf(KindUsage, "%w", err)
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	slices.Sort(cmd.Env)
	var found bool
	if cmd.Path, found = lookup.Program(argv[0], env["PATH"], opts.Dir); !found {
		e := failf(KindSpawn, "cannot start %q: no such program on PATH", argv[0])
		if e.Err = fs.ErrNotExist; strings.Contains(argv[0], " ") {
			e.Notes = []string{"The program and each of its arguments are separate items of the list."}
		}
		return cmd, e
	}
	return cmd, nil
}

func spawnError(name string, err error) error {
	cause := ""
	switch {
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		cause = "out of file descriptors (a terminal takes four; close some, or raise ulimit -n): "
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.ENXIO):
		cause = "out of ptys (close some terminals, or raise the system's limit): "
	case errors.Is(err, syscall.EAGAIN):
		cause = "out of processes: "
	}
	return failf(KindSpawn, "cannot start %q: %s%w", name, cause, err)
}
