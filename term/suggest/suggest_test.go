package suggest

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	known := []string{"timeout", "cols", "rows", "run", "env", "escape", "wait", "wait_exit"}
	for name, want := range map[string]string{
		"timout":                 `; did you mean "timeout"?`,
		"rnu":                    `; did you mean "run"?`,
		"Columns":                `; did you mean "cols"?`,
		"esc":                    `; did you mean "escape"?`,
		"waitExit":               `; did you mean "wait_exit"?`,
		"banana":                 "",
		"":                       "",
		strings.Repeat("x", 1e6): "",
	} {
		if got := Hint(name, known); got != want {
			t.Errorf("Hint(%.20q) = %q, want %q", name, got, want)
		}
	}
}
