package probe

import "testing"

func TestALookThatCatchesARelayRunningKeepsItsRoute(t *testing.T) {
	cooked, caught := Line{Canonical: true}, Evidence{Running: true, Reading: true}
	for name, c := range map[string]struct {
		asleep, next Evidence
		foreground   int
		want         Evidence
	}{
		"ssh":             {Evidence{Reading: true, Outside: true}, caught, 1, Evidence{Running: true, Reading: true, Outside: true}},
		"tmux":            {Evidence{Relayed: true, Inner: cooked}, caught, 1, Evidence{Running: true, Relayed: true, RelayReading: true, Inner: cooked}},
		"another program": {Evidence{Reading: true, Outside: true}, caught, 2, caught},
		"no relay":        {Evidence{Outside: true}, caught, 1, caught},
		"one no longer":   {Evidence{Reading: true, Outside: true}, Evidence{Reading: true}, 1, Evidence{Reading: true}},
	} {
		var r route
		r.complete(c.asleep, 1)
		if got := r.complete(c.next, c.foreground); got != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
