package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/hosttest"
	"github.com/skhost/skhost/host/suite"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

// An edit replaces a piece of an app's source.
type edit struct{ old, new string }

var apps = []struct {
	name, source  string
	colour, crash edit
}{
	{"ink", "app.mjs", edit{`"green"`, `"yellow"`}, edit{"setDone(true)", "(setDone(true), setImmediate(() => null.crash))"}},
	{"inquirer", "app.mjs", edit{`"green"`, `"yellow"`}, edit{"  } else {", "null.crash; } else {"}},
	{"clack", "app.mjs", edit{`"green"`, `"yellow"`}, edit{"} else {", "null.crash; } else {"}},
	{"bubbletea", "main.go", edit{"lipgloss.Green", "lipgloss.Yellow"}, edit{"m.page = result", "m.page, m.form = result, nil"}},
	{"textual", "app.py", edit{"#00d75f", "#ffff00"}, edit{"spinner.display = False", "spinner.crash()"}},
	{"prompt_toolkit", "app.py", edit{"ansigreen", "ansiyellow"}, edit{`    if secret ==`, "    __import__('os').abort()\n    if secret =="}},
}

// appConfig copies an app to a folder of its own, with the edits made and the libraries that .ci/install.sh has installed.
func appConfig(t *testing.T, name, source string, edits ...edit) host.Config {
	t.Helper()
	installed, dir := os.Getenv("SKHOST_FRAMEWORKS"), t.TempDir()
	if installed == "" {
		termtest.Missing(t, name+" (see .ci/install.sh)")
	}
	termtest.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join("frameworks", name))))
	termtest.Must(t, os.Symlink(filepath.Join(installed, "node_modules"), filepath.Join(dir, "node_modules")))
	for _, e := range edits {
		text, err := os.ReadFile(filepath.Join(dir, source))
		if termtest.Must(t, err); strings.Count(string(text), e.old) != 1 {
			t.Fatalf("%s must hold %q once", source, e.old)
		}
		termtest.Must(t, os.WriteFile(filepath.Join(dir, source), []byte(strings.Replace(string(text), e.old, e.new, 1)), 0o600))
	}
	if source == "main.go" {
		if out, err := exec.Command("go", "-C", dir, "build", "-trimpath").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	t.Setenv("PATH", filepath.Join(installed, "python", "bin")+":"+os.Getenv("PATH"))
	t.Setenv("CI", "true")
	return host.Config{Dir: dir, Env: os.Environ()}
}

func TestFrameworks(t *testing.T) {
	for _, app := range apps {
		t.Run(app.name, func(t *testing.T) {
			hosttest.Run(t, "app_test.lua", hosttest.Options{Config: appConfig(t, app.name, app.source)})
		})
	}
}

func TestBrokenAppsFailTheirSuites(t *testing.T) {
	for _, app := range apps {
		t.Run(app.name, func(t *testing.T) {
			var runs sync.WaitGroup // most of their time is a wait that runs out
			defer runs.Wait()
			for want, broken := range map[string]edit{
				`The closest text on the screen is "Deplyed billing`:                  {"Deployed", "Deplyed"},
				`The text is there, at .*, but is not (green|#00d75f)`:                app.colour,
				`exited with code [1-9]|killed by signal ABRT|"Traceback" must never`: app.crash,
			} {
				s := &suite.Suite{Host: appConfig(t, app.name, app.source, broken), Filter: regexp.MustCompile("deploys")}
				s.Host.Timeout = 5 * time.Second
				runs.Go(func() {
					if report := s.Run(t.Context(), []string{"app_test.lua"}); report.OK() || !regexp.MustCompile(want).MatchString(report.TAP()) {
						t.Errorf("with %q, want a failure that matches %s, and got\n%s", broken.new, want, report.TAP())
					}
				})
			}
		})
	}
}

func TestRecipesComeFromTheSuites(t *testing.T) {
	var suites []byte
	for _, app := range apps {
		text, err := os.ReadFile(filepath.Join("frameworks", app.name, "app_test.lua"))
		termtest.Must(t, err)
		suites = append(suites, text...)
	}
	guide, err := os.ReadFile("../docs/frameworks.md")
	termtest.Must(t, err)
	recipes := regexp.MustCompile("(?s)```text\n(.*?)\n```").FindAllStringSubmatch(string(guide), -1)
	if len(recipes) < len(apps) {
		t.Errorf("the guide has %d recipes", len(recipes))
	}
	for _, recipe := range recipes {
		for part := range strings.SplitSeq(recipe[1], "\n\n") {
			if !strings.Contains(string(suites), part) {
				t.Errorf("no suite has\n%s", part)
			}
		}
	}
}

func TestBubbleTeaFromGo(t *testing.T) {
	app := termtest.Start(t, filepath.Join(appConfig(t, "bubbletea", "main.go").Dir, "deploy"))
	app.KeyUntil("down", "> search")
	app.Click("billing")
	app.Screen(`
		╭──────────────────────╮
		│Services              │
		│  api                 │
		│> billing             │
		│  gateway             │
		│  search              │
		│  worker              │
		╰──────────────────────╯
		80x24, q quits
	`)
	app.Key("enter").Line("ada").Secret("hunter2")
	app.Wait("Deployed billing", term.WaitOptions{Style: "green"})
	app.Key("q").CleanExit(0)
}
