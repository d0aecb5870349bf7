// Package theme finds a terminal's colours: by the name of a bundled theme, or in a Ghostty theme file.
package theme

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/skhost/skhost/term/suggest"
	"github.com/skhost/skhost/term/vt"
)

// maxFile is the size of the largest theme file, in bytes.
const maxFile = 1 << 20

// Names lists the bundled themes.
func Names() (names []string) {
	for _, b := range bundled {
		names = append(names, b.name)
	}
	return names
}

// Named returns a bundled theme, or nil. Case does not matter, and a space or "_" is a "-".
func Named(name string) *vt.Theme {
	i := slices.Index(Names(), strings.ToLower(strings.NewReplacer(" ", "-", "_", "-").Replace(name)))
	if i < 0 {
		return nil
	}
	t := new(vt.Theme)
	for n, hex := range strings.Fields(bundled[i].colors) {
		c, _ := ParseColor(hex) // a test reads them all
		switch n {
		case 0:
			t.Bg = c
		case 1:
			t.Fg = c
		default:
			t.Palette[n-2] = c
		}
	}
	return t
}

// Load returns the bundled theme of this name, or else that in the file at path, which is the name made absolute if need be.
func Load(name, path string) (*vt.Theme, error) {
	if t := Named(name); t != nil {
		return t, nil
	}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%q is neither a file nor a bundled theme%s", name,
			cmp.Or(suggest.Hint(name, Names()), "; those are "+strings.Join(Names(), ", ")))
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if err != nil {
		return nil, err
	} else if len(text) > maxFile {
		return nil, fmt.Errorf("%s is too large for a theme: the limit is 1 MiB", name)
	}
	t, err := Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return t, nil
}

// Parse reads a Ghostty theme. It takes background, foreground, cursor-color and palette, and passes over other settings.
func Parse(text string) (*vt.Theme, error) {
	t := new(vt.Theme)
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if err := set(t, line); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if *t == (vt.Theme{}) {
		return nil, errors.New("it sets no colour: a Ghostty theme has lines such as background = #282a36")
	}
	return Complete(t), nil
}

// Complete gives a theme with a light background the colours of "light" where it has none, and returns it.
func Complete(t *vt.Theme) *vt.Theme {
	if t.Background(0).Brightness() > 127 {
		light := Named("light")
		t.Fg = cmp.Or(t.Fg, light.Fg)
		for i, c := range light.Palette {
			t.Palette[i] = cmp.Or(t.Palette[i], c)
		}
	}
	return t
}

func set(t *vt.Theme, line string) (err error) {
	key, value, ok := strings.Cut(line, "=")
	if !ok {
		return errors.New(`want "key = value"`)
	}
	switch key, value = strings.TrimSpace(key), strings.Trim(value, " \t\""); {
	case value == "", strings.HasPrefix(value, "cell-"): // the default, and the colours of the cell under the cursor
	case key == "background":
		t.Bg, err = ParseColor(value)
	case key == "foreground":
		t.Fg, err = ParseColor(value)
	case key == "cursor-color":
		t.Cursor, err = ParseColor(value)
	case key == "palette":
		index, color, _ := strings.Cut(value, "=")
		i, bad := strconv.ParseUint(strings.TrimSpace(index), 0, 8)
		if bad != nil {
			return errors.New(`want "palette = N=COLOUR", with N from 0 to 255`)
		}
		t.Palette[i], err = ParseColor(strings.TrimSpace(color))
	}
	return err
}

// ParseColor reads "#rrggbb" or "#rgb", with or without the "#".
func ParseColor(text string) (vt.Color, error) {
	digits := strings.TrimPrefix(text, "#")
	switch n, err := strconv.ParseUint(digits, 16, 24); {
	case err == nil && len(digits) == 6:
		return vt.RGB(uint8(n>>16), uint8(n>>8), uint8(n)), nil
	case err == nil && len(digits) == 3:
		return vt.RGB(uint8(n>>8)*17, uint8(n>>4&15)*17, uint8(n&15)*17), nil
	}
	return 0, fmt.Errorf(`%q is not a colour: write "#rrggbb"`, text)
}
