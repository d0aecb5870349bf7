package host_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term/termtest"
)

func TestSandboxShutsEachDoor(t *testing.T) {
	dir := t.TempDir()
	termtest.Must(t, os.WriteFile(filepath.Join(dir, "there.lua"), []byte("return 1"), 0o600))
	h := newHost(t, host.Config{Dir: dir, Env: []string{"A=1"}, Sandbox: true, AllowSpawn: func(host.Command) error { return nil }})
	for _, source := range []string{
		`io.open("new", "w")`, `io.open("there.lua")`, `io.lines("there.lua")`, `io.input("there.lua")`, `io.output("new")`,
		`io.popen("touch new")`, `io.tmpfile()`, `os.execute("touch new")`, `os.remove("there.lua")`, `os.rename("there.lua", "new")`,
		`os.tmpname()`, `dofile("there.lua")`, `assert(loadfile("there.lua"))`,
		`sk.run("touch new")`, `sk.tempdir()`, `sk.emulator():screen():save("new.txt")`, `sk.spawn("cat"):interact()`,
		`sk.spawn {"cat", log = "new"}`, `sk.spawn({"cat"}, {cast = "new"})`, `sk.spawn {"cat", keep = true}`, `sk.spawn {"cat", video = "new.gif"}`,
		`sk.prompt("Password: ")`, `sk.task(sk.run, "touch new")`, `error(sk.map({"touch new"}, function(c) sk.run(c) end)[1].error)`,
		`sk.defer(function() io.open("new", "w") end)`,
		`sk.spool(".")`, `sk.watch(".", {})`, `sk.spawn("cat"):listen(".")`, `require("sk.test").need("sh")`,
		`require("sk.shell").start {shell = "/bin/sh", log = "new"}`, `require("sk.ghostty").connect(".")`, `require("sk.vscode").connect(".")`,
		`require("sk.ghostty").launch {bin = "/bin/sh"}`, `require("sk.vscode").launch {bin = "/bin/sh"}`,
	} {
		if e := scriptError(t, h.RunString(t.Context(), "a.lua", source)); e.Kind != "denied" {
			t.Errorf("%s: got kind %s, %v", source, e.Kind, e)
		}
	}
	termtest.Must(t, h.RunString(t.Context(), "a.lua", `
		package.path = "./?.lua"
		assert(not pcall(require, "there"))
		assert(tostring(select(2, pcall(sk.emulator, { theme = "there.lua" }))):find "reads no theme files")
		assert(os.getenv "A" == nil and os.getenv "PATH" == nil)
		local env = sk.spawn { "/usr/bin/env" }:expect(sk.EOF).before
		assert(not env:find "PATH=" and not env:find "A=1", env)`))
	if files, _ := os.ReadDir(dir); len(files) != 1 || files[0].Name() != "there.lua" {
		t.Errorf("the folder now holds %v", files)
	}
}

func TestSandboxAsksBeforeEachSpawn(t *testing.T) {
	const source = `sk.spawn("touch new", {cwd = "sub/..", env = {B = "2"}}):wait_exit()`
	dir, no := t.TempDir(), errors.New("no shells")
	var asked host.Command
	for _, hook := range []func(host.Command) error{nil, func(c host.Command) error { asked = c; return no }} {
		err := newHost(t, host.Config{Dir: dir, Sandbox: true, AllowSpawn: hook}).RunString(t.Context(), "a.lua", source)
		if scriptError(t, err).Kind != "denied" || errors.Is(err, no) != (hook != nil) {
			t.Errorf("got %v", err)
		}
	}
	if want := (host.Command{Argv: []string{"/bin/sh", "-c", "touch new"}, Dir: dir, Env: []string{"B=2"}}); !reflect.DeepEqual(asked, want) {
		t.Errorf("the hook saw %v, want %v", asked, want)
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Error("the program ran")
	}
	if _, err := host.New(host.Config{AllowSpawn: func(host.Command) error { return no }}); err == nil {
		t.Error("New took a hook that it would not apply")
	}
}
