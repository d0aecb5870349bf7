package theme

import (
	"os"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/vt"
)

func TestBundled(t *testing.T) {
	for _, b := range bundled[1:] {
		theme := Named(strings.ToUpper(strings.ReplaceAll(b.name, "-", " ")))
		if theme.Fg == 0 || theme.Bg == 0 || len(strings.Fields(b.colors)) != 18 {
			t.Errorf("%s is not whole", b.name)
		}
		for i, c := range theme.Palette[:16] {
			if c == 0 {
				t.Errorf("%s lacks colour %d", b.name, i)
			}
		}
		if light := strings.HasSuffix(b.name, "light") || b.name == "catppuccin-latte"; theme.Dark() == light {
			t.Errorf("%s: dark is %v", b.name, theme.Dark())
		}
	}
}

const ghostty = "\uFEFF# mine\r\npalette = 1=#ff0001\r\npalette = 0xff = 123\r\nbackground = fffefd\r\ncursor-color=\"#00ff00\"\r\nselection-background = cell-foreground"

func TestGhosttyFile(t *testing.T) {
	path := t.TempDir() + "/Thème clair"
	if err := os.WriteFile(path, []byte(ghostty), 0o600); err != nil {
		t.Fatal(err)
	}
	want := *Named("light")
	want.Bg, want.Cursor, want.Palette[1], want.Palette[255] = vt.RGB(255, 254, 253), vt.RGB(0, 255, 0), vt.RGB(255, 0, 1), vt.RGB(0x11, 0x22, 0x33)
	if got, err := Load("mine", path); err != nil || *got != want {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := Parse(strings.ReplaceAll(ghostty, "\r\n", "\r")); err != nil || *got != want {
		t.Errorf("with CR line ends: got %v, %v", got, err)
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "sets no colour",
		"\nbackground = #12345":  `line 2: "#12345" is not a colour`,
		"palette = 256=#000000":  "from 0 to 255",
		`{"background": "#000"}`: `line 1: want "key = value"`,
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for name, want := range map[string]string{"drakula": `did you mean "dracula"`, "/dev/zero": "too large", "no/such": "those are dark, light"} {
		if _, err := Load(name, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(ghostty)
	f.Fuzz(func(t *testing.T, text string) {
		if theme, err := Parse(text); (theme == nil) == (err == nil) {
			t.Errorf("got %v and %v", theme, err)
		}
	})
}
