// Package devicetest is a mock network device, in the variants that make command lines hard to automate.
package devicetest

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
)

// The device's passwords. It takes any user name.
const (
	Password       = "first-word"
	EnablePassword = "second-word"
)

// LogLine is what the device logs.
const LogLine = "*Mar  1 00:00:07: %LINK-3-UPDOWN: Interface Gi0/1, changed state to up"

// Pagers holds, for each kind of pager, its words and what it writes after the key.
var Pagers = map[string][2]string{
	"backspace": {" --More-- ", strings.Repeat("\b", 10) + strings.Repeat(" ", 10) + strings.Repeat("\b", 10)},
	"return":    {"---(more 25%)---", "\r" + strings.Repeat(" ", 40) + "\r"},
	"cursor":    {"  ---- More ----", "\x1b[16D" + strings.Repeat(" ", 16) + "\x1b[16D"},
	"erase":     {"\x1b[7m--More--\x1b[m\a", "\r\x1b[K"},
	"up":        {"-- MORE --, next page: Space, quit: Control-C", "\r\n\x1b[A\x1b[2K"},
	"kept":      {"Press any key to continue", "\r\n"},
}

// Prompts holds, for each style, the formats of the user, privileged and configuration modes.
var Prompts = map[string][3]string{
	"ios":   {"%s>", "%s#", "%s(config)#"},
	"vrp":   {"<%s>", "<%s>", "[%s-config]"},
	"junos": {"\nadmin@%s> ", "\nadmin@%s> ", "\n[edit]\nadmin@%s# "},
	"boot":  {"=> %.0s", "=> %.0s", "=> %.0s"},
}

// A Device says how the mock behaves. The zero value asks for no login, echoes at once, and logs nothing.
type Device struct {
	Login  bool
	Silent bool   // it shows no prompt until it gets a key, as a serial console that was left open
	Style  string // of Prompts; "ios"
	Pager  string // of Pagers; "backspace"
	NoEcho bool
	Echo   time.Duration // before it echoes each character
	Byte   time.Duration // before each byte that it writes, as on a slow line
	// Log is where a log line comes in each command: in the "echo", there with the prompt written
	// again ("reprint"), in the "reply", or after the "prompt".
	Log string
}

// Config is the reply to "show running-config", which takes three pages. The second starts with a blank line.
func Config() string {
	lines := []string{"hostname R1"}
	for i := range 20 {
		lines = append(lines, fmt.Sprint("interface Gi0/", i), fmt.Sprintf(" description link #%d > core", i), "!")
	}
	lines[pageLength] = ""
	return strings.Join(append(lines, "end"), "\n")
}

const pageLength = 23

type session struct {
	Device
	in   *bufio.Reader
	out  io.Writer
	err  error
	name string
	mode int
}

// Serve is the device on one connection. It returns when that ends, or at the command "exit".
func (d Device) Serve(conn io.ReadWriter) {
	s := &session{Device: d, in: bufio.NewReader(conn), out: conn, name: "R1"}
	if d.Silent {
		s.ask("", true)
	}
	for d.Login && s.err == nil {
		s.say("\n########################\n# Authorised use only. #\n########################\n")
		if s.ask("Username: ", true); s.ask("Password: ", false) == Password {
			break
		}
		s.say("% Login invalid\n")
	}
	for s.err == nil {
		s.run(strings.TrimSpace(s.command()))
	}
}

func (s *session) say(text string) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	for text != "" && s.err == nil {
		n := len(text)
		if s.Byte > 0 {
			n = 1
			time.Sleep(s.Byte)
		}
		_, s.err = io.WriteString(s.out, text[:n])
		text = text[n:]
	}
}

func (s *session) key() byte {
	key, err := s.in.ReadByte()
	if key == 0 && err == nil { // telnet's, after a CR
		return s.key()
	}
	s.err = cmp.Or(s.err, err)
	return key
}

func (s *session) ask(prompt string, echo bool) string {
	s.say(prompt)
	return s.line(echo, func(string) {})
}

func (s *session) line(echo bool, each func(typed string)) string {
	typed := ""
	for key := s.key(); key != '\r' && s.err == nil; key = s.key() {
		if typed += string(key); echo && !s.NoEcho {
			time.Sleep(s.Echo)
			s.say(string(key))
		}
		each(typed)
	}
	if !s.NoEcho || !echo {
		s.say("\n")
	}
	return typed
}

func (s *session) prompt() string {
	return fmt.Sprintf(Prompts[cmp.Or(s.Style, "ios")][s.mode], s.name)
}

func (s *session) command() string {
	if s.Log == "prompt" {
		s.say(s.prompt() + "\n" + LogLine + "\n")
	} else {
		s.say(s.prompt())
	}
	return s.line(true, func(typed string) {
		if len(typed) == 3 && s.Log == "echo" {
			s.say("\n" + LogLine + "\n")
		} else if len(typed) == 3 && s.Log == "reprint" {
			s.say("\n" + LogLine + "\n" + s.prompt() + typed)
		}
	})
}

func (s *session) run(command string) {
	verb, rest, _ := strings.Cut(command, " ")
	switch {
	case command == "":
	case command == "exit":
		s.say("Goodbye\n")
		s.err = io.EOF
	case command == "enable":
		for try := 0; try < 3 && s.mode == 0 && s.err == nil; try++ {
			if s.ask("Password: ", false) == EnablePassword {
				s.mode = 1
			}
		}
	case command == "configure terminal" && s.mode > 0:
		s.mode = 2
	case command == "end" && s.mode == 2:
		s.mode = 1
	case verb == "hostname" && s.mode == 2:
		s.name = rest
	case verb == "ping": // which takes as long as it is told
		d, _ := time.ParseDuration(rest)
		s.say("Sending\n")
		time.Sleep(d)
		s.say("Success rate is 100%\n")
	case command == "clear counters":
		if s.say("Clear all counters [confirm]"); s.key() == '\r' {
			s.say("\nCleared")
		}
		s.say("\n")
	case command == "show clock":
		s.page("12:00:00 UTC")
	case command == "show session": // whose lines look like prompts
		s.page("R1>\nR1#show clock\nR1(config)#\nend of session")
	case command == "show running-config" && s.mode > 0:
		s.page(Config())
	default:
		s.say("% Invalid input detected: " + command + "\n")
	}
}

func (s *session) page(text string) {
	pager, page := Pagers[cmp.Or(s.Pager, "backspace")], ""
	for i, line := range strings.Split(text, "\n") {
		if i > 0 && i%pageLength == 0 {
			s.say(page + pager[0])
			s.key()
			page = pager[1]
		}
		if page += line + "\n"; i == 0 && s.Log == "reply" {
			page += "\n" + LogLine + "\n"
		}
	}
	s.say(page)
}
