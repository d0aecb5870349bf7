package proc

import (
	"cmp"
	"slices"
)

// withoutServices returns the processes that are neither a service nor part of one. A service has
// left the terminal's session, has no terminal and listens on a socket, so other work may have
// joined it. Its session and all that it has started go with it.
func (c *Child) withoutServices(all []Info) []Info {
	if c.spare == nil {
		return all
	}
	if c.sparedSessions == nil {
		c.sparedSessions = map[int]bool{}
	}
	// The oldest of a service's processes is the one to name.
	slices.SortStableFunc(all, func(a, b Info) int { return cmp.Compare(a.Start, b.Start) })
	spared := map[int]bool{}
	for grew, first := true, true; grew; first = false {
		grew = false
		for _, p := range all {
			switch {
			case spared[p.Pid] || p.Session == c.session:
				continue
			case spared[p.Parent] || c.sparedSessions[p.Session]:
			case first && p.TTY == 0 && mayListen(p.Pid) && p.alive():
				c.spare(p)
			default:
				continue
			}
			spared[p.Pid], c.sparedSessions[p.Session], grew = true, true, true
		}
	}
	return slices.DeleteFunc(all, func(p Info) bool { return spared[p.Pid] })
}
