package host_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/termtest"
)

func TestAnotherModuleEmbedsHost(t *testing.T) {
	goTool, dir := termtest.Need(t, "go"), t.TempDir()
	root, err := filepath.Abs("..")
	termtest.Must(t, err)
	termtest.Must(t, os.CopyFS(dir, os.DirFS("testdata/embedder")))
	// The same requirements as ours, so that nothing has to be downloaded.
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		termtest.Must(t, err)
		termtest.Must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	run := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), goTool, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
		return string(out)
	}
	const skhost = "github.com/skhost/skhost"
	run("mod", "edit", "-module=example.com/embedder", "-require="+skhost+"@v0.0.0", "-replace="+skhost+"="+root)
	if got := run("run", "."); got != "ANSWER 42\n" {
		t.Errorf("the embedder printed %q", got)
	}
	linked := run("list", "-deps", ".")
	if !strings.Contains(linked, skhost+"/host\n") {
		t.Fatalf("host is not among:\n%s", linked)
	}
	for _, unwanted := range []string{"modelcontextprotocol", "peterh/liner", "urfave/cli", skhost + "/cmd", skhost + "/host/"} {
		if strings.Contains(linked, unwanted) {
			t.Errorf("the embedder links %s", unwanted)
		}
	}
}
