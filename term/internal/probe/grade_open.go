//go:build linux && !closed

package probe

// Closed says that every process is closed: on macOS, and on Linux under the build tag "closed".
const Closed = false

// WhyClosed says why a process may be.
const WhyClosed = "/proc is closed for a program that is setuid, another user's, of another architecture, or guarded by ptrace rules"
