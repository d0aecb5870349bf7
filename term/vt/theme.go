package vt

import "cmp"

// A Theme says what the colours of a terminal look like. It answers a program's colour queries,
// and pictures are drawn in it. Each colour is a direct one, or zero for that of the default theme.
type Theme struct {
	Fg, Bg  Color
	Cursor  Color // by default the colour of the text under it
	Palette [256]Color
}

// The default theme, which is dark.
const (
	defaultFg = colorRGB | 0xd8dee9
	defaultBg = colorRGB | 0x16181d
)

var ansiColors = [16]Color{
	0x0c0d10, 0xe0525b, 0x4fb86a, 0xd9b048, 0x1c44a3, 0xb765d1, 0x35b0bf, 0xc5cad3,
	0x6b7280, 0xff7b82, 0x7ee08f, 0xffdf70, 0x7fb0ff, 0xdc97f5, 0x6fe0ea, 0xffffff,
}

// plainTheme is what a nil theme stands for.
var plainTheme Theme

// Foreground returns the direct colour in which text of colour c shows.
func (t *Theme) Foreground(c Color) Color { return t.resolve(c, cmp.Or(t.Fg, defaultFg)) }

// Background returns the direct colour in which a background of colour c shows.
func (t *Theme) Background(c Color) Color { return t.resolve(c, cmp.Or(t.Bg, defaultBg)) }

func (t *Theme) resolve(c, fallback Color) Color {
	level := func(n uint8) uint8 { return min(n, 1)*55 + n*40 }
	switch i, indexed := c.Index(); {
	case !indexed:
		return cmp.Or(c, fallback)
	case t.Palette[i] != 0:
		return t.Palette[i]
	case i < 16:
		return colorRGB | ansiColors[i]
	case i < 232:
		return RGB(level((i-16)/36), level((i-16)/6%6), level((i-16)%6))
	default:
		grey := 8 + 10*(i-232)
		return RGB(grey, grey, grey)
	}
}

// Dark reports whether the background is darker than the text.
func (t *Theme) Dark() bool { return t.Background(0).Brightness() < t.Foreground(0).Brightness() }

// Brightness is how light a direct colour looks, from 0 to 255.
func (c Color) Brightness() int {
	r, g, b, _ := c.RGB()
	return (3*int(r) + 6*int(g) + int(b)) / 10
}

// Theme returns the terminal's theme, with the colours that the program has redefined. The caller must not change it.
func (s *Screen) Theme() *Theme { return cmp.Or(s.theme, &plainTheme) }

// The colours that follow the palette, as OSC 10, 11 and 12 name them.
const (
	slotForeground = 256 + iota
	slotBackground
	slotCursor
)

func (t *Theme) slot(n int) *Color {
	switch n {
	case slotForeground:
		return &t.Fg
	case slotBackground:
		return &t.Bg
	case slotCursor:
		return &t.Cursor
	}
	return &t.Palette[n]
}

// shown returns the direct colour of a slot.
func (t *Theme) shown(n int) Color {
	switch {
	case n == slotBackground:
		return t.Background(0)
	case n >= slotForeground:
		return t.Foreground(*t.slot(n))
	}
	return t.Foreground(Palette(uint8(n)))
}
