package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/termtest"
)

func TestNothingIsLostOrLeaked(t *testing.T) { runScripts(t, "testdata/loss") }

// drawsSecret is a test that shows a file, keeps the screen in every way, and fails.
const drawsSecret = `
test.it("case %[1]d", function()
  local secret = io.open("../%[1]d.secret"):read "a"
  if %[3]t then sk.secret(secret) end
  local t = sk.spawn { "cat", "../%[1]d.output", cols = %[2]d, rows = 12, log = "%[1]d.log", cast = "%[1]d.cast", video = "%[1]d.video.svg" }
  t:wait_exit()
  local s = t:screen()
  print(s)
  test.snapshot(s, "screen", { style = true })
  sk.secret(secret)
  for i, line in ipairs(s.lines) do print(i, line) end
  print(sk.json.encode(s.lines), ("%%q"):format(s.text), s:region { cols = 9 })
  for _, format in ipairs { "txt", "ansi", "html", "svg" } do s:save("%[1]d." .. format) end
  s:region({ col = 4 }):save "%[1]d.region.txt"
  if %[1]d %% 2 == 0 then t:wait "absent" else test.screen(s, "other") end
end)
`

// The secrets are in Cyrillic, which nothing else is, so a single character that is left gives one away.
func TestASecretIsInNoArtefact(t *testing.T) {
	const letters = "бвгджзклмнптфцчшщыэюя"
	random, dir := rand.New(rand.NewPCG(3, 2)), t.TempDir()
	write := func(name, text string) { termtest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	script, cases := `local test = require "sk.test"`, 30
	for i := range cases {
		secret := make([]rune, 8+random.IntN(30))
		for k := range secret {
			secret[k] = []rune(letters)[random.IntN(len(letters)/2)]
		}
		cols, drawn := 14+random.IntN(60), ""
		lead, pane := random.IntN(cols), 6+random.IntN(cols-13)
		for k, r := range secret {
			switch drawn += string(r); {
			case i%3 == 1 && random.IntN(4) == 0:
				drawn += fmt.Sprintf("\x1b[3%dm", random.IntN(8))
			case i%3 == 2 && k%pane == pane-1: // wrapped by the program, in a box
				drawn += " │\r\n│ "
			}
		}
		if i%3 == 2 {
			lead, drawn = 0, "│ "+drawn
		}
		write(fmt.Sprint(i, ".secret"), string(secret))
		write(fmt.Sprint(i, ".output"), "\x1b]2;"+string(secret)+"\a"+strings.Repeat("\r\n", random.IntN(4))+strings.Repeat("x", lead)+drawn+" end")
		script += fmt.Sprintf(drawsSecret, i, cols, random.IntN(2) == 0)
	}
	out := filepath.Join(dir, "out")
	termtest.Must(t, os.Mkdir(out, 0o700))
	write("out/a_test.lua", script)
	run := exec.Command("sh", "-c", "skhost test --update --junit junit.xml --traces traces > report 2>&1; skhost test --tap > tap 2>&1; tail -1 report")
	run.Dir = out
	if totals, _ := run.Output(); !strings.HasPrefix(string(totals), fmt.Sprintf("0 passed, %d failed", cases)) {
		t.Fatalf("the run ended with %s", totals)
	}
	files := 0
	termtest.Must(t, filepath.WalkDir(out, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files++
		for line := range strings.Lines(string(data)) {
			if at := strings.IndexAny(line, letters); at >= 0 {
				t.Errorf("%s holds %q", entry.Name(), line[max(at-60, 0):min(at+60, len(line))])
				break
			}
		}
		return err
	}))
	if want := 11*cases + 4; files != want {
		t.Errorf("%d files were searched, want %d", files, want)
	}
}
