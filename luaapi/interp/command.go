package interp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/skhost/skhost/term/lookup"
	"github.com/skhost/skhost/term/watchdog"
)

// Command is a program to run without a terminal.
type Command struct {
	// Argv is the program, looked up in the PATH of Env, and its arguments.
	// If it is empty, Shell goes to /bin/sh -c.
	Argv  []string
	Shell string
	// Stdin is empty if nil. Unless it is an *os.File, a goroutine copies it,
	// and ends only when a Read returns.
	Stdin io.Reader
	// Stdout and Stderr discard if nil, and may be the same writer.
	Stdout, Stderr io.Writer
	// Env and Dir default to the process's; see [State.Command].
	Env []string
	Dir string
}

// Exit says how a command ended.
type Exit struct {
	Code   int            // 128 plus the signal, if one ended it
	Signal syscall.Signal // 0 if it exited by itself
}

// Command returns a Command with the State's folder and environment. It first
// flushes the files that Lua has open, so that the command sees their contents.
// It does not check Config.Sandbox.
func (s *State) Command() Command {
	s.files.flushAll()
	return Command{Dir: s.cfg.Dir, Env: s.Environ()}
}

// Run runs the command and blocks until it has ended and its output is copied.
// Children that it leaves in the background keep running, and do not hold Run
// up. The command has a process group of its own, which is killed if ctx ends;
// Run then returns the context's error. With a terminal as Stdin it stays in
// the caller's group, where it may read, and is killed alone.
//
// A status other than zero is not an error.
func (c Command) Run(ctx context.Context) (Exit, error) {
	p, err := c.start(ctx)
	if err != nil {
		return Exit{}, err
	}
	return p.wait(ctx)
}

// process is a Command that has started.
type process struct {
	cmd     *exec.Cmd
	stdin   *os.File // our end, if Stdin is copied
	outputs []*outputCopy
	unguard func()
}

func (c Command) start(ctx context.Context) (*process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	argv := c.Argv
	if len(argv) == 0 {
		argv = []string{"/bin/sh", "-c", c.Shell}
	}
	path, _ := lookupEnv(c.Env, "PATH")
	program, found := lookup.Program(argv[0], path, c.Dir)
	if !found {
		return nil, fmt.Errorf("cannot run %s: %w", argv[0], exec.ErrNotFound)
	}
	input, isFile := c.Stdin.(*os.File)
	p := &process{cmd: &exec.Cmd{
		Path: program, Args: argv, Env: c.Env, Dir: c.Dir,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: !isFile || !isTerminal(input)},
	}}
	theirs, err := p.connect(c)
	if err == nil {
		err = p.cmd.Start()
	}
	if script := lookup.Script(err, program, c.Dir, argv[1:]); script != nil {
		failed := p.cmd
		p.cmd = &exec.Cmd{
			Path: script[0], Args: script, Env: c.Env, Dir: c.Dir, SysProcAttr: failed.SysProcAttr,
			Stdin: failed.Stdin, Stdout: failed.Stdout, Stderr: failed.Stderr,
		}
		err = p.cmd.Start()
	}
	for _, f := range theirs {
		f.Close()
	}
	if err != nil {
		_ = p.finishCopies()
		if _, dirErr := os.Stat(c.Dir); c.Dir != "" && dirErr != nil {
			return nil, fmt.Errorf("cannot run %s in %s: %w", argv[0], c.Dir, withoutPath(dirErr))
		}
		return nil, fmt.Errorf("cannot run %s: %w", argv[0], withoutPath(err))
	}
	target := p.cmd.Process.Pid
	if p.cmd.SysProcAttr.Setpgid {
		target = -target
	}
	p.unguard = watchdog.Add(watchdog.Entry{Kill: target})
	if p.stdin != nil {
		go func() {
			_, _ = io.Copy(p.stdin, c.Stdin) // a command need not read all its input
			p.stdin.Close()
		}()
	}
	return p, nil
}

// isTerminal avoids f.Fd, which would put f in blocking mode.
func isTerminal(f *os.File) (yes bool) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { yes = term.IsTerminal(int(fd)) })
	}
	return yes
}

// connect sets up the standard streams, and returns the child's ends of pipes.
// os/exec would do this, but it either waits for background children or, with
// WaitDelay, drops output that a slow writer has not taken yet.
func (p *process) connect(c Command) (theirs []*os.File, err error) {
	p.cmd.Stdin = c.Stdin
	if _, isFile := c.Stdin.(*os.File); c.Stdin != nil && !isFile {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		p.cmd.Stdin, p.stdin, theirs = r, w, append(theirs, r)
	}
	output := func(to io.Writer) (io.Writer, error) {
		if _, isFile := to.(*os.File); isFile {
			return to, nil
		} else if to == io.Discard {
			return nil, nil
		}
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		theirs = append(theirs, w)
		p.outputs = append(p.outputs, copyOutput(to, r))
		return w, nil
	}
	stdout, stderr := shareWriters(c.Stdout, c.Stderr)
	p.cmd.Stdout, err = output(stdout)
	if p.cmd.Stderr = p.cmd.Stdout; err == nil && stderr != stdout {
		p.cmd.Stderr, err = output(stderr)
	}
	return theirs, err
}

func (p *process) kill() {
	if p.cmd.SysProcAttr.Setpgid {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
	}
	_ = p.cmd.Process.Kill()
}

// wait must be called once.
func (p *process) wait(ctx context.Context) (Exit, error) {
	stop := context.AfterFunc(ctx, p.kill)
	err := p.cmd.Wait()
	p.unguard()
	killed := !stop()
	copyErr := p.finishCopies()
	if p.cmd.ProcessState == nil {
		return Exit{}, err
	}
	exit := Exit{Code: p.cmd.ProcessState.ExitCode()}
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		exit = Exit{Code: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	if killed {
		return exit, ctx.Err()
	}
	return exit, copyErr
}

// lingering is how long output is awaited from children that outlive a command.
const lingering = 50 * time.Millisecond

func (p *process) finishCopies() (err error) {
	if p.stdin != nil {
		p.stdin.Close()
	}
	for _, o := range p.outputs {
		_ = o.pipe.SetReadDeadline(time.Now().Add(lingering))
	}
	for _, o := range p.outputs {
		err = errors.Join(err, <-o.done)
	}
	return err
}

// outputCopy copies a pipe to a writer until its end, or its read deadline.
type outputCopy struct {
	pipe *os.File
	done chan error
}

func copyOutput(to io.Writer, pipe *os.File) *outputCopy {
	o := &outputCopy{pipe, make(chan error, 1)}
	go func() {
		_, err := io.Copy(to, pipe)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = drain(to, pipe)
		}
		pipe.Close()
		o.done <- err
	}()
	return o
}

// drain copies what is in a non-blocking pipe now.
func drain(to io.Writer, pipe *os.File) error {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return err
	}
	const largestPipe = 1 << 20
	buf, n := make([]byte, largestPipe), 0
	if err := raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buf) }); err != nil || n <= 0 {
		return err
	}
	_, err = to.Write(buf[:n])
	return err
}
