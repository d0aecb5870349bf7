package interp_test

import (
	"context"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
	"go.uber.org/goleak"

	"github.com/skhost/skhost/luaapi/interp"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// world is a State whose output is kept.
type world struct {
	*interp.State
	t   testing.TB
	out *strings.Builder
}

func newWorld(t testing.TB, cfg interp.Config) *world {
	t.Helper()
	out := new(strings.Builder)
	if cfg.Stdout, cfg.Stderr = out, out; cfg.Dir == "" {
		cfg.Dir = t.TempDir()
	}
	s, err := interp.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return &world{s, t, out}
}

func (w *world) register(name string, fn lua.LGFunction) { w.L.SetGlobal(name, w.L.NewFunction(fn)) }

func (w *world) try(ctx context.Context, source string) error {
	fn, err := w.Load("t.lua", source)
	if err == nil {
		_, err = w.Call(ctx, fn)
	}
	return err
}

// run returns what source prints, without the last newline.
func (w *world) run(source string) string {
	w.t.Helper()
	w.out.Reset()
	if err := w.try(w.t.Context(), source); err != nil {
		w.t.Fatalf("%.300s\nfailed: %v", source, err)
	}
	return strings.TrimSuffix(w.out.String(), "\n")
}

func (w *world) prints(source, want string) {
	w.t.Helper()
	if got := w.run(source); got != want {
		w.t.Errorf("%.300s\n got %q\nwant %q", source, got, want)
	}
}

// fails checks that the error of source holds want.
func (w *world) fails(source, want string) {
	w.t.Helper()
	_ = w.failure(source, want)
}

// failure is fails, and returns the error.
func (w *world) failure(source, want string) error {
	w.t.Helper()
	err := w.try(w.t.Context(), source)
	if err == nil || !strings.Contains(err.Error(), want) {
		w.t.Errorf("%.300s\n got %.300v\nwant %s", source, err, want)
	}
	return err
}
