// Package docs_test runs the examples in the manual.
package docs_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/termtest"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	names, _ := filepath.Glob("*.md")
	texts := map[string]string{}
	for _, name := range append(names, "../README.md", "../CHANGELOG.md", "../cmd/skhost/SKILL.md") {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(data)
	}
	return texts
}

var (
	block = regexp.MustCompile("(?ms)^```(lua|sh|js|python)\n(.*?)^```$")
	// optional finds the programs that a machine may lack.
	optional = regexp.MustCompile(`\b(vim|less|nano|fzf|tmux|python3|zsh|fish|dialog|gdb|gcc)\b`)
	link     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// Each lua block runs as a script, each sh block under bash, and js and python under their test runners, in an empty folder that is also the home.
func TestExamples(t *testing.T) {
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "../cmd/skhost").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, text := range pages(t) {
		for _, at := range block.FindAllStringSubmatchIndex(text, -1) {
			language, code := text[at[2]:at[3]], text[at[4]:at[5]]
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(name), 1+strings.Count(text[:at[0]], "\n")), func(t *testing.T) {
				t.Parallel()
				for _, program := range optional.FindAllString(code, -1) {
					termtest.Need(t, program)
				}
				dir, script := t.TempDir(), code
				if language == "lua" {
					if err := os.WriteFile(filepath.Join(dir, "example_test.lua"), []byte(code), 0o600); err != nil {
						t.Fatal(err)
					}
					if script = "skhost example_test.lua"; strings.Contains(code, `require "sk.test"`) {
						script = "skhost test --update example_test.lua && skhost test example_test.lua"
					}
				}
				if file, ok := map[string]string{"js": "example.test.mjs", "python": "test_example.py"}[language]; ok {
					termtest.Must(t, os.WriteFile(filepath.Join(dir, file), []byte(code), 0o600))
					script = map[string]string{"js": "node --test", "python": "python3 -m unittest"}[language] + " " + file
					termtest.Need(t, strings.Fields(script)[0])
				}
				cmd := exec.CommandContext(t.Context(), "bash", "-e", "-c", script)
				cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "SKHOST_SESSION_DIR=" + t.TempDir() + "/sessions", "PATH=" + bin + ":" + os.Getenv("PATH")}
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s\n%s", err, code, out)
				}
			})
		}
	}
}

// hasHeading reports whether a page has the heading that GitHub gives this anchor.
func hasHeading(page, anchor string) bool {
	marks := regexp.MustCompile(`[^\pL\pN _-]`)
	return slices.ContainsFunc(heading.FindAllStringSubmatch(page, -1), func(m []string) bool {
		return strings.ReplaceAll(strings.ToLower(marks.ReplaceAllString(m[1], "")), " ", "-") == anchor
	})
}

func TestLinks(t *testing.T) {
	for name, text := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(text, ""), -1) {
			target := filepath.Join(filepath.Dir(name), cmp.Or(m[1], filepath.Base(name)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if page, _ := os.ReadFile(target); m[2] != "" && !hasHeading(string(page), m[2]) {
				t.Errorf("%s: %s has no heading #%s", name, target, m[2])
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	texts := pages(t)
	for name := range texts {
		if !strings.HasPrefix(name, "../") && !strings.Contains(texts["../README.md"], "(docs/"+name+")") {
			t.Errorf("the README does not link to %s", name)
		}
	}
}
