package key

import (
	"encoding/hex"
	"os"
	"strconv"
	"strings"
	"testing"
)

func mustParse(t testing.TB, text string) Chord {
	t.Helper()
	c, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestReference(t *testing.T) {
	data, err := os.ReadFile("testdata/keys.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimRight(string(data), "\n"), "\n")[1:]
	if len(rows) != 2352 {
		t.Fatalf("%d rows, want 2352", len(rows))
	}
	for _, row := range rows {
		f := strings.Split(row, "\t")
		m, ok := map[string]Modes{"legacy": {}, "app_cursor": {AppCursor: true}, "modify_other_keys": {ModifyOtherKeys: 2}}[f[0]]
		if !ok {
			if m.Kitty, err = strconv.Atoi(strings.TrimPrefix(f[0], "kitty")); err != nil {
				t.Fatal(err)
			}
		}
		press, release := mustParse(t, f[1]).Encode(m)
		if hex.EncodeToString(press) != f[2] || hex.EncodeToString(release) != f[3] {
			t.Errorf("%s %s = %x, %x; want %s, %s", f[0], f[1], press, release, f[2], f[3])
		}
	}
}
