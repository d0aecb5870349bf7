//go:build vscode

package vscode_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/skhost/skhost/spool"
)

func TestEditor(t *testing.T) {
	const main = "import { greet } from \"./lib\";\n\ngreet(\"you\");\n"
	const lib = "// Greetings.\n\nexport function greet(name: string) {}\n"
	r := startRig(t, map[string]string{
		"src/main.ts": main, "src/lib.ts": lib, "tsconfig.json": "{}", "keep.txt": "precious\n", "empty.txt": "",
	})

	t.Run("status", func(t *testing.T) {
		if out := r.ok(t, "status"); !strings.Contains(out, "watching: "+r.spool) || !strings.Contains(out, r.workspace) {
			t.Errorf("status = %q", out)
		}
		if got := r.results(t, "do", "@s cmd:sendkeys.status")["s"]; string(got.Value) != `"watching: `+r.spool+`"` {
			t.Errorf("the status command gave %s %s", got.Value, got.Error)
		}
		if info, err := os.Stat(r.spool); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("the default spool: %v, %v", info, err)
		}
	})

	t.Run("create, insert and save", func(t *testing.T) {
		r.ok(t, "--result", "do", "create:tmp/café notes.txt", "insert:one 世界\nrun:two", "insert:!")
		r.wantFile(t, "tmp/café notes.txt", "")
		r.ok(t, "--result", "send", "save")
		r.wantFile(t, "tmp/café notes.txt", "one 世界\nrun:two!")
	})

	t.Run("staged actions", func(t *testing.T) {
		r.ok(t, "create", "tmp/demo.ts", "export const x = 1")
		r.ok(t, "goto", "1:14")
		r.ok(t, "push")
		r.ok(t, "send", "insert:ma")
		r.ok(t, "send", "cmd:workbench.action.files.save")
		r.ok(t, "--result", "do", "goto:1")
		r.wantFile(t, "tmp/demo.ts", "export const max = 1")
	})

	t.Run("type and keys", func(t *testing.T) {
		r.ok(t, "send", "cmd:workbench.action.showCommands")
		r.ok(t, "do", "create:tmp/sk-ok.txt", "type:it works")
		r.ok(t, "--result", "do", "key:enter", "type:wellx", "key:backspace", "key:ctrl+home", "type:> ", "key:cmd+s")
		r.wantFile(t, "tmp/sk-ok.txt", "> it works\nwell")
		r.ok(t, "--result", "do", "key:Ctrl+End", "key:shift+arrow_left", "key:esc", "type:-", "save")
		r.wantFile(t, "tmp/sk-ok.txt", "> it works\nwel-l")
	})

	t.Run("definition", func(t *testing.T) {
		var found []struct {
			URI   string
			Range struct{ Start struct{ Line, Character int } }
		}
		// Until the project has loaded, the answer is nothing or the import.
		eventually(t, "the definition in lib.ts", func() bool {
			d := r.results(t, "do", "open:src/main.ts", "@d def:3:2")["d"]
			return json.Unmarshal(d.Value, &found) == nil && len(found) == 1 && strings.HasSuffix(found[0].URI, "/src/lib.ts")
		})
		if start := found[0].Range.Start; start.Line != 2 || start.Character != 16 {
			t.Errorf("the definition starts at %+v", start)
		}
		r.ok(t, "--result", "do", "open:src/main.ts", "goto:3:2", "ctrlclick:3:2", "insert:/* here */", "goto:1:14", "type: Reviewed.", "save")
		r.wantFile(t, "src/lib.ts", "// Greetings. Reviewed.\n\nexport function /* here */greet(name: string) {}\n")
		r.wantFile(t, "src/main.ts", main)
	})

	t.Run("terminal", func(t *testing.T) {
		r.ok(t, "send", "run:echo $((6*7)) > ran.txt")
		r.ok(t, "cmd", "workbench.action.terminal.sendSequence", `[{"text":"echo again >> ran.txt\n"}]`)
		r.ok(t, "--result", "push")
		eventually(t, "both commands", func() bool { return read(filepath.Join(r.workspace, "ran.txt")) == "42\nagain\n" })
		r.ok(t, "--result", "do", "create:after.txt", "cmd:workbench.action.terminal.focus", "type:in the editor", "save")
		r.wantFile(t, "after.txt", "in the editor")
	})

	t.Run("sk.vscode", func(t *testing.T) { testLibrary(t, r) })
	t.Run("launch", func(t *testing.T) { testLaunch(t, r) })

	t.Run("create never overwrites", func(t *testing.T) {
		r.ok(t, "--result", "do", "create:keep.txt", "save")
		r.ok(t, "create", "keep.txt", "junk")
		r.ok(t, "insert", "more junk")
		r.ok(t, "save")
		wantErrors(t, r.results(t, "push"), map[string]string{"1": "never overwrites", "2": "line 1 did not open", "3": "line 1 did not open"})
		r.wantFile(t, "keep.txt", "precious\n")

		r.ok(t, "--result", "do", "open:empty.txt", `CREATE+:["empty.txt","a\nb"]`, "goto:2:2", "insert:c", "save")
		r.wantFile(t, "empty.txt", "a\nbc")
		wantErrors(t, r.results(t, "do", "create:dirty.txt", "insert:unsaved", `@c CREATE+:["dirty.txt","x"]`), map[string]string{"c": "unsaved changes"})
	})

	t.Run("create stays in the workspace", func(t *testing.T) {
		outside := filepath.Join(r.root, "work-outside")
		must(t, os.Mkdir(outside, 0o700))
		must(t, os.Symlink(outside, filepath.Join(r.workspace, "door")))
		must(t, os.Symlink(filepath.Join(outside, "d"), filepath.Join(r.workspace, "dangling")))
		got := r.results(t, "do", "create:../work-outside/a", "create:"+outside+"/b", "create:door/sub/c", "create:dangling", "create:src")
		wantErrors(t, got, map[string]string{
			"1": "not inside the workspace", "2": "not inside the workspace", "3": "symbolic link", "4": "symbolic link", "5": "not a file",
		})
		if left, _ := os.ReadDir(outside); len(left) > 0 {
			t.Errorf("written outside the workspace: %v", left)
		}
	})

	t.Run("mistakes", func(t *testing.T) {
		got := r.results(t, "do", "cmd:no.such.command", "goto:x", "key:ctrl+alt+f9", "cmd:undo {", "open:missing.txt", "insert:lost")
		wantErrors(t, got, map[string]string{
			"1": "not found", "2": "line:column", "3": "use cmd:", "4": "JSON array", "5": "missing.txt", "6": "line 5 did not open",
		})
		if out, status := r.vsc(t, "do", "opne:keep.txt"); status != 1 || !strings.Contains(out, `did you mean "open"?`) {
			t.Errorf("a misspelled verb: %d, %s", status, out)
		}
	})

	t.Run("a file made again", func(t *testing.T) {
		r.ok(t, "--result", "do", "create:again.txt", "insert:old", "save")
		must(t, os.Remove(filepath.Join(r.workspace, "again.txt")))
		r.ok(t, "--result", "do", "create:again.txt", "insert:new", "save")
		r.wantFile(t, "again.txt", "new")
	})

	t.Run("a file changed outside", func(t *testing.T) {
		r.ok(t, "--result", "do", "create:changed.txt", "insert:old", "save")
		write(t, filepath.Join(r.workspace, "changed.txt"), "from outside")
		r.ok(t, "--result", "do", "open:changed.txt", "goto:1:1", "insert:> ", "save")
		r.wantFile(t, "changed.txt", "> from outside")
		// Opening it again keeps both the cursor and unsaved text.
		r.ok(t, "--result", "do", "goto:1:7", "open:changed.txt", "insert: the", "open:keep.txt", "open:changed.txt", "save")
		r.wantFile(t, "changed.txt", "> from the outside")
	})

	t.Run("every chord has its commands", func(t *testing.T) {
		args := []string{"do"}
		for _, m := range regexp.MustCompile(`(?m)^    "?([^\s"]+)"?: "[\w. ]+",$`).FindAllStringSubmatch(read("extension/keys.js"), -1) {
			// The clipboard is not open to a page that nobody has clicked.
			if chord := strings.ReplaceAll(m[1], `\\`, `\`); chord != "ctrl+v" {
				args = append(args, "create:chords.txt", "key:"+chord, "key:escape", "cmd:workbench.action.files.revert")
			}
		}
		if len(args) < 200 {
			t.Fatalf("found only these: %q", args)
		}
		for id, result := range r.results(t, args...) {
			if n, _ := strconv.Atoi(id); !result.OK {
				t.Errorf("%s: %s", args[n], result.Error)
			}
		}
	})

	t.Run("a file written by hand", func(t *testing.T) {
		publish(t, r.spool, "0001.txt", "\ufeffCreate:hand.txt\r\ninsert:\xff\r\nINSERT:by hand\r\n@s save")
		eventually(t, "its results", func() bool { return read(filepath.Join(r.spool, "0001.result.json")) == `{"s":{"ok":true}}`+"\n" })
		r.wantFile(t, "hand.txt", "by hand")
		eventually(t, "the log", func() bool {
			logs, _ := filepath.Glob(filepath.Join(r.root, "data/logs/*/*/skhost.skhost-sendkeys/Sendkeys.log"))
			return len(logs) == 1 && strings.Contains(read(logs[0]), "0001.txt:2: invalid UTF-8") &&
				strings.Contains(read(logs[0]), `0001.txt:3: insert "by hand"`)
		})
	})
}

func wantErrors(t *testing.T, got spool.Results, want map[string]string) {
	t.Helper()
	for id, text := range want {
		if got[id].OK || !strings.Contains(got[id].Error, text) {
			t.Errorf("result %s = %+v, want an error with %q", id, got[id], text)
		}
	}
}
