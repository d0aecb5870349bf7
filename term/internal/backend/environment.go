package backend

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// describesOuterTerminal reports whether a variable would mislead a program about the terminal that it is on.
func describesOuterTerminal(name string) bool {
	switch name {
	case "COLUMNS", "LINES", "TERMCAP", "COLORFGBG", "STY", "WINDOW", "WINDOWID", "TMUX", "TMUX_PANE",
		"VTE_VERSION", "XTERM_VERSION", "INSIDE_EMACS", "NVIM", "VIM_TERMINAL", "GPG_TTY", "SSH_TTY", "TERMINAL_EMULATOR":
		return true
	}
	prefixes := []string{"TERM_", "LC_TERMINAL", "KITTY_", "ITERM_", "WEZTERM_", "ALACRITTY_", "KONSOLE_", "GNOME_TERMINAL_",
		"ZELLIJ", "WT_SESSION", "WT_PROFILE", "GHOSTTY_RESOURCES", "GHOSTTY_BIN", "GHOSTTY_SHELL", "VSCODE_INJECTION", "VSCODE_SHELL"}
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

// Environment returns the variables of a program that is to run in dir: those of base or else
// this process's, with what describes its terminal, and then set and unset.
func Environment(base []string, dir string, set map[string]string, unset []string) (map[string]string, error) {
	if base == nil {
		base = os.Environ()
	}
	env := make(map[string]string, len(base)+len(set)+4)
	for _, entry := range base {
		if name, value, ok := strings.Cut(entry, "="); ok && !describesOuterTerminal(name) {
			env[name] = value
		}
	}
	env["TERM"], env["COLORTERM"] = "xterm-256color", "truecolor"
	if env["LC_ALL"]+env["LC_CTYPE"]+env["LANG"] == "" {
		env["LANG"] = "C.UTF-8"
		if runtime.GOOS == "darwin" {
			env["LANG"] = "en_US.UTF-8"
		}
	}
	if abs, err := filepath.Abs(dir); dir != "" && env["PWD"] != "" && err == nil {
		env["PWD"] = abs
	}
	for name, value := range set {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.ContainsRune(value, 0) {
			return nil, fmt.Errorf("the environment cannot hold the variable %q: a name has no \"=\", and neither it nor its value a NUL", name)
		}
		env[name] = value
	}
	for _, name := range unset {
		delete(env, name)
	}
	return env, nil
}
