//go:build linux && !amd64

package probe

// arm64 and the other newer architectures lack these calls, so no thread shows these numbers.
const (
	sysPoll = -2 - iota
	sysSelect
	sysEpollWait
)
