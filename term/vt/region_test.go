package vt

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/match"
)

func drawn(cols int, text string) *Screen {
	e := newNative(Config{Cols: cols, Rows: 10})
	feed(e, strings.ReplaceAll(text, "\n", "\r\n"))
	return e.Screen()
}

// located returns the rows of a region joined by "/", or why it is not there.
func located(s *Screen, r Region) string {
	if _, err := s.Locate(r); err != nil {
		return err.Error()
	}
	return strings.Join(s.Crop(r).Lines(), "/")
}

func TestBoxes(t *testing.T) {
	for _, c := range []struct{ name, screen, title, want string }{
		{"rounded", "╭─ Log ─╮\n│a      │\n╰───────╯", "Log", "a"},
		{"ornaments", "┌─| Log |─┐\n│a        │\n└─────────┘", "Log", "a"},
		{"newt", "┌─┤ Log ├─┐\n│a        │\n└─────────┘", "Log", "a"},
		{"btop", "╭─┐cpu┌─┐menu┌╮\n│a            │\n╰─────────────╯", "cpu", "a"},
		{"ASCII", "+- Log -+\n|a      |\n+-------+", "Log", "a"},
		{"wide title", "╔═ 世界 ═╗\n║a       ║\n╚════════╝", "世界", "a"},
		{"side by side", "┌Logs─┐┌Log──┐\n│a    ││b    │\n└─────┘└─────┘", "Log", "b"},
		{"shared side", "┌A──┬B──┐\n│a  │b  │\n└───┴───┘", "B", "b"},
		{"stacked", "┌A──┐\n│a  │\n├B──┤\n│b  │\n└───┘", "A", "a"},
		{"divided", "┌A──┐\n│a  │\n├───┤\n│b  │\n└───┘", "A", "a/───/b"},
		{"in a table", "+---+\n|a  |\n+---+\n|Log|\n+---+\n|b  |\n+---+\n|c  |", "Log", "Log/---/b"},
		{"nested", "┌A────┐\n│┌B──┐│\n││b  ││\n│└───┘│\n└─────┘", "B", "b"},
		{"scroll bar", "┌A──┐\n│a  █\n│b  │\n└───┘", "A", "a/b"},
		{"some words", "┌[1] Files (3)┐\n│a            │\n└─────────────┘", "Files", "a"},
		{"first line", "╭────╮\n│Log │\n│a   │\n╰────╯", "Log", "Log/a"},
		{"below", "╭────╮\n│a   │\n╰Log─╯", "Log", "a"},
		{"blocks", "▊▔ Log ▔▎\n▊a      ▎\n▊▁▁▁▁▁▁▁▎", "Log", "a"},
		{"thick", "█▀ Log ▀█\n█a      █\n█▄▄▄▄▄▄▄█", "Log", "a"},
		{"part of a word", "┌Logs─┐\n│a    │\n└─────┘", "Log", `no box has the region's title "Log"; the titles are ["Logs"]`},
		{"unfinished", "┌Log─┐\n│a   │", "Log", `no box has the region's title "Log", or any other`},
		{"twins", "┌A─┐┌A─┐\n│a ││b │\n└──┘└──┘", "A", `2 boxes have the region's title "A"`},
	} {
		if got := located(drawn(20, c.screen), Region{Box: c.title}); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLinesAndNumbersNarrowInTurn(t *testing.T) {
	s, x := drawn(8, "x 1\n┌A───┐\n│x 2 │\n│y 3 │\n│x 4 │\n└────┘\nwrapping x!"), new(match.Text("x"))
	equal(t, located(s, Region{Line: x}), "x 1/│x 2 │/│x 4 │/wrapping/ x!")
	equal(t, located(s, Region{Box: "A", Line: x, Row: 2, Col: 3}), "4")
	equal(t, located(s, Region{Box: "A", Row: 4}), "the region at row 4, column 1 is outside the box of 3 rows and 4 columns")
	equal(t, located(s, Region{Line: new(match.Text("z"))}), `no line of the screen matches the region's "z"`)
	flat := s.Flatten(Region{Box: "A", Line: x})
	row, col := flat.Pos(strings.Index(string(flat.Text), "4"))
	equal(t, [2]int{row, col}, [2]int{5, 4})
}

func FuzzBoxes(f *testing.F) {
	f.Add("┌A──┬B──┐\n│a  │b  │\n└───┴───┘", "B")
	f.Add("▊▔ Log ▔▎\n▊a      ▎\n▊▁▁▁▁▁▁▁▎", "Log")
	f.Fuzz(func(t *testing.T, text, title string) {
		s := drawn(12, text)
		if p, err := s.Locate(Region{Box: title}); err == nil && (p.Cols < 1 || p.Col+p.Cols-1 > s.Cols || p.Rows[len(p.Rows)-1] > s.Rows) {
			t.Errorf("%v is not on the screen", p)
		}
	})
}

func TestColorNames(t *testing.T) {
	for _, name := range []string{"red", "bright_blue", "16", "#0a0b0c", "default"} {
		c, err := ParseColor(name)
		equal(t, err, nil)
		equal(t, c.Name(), name)
	}
	_, err := ParseColor("gren")
	equal(t, strings.HasSuffix(err.Error(), `did you mean "green"?`), true)
}

func TestSettings(t *testing.T) {
	equal(t, drawn(8, "^[1m^[m^[2;3r^[r^(0^(B").Settings(), Settings{})
	want := Settings{CursorShape: 6, Pen: Style{Attr: Bold}, NoWrap: true, AppKeypad: true, LineDrawing: true, Recolored: true}
	want.Margins.Top, want.Margins.Bottom = 2, 3
	equal(t, drawn(8, "^[6 q^[2;3r^[1m^[?7l^=^(0^]11;#123\a").Settings(), want)
}

func TestClipboard(t *testing.T) {
	copying := func(text string) string { return "^]52;c;" + base64.StdEncoding.EncodeToString([]byte(text)) + "\a" }
	longest := strings.Repeat("x", MaxClipboard)
	for _, c := range []struct{ output, want, fault string }{
		{copying("é\n") + "^]52;c;?\a", "é\n", ""},
		{copying("a") + copying(""), "", ""},
		{copying(longest), longest, ""},
		{copying("a") + copying(longest+"x"), "", "more than"},
		{copying("a") + copying(longest+longest), "", "more than"},
		{"^]52;c;!!\a", "", "base 64"},
	} {
		text, set, err := drawn(8, c.output).Clipboard()
		if text != c.want || !set || (err != nil) != (c.fault != "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%.30q gives %.30q, %v, %v", c.output, text, set, err)
		}
	}
}
