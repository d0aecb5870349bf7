package term_test

import (
	"testing"

	"github.com/skhost/skhost/term"
)

func TestAskOfADeviceThatEndsLinesByMovingTheCursor(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty raw -echo; newline='\e[1;1H\e[1M\e[24;1H\e[1L\e[24;1H'; printf '\e[24;1Hsw1# '
		while c=$(dd bs=1 count=1 2>/dev/null); do
			if [ "$c" = $'\r' ]; then printf "${newline}vlan 10${newline}vlan 20${newline}sw1# "; else printf %s "$c"; fi
		done`)
	s.expect("sw1# ")
	reply, err := s.Ask(t.Context(), "show", term.Text("sw1# "))
	s.ok(err)
	equal(t, reply, "vlan 10\nvlan 20")
}

func TestTheTextFollowsTheSizeOfTheScreen(t *testing.T) {
	t.Parallel()
	s := bash(t, `printf 'a\e[99Cb\n'; read; printf 'c\e[99Cd\n'; read`, term.Options{Cols: 5})
	s.expect("a   b\n")
	s.ok(s.Resize(t.Context(), 7, 24))
	s.key("enter")
	s.expect("c     d\n")
}

func TestTheWheelIsArrowsOnTheAlternateScreen(t *testing.T) {
	t.Parallel()
	s := bash(t, `stty raw -echo; printf '\e[?1049h\e[?1007hready'; head -c3 | tr '\033' E; printf '\e[?1049lback'; read`)
	s.expect("ready")
	s.ok(s.Scroll(t.Context(), 1))
	s.expect("E[B\nback")
	if err := s.Scroll(t.Context(), 1); err == nil {
		t.Error("the wheel was sent on the primary screen")
	}
}
