package luaapi

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/skhost/skhost/term/lookup"
)

// commandName returns the name of the program if a command for the shell is one plain call of it, or else "".
func commandName(argv []string, path, dir string) string {
	if len(argv) != 3 || argv[0] != "/bin/sh" || argv[1] != "-c" || strings.ContainsAny(strings.TrimSpace(argv[2]), ";&|()`\n") {
		return ""
	}
	words := strings.Fields(argv[2])
	i := slices.IndexFunc(words, func(word string) bool { return word != "exec" && word != "env" && !strings.Contains(word, "=") })
	if i < 0 || strings.ContainsAny(strings.Join(words[:i+1], ""), `"'\$<>`) {
		return ""
	}
	if _, found := lookup.Program(words[i], path, dir); !found {
		return ""
	}
	return filepath.Base(words[i])
}
