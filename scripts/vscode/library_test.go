//go:build vscode

package vscode_test

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// testLibrary drives the editor with sk.vscode.
func testLibrary(t *testing.T, r *rig) {
	script, err := filepath.Abs("testdata/library.lua")
	must(t, err)
	cmd := exec.Command(r.skhost, script)
	cmd.Env, cmd.Dir = r.env, r.root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	r.wantFile(t, "lua/a.ts", "const answer = 42;\nanswer; // inserted\nrun:text")
	r.wantFile(t, "lua/b.txt", "batch\ntyped")
	eventually(t, "the command", func() bool { return read(filepath.Join(r.workspace, "lua/ran.txt")) == "42\n" })
}
