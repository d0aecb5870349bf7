package luaapi

import "github.com/skhost/skhost/term"

func shareFunction() function {
	return function{
		name: "t:share", chains: true, unsafe: true,
		help:   "Makes the terminal a session until it is closed: `skhost list` has it, and a person can `skhost attach` to watch or take over.",
		params: []param{opt("name", textKind, "By default the program's.")},
		run: func(c *call) error {
			if c.cfg.Share == nil {
				return usagef("t:share needs the skhost command, or a host that is configured with Share")
			}
			c.unshare([]*term.Terminal{c.t})
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.live[c.t] == nil {
				return usagef("cannot share %s: it is closed", c.t.Name())
			}
			stop, err := c.cfg.Share(c.text("name"), c.t)
			if err != nil {
				return usagef("cannot share %s: %w", c.t.Name(), err)
			} else if c.shared == nil {
				c.shared = map[*term.Terminal]func(){}
			}
			c.shared[c.t] = stop
			return nil
		},
	}
}

func (a *API) unshare(terminals []*term.Terminal) {
	for _, t := range terminals {
		a.mu.Lock()
		stop := a.shared[t]
		delete(a.shared, t)
		if a.mu.Unlock(); stop != nil {
			stop()
		}
	}
}
