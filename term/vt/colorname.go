package vt

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skhost/skhost/term/suggest"
)

var colorNames = [...]string{
	"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
	"bright_black", "bright_red", "bright_green", "bright_yellow", "bright_blue", "bright_magenta", "bright_cyan", "bright_white",
}

// Name is String, with a name such as "red" or "bright_blue" for the first sixteen of the palette.
func (c Color) Name() string {
	if i, ok := c.Index(); ok && int(i) < len(colorNames) {
		return colorNames[i]
	}
	return c.String()
}

// ParseColor reads what Name and String return. "gray" and "grey" are bright_black.
func ParseColor(text string) (Color, error) {
	if i := slices.Index(colorNames[:], text); i >= 0 {
		return Palette(uint8(i)), nil
	}
	if i, err := strconv.ParseUint(text, 10, 8); err == nil {
		return Palette(uint8(i)), nil
	}
	digits, isRGB := strings.CutPrefix(text, "#")
	switch rgb, err := hex.DecodeString(digits); {
	case isRGB && err == nil && len(rgb) == 3:
		return RGB(rgb[0], rgb[1], rgb[2]), nil
	case text == "gray", text == "grey":
		return Palette(8), nil
	case text == "default":
		return 0, nil
	}
	return 0, fmt.Errorf(`%q is not a colour's name, a palette index or "#rrggbb"%s`, text, suggest.Hint(text, colorNames[:]))
}
