package repl

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/peterh/liner"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/atomicfile"
)

// A history is written only when the session ends, since any line may yet turn out to hold a secret.
type history struct {
	path    string // "" unless it has been loaded
	secrets *term.Secrets
	lines   []string // all that can be recalled
	added   []string // those of this session
}

// looksSecret matches text that is meant for t:secret, even on a line that never got that far.
var looksSecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(:s[ecr]{3,5}t\w*\s*\(?|(secret|pass(w|phrase)|token|\b(pwd?|pass|pin)\b)\w*\s*=)\s*["'\[\d]`)
})

// read returns the lines of the file that are safe to show.
func (h *history) read() ([]string, error) {
	data, err := os.ReadFile(h.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	lines := strings.FieldsFunc(strings.TrimPrefix(string(data), "\ufeff"), func(c rune) bool { return c == '\n' || c == '\r' })
	return slices.DeleteFunc(lines, func(line string) bool { return luaapi.Printable(line) != line }), err
}

func (h *history) load(path string) []string {
	h.path = path
	h.lines, _ = h.read() // save reports what is wrong with the file
	return h.lines
}

func (h *history) add(source string) {
	if looksSecret().MatchString(source) || replay.HoldsSecret(source, h.secrets) {
		return
	}
	entries := strings.Split(source, "\n")
	// A block comes back whole, unless its line ends may mean something.
	if !slices.ContainsFunc([]string{"--", "[[", "[=", "\\\n"}, func(mark string) bool { return strings.Contains(source, mark) }) {
		for i := range entries {
			entries[i] = strings.TrimSpace(entries[i])
		}
		entries = []string{strings.Join(entries, " ")}
	}
	h.lines, h.added = latest(slices.Compact(append(h.lines, entries...))), latest(slices.Compact(append(h.added, entries...)))
}

func latest(lines []string) []string { return lines[max(len(lines)-liner.HistoryLimit, 0):] }

func (h *history) clean(lines []string) []string {
	return latest(slices.Compact(slices.DeleteFunc(lines, func(line string) bool { return line == "" || replay.HoldsSecret(line, h.secrets) })))
}

// save adds to the file as it is now, which another session may have written since.
func (h *history) save() error {
	if h.path == "" || h.lines == nil {
		return nil
	}
	if info, err := os.Stat(h.path); err == nil && !info.Mode().IsRegular() { // such as /dev/null
		return nil
	}
	lines, err := h.read()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(h.path), 0o700)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(h.path, []byte(strings.Join(append(h.clean(append(lines, h.added...)), ""), "\n")), 0o600)
}
