// Package lookup finds the file of a program that is to run with a PATH and a folder of its own.
package lookup

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Program finds a program as a shell would that had that PATH and was in dir.
// A relative result is relative to dir. An empty path means this process's.
func Program(name, path, dir string) (string, bool) {
	if strings.Contains(name, "/") {
		return name, true
	}
	for _, folder := range filepath.SplitList(cmp.Or(path, os.Getenv("PATH"), "/usr/local/bin:/usr/bin:/bin")) {
		file := filepath.Join(folder, name)
		seen := file
		if !filepath.IsAbs(file) {
			seen, file = filepath.Join(dir, file), "./"+file
		}
		if info, err := os.Stat(seen); err == nil && !info.IsDir() && unix.Access(seen, unix.X_OK) == nil {
			return file, true
		}
	}
	return "", false
}
