// Package vscode holds the extension that makes stock VS Code listen on a
// spool, and installs it.
package vscode

import (
	"archive/zip"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed extension/package.json extension/*.js
var extension embed.FS

// Verbs returns the verbs that the extension runs.
func Verbs() []string {
	return []string{"create", "open", "cmd", "type", "insert", "goto", "def", "ctrlclick", "run", "save", "key"}
}

// WriteVSIX writes the extension as a package that editors install.
func WriteVSIX(w io.Writer) error {
	archive := zip.NewWriter(w)
	if err := archive.AddFS(extension); err != nil {
		return err
	}
	return archive.Close()
}

// Install installs the extension through an editor's own command, such as
// "code", because a folder copied into place is ignored as obsolete. The editor
// also gets args, and its output goes to out. Install blocks until it exits.
func Install(ctx context.Context, editor string, args []string, out io.Writer) error {
	dir, err := os.MkdirTemp("", "skhost-vsix-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file, err := os.Create(filepath.Join(dir, "skhost-sendkeys.vsix"))
	if err != nil {
		return err
	}
	if err := errors.Join(WriteVSIX(file), file.Close()); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, editor, append([]string{"--install-extension", file.Name(), "--force"}, args...)...)
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("install the extension with %s: %w", editor, err)
	}
	return nil
}
