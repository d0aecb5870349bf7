package listen_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/spool/listen"
	"github.com/skhost/skhost/term"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is far more than any step needs, and far less than a test's "sleep 1000".
const patience = 30 * time.Second

// recorder saves its input, byte for byte, in the file "keys".
const recorder = "stty raw -echo; printf ready; exec cat > keys"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A rig is a shell command behind a spool.
type rig struct {
	testing.TB
	*spool.Publisher
	terminal *term.Terminal
	watcher  *spool.Watcher
	home     string
	served   chan struct{}

	mu      sync.Mutex
	reports string
}

// prepare starts the command, which must print "ready", but does not yet serve the spool.
func prepare(t testing.TB, command string) *rig {
	r := &rig{TB: t, home: t.TempDir(), served: make(chan struct{})}
	r.Publisher = &spool.Publisher{Dir: filepath.Join(r.home, "spool")}
	must(t, spool.Create(r.Dir))
	var err error
	r.terminal, err = term.Spawn([]string{"sh", "-c", command}, term.Options{
		Dir: r.home, Cols: 40, Rows: 5, Timeout: patience, Env: map[string]string{"PS1": "ready$ ", "ENV": ""},
	})
	must(t, err)
	t.Cleanup(func() { must(t, r.terminal.Close()) })
	_, err = r.terminal.Expect(t.Context(), term.Text("ready"))
	must(t, err)
	return r
}

func start(t testing.TB, command string) *rig { return prepare(t, command).serve() }

func (r *rig) serve() *rig {
	report := func(err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.reports += strings.ReplaceAll(err.Error(), r.Dir+"/", "") + "\n"
	}
	var err error
	r.watcher, err = spool.Watch(r.Dir, spool.Options{Report: report})
	must(r, err)
	go func() {
		defer close(r.served)
		_ = listen.Serve(r.Context(), r.watcher, r.terminal, listen.Options{Report: report})
	}()
	r.Cleanup(func() {
		<-r.served
		r.watcher.Close()
	})
	return r
}

func (r *rig) reported() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.reports
}

// drop publishes a file as a producer without a library does.
func (r *rig) drop(name, content string) {
	must(r, os.WriteFile(filepath.Join(r.Dir, ".tmp"), []byte(content), 0o600))
	must(r, os.Rename(filepath.Join(r.Dir, ".tmp"), filepath.Join(r.Dir, name)))
}

func (r *rig) push(lines ...string) {
	r.Helper()
	_, err := r.Push(lines...)
	must(r, err)
}

func (r *rig) ask(line string) spool.Reply {
	r.Helper()
	request, err := spool.ParseRequest(line)
	must(r, err)
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	reply, err := r.Ask(ctx, request)
	must(r, err)
	return reply
}

func (r *rig) reply(id string) (reply spool.Reply) {
	r.Helper()
	r.eventually("the reply "+id, func() bool {
		return json.Unmarshal([]byte(r.file("spool/responses/"+id+".response.json")), &reply) == nil
	})
	return reply
}

func (r *rig) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.home, name))
	return string(data)
}

func (r *rig) wantFile(name, want string) {
	r.Helper()
	r.eventually(name+" to fill", func() bool { return len(r.file(name)) >= len(want) })
	if got := r.file(name); got != want {
		r.Errorf("%s holds %.200q, want %.200q", name, got, want)
	}
}

func (r *rig) eventually(what string, met func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !met(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("timed out waiting for %s\n%s\n%s", what, r.terminal.Screen().Text(), r.reported())
		}
	}
}
