package interp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) openIO() {
	fs := &s.files
	method := func(fn func(*lua.LState, *file) int) lua.LGFunction {
		return func(l *lua.LState) int { return fn(l, fileArg(l)) }
	}
	fs.meta = s.define(s.L.CreateTable(0, 9), []function{
		{"__tostring", fileToString},
		{"close", method(fileClose)},
		{"flush", method(fileFlush)},
		{"lines", func(l *lua.LState) int { fileArg(l); return lines(l, l.ToUserData(1), false) }},
		{"read", method(func(l *lua.LState, f *file) int { return f.read(l, values(l, 2), 2) })},
		{"seek", method(fileSeek)},
		{"setvbuf", method(fileSetvbuf)},
		{"write", func(l *lua.LState) int { fileArg(l); return writeArgs(l, l.ToUserData(1), 2) }},
	})
	fs.meta.RawSetString("__index", fs.meta)
	library := s.library("io", []function{
		{"close", s.ioClose},
		{"flush", func(l *lua.LState) int { return fileFlush(l, usable(l, fs.output)) }},
		{"input", func(l *lua.LState) int { return s.redirect(l, &fs.input, "r") }},
		{"lines", s.ioLines},
		{"open", s.guarded(s.ioOpen)},
		{"output", func(l *lua.LState) int { return s.redirect(l, &fs.output, "w") }},
		{"popen", s.guarded(s.ioPopen)},
		{"read", func(l *lua.LState) int { return usable(l, fs.input).read(l, values(l, 1), 1) }},
		{"tmpfile", s.guarded(s.ioTmpFile)},
		{"type", ioType},
		{"write", func(l *lua.LState) int { return writeArgs(l, fs.output, 1) }},
	})
	fs.stdin = &file{name: "stdin", source: cmp.Or[io.Reader](s.cfg.Stdin, strings.NewReader(""))}
	fs.stdout = &file{name: "stdout", sink: s.cfg.Stdout}
	fs.input, fs.output = s.handle(fs.stdin), s.handle(fs.stdout)
	library.RawSetString("stdin", fs.input)
	library.RawSetString("stdout", fs.output)
	library.RawSetString("stderr", s.handle(&file{name: "stderr", sink: s.cfg.Stderr}))
}

// handle returns the Lua value of a new file.
func (s *State) handle(f *file) *lua.LUserData {
	f.state = s
	ud := &lua.LUserData{Value: f, Env: s.L.Env, Metatable: s.files.meta}
	if f.owned != nil {
		s.files.open.add(f, ud, s.files.release)
	}
	return ud
}

func asFile(v lua.LValue) *file {
	if ud, ok := v.(*lua.LUserData); ok {
		f, _ := ud.Value.(*file)
		return f
	}
	return nil
}

func usable(l *lua.LState, handle lua.LValue) *file {
	f := asFile(handle)
	if f.awaitOthers(l); f.closed {
		l.RaiseError("attempt to use a closed file")
	}
	return f
}

func fileArg(l *lua.LState) *file {
	if asFile(l.Get(1)) == nil {
		typeError(l, 1, "FILE*")
	}
	return usable(l, l.Get(1))
}

func ioType(l *lua.LState) int {
	switch f := asFile(anyArg(l, 1)); {
	case f == nil:
		return push(l, lua.LNil)
	case f.closed:
		return push(l, lua.LString("closed file"))
	}
	return push(l, lua.LString("file"))
}

func fileToString(l *lua.LState) int {
	f := asFile(l.Get(1))
	if f == nil || f.closed {
		return push(l, lua.LString("file (closed)"))
	}
	return push(l, lua.LString(fmt.Sprintf("file (%p)", f)))
}

// openFile opens a file with one of C's modes.
func (s *State) openFile(name, mode string) (*lua.LUserData, error) {
	if s.cfg.Sandbox {
		return nil, ErrSandbox
	}
	// These would go round the configured writers, which may guard a protocol.
	switch {
	case name == "/dev/stdout" && mode[0] != 'r':
		return s.handle(&file{name: name, sink: s.cfg.Stdout}), nil
	case name == "/dev/stderr" && mode[0] != 'r':
		return s.handle(&file{name: name, sink: s.cfg.Stderr}), nil
	}
	flags, update := os.O_RDONLY, strings.Contains(mode, "+")
	switch mode[0] {
	case 'w':
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	case 'a':
		flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	}
	if update {
		flags = flags&^os.O_WRONLY | os.O_RDWR
	}
	opened, err := s.open(s.Resolve(name), flags)
	if errors.Is(err, syscall.EMFILE) {
		runtime.GC()
		s.files.open.sweep(s.files.release)
		opened, err = s.open(s.Resolve(name), flags)
	}
	if err != nil {
		return nil, err
	}
	f := &file{name: name, owned: opened}
	if update || mode[0] == 'r' {
		f.source = opened
	}
	if update || mode[0] != 'r' {
		f.sink = opened
	}
	if mode[0] == 'a' && !update {
		_, _ = opened.Seek(0, io.SeekEnd) // so that seek() tells the size; a pipe cannot
	}
	return s.handle(f), nil
}

// open is os.OpenFile, except that the wait for the other end of a named pipe
// lets other tasks run, and ends when the running call is cancelled.
func (s *State) open(path string, flags int) (opened *os.File, err error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return os.OpenFile(path, flags, 0o666)
	}
	otherEnd := make(chan *os.File)
	stop := context.AfterFunc(s.ctx, func() {
		both, _ := os.OpenFile(path, os.O_RDWR|syscall.O_NONBLOCK, 0) // if that fails, the wait goes on
		otherEnd <- both
	})
	s.Blocking(func() { opened, err = os.OpenFile(path, flags, 0o666) })
	if !stop() {
		(<-otherEnd).Close()
		opened.Close()
		return nil, s.ctx.Err()
	}
	return opened, err
}

func (s *State) ioOpen(l *lua.LState) int {
	name, mode := stringArg(l, 1), optional(l, 2, stringArg, "r")
	if mode == "" || !strings.ContainsAny(mode[:1], "rwa") || strings.Trim(mode[1:], "+bt") != "" {
		argError(l, 2, "invalid mode '%s'", mode)
	}
	handle, err := s.openFile(name, mode)
	if err != nil {
		return outcome(l, name, err)
	}
	return push(l, handle)
}

// mustOpen opens the file named by the first argument.
func (s *State) mustOpen(l *lua.LState, mode string) *lua.LUserData {
	name := stringArg(l, 1)
	handle, err := s.openFile(name, mode)
	if errors.Is(err, ErrSandbox) {
		Raise(l, err)
	} else if err != nil {
		argError(l, 1, "%s", fileMessage(name, err))
	}
	return handle
}

// redirect is io.input and io.output.
func (s *State) redirect(l *lua.LState, current **lua.LUserData, mode string) int {
	if lua.LVCanConvToString(l.Get(1)) {
		*current = s.mustOpen(l, mode)
	} else if l.Get(1) != lua.LNil {
		fileArg(l)
		*current = l.ToUserData(1)
	}
	return push(l, *current)
}

func (s *State) ioLines(l *lua.LState) int {
	if l.Get(1) == lua.LNil {
		usable(l, s.files.input)
		return lines(l, s.files.input, false)
	}
	return lines(l, s.mustOpen(l, "r"), true)
}

func (s *State) ioTmpFile(l *lua.LState) int {
	f, err := s.createTemp()
	if err != nil {
		return outcome(l, "", err)
	}
	_ = os.Remove(f.Name())
	return push(l, s.handle(&file{name: f.Name(), owned: f, source: f, sink: f}))
}

func (s *State) ioPopen(l *lua.LState) int {
	line, mode := stringArg(l, 1), optional(l, 2, stringArg, "r")
	if mode != "r" && mode != "w" {
		argError(l, 2, "invalid mode '%s'", mode)
	}
	r, w, err := os.Pipe()
	if err != nil {
		return outcome(l, line, err)
	}
	command, f, theirs := s.shell(line), &file{name: line}, w
	if mode == "r" {
		f.owned, f.source, command.Stdout = r, r, w
	} else {
		f.owned, f.sink, command.Stdin, theirs = w, w, r, r
	}
	p, err := command.start(s.ctx)
	theirs.Close()
	if err != nil {
		f.owned.Close()
		return outcome(l, line, err)
	}
	// The command lives as long as the file, which may outlive this call.
	ctx, kill := context.WithCancel(context.Background())
	c := &child{kill: kill, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer kill()
		c.exit, c.err = p.wait(ctx)
	}()
	f.child = c
	s.files.children = append(slices.DeleteFunc(s.files.children, (*child).ended), c)
	return push(l, s.handle(f))
}

func (s *State) ioClose(l *lua.LState) int {
	if l.Get(1) == lua.LNil {
		return fileClose(l, usable(l, s.files.output))
	}
	return fileClose(l, fileArg(l))
}

// fileFlush also reports an earlier write that failed, as it would if that had been held back.
func fileFlush(l *lua.LState, f *file) int { return outcome(l, "", cmp.Or(f.flush(), f.lost)) }

func fileClose(l *lua.LState, f *file) int {
	if f.owned == nil && !strings.HasPrefix(f.name, "/dev/") {
		return push(l, lua.LNil, lua.LString("cannot close standard file"))
	}
	err, c := f.close(), f.child
	if c == nil {
		return outcome(l, "", err)
	}
	defer context.AfterFunc(f.state.ctx, c.kill)()
	f.state.Blocking(func() { <-c.done })
	switch {
	case c.err != nil:
		return outcome(l, "", c.err)
	case c.exit.Code != 0:
		return push(l, lua.LNil) + c.exit.push(l)
	case err != nil:
		return outcome(l, "", err)
	}
	return push(l, lua.LTrue) + c.exit.push(l)
}

// writeArgs writes the arguments from first on in one piece.
func writeArgs(l *lua.LState, handle *lua.LUserData, first int) int {
	f := usable(l, handle)
	var text []byte
	for i := first; i <= l.GetTop(); i++ {
		text = append(text, stringArg(l, i)...)
	}
	if err := f.write(text); err != nil {
		return outcome(l, "", err)
	}
	return push(l, handle)
}

func fileSeek(l *lua.LState, f *file) int {
	name := optional(l, 2, stringArg, "cur")
	whence := slices.Index([]string{io.SeekStart: "set", io.SeekCurrent: "cur", io.SeekEnd: "end"}, name)
	if whence < 0 {
		argError(l, 2, "invalid option '%s'", name)
	}
	if f.owned == nil {
		return outcome(l, "", syscall.ESPIPE)
	}
	if err := f.flush(); err != nil {
		return outcome(l, "", err)
	}
	f.rewind()
	at, err := f.owned.Seek(int64(optional(l, 3, intArg, 0)), whence)
	if err != nil {
		return outcome(l, "", err)
	}
	return push(l, lua.LNumber(at))
}

func fileSetvbuf(l *lua.LState, f *file) int {
	mode := stringArg(l, 2)
	if mode != "no" && mode != "line" && mode != "full" {
		argError(l, 2, "invalid option '%s'", mode)
	}
	err := f.flush()
	if f.out = nil; mode == "full" && f.owned != nil && f.sink != nil && f.child == nil {
		f.out = bufio.NewWriterSize(f.sink, 32<<10)
	}
	return outcome(l, "", err)
}
