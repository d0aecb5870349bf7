package session

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/skhost/skhost/cmd/skhost/internal/socket"
	"github.com/skhost/skhost/cmd/skhost/internal/socket/place"
	"github.com/skhost/skhost/term/termtest"
)

// serveOne starts a session that is kept only briefly. The channel gets the result of its serving.
func serveOne(t *testing.T, argv string) chan error {
	t.Setenv(place.DirEnv, t.TempDir()+"/sessions")
	l, conn, err := socket.Listen("one", false)
	termtest.Must(t, err)
	defer conn.Close()
	m, err := New(Config{})
	termtest.Must(t, err)
	done := make(chan error, 1)
	go func() {
		defer m.Close()
		done <- m.ServeOne(t.Context(), l, 40*time.Millisecond)
	}()
	reply, err := conn.Ask(t.Context(), "one", socket.Request{Step: "create_session", Args: []byte(`{"argv":` + argv + `}`)})
	if err != nil || reply.Status != 0 {
		t.Fatal(reply, err)
	}
	return done
}

func TestASessionEndsSomeTimeAfterItsProgram(t *testing.T) {
	termtest.Must(t, <-serveOne(t, `["true"]`))
	if names, err := socket.Names(); names != nil || err != nil {
		t.Errorf("%v are left: %v", names, err)
	}
}

func TestASessionMakesItsSocketAgainWhileItCan(t *testing.T) {
	done := serveOne(t, `["cat"]`)
	termtest.Must(t, os.Remove(place.Dir()+"/one"))
	for names, _ := socket.Names(); names == nil; names, _ = socket.Names() {
		time.Sleep(time.Millisecond)
	}
	parent := strings.TrimSuffix(place.Dir(), "/sessions")
	termtest.Must(t, os.Rename(parent, parent+"-moved"))
	if err := <-done; err == nil {
		t.Error("the session ended without a cause")
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a\x00--timeout=1", "--\x00-", "--env\x00A=b\x00cat", "80\x0024", "-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, step := range Steps() {
			for _, command := range step.Commands {
				if p, err := command.Parse(strings.Split(line, "\x00"), func() (string, error) { return "input\n", nil }); err == nil {
					marshal(p.Args) // it panics for what JSON cannot carry
				}
			}
		}
	})
}
