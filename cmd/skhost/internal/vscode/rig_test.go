//go:build vscode

package vscode_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term/termtest"
)

// A rig is code-server with the extension installed, open in a headless browser.
type rig struct {
	root, workspace, spool, skhost string
	env                            []string
	// The command lines that start the two, but for where each keeps its data and what it opens.
	server, browser []string
}

func startRig(t *testing.T, files map[string]string) *rig {
	server, browser := termtest.Need(t, "code-server"), termtest.Need(t, "chromium")
	// Short, for the editor's sockets, and without spaces, for conda's wrapper.
	root, err := os.MkdirTemp("/tmp", "skhost-vsc-")
	must(t, err)
	t.Cleanup(func() { eventually(t, "the scratch folder to go", func() bool { return os.RemoveAll(root) == nil }) })
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	home := filepath.Join(root, "home")
	r := &rig{
		root: root, workspace: filepath.Join(root, "work"),
		spool: filepath.Join(home, ".vscode-sendkeys"), skhost: filepath.Join(root, "skhost"),
		env: []string{
			"HOME=" + home, "TMPDIR=" + root, "SHELL=/bin/sh", "LANG=C.UTF-8",
			"PATH=" + filepath.Dir(server) + ":" + os.Getenv("PATH"), // its own Node comes first
			"EXTENSIONS_GALLERY={}", "VSCODE_SENDKEYS_LOG=1",
		},
	}
	must(t, os.Mkdir(home, 0o700))
	for name, text := range files {
		write(t, filepath.Join(r.workspace, name), text)
	}
	// Autosave would hide a save that does not work.
	write(t, filepath.Join(root, "data/User/settings.json"), `{
		"files.autoSave": "off", "workbench.startupEditor": "none", "chat.disableAIFeatures": true,
		"typescript.disableAutomaticTypeAcquisition": true, "extensions.autoCheckUpdates": false,
		"editor.quickSuggestions": {"other": "off"}, "git.enabled": false
	}`)
	if out, err := exec.Command("go", "build", "-o", r.skhost, "../..").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}

	data, extensions := "--user-data-dir="+filepath.Join(root, "data"), "--extensions-dir="+filepath.Join(root, "extensions")
	r.ok(t, "install", "--bin", server, "--", data, extensions)
	if out, status := r.vsc(t, "status"); status != 1 || !strings.Contains(out, "no window is listening") {
		t.Fatalf("status before the editor starts: %d, %s", status, out)
	}

	r.server = []string{server, extensions, "--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry",
		"--disable-update-check", "--disable-proxy", "--disable-workspace-trust"}
	log := r.start(t, r.server, data)
	var url string
	eventually(t, "code-server's address", func() bool {
		url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(read(log))
		return url != ""
	})
	// Chromium's sandbox cannot start as root, and it loads only this page.
	r.browser = []string{browser, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--no-proxy-server", "--window-size=1000,700",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}
	r.start(t, r.browser, "--user-data-dir="+filepath.Join(root, "browser"), url+"?folder="+r.workspace)
	eventually(t, "the extension to listen", func() bool {
		_, status := r.vsc(t, "status")
		return status == 0
	})
	return r
}

// start runs a program in a process group that ends with the test, and returns the path of its log.
func (r *rig) start(t *testing.T, command []string, more ...string) string {
	program, args := command[0], slices.Concat(command[1:], more)
	log, err := os.Create(filepath.Join(r.root, filepath.Base(program)+".log"))
	must(t, err)
	defer log.Close()
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = r.env, r.root, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		if text := read(log.Name()); t.Failed() {
			t.Logf("%s ends:\n%s", log.Name(), text[max(0, len(text)-3000):])
		}
	})
	return log.Name()
}

// vsc runs "skhost vsc", and returns its output (standard error only if there is no other) and status.
func (r *rig) vsc(t *testing.T, args ...string) (string, int) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(r.skhost, append([]string{"vsc", "--timeout-ms", "180000"}, args...)...)
	cmd.Env, cmd.Dir, cmd.Stderr = r.env, r.root, &stderr
	out, err := cmd.Output()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	if len(out) == 0 {
		out = stderr.Bytes()
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (r *rig) ok(t *testing.T, args ...string) string {
	t.Helper()
	out, status := r.vsc(t, args...)
	if status != 0 {
		t.Fatalf("vsc %q: status %d: %s", args, status, out)
	}
	return out
}

func (r *rig) results(t *testing.T, args ...string) (results spool.Results) {
	t.Helper()
	out, _ := r.vsc(t, append([]string{"--result"}, args...)...)
	if err := json.Unmarshal([]byte(out), &results); err != nil {
		t.Fatalf("vsc --result %q: %s", args, out)
	}
	return results
}

// wantFile checks a file of the workspace.
func (r *rig) wantFile(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(r.workspace, name)); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}
