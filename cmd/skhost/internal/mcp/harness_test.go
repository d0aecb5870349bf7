package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/skhost/skhost/cmd/skhost/internal/session"
	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term/termtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type args = map[string]any

// A reply has the fields of every tool's, and is made from the wire.
type reply struct {
	Success, IsError                                                       bool
	Error, Message, State, Detail, Screen, Truncated, Output, Script, Path string

	SessionID  string   `json:"session_id"`
	ExitCode   *int     `json:"exit_code"`
	TotalLines int      `json:"total_lines"`
	Variables  []string `json:"secret_variables"`
	Session    listing
	Cursor     cursor
	Lines      []string
	Created    []string
	Values     json.RawMessage

	text  string
	image []byte
}

type listing struct {
	ID, Name string
	Index    int
	Active   bool
}

type cursor struct {
	Row, Col int
	Hidden   bool
}

type progress struct {
	Token    string `json:"progressToken"`
	Progress float64
}

func marshal(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// A client speaks raw JSON, so that it decides the order on the wire.
type client struct {
	*testing.T
	dir      string
	env      []string
	in       io.WriteCloser
	stop     func()
	progress chan progress

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan reply
	heard   strings.Builder
}

func connect(t *testing.T, spools ...string) *client {
	t.Parallel()
	c := &client{T: t, dir: t.TempDir(), waiting: map[int]chan reply{}, progress: make(chan progress, 100)}
	c.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.dir, "SHELL=" + termtest.Need(t, "sh"), "PS1=$ ", "VAULT=open sesame"}
	server, err := session.New(session.Config{Host: host.Config{Dir: c.dir, Env: c.env}, Spools: spools})
	if err != nil {
		t.Fatal(err)
	}
	requests, in := io.Pipe()
	out, replies := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() { c.listen(out) })
	running.Go(func() {
		if err := Serve(context.Background(), server, "test", requests, replies); err != nil {
			t.Error(err)
		}
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	c.in, c.stop = in, func() { in.Close(); running.Wait() }
	t.Cleanup(c.stop)
	_, ready := c.request("initialize", args{"protocolVersion": "2025-06-18", "capabilities": args{}, "clientInfo": args{"name": "test", "version": "1"}})
	<-ready
	c.send(args{"method": "notifications/initialized"})
	return c
}

func (c *client) listen(out io.Reader) {
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, 8<<20)
	for lines.Scan() {
		var m struct {
			ID     int
			Params *progress
			Error  struct{ Message string }
			Result struct {
				IsError bool
				Content []struct {
					Text string
					Data []byte
				}
			}
		}
		if err := json.Unmarshal(lines.Bytes(), &m); err != nil {
			c.Errorf("%v in %q", err, lines.Text())
		}
		if m.Params != nil {
			c.progress <- *m.Params
			continue
		}
		r := reply{IsError: m.Result.IsError || m.Error.Message != "", Error: m.Error.Message}
		for _, item := range m.Result.Content {
			r.text, r.image = r.text+item.Text, item.Data
		}
		if err := json.Unmarshal([]byte(r.text), &r); err != nil && strings.HasPrefix(r.text, "{") {
			c.Errorf("%v in %q", err, r.text)
		}
		c.mu.Lock()
		c.heard.WriteString(r.text)
		c.waiting[m.ID] <- r
		c.mu.Unlock()
	}
}

func (c *client) send(message args) {
	message["jsonrpc"] = "2.0"
	if err := json.NewEncoder(c.in).Encode(message); err != nil {
		c.Error(err)
	}
}

func (c *client) request(method string, params args) (int, chan reply) {
	answer := make(chan reply, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answer
	c.mu.Unlock()
	c.send(args{"id": id, "method": method, "params": params})
	return id, answer
}

// start makes a call without waiting for its reply.
func (c *client) start(tool string, a args) (int, chan reply) {
	return c.request("tools/call", args{"name": tool, "arguments": a})
}

func (c *client) cancel(id int) {
	c.send(args{"method": "notifications/cancelled", "params": args{"requestId": id}})
}

// call wants success. Input gets ample time unless the test gives its own, since the machine may be loaded.
func (c *client) call(tool string, a args) reply {
	c.Helper()
	if _, given := a["timeout"]; !given && slices.Contains([]string{"create_session", "send_keys", "press_keys", "send_secret", "click", "resize"}, tool) {
		a["timeout"] = 20
	}
	_, answer := c.start(tool, a)
	r := <-answer
	if r.IsError {
		c.Fatalf("%s: %s\n%s", tool, r.Error, r.Screen)
	}
	return r
}

// refuse wants a tool error that holds a text.
func (c *client) refuse(tool string, a args, text string) reply {
	c.Helper()
	_, answer := c.start(tool, a)
	r := <-answer
	if !r.IsError || !strings.Contains(r.text, `"success":false`) || !strings.Contains(r.Error, text) {
		c.Errorf("%s %v gave %.300s, want an error with %q", tool, a, r.text, text)
	}
	return r
}

func (c *client) shell() string { return c.call("create_session", args{}).Session.ID }

func (c *client) line(text string) reply {
	c.Helper()
	return c.call("send_keys", args{"text": text, "press_enter": true})
}

func (c *client) equal(got, want any) {
	c.Helper()
	if marshal(got) != marshal(want) {
		c.Errorf("got %.500s, want %.500s", marshal(got), marshal(want))
	}
}

func (c *client) contains(got, want string) {
	c.Helper()
	if !strings.Contains(got, want) {
		c.Errorf("got %.1000q, want it to hold %q", got, want)
	}
}

// replay runs a script in a new folder, and returns the file that it leaves there.
func (c *client) replay(script, file string, env ...string) string {
	c.Helper()
	dir := c.TempDir()
	h, err := host.New(host.Config{Dir: dir, Env: append(env, c.env...)})
	if err != nil {
		c.Fatal(err)
	}
	err = h.RunString(c.Context(), "export", script)
	if closing := h.Close(); err != nil || closing != nil {
		c.Fatalf("%v %v\n%s", err, closing, script)
	}
	text, err := os.ReadFile(dir + "/" + file)
	if err != nil {
		c.Fatalf("%v\n%s", err, script)
	}
	return string(text)
}
