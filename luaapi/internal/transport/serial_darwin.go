package transport

// exclusive is false, since macOS has no way to ask. It refuses the open itself, to all but root.
func exclusive(int) bool { return false }
