package proc

import "slices"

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
	slices.SortStableFunc(all, func(a, b Info) int { return int(a.Start - b.Start) })
	spared := map[int]bool{}
	for _, p := range all {
		if !c.sparedSessions[p.Session] && !spared[p.Parent] && p.Session != c.session && !p.hasTerminal && mayListen(p.Pid) && p.alive() {
			c.sparedSessions[p.Session] = true
			c.spare(p)
		}
		spared[p.Pid] = c.sparedSessions[p.Session] || spared[p.Parent]
	}
	for grew := true; grew; {
		grew = false
		for _, p := range all {
			if spared[p.Pid] || spared[p.Parent] || c.sparedSessions[p.Session] {
				grew = grew || !spared[p.Pid] || !c.sparedSessions[p.Session] && p.Session != c.session
				spared[p.Pid], c.sparedSessions[p.Session] = true, p.Session != c.session
			}
		}
	}
	return slices.DeleteFunc(all, func(p Info) bool { return spared[p.Pid] })
}
