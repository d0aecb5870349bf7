//go:build vscode

package vscode_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"
)

func (r *rig) runScript(t *testing.T, name string, args ...string) {
	script, err := filepath.Abs(filepath.Join("testdata", name))
	must(t, err)
	cmd := exec.Command(r.skhost, append([]string{script}, args...)...)
	cmd.Env, cmd.Dir = r.env, r.root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// testLaunch starts a second editor with sk.vscode, and ends it.
func testLaunch(t *testing.T, r *rig) {
	commands, err := json.Marshal(map[string][]string{"server": r.server, "browser": r.browser, "skhost": {r.skhost}})
	must(t, err)
	r.runScript(t, "launch.lua", string(commands))
}

// testLibrary drives the editor with sk.vscode.
func testLibrary(t *testing.T, r *rig) {
	r.runScript(t, "library.lua")
	r.wantFile(t, "lua/a.ts", "const answer = 42;\nanswer; // inserted\nrun:text")
	r.wantFile(t, "lua/b.txt", "batch\ntyped")
	eventually(t, "the command", func() bool { return read(filepath.Join(r.workspace, "lua/ran.txt")) == "42\n" })
}
