package interp

import (
	"io"
	"os"
)

// status is a line of progress on standard error, which makes way for all that Lua prints.
type status struct {
	text    string
	shown   bool
	midLine bool // the script's own output has not ended its line
	hidden  int  // how many commands or prompts have the terminal
}

// CanShowStatus reports whether standard error is a terminal that can erase a line, and shows no status yet.
func (s *State) CanShowStatus() bool {
	stderr, ok := s.cfg.Stderr.(*os.File)
	kind, _ := s.LookupEnv("TERM")
	return ok && s.status.text == "" && kind != "dumb" && isTerminal(stderr)
}

// ShowStatus keeps one short line below the script's output; "" removes it.
func (s *State) ShowStatus(text string) {
	if text == "" {
		s.eraseStatus()
	}
	s.status.text = text
	s.drawStatus()
}

// HideStatus removes the status until show is called, for something else to use the terminal.
func (s *State) HideStatus() (show func()) {
	s.eraseStatus()
	s.status.hidden++
	return func() {
		s.status.hidden--
		s.drawStatus()
	}
}

const eraseLine = "\r\x1b[K"

func (s *State) drawStatus() {
	if st := &s.status; st.text != "" && st.hidden == 0 && !st.midLine {
		_, _ = io.WriteString(s.cfg.Stderr, eraseLine+st.text) // progress is not worth a failure
		st.shown = true
	}
}

func (s *State) eraseStatus() {
	if s.status.shown {
		_, _ = io.WriteString(s.cfg.Stderr, eraseLine)
		s.status.shown = false
	}
}

// output writes to one of the standard streams, above the status.
func (s *State) output(stream io.Writer, text []byte) error {
	s.eraseStatus()
	_, err := stream.Write(text)
	if len(text) > 0 {
		s.status.midLine = text[len(text)-1] != '\n'
	}
	s.drawStatus()
	return err
}
