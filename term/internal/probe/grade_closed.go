//go:build !linux || closed

package probe

// Closed says that every process is closed: on macOS, and on Linux under the build tag "closed".
const Closed = true

// WhyClosed says why a process may be.
const WhyClosed = "this system shows that of no process"
