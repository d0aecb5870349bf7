package backend

import (
	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/internal/probe"
)

// Settings are the line settings of a pty.
type Settings struct {
	Canonical, Echo, Signals, OutputProcessing bool
	Changed                                    []string // how they differ from those at the start
}

// termios returns the settings as they are, or as the program left them, since the pty is let go after its exit.
func (p *Pty) termios() *unix.Termios {
	var now *unix.Termios
	if p.control(func(fd int) (err error) { now, err = unix.IoctlGetTermios(fd, probe.GetTermios); return err }) != nil {
		return p.final.Load()
	}
	return now
}

// Settings returns false if the program was hung up on.
func (p *Pty) Settings() (Settings, bool) {
	now := p.termios()
	if now == nil {
		return Settings{}, false
	}
	s := Settings{Canonical: now.Lflag&unix.ICANON != 0, Echo: now.Lflag&unix.ECHO != 0,
		Signals: now.Lflag&unix.ISIG != 0, OutputProcessing: now.Oflag&unix.OPOST != 0}
	was := flagsOf(p.initial)
	for i, flag := range flagsOf(now) {
		if flag.on && !was[i].on {
			s.Changed = append(s.Changed, flag.name+" is on")
		} else if was[i].on && !flag.on {
			s.Changed = append(s.Changed, flag.name+" is off")
		}
	}
	for _, key := range []struct {
		name  string
		index int
	}{{"interrupt", unix.VINTR}, {"quit", unix.VQUIT}, {"suspend", unix.VSUSP}, {"erase", unix.VERASE}, {"kill", unix.VKILL}, {"end-of-file", unix.VEOF}} {
		if now.Cc[key.index] != p.initial.Cc[key.index] {
			s.Changed = append(s.Changed, "the "+key.name+" character is another")
		}
	}
	return s, true
}

type flag struct {
	name string
	on   bool
}

// flagsOf lists the flags that a person at a shell would notice.
func flagsOf(t *unix.Termios) []flag {
	return []flag{
		{"echo", t.Lflag&unix.ECHO != 0},
		{"canonical mode (icanon)", t.Lflag&unix.ICANON != 0},
		{"signalling by keys (isig)", t.Lflag&unix.ISIG != 0},
		{"extended input (iexten)", t.Lflag&unix.IEXTEN != 0},
		{"CR to NL on input (icrnl)", t.Iflag&unix.ICRNL != 0},
		{"NL to CR on input (inlcr)", t.Iflag&unix.INLCR != 0},
		{"ignoring CR (igncr)", t.Iflag&unix.IGNCR != 0},
		{"flow control (ixon)", t.Iflag&unix.IXON != 0},
		{"output processing (opost)", t.Oflag&unix.OPOST != 0},
		{"NL to CR NL on output (onlcr)", t.Oflag&unix.ONLCR != 0},
	}
}
