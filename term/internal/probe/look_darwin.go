package probe

import "github.com/skhost/skhost/term/internal/proc"

type peers struct{}

func (p *Probe) look(q Query) Evidence {
	info, _ := proc.Stat(q.Foreground)
	return Evidence{Hidden: true, Name: info.Name}
}
