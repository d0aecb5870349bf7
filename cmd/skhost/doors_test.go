package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

// The benchmarks reach a process of skhost's through these doors. Behind each runs cat.

// A toolDoor takes the steps of a session.
type toolDoor struct {
	pid  int
	call func(tool string, args mcpArgs)
}

func openMCP(b *testing.B) toolDoor {
	r := startMCP(b)
	r.call("create_session", mcpArgs{"argv": []string{"cat"}})
	return toolDoor{r.cmd.Process.Pid, func(tool string, args mcpArgs) { r.call(tool, args) }}
}

// openSession makes a connection for each step, as a command does, but spares the start of a process.
func openSession(b *testing.B) toolDoor {
	termtest.Must(b, exec.Command("skhost", "start", "-s", "cat", "--", "cat").Run())
	ask := func(step string, args mcpArgs) socket.Reply {
		conn, err := socket.Dial("cat")
		termtest.Must(b, err)
		defer conn.Close()
		data, _ := json.Marshal(args)
		reply, err := conn.Ask(b.Context(), "cat", socket.Request{Version: versionName(), Step: step, Args: data})
		if err != nil || reply.Status != 0 {
			b.Fatalf("%s: %v %.2000s", step, err, reply.Error)
		}
		return reply
	}
	b.Cleanup(func() { _ = exec.Command("skhost", "stop", "-s", "cat").Run() })
	return toolDoor{ask(socket.Describe, nil).Info.OwnerPid, func(tool string, args mcpArgs) { ask(tool, args) }}
}

// A keyDoor takes a person's keys. It returns from a line's Enter once the program has answered.
type keyDoor struct {
	pid  int
	send func(keys string)
}

// openAttach takes over a session, with a window of 80x25.
func openAttach(b *testing.B) keyDoor {
	s := openSession(b)
	conn, err := socket.Dial("cat")
	termtest.Must(b, err)
	b.Cleanup(func() { conn.Close() })
	_, err = conn.Ask(b.Context(), "cat", socket.Request{Version: versionName(), Step: socket.Attach})
	termtest.Must(b, err)
	go func() { _, _ = io.Copy(io.Discard, conn.UnixConn) }()
	termtest.Must(b, conn.Send(socket.Input{Cols: 80, Rows: 25, Keys: []byte("\x14")}))
	var line string
	return keyDoor{s.pid, func(keys string) {
		termtest.Must(b, conn.Send(socket.Input{Keys: []byte(keys)}))
		if line += keys; strings.HasSuffix(keys, "\r") {
			last := strings.Fields(line)
			s.call("wait_for", mcpArgs{"text": last[len(last)-1], "timeout": 600})
			line = ""
		}
	}}
}

func spawnSkhost(b *testing.B, args ...string) *term.Terminal {
	t, err := term.Spawn(append([]string{"skhost"}, args...), term.Options{Dir: b.TempDir(), Timeout: 10 * time.Minute})
	termtest.Must(b, err)
	b.Cleanup(func() { t.Close() })
	return t
}

func expect(b *testing.B, t *term.Terminal, text string) {
	_, err := t.Expect(b.Context(), term.Text(text), term.ExpectOptions{Raw: true})
	termtest.Must(b, err)
}

// openRecorder waits for the echo of each key, so that each comes in a read of its own.
func openRecorder(b *testing.B) keyDoor {
	t := spawnSkhost(b, "record", "--", "sh", "-c", "echo ready; exec cat")
	expect(b, t, "ready")
	return keyDoor{t.Pid(), func(keys string) {
		termtest.Must(b, t.Send(b.Context(), []byte(keys)))
		expect(b, t, keys)
	}}
}

// A luaDoor enters lines at a REPL, and returns once they have run.
type luaDoor struct {
	pid   int
	enter func(lines string)
}

func openREPL(b *testing.B) luaDoor {
	cmd := exec.Command("skhost", "repl", "--", "cat")
	cmd.Dir, cmd.Stderr = b.TempDir(), os.Stderr
	in, err := cmd.StdinPipe()
	termtest.Must(b, err)
	out, err := cmd.StdoutPipe()
	termtest.Must(b, err)
	termtest.Must(b, cmd.Start())
	b.Cleanup(func() {
		in.Close()
		termtest.Must(b, cmd.Wait())
	})
	printed := bufio.NewReader(out)
	d := luaDoor{cmd.Process.Pid, func(lines string) {
		go fmt.Fprintln(in, lines+"\n6 * 7")
		for line := ""; line != "42\n"; {
			line, err = printed.ReadString('\n')
			termtest.Must(b, err)
		}
	}}
	d.enter("")
	return d
}

// openEditor is the REPL as a person has it, on a terminal.
func openEditor(b *testing.B) luaDoor {
	t := spawnSkhost(b, "repl")
	expect(b, t, "> ")
	return luaDoor{t.Pid(), func(lines string) {
		for line := range strings.Lines(lines) {
			termtest.Must(b, t.Send(b.Context(), []byte(strings.TrimSpace(line)+"\r")))
			expect(b, t, "\r\x1b[K") // which comes before each prompt
		}
	}}
}

// A spoolDoor makes requests of skhost serve.
type spoolDoor struct {
	pid int
	dir string
	ask func(spool.Request)
}

func openSpool(b *testing.B) spoolDoor {
	p := &spool.Publisher{Dir: b.TempDir() + "/spool"}
	termtest.Must(b, spool.Create(p.Dir))
	d := spoolDoor{spawnSkhost(b, "serve", "--dir", p.Dir, "--", "cat").Pid(), p.Dir, func(r spool.Request) {
		if reply, err := p.Ask(b.Context(), r); err != nil || !reply.OK || reply.Reason == spool.ReasonTimeout {
			b.Fatalf("%s: %v %.2000v", r.Verb, err, reply)
		}
	}}
	d.ask(spool.Request{Verb: spool.Read})
	return d
}

// sentence returns a line of everyday text, whose last word is its own.
func sentence(i int) string {
	words := strings.Fields(`make test git status "quoted" C:\path naïve --force 世界 deploy`)
	return fmt.Sprintf("%s %s n%d.", words[i%len(words)], words[i/7%len(words)], i)
}

// repeated joins n texts, each on a line.
func repeated(n int, text func(i int) string) string {
	var lines strings.Builder
	for i := range n {
		lines.WriteString(text(i) + "\n")
	}
	return lines.String()
}
