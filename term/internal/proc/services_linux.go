package proc

import (
	"errors"
	"os"
	"strconv"
	"strings"
)

// mayListen reports whether a process has a listening socket, or hides its descriptors, as agents do.
func mayListen(pid int) bool {
	dir := "/proc/" + strconv.Itoa(pid)
	entries, err := os.ReadDir(dir + "/fd")
	sockets := map[string]bool{}
	for _, entry := range entries {
		var target string
		if target, err = os.Readlink(dir + "/fd/" + entry.Name()); strings.HasPrefix(target, "socket:[") {
			sockets[strings.Trim(target, "socket:[]")] = true
		}
	}
	if len(sockets) == 0 {
		return errors.Is(err, os.ErrPermission)
	}
	// In each table, a row's fourth column says whether the socket listens.
	for _, table := range []struct {
		name, listening string
		inode           int
	}{{"unix", "00010000", 6}, {"tcp", "0A", 9}, {"tcp6", "0A", 9}} {
		rows, _ := os.ReadFile(dir + "/net/" + table.name) // there may be no IPv6
		for row := range strings.Lines(string(rows)) {
			if f := strings.Fields(row); len(f) > table.inode && f[3] == table.listening && sockets[f[table.inode]] {
				return true
			}
		}
	}
	return false
}
