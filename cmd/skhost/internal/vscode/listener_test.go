package vscode_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/vscode"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term/termtest"
)

const patience = 3 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(5*time.Millisecond + min(time.Since(start)/10, time.Second/2)) {
		if time.Since(start) > patience {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func publish(t *testing.T, dir, name, text string) {
	t.Helper()
	write(t, filepath.Join(dir, ".by-hand"), text)
	must(t, os.Rename(filepath.Join(dir, ".by-hand"), filepath.Join(dir, name)))
}

// A window is the extension's listener in a Node process.
type window struct {
	*exec.Cmd
	input io.Closer
	log   string
}

func listen(t *testing.T, dir, name string) *window {
	w := &window{Cmd: exec.Command(termtest.Need(t, "node"), "testdata/listen.js", dir, name), log: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(w.log)
	must(t, err)
	defer log.Close()
	w.Stdout, w.Stderr = log, log
	w.input, err = w.StdinPipe()
	must(t, err)
	must(t, w.Start())
	t.Cleanup(w.kill)
	w.await(t, "watching: ")
	return w
}

func (w *window) kill() {
	_ = w.Process.Kill()
	_ = w.Wait()
}

func (w *window) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, text, func() bool { return strings.Contains(read(w.log), text) })
}

func do(t *testing.T, dir string, actions ...spool.Action) spool.Results {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	results, err := (&spool.Publisher{Dir: dir}).Do(ctx, actions...)
	must(t, err)
	return results
}

func answerer(t *testing.T, dir string) string {
	t.Helper()
	var value struct{ Name string }
	must(t, json.Unmarshal(do(t, dir, spool.Action{Verb: "echo"})["1"].Value, &value))
	return value.Name
}

func newSpool(t *testing.T) string { return filepath.Join(t.TempDir(), "spool") }

func TestBothEndsReadLinesAlike(t *testing.T) {
	dir := newSpool(t)
	w := listen(t, dir, "w")
	lines := []string{
		"save", "SAVE:", "Open:a b:c ", "insert: 世界\u2028\ufeff", "insert:a\rb", `INSERT+:"a\nrun:b"`, `create+:["p","x\r\n"]`, `CREATE+:"p"`,
		"insert+:a", "insert+", "insert+:null", `insert+:["a","b"]`, `create+:["p"]`, `create+:["p",null]`, "two words:x", ":x", "@x", "insert:\xff",
	}
	text := "\ufeff"
	for i, line := range lines {
		text += fmt.Sprintf("@%d %s\r\n", i, line)
	}
	publish(t, dir, "caf\u00e9.txt", text+"\n@__proto__ save")
	var results spool.Results
	eventually(t, "results", func() bool {
		return json.Unmarshal([]byte(read(filepath.Join(dir, "caf\u00e9.result.json"))), &results) == nil
	})
	for i, line := range lines {
		result := results[fmt.Sprint(i)]
		var got spool.Action
		_ = json.Unmarshal(result.Value, &got)
		if want, err := spool.ParseAction(line); result.OK != (err == nil) || result.OK && got != want {
			t.Errorf("%q: the extension read %+v (%s), and Go %+v (%v)", line, got, result.Error, want, err)
		}
	}
	if !results["__proto__"].OK {
		t.Error("the last line has no result")
	}
	w.await(t, "caf\u00e9.txt:18: invalid UTF-8")
}

func TestProducersKeepTheirOrder(t *testing.T) {
	const producers, each = 4, 250
	dir := newSpool(t)
	w := listen(t, dir, "w")
	var all sync.WaitGroup
	for p := range producers {
		all.Go(func() {
			for i := range each {
				if _, err := (&spool.Publisher{Dir: dir}).Push(fmt.Sprintf("echo:%d %d", p, i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	answerer(t, dir)
	var next [producers]int
	for line := range strings.Lines(read(w.log)) {
		var p, i int
		if _, err := fmt.Sscanf(line, "ran %d %d", &p, &i); err == nil {
			if i != next[p] {
				t.Fatalf("producer %d: file %d ran in place of %d", p, i, next[p])
			}
			next[p]++
		}
	}
	if next != [producers]int{each, each, each, each} {
		t.Errorf("files run: %v", next)
	}
}

func TestOneWindowOwnsTheSpool(t *testing.T) {
	dir := newSpool(t)
	first, second := listen(t, dir, "first"), listen(t, dir, "second")
	second.await(t, "belongs to first")
	for range 20 {
		if name := answerer(t, dir); name != "first" {
			t.Fatalf("%s answered", name)
		}
	}
	if owner, err := spool.Listener(dir); err != nil || owner.Name != "first" || owner.PID != first.Process.Pid {
		t.Errorf("Listener = %+v, %v", owner, err)
	}
	if _, err := spool.Watch(dir, spool.Options{Lock: "go"}); !errors.Is(err, spool.ErrLocked) {
		t.Errorf("a Go listener got %v", err)
	}
	first.kill()
	if name := answerer(t, dir); name != "second" {
		t.Errorf("after a crash, %s answered", name)
	}
	must(t, second.input.Close())
	must(t, second.Wait())
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestSpoolIsReplaced(t *testing.T) {
	dir := newSpool(t)
	listen(t, dir, "w")
	must(t, os.Rename(dir, dir+".old"))
	eventually(t, "a new spool", func() bool {
		_, err := spool.Listener(dir)
		return err == nil
	})
	answerer(t, dir)
}

func TestUnsafeSpools(t *testing.T) {
	dir := newSpool(t)
	publish(t, dir, "1.txt", "echo:planted")
	must(t, os.Symlink(dir, dir+".link"))
	listen(t, dir+".link", "w").await(t, "it is a symbolic link")
	must(t, os.Chmod(dir, 0o777))
	w := listen(t, dir, "w")
	w.await(t, "not watching: refusing to listen")
	must(t, os.Remove(filepath.Join(dir, "1.txt"))) // neither took it
	must(t, os.Chmod(dir, 0o700))
	answerer(t, dir)
}

func TestWhatIsNotRun(t *testing.T) {
	dir := newSpool(t)
	w := listen(t, dir, "w")
	write(t, dir+".secret", "echo:secret")
	must(t, os.Symlink(dir+".secret", filepath.Join(dir, "0-link.txt")))
	publish(t, dir, "0.result.json", "echo:secret")
	publish(t, dir, "0-big.txt", "echo:secret"+strings.Repeat("\n", spool.MaxFileSize))
	results := do(t, dir, spool.Action{Verb: "hang"}, spool.Action{Verb: "echo", Payload: "secret"})
	if !strings.Contains(results["1"].Error, "still running") || !strings.Contains(results["2"].Error, "line 1 did not finish") {
		t.Errorf("results = %+v", results)
	}
	w.await(t, "0-big.txt: 1048587 bytes is over the 1 MiB limit")
	if aside, _ := filepath.Glob(filepath.Join(dir, ".rejected-*-0-big.txt")); len(aside) != 1 {
		t.Errorf("set aside: %v", aside)
	}
	if log := read(w.log); strings.Contains(log, "ran secret") {
		t.Error(log)
	}
}

func TestPackage(t *testing.T) {
	var buf bytes.Buffer
	must(t, vscode.WriteVSIX(&buf))
	archive, err := zip.NewReader(bytes.NewReader(buf.Bytes()), int64(buf.Len()))
	must(t, err)
	sources, _ := filepath.Glob("extension/*")
	for _, name := range sources {
		if data, err := fs.ReadFile(archive, name); err != nil || string(data) != read(name) {
			t.Errorf("%s is not in the package: %v", name, err)
		}
	}
	var verbs []string
	for _, m := range regexp.MustCompile(`(?m)^    (\w+): \(`).FindAllStringSubmatch(read("extension/actions.js"), -1) {
		verbs = append(verbs, m[1])
	}
	if !slices.Equal(verbs, vscode.Verbs()) {
		t.Errorf("the extension has the verbs %v, and Go lists %v", verbs, vscode.Verbs())
	}
}
