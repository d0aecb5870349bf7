package repl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
)

// A savedScript is what .save has written to a file.
type savedScript struct {
	script replay.Script
	source string
}

func (r *REPL) save(name string, replace bool) error {
	if len(name) > 2 && strings.ContainsAny(name[:1], `"'`) && name[0] == name[len(name)-1] {
		name = name[1 : len(name)-1]
	}
	if name == "" {
		return errors.New("name the file, as in .save login.lua")
	}
	path := r.api.State().Resolve(name)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		path = filepath.Join(home, rest)
	}
	if _, err := os.Stat(path); err == nil && !replace && !r.wrote(path) {
		return fmt.Errorf("%s exists; choose another name, or replace it with .save! %[1]s", name)
	}
	// The script must not end, and with it the programs, before they have dealt with the last input.
	for _, f := range r.followed {
		r.follow(f.terminal).Look()
	}
	r.catchUp("")
	source, variables := r.script.Text()
	if err := r.write(path, savedScript{r.script, source}); err != nil {
		return err
	}
	if _, err := r.api.State().Load(name, source); err != nil {
		return fmt.Errorf("%s is written, but needs editing before it runs: %w", name, r.api.Explain(err))
	}
	r.view.note(replay.Saved(name, variables))
	return r.script.Err()
}

// wrote reports whether a file is as .save left it.
func (r *REPL) wrote(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && r.saved[path] != nil && string(data) == r.saved[path].source
}

func (r *REPL) write(path string, saved savedScript) error {
	if err := replay.Save(path, saved.source, true); err != nil {
		return err
	}
	r.saved[path] = &saved
	return nil
}

// forgetSecrets takes text that has only now become a secret out of the history and the saved scripts.
func (r *REPL) forgetSecrets() {
	if r.secrets == r.api.Secrets().Len() {
		return
	}
	r.secrets = r.api.Secrets().Len()
	r.history.lines = r.history.clean(r.history.lines)
	for path, saved := range r.saved {
		if source := saved.script.String(); source != saved.source && r.wrote(path) {
			if err := r.write(path, savedScript{saved.script, source}); err != nil {
				r.fail(fmt.Errorf("a saved script still holds the secret: %w", err))
			}
		}
	}
}
