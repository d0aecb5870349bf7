package interp

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/lestrrat-go/strftime"
	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/interp/internal/number"
)

func (s *State) openOS() {
	s.library("os", []function{
		{"clock", osClock},
		{"date", osDate},
		{"difftime", func(l *lua.LState) int { return push(l, lua.LNumber(intArg(l, 1)-optional(l, 2, intArg, 0))) }},
		{"execute", s.guarded(s.osExecute)},
		{"exit", osExit},
		{"getenv", s.osGetenv},
		{"remove", s.guarded(s.osRemove)},
		{"rename", s.guarded(s.osRename)},
		{"setenv", s.guarded(s.osSetenv)},
		{"setlocale", osSetLocale},
		{"time", osTime},
		{"tmpname", s.guarded(s.osTmpName)},
	})
}

// outcome returns true, or nil with a message and an error number.
func outcome(l *lua.LState, name string, err error) int {
	if err == nil {
		return push(l, lua.LTrue)
	}
	checkContext(l)
	errno, _ := errors.AsType[syscall.Errno](err)
	return push(l, lua.LNil, lua.LString(fileMessage(name, err)), lua.LNumber(errno))
}

// fileMessage words an error as C's strerror does, which scripts match on.
func fileMessage(name string, err error) string {
	message := withoutPath(err).Error()
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		message = errno.Error()
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	if name == "" {
		return message
	}
	return name + ": " + message
}

func osClock(l *lua.LState) int {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		Raise(l, err)
	}
	return push(l, lua.LNumber(usage.Utime.Nano()+usage.Stime.Nano())/1e9)
}

func osExit(l *lua.LState) int {
	switch l.Get(1) {
	case lua.LNil, lua.LTrue:
		panic(&ExitError{0})
	case lua.LFalse:
		panic(&ExitError{1})
	}
	panic(&ExitError{intArg(l, 1)})
}

// shell returns a command that shares the script's standard streams.
func (s *State) shell(line string) Command {
	c := s.Command()
	c.Shell, c.Stdout, c.Stderr = line, s.cfg.Stdout, s.cfg.Stderr
	// Copying any other reader would take input that the command never reads.
	if stdin, ok := s.cfg.Stdin.(*os.File); ok {
		c.Stdin = stdin
	}
	return c
}

// osExecute returns the wait status as Lua 5.1 does, then how the command ended
// as Lua 5.4 does.
func (s *State) osExecute(l *lua.LState) int {
	if l.Get(1) == lua.LNil {
		return push(l, lua.LNumber(1))
	}
	var exit Exit
	var err error
	command, ctx := s.shell(stringArg(l, 1)), s.ctx
	defer s.HideStatus()()
	s.Blocking(func() { exit, err = command.Run(ctx) })
	if err != nil {
		Raise(l, err)
	}
	status := exit.Code << 8
	if exit.Signal != 0 {
		status = int(exit.Signal)
	}
	return push(l, lua.LNumber(status)) + exit.push(l)
}

func (e Exit) push(l *lua.LState) int {
	if e.Signal != 0 {
		return push(l, lua.LString("signal"), lua.LNumber(e.Signal))
	}
	return push(l, lua.LString("exit"), lua.LNumber(e.Code))
}

func (s *State) osGetenv(l *lua.LState) int {
	if value, ok := s.LookupEnv(stringArg(l, 1)); ok {
		return push(l, lua.LString(value))
	}
	return push(l, lua.LNil)
}

func (s *State) osSetenv(l *lua.LState) int {
	name, value := stringArg(l, 1), optional(l, 2, stringArg, "")
	if name == "" || strings.ContainsAny(name, "=\x00") {
		argError(l, 1, "invalid variable name")
	} else if strings.Contains(value, "\x00") {
		argError(l, 2, "a variable cannot hold a NUL")
	}
	s.cfg.Env = slices.DeleteFunc(s.cfg.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	if l.Get(2) != lua.LNil {
		s.cfg.Env = append(s.cfg.Env, name+"="+value)
	}
	return push(l, lua.LTrue)
}

func (s *State) osRemove(l *lua.LState) int {
	name := stringArg(l, 1)
	return outcome(l, name, os.Remove(s.Resolve(name)))
}

func (s *State) osRename(l *lua.LState) int {
	name := stringArg(l, 1)
	return outcome(l, name, syscall.Rename(s.Resolve(name), s.Resolve(stringArg(l, 2))))
}

func (s *State) createTemp() (*os.File, error) {
	folder, _ := s.LookupEnv("TMPDIR")
	return os.CreateTemp(s.Resolve(folder), "lua_")
}

func (s *State) osTmpName(l *lua.LState) int {
	f, err := s.createTemp()
	if err != nil {
		Raise(l, err)
	}
	f.Close()
	return push(l, lua.LString(f.Name()))
}

func osSetLocale(l *lua.LState) int {
	if name := optional(l, 1, stringArg, ""); name == "" || name == "C" || name == "POSIX" {
		return push(l, lua.LString("C"))
	}
	return push(l, lua.LNil)
}

func osDate(l *lua.LState) int {
	format, utc := strings.CutPrefix(optional(l, 1, stringArg, "%c"), "!")
	t := time.Unix(int64(optional(l, 2, intArg, int(time.Now().Unix()))), 0)
	if utc {
		t = t.In(time.FixedZone("GMT", 0))
	}
	if format != "*t" {
		text, err := strftime.Format(format, t, strftime.WithUnixSeconds('s'))
		if err != nil {
			argError(l, 1, "invalid conversion specifier in '%s'", format)
		}
		return push(l, lua.LString(text))
	}
	fields := l.CreateTable(0, 9)
	for i, n := range [...]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), int(t.Weekday()) + 1, t.YearDay()} {
		fields.RawSetString([...]string{"year", "month", "day", "hour", "min", "sec", "wday", "yday"}[i], lua.LNumber(n))
	}
	fields.RawSetString("isdst", lua.LBool(t.IsDST()))
	return push(l, fields)
}

func osTime(l *lua.LState) int {
	if l.Get(1) == lua.LNil {
		return push(l, lua.LNumber(time.Now().Unix()))
	}
	const required = -1
	fields := tableArg(l, 1)
	field := func(name string, otherwise int) int {
		if n, ok := number.FromLua(l.GetField(fields, name)); ok {
			return int(n)
		}
		if otherwise == required {
			l.RaiseError("field '%s' missing in date table", name)
		}
		return otherwise
	}
	day, month, year := field("day", required), field("month", required), field("year", required)
	t := time.Date(year, time.Month(month), day, field("hour", 12), field("min", 0), field("sec", 0), 0, time.Local)
	// As in C, an isdst that contradicts the date says how to read the hour.
	if dst, given := l.GetField(fields, "isdst").(lua.LBool); given && bool(dst) != t.IsDST() {
		if dst {
			t = t.Add(-time.Hour)
		} else {
			t = t.Add(time.Hour)
		}
	}
	return push(l, lua.LNumber(t.Unix()))
}
