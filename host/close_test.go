package host_test

import (
	"errors"
	"os/exec"
	"reflect"
	"regexp"
	"testing"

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

func TestGoDocShowsTheFieldsOfAnError(t *testing.T) {
	doc, err := exec.Command(termtest.Need(t, "go"), "doc", ".", "Error").Output()
	termtest.Must(t, err)
	for field := range reflect.TypeFor[host.Error]().Fields() {
		if field.IsExported() && !regexp.MustCompile(field.Name+` +`+regexp.QuoteMeta(field.Type.String())).Match(doc) {
			t.Errorf("%s %s is not in:\n%s", field.Name, field.Type, doc)
		}
	}
}
