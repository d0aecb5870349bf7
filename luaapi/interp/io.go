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
		return func(L *lua.LState) int { return fn(L, fileArg(L, 1)) }
	}
	fs.meta = s.define(s.L.CreateTable(0, 9), []function{
		{"__tostring", fileToString},
		{"close", method(fileClose)},
		{"flush", method(func(L *lua.LState, f *file) int { return outcome(L, "", f.flush()) })},
		{"lines", func(L *lua.LState) int { fileArg(L, 1); return lines(L, L.ToUserData(1), false) }},
		{"read", method(func(L *lua.LState, f *file) int { return f.read(L, values(L, 2), 2) })},
		{"seek", method(fileSeek)},
		{"setvbuf", method(fileSetvbuf)},
		{"write", func(L *lua.LState) int { fileArg(L, 1); return writeArgs(L, L.ToUserData(1), 2) }},
	})
	fs.meta.RawSetString("__index", fs.meta)
	library := s.library("io", []function{
		{"close", s.ioClose},
		{"flush", func(L *lua.LState) int { return outcome(L, "", usable(L, fs.output).flush()) }},
		{"input", func(L *lua.LState) int { return s.redirect(L, &fs.input, "r") }},
		{"lines", s.ioLines},
		{"open", s.guarded(s.ioOpen)},
		{"output", func(L *lua.LState) int { return s.redirect(L, &fs.output, "w") }},
		{"popen", s.guarded(s.ioPopen)},
		{"read", func(L *lua.LState) int { return usable(L, fs.input).read(L, values(L, 1), 1) }},
		{"tmpfile", s.guarded(s.ioTmpFile)},
		{"type", ioType},
		{"write", func(L *lua.LState) int { return writeArgs(L, fs.output, 1) }},
	})
	fs.stdin = &file{name: "stdin", source: cmp.Or[io.Reader](s.cfg.Stdin, strings.NewReader(""))}
	fs.input, fs.output = s.handle(fs.stdin), s.handle(&file{name: "stdout", sink: s.cfg.Stdout})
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

func usable(L *lua.LState, handle lua.LValue) *file {
	f := asFile(handle)
	if f.closed {
		L.RaiseError("attempt to use a closed file")
	}
	return f
}

func fileArg(L *lua.LState, n int) *file {
	if asFile(L.Get(n)) == nil {
		typeError(L, n, "FILE*")
	}
	return usable(L, L.Get(n))
}

func ioType(L *lua.LState) int {
	switch f := asFile(anyArg(L, 1)); {
	case f == nil:
		return push(L, lua.LNil)
	case f.closed:
		return push(L, lua.LString("closed file"))
	}
	return push(L, lua.LString("file"))
}

func fileToString(L *lua.LState) int {
	f := asFile(L.Get(1))
	if f == nil || f.closed {
		return push(L, lua.LString("file (closed)"))
	}
	return push(L, lua.LString(fmt.Sprintf("file (%p)", f)))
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
	opened, err := os.OpenFile(s.Resolve(name), flags, 0o666)
	if errors.Is(err, syscall.EMFILE) {
		runtime.GC()
		s.files.open.sweep(s.files.release)
		opened, err = os.OpenFile(s.Resolve(name), flags, 0o666)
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

func (s *State) ioOpen(L *lua.LState) int {
	name, mode := stringArg(L, 1), optional(L, 2, stringArg, "r")
	if mode == "" || !strings.Contains("rwa", mode[:1]) || strings.Trim(mode[1:], "+bt") != "" {
		argError(L, 2, "invalid mode '%s'", mode)
	}
	handle, err := s.openFile(name, mode)
	if err != nil {
		return outcome(L, name, err)
	}
	return push(L, handle)
}

// mustOpen opens the file named by the first argument.
func (s *State) mustOpen(L *lua.LState, mode string) *lua.LUserData {
	name := stringArg(L, 1)
	handle, err := s.openFile(name, mode)
	if errors.Is(err, ErrSandbox) {
		Raise(L, err)
	} else if err != nil {
		argError(L, 1, "%s", fileMessage(name, err))
	}
	return handle
}

// redirect is io.input and io.output.
func (s *State) redirect(L *lua.LState, current **lua.LUserData, mode string) int {
	if lua.LVCanConvToString(L.Get(1)) {
		*current = s.mustOpen(L, mode)
	} else if L.Get(1) != lua.LNil {
		fileArg(L, 1)
		*current = L.ToUserData(1)
	}
	return push(L, *current)
}

func (s *State) ioLines(L *lua.LState) int {
	if L.Get(1) == lua.LNil {
		usable(L, s.files.input)
		return lines(L, s.files.input, false)
	}
	return lines(L, s.mustOpen(L, "r"), true)
}

func (s *State) ioTmpFile(L *lua.LState) int {
	f, err := s.createTemp()
	if err != nil {
		return outcome(L, "", err)
	}
	_ = os.Remove(f.Name())
	return push(L, s.handle(&file{name: f.Name(), owned: f, source: f, sink: f}))
}

func (s *State) ioPopen(L *lua.LState) int {
	line, mode := stringArg(L, 1), optional(L, 2, stringArg, "r")
	if mode != "r" && mode != "w" {
		argError(L, 2, "invalid mode '%s'", mode)
	}
	r, w, err := os.Pipe()
	if err != nil {
		return outcome(L, line, err)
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
		return outcome(L, line, err)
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
	return push(L, s.handle(f))
}

func (s *State) ioClose(L *lua.LState) int {
	if L.Get(1) == lua.LNil {
		return fileClose(L, usable(L, s.files.output))
	}
	return fileClose(L, fileArg(L, 1))
}

func fileClose(L *lua.LState, f *file) int {
	if f.owned == nil && !strings.HasPrefix(f.name, "/dev/") {
		return push(L, lua.LNil, lua.LString("cannot close standard file"))
	}
	err, c := f.close(), f.child
	if c == nil {
		return outcome(L, "", err)
	}
	defer context.AfterFunc(f.state.ctx, c.kill)()
	<-c.done
	switch {
	case c.err != nil:
		return outcome(L, "", c.err)
	case c.exit.Code != 0:
		return push(L, lua.LNil) + c.exit.push(L)
	}
	return push(L, lua.LTrue) + c.exit.push(L)
}

// writeArgs writes the arguments from first on in one piece.
func writeArgs(L *lua.LState, handle *lua.LUserData, first int) int {
	f := usable(L, handle)
	var text []byte
	for i := first; i <= L.GetTop(); i++ {
		text = append(text, stringArg(L, i)...)
	}
	if err := f.write(text); err != nil {
		return outcome(L, "", err)
	}
	return push(L, handle)
}

func fileSeek(L *lua.LState, f *file) int {
	name := optional(L, 2, stringArg, "cur")
	whence := slices.Index([]string{io.SeekStart: "set", io.SeekCurrent: "cur", io.SeekEnd: "end"}, name)
	if whence < 0 {
		argError(L, 2, "invalid option '%s'", name)
	}
	if f.owned == nil {
		return outcome(L, "", syscall.ESPIPE)
	}
	if err := f.flush(); err != nil {
		return outcome(L, "", err)
	}
	f.rewind()
	at, err := f.owned.Seek(int64(optional(L, 3, intArg, 0)), whence)
	if err != nil {
		return outcome(L, "", err)
	}
	return push(L, lua.LNumber(at))
}

func fileSetvbuf(L *lua.LState, f *file) int {
	mode := stringArg(L, 2)
	if mode != "no" && mode != "line" && mode != "full" {
		argError(L, 2, "invalid option '%s'", mode)
	}
	err := f.flush()
	if f.out = nil; mode == "full" && f.owned != nil && f.sink != nil && f.child == nil {
		f.out = bufio.NewWriterSize(f.sink, 32<<10)
	}
	return outcome(L, "", err)
}
