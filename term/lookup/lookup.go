// Package lookup finds the file of a program that is to run with a PATH and a folder of its own.
package lookup

import (
	"bytes"
	"cmp"
	"errors"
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

// Script returns the command line that runs a file under sh, as a shell does with an
// executable text that has no "#!". err is from the attempt to start the file, in dir.
// It returns nil if that failed for another reason.
func Script(err error, file, dir string, args []string) []string {
	if !errors.Is(err, unix.ENOEXEC) {
		return nil
	}
	seen := file
	if !filepath.IsAbs(file) {
		seen = filepath.Join(dir, file)
	}
	f, err := os.Open(seen)
	if err != nil {
		return nil
	}
	defer f.Close()
	var start [128]byte
	n, _ := f.Read(start[:]) // an empty file is a script
	if line, _, _ := bytes.Cut(start[:n], []byte{'\n'}); bytes.IndexByte(line, 0) >= 0 {
		return nil // a program for another system
	}
	return append([]string{"/bin/sh", "--", file}, args...)
}
