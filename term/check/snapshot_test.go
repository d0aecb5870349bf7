package check

import (
	"slices"
	"strings"
	"testing"
)

func TestLineEndsOfASnapshot(t *testing.T) {
	want := []string{"size 9x3", "|café", "|", "|  b"}
	for _, end := range []string{"\n", "\r\n", "\r", " \n\n"} {
		if got, _, err := parseSnapshot("skhost snapshot 1" + end + strings.Join(want, end)); err != nil || !slices.Equal(got, want) {
			t.Errorf("with %q: got %q, %v", end, got, err)
		}
	}
}
