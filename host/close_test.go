package host_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

func TestARegisteredFunctionMayClose(t *testing.T) {
	h := newHost(t, host.Config{})
	termtest.Must(t, h.Register("quit", func(cat *term.Terminal) error {
		err := h.Close()
		if cat.Alive() {
			t.Error("the program has outlived Close")
		}
		return err
	}))
	if err := h.RunString(t.Context(), "a.lua", `quit(sk.spawn {"cat"}) sk.sleep(math.huge)`); !errors.Is(err, host.ErrClosed) {
		t.Errorf("the script ended with %v", err)
	}
}

func TestCloseTakesALateSecretOutOfATranscript(t *testing.T) {
	dir := t.TempDir()
	h := newHost(t, host.Config{Dir: dir})
	termtest.Must(t, h.RunString(t.Context(), "a.lua", `
		local t = sk.spawn { "echo", "using tok-12345", transcript = "a.txt" }
		t:wait_exit()
		t:close()
		sk.secret "tok-12345"`))
	termtest.Must(t, h.Close())
	if text, err := os.ReadFile(filepath.Join(dir, "a.txt")); err != nil || !strings.Contains(string(text), "< using *********\n") {
		t.Errorf("the transcript is %q, %v", text, err)
	}
}

func TestATestKeepsNoTerminalThatItHasClosed(t *testing.T) {
	h := newHost(t, host.Config{})
	h.API().BeginTesting()
	var closed weak.Pointer[term.Terminal]
	termtest.Must(t, h.Register("watch", func(cat *term.Terminal) { closed = weak.Make(cat) }))
	termtest.Must(t, h.RunString(t.Context(), "a.lua", `
		for i = 1, 3 do
			local t = sk.spawn { "cat" }
			if i == 1 then watch(t) end
			t:close()
			t:close()
		end`))
	for deadline := time.Now().Add(10 * time.Second); closed.Value() != nil; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the terminal is still in memory")
		}
	}
	if faults := h.API().Faults(); faults != nil {
		t.Error(faults)
	}
}

func TestGoDocShowsTheFieldsOfAnError(t *testing.T) {
	doc, err := exec.Command(termtest.Need(t, "go"), "doc", ".", "Error").Output()
	termtest.Must(t, err)
	for field := range reflect.TypeFor[host.Error]().Fields() {
		if field.IsExported() && !regexp.MustCompile(field.Name+` +`+regexp.QuoteMeta(field.Type.String())).Match(doc) {
			t.Errorf("%s %s is not in:\n%s", field.Name, field.Type, doc)
		}
	}
}
