// Package spool passes lines of text between processes through a directory.
//
// A producer renames a finished file into the directory with a [Publisher]. A
// listener takes the files in name order with a [Watcher], which removes each
// before handing it over, so a file runs at most once. Names that start with a
// dot are never input.
//
// Two line formats ride on that. A [Request] is a line of the Ghostty format,
// sent by [Publisher.Ask] and served by [Watcher.ServeRequests]. An [Action] is
// a line of the VS Code format, sent by [Publisher.Do] and served by
// [Watcher.ServeActions]. What a line does is up to the caller's handler.
package spool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// MaxFileSize is the size in bytes of the largest spool file. A Publisher
// refuses more, and a Watcher sets a larger file aside.
const MaxFileSize = 1 << 20

// The environment variables that the programs on either end agree on. Only
// [VSCodeDir] reads one; everything else in this package takes a path.
const (
	GhosttyDirEnv        = "GHOSTTY_SENDKEYS_DIR"
	GhosttyReplyDirEnv   = "GHOSTTY_SENDKEYS_RESP_DIR"
	GhosttyEnterDelayEnv = "GHOSTTY_SENDKEYS_ENTER_DELAY_MS"
	VSCodeDirEnv         = "VSCODE_SENDKEYS_DIR"
)

// The files in which command-line producers collect lines; see [Publisher].
const (
	GhosttyStaging = ".ghostty-sendkeys-staging"
	VSCodeStaging  = ".vscode-sendkeys-staging"
)

// Errors to test for with [errors.Is]. ErrNotClaimed and ErrNoReply come
// wrapped together with the error of the context that ended the wait.
var (
	ErrTooLarge      = errors.New("over the 1 MiB limit of a spool file")
	ErrNothingStaged = errors.New("nothing staged")
	ErrNotClaimed    = errors.New("no listener took the request, so it was withdrawn and will not run")
	ErrNoReply       = errors.New("a listener took the request but sent no reply")
	ErrUnsafe        = errors.New("refusing to listen")
	ErrLocked        = errors.New("already has a listener")
	ErrNoListener    = errors.New("nothing is listening")
	ErrClosed        = errors.New("the spool watcher is closed")
)

// Create makes a spool directory, and any missing parents, for this user alone.
// It leaves an existing directory as it is.
func Create(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("create spool: %w", err)
	}
	return nil
}

// VSCodeDir returns the spool that VS Code watches, given a way to read the
// environment such as [os.Getenv].
func VSCodeDir(getenv func(string) string) (string, error) {
	if dir := getenv(VSCodeDirEnv); dir != "" {
		return dir, nil
	}
	home := getenv("HOME")
	if home == "" {
		return "", fmt.Errorf("no spool directory: neither %s nor HOME is set", VSCodeDirEnv)
	}
	return filepath.Join(home, ".vscode-sendkeys"), nil
}
