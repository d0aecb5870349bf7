package prompt

import (
	"slices"
	"strings"
)

// A Kind is what a program is known to be, from its name. Each only refines a rule that holds for all programs.
type Kind int

// The kinds. All but the first and the last take typed text in the same way however it arrives.
const (
	Other Kind = iota
	// AShell runs what is typed at its prompt.
	AShell
	// AnEditor shows what is typed, but in its last row.
	AnEditor
	// AFilter copies its input.
	AFilter
	// ACarrier passes bytes to a terminal elsewhere, and has no thoughts of its own.
	ACarrier
)

var kinds = [...][]string{
	AShell:   {"bash", "zsh", "fish", "sh", "dash", "ash", "ksh", "mksh", "tcsh", "busybox"},
	AnEditor: {"vim", "vi", "view", "nvim", "nano", "pico", "emacs", "hx", "micro", "kak"},
	AFilter:  {"cat", "tee", "head", "tail"},
	ACarrier: {"ssh", "dbclient", "mosh", "telnet", "socat", "nc", "ncat", "picocom", "minicom", "tio", "cu",
		"docker", "podman", "kubectl", "tmux", "screen", "zellij", "sudo", "script"},
}

// LogsIn reports whether a carrier starts a new session, whose shell prompts before it reads.
func LogsIn(name string) bool { return name == "ssh" || name == "dbclient" }

// KindOf takes the name of a process, such as "vim.basic" or "tmux: client".
func KindOf(name string) Kind {
	name = strings.TrimPrefix(name, "-")
	if end := strings.IndexAny(name, ".:-"); end >= 0 {
		name = name[:end]
	}
	return Kind(max(slices.IndexFunc(kinds[:], func(names []string) bool { return slices.Contains(names, name) }), 0))
}
