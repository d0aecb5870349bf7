package render

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/go-fonts/dejavu/dejavusans"

	"github.com/skhost/skhost/term/vt"
)

var defaultFg, defaultBg = plain(new(vt.Theme))

func picture(t *testing.T, s *vt.Screen) image.Image {
	t.Helper()
	var b bytes.Buffer
	if err := PNG(&b, s); err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(&b)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func pixel(img image.Image, x, y int) rgb {
	r, g, b, _ := img.At(x, y).RGBA()
	return newRGB(uint8(r>>8), uint8(g>>8), uint8(b>>8))
}

func cellPixels(img image.Image, row, col int) (pixels [cellWidth * cellHeight]rgb) {
	x, y := margin+(col-1)*cellWidth, margin+(row-1)*cellHeight
	for i := range pixels {
		pixels[i] = pixel(img, x+i%cellWidth, y+i/cellWidth)
	}
	return pixels
}

// islands counts the groups of inked pixels that touch.
func islands(img image.Image) int {
	seen := map[image.Point]bool{}
	var visit func(image.Point) bool
	visit = func(p image.Point) bool {
		if seen[p] || !p.In(img.Bounds()) || pixel(img, p.X, p.Y) == defaultBg {
			return false
		}
		seen[p] = true
		for _, step := range []image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			visit(p.Add(step))
		}
		return true
	}
	n, width := 0, img.Bounds().Dx()
	for i := range width * img.Bounds().Dy() {
		if visit(image.Pt(i%width, i/width)) {
			n++
		}
	}
	return n
}

func TestShapesJoin(t *testing.T) {
	for drawing, want := range map[string]int{
		"┌─┬┐\n├─┼┤\n└─┴┘": 1,
		"╭──╮\n│  │\n╰──╯": 1,
		"┏━┯┓\n┠─╂┨\n┗━┷┛": 1,
		"╔═╦╗\n╠═╬╣\n╚═╩╝": 5, // the outer line, and one around each pane
		"▗▄▄▖\n▐██▌\n▝▀▀▘": 1,
		"██\ue0b0": 1,
		"⣿⠁":       9,
		"┄┄":       6,
	} {
		s := screenOf(t, 4, 3, hideCursor+strings.ReplaceAll(drawing, "\n", "\r\n"))
		if got := islands(picture(t, s)); got != want {
			t.Errorf("%d separate parts, want %d, in\n%s", got, want, drawing)
		}
	}
}

func TestEveryShapeIsDistinct(t *testing.T) {
	seen := map[string]rune{}
	for r := range rune(0x20000) {
		if !isShape(r) {
			continue
		}
		dots := fmt.Sprint(sharedGlyphs.get(glyphKey{text: string(r), cols: 1}))
		// Powerline has each diagonal three times.
		if other, ok := seen[dots]; ok && !isPowerline(r) {
			t.Errorf("%c (%U) looks like %c", r, r, other)
		}
		seen[dots] = r
	}
}

func TestEveryAttributeShows(t *testing.T) {
	seen := map[[cellWidth * cellHeight]rgb]string{}
	for sgr := range strings.FieldsSeq("0 1 2 3 4 4:2 4:3 4:4 4:5 4;58;5;1 7 8 9 53 31 91 41 38;5;99") {
		pixels := cellPixels(picture(t, screenOf(t, 2, 1, "\x1b["+sgr+"mR")), 1, 1)
		if other, ok := seen[pixels]; ok {
			t.Errorf("SGR %s looks like %s", sgr, other)
		}
		seen[pixels] = sgr
	}
}

func TestCursorAndWideColumns(t *testing.T) {
	img := picture(t, screenOf(t, 6, 2, "世界x\r\n    x"))
	if size := img.Bounds().Size(); size != image.Pt(6*cellWidth+2*margin, 2*cellHeight+2*margin) {
		t.Errorf("the size is %v", size)
	}
	if cellPixels(img, 1, 5) != cellPixels(img, 2, 5) {
		t.Error("the x after two wide characters is not in column 5")
	}
	if cursor := cellPixels(img, 2, 6); cursor[0] != defaultFg {
		t.Errorf("the cursor is %v", cursor[0])
	}
}

func TestBlueSeparatorMatchesItsSegment(t *testing.T) {
	img := picture(t, screenOf(t, 3, 1, hideCursor+"\x1b[44m \x1b[0;34m\ue0b0"))
	const middleLeft = midY * cellWidth
	if segment, separator := cellPixels(img, 1, 1)[middleLeft], cellPixels(img, 1, 2)[middleLeft]; segment != separator {
		t.Errorf("the segment is %v and its separator %v", segment, separator)
	}
}

func TestManyColorsAreExact(t *testing.T) {
	output := hideCursor + "R"
	for i := range 399 {
		output += fmt.Sprintf("\x1b[48;2;%d;%d;7m ", i%256, i/256)
	}
	img := picture(t, screenOf(t, 400, 1, output))
	for i := range 399 {
		if got := cellPixels(img, 1, i+2)[5]; got != newRGB(uint8(i), uint8(i/256), 7) {
			t.Fatalf("cell %d is %v", i+2, got)
		}
	}
	if cellPixels(img, 1, 1) != cellPixels(picture(t, screenOf(t, 3, 1, hideCursor+"R")), 1, 1) {
		t.Error("text differs between a paletted and a full-colour picture")
	}
}

func TestSystemFontFallback(t *testing.T) {
	dir := t.TempDir()
	for name, data := range map[string][]byte{"DejaVuSans.ttf": dejavusans.TTF[:2000], "empty.otf": nil, "other.ttf": dejavusans.TTF} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	with := &glyphCache{fonts: fontSet{dirs: []string{filepath.Join(dir, "absent"), dir}}}
	without := &glyphCache{fonts: fontSet{dirs: []string{}}}
	if with.get(glyphKey{text: "a", cols: 1}); with.fonts.searched {
		t.Error("an embedded glyph started the search")
	}
	aleph, absent := glyphKey{text: "א", cols: 1}, glyphKey{text: "\U0010fff0", cols: 1}
	placeholder := without.get(absent)
	if len(placeholder) == 0 || !slices.Equal(without.get(aleph), placeholder) || !slices.Equal(with.get(absent), placeholder) {
		t.Error("a glyph that no font has is not the placeholder")
	}
	if got := with.get(aleph); len(got) == 0 || slices.Equal(got, placeholder) {
		t.Error("the system font was not used")
	}
	for _, f := range with.fonts.system {
		if file := f.data.(*fontFile); file.file != nil {
			t.Errorf("%s is still open", file.path)
		}
	}
}

func TestIconsComeFromANerdFontOrTheChosenOne(t *testing.T) {
	const icon = "\uef00" // DejaVu Sans has one there
	dir := t.TempDir()
	path := filepath.Join(dir, "SymbolsNerdFont-Regular.ttf")
	if err := os.WriteFile(path, dejavusans.TTF, 0o600); err != nil {
		t.Fatal(err)
	}
	key := glyphKey{text: icon, cols: 1}
	placeholder := (&glyphCache{fonts: fontSet{dirs: []string{}}}).get(key)
	installed := &glyphCache{fonts: fontSet{dirs: []string{dir}}}
	chosen, err := NewPicture(1, 1, 0, Options{Font: path})
	if err != nil {
		t.Fatal(err)
	}
	if got := installed.get(key); slices.Equal(got, placeholder) || !slices.Equal(got, chosen.glyphs.get(key)) {
		t.Error("the icon is not the font's")
	}
	if svg := chosen.svg(screenOf(t, 1, 1, icon)); !strings.Contains(svg, `<path id="skef00" d="M`) || !strings.Contains(svg, `font-family="'DejaVu Sans',`) {
		t.Errorf("the SVG lacks the icon or the font:\n%s", svg)
	}
	if family, err := installed.fonts.choose("symbols nerd font"); family != "DejaVu Sans" {
		t.Errorf("by name it is %q, %v", family, err)
	}
	if slices.Equal((&glyphCache{fonts: fontSet{dirs: []string{}}}).get(glyphKey{text: "⭘", cols: 1}), placeholder) {
		t.Error("⭘ is an empty box")
	}
}

func TestIconFontsComeBeforeOthers(t *testing.T) {
	for _, name := range []string{"CascadiaCodeNF.ttf", "MesloLGS NF Regular.ttf", "fontawesome-webfont.ttf", "PowerlineSymbols.otf"} {
		dir := t.TempDir()
		for _, file := range []string{name, "DejaVuSans.ttf", "unifont.otf"} {
			if err := os.WriteFile(filepath.Join(dir, file), dejavusans.TTF, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		fonts := fontSet{dirs: []string{dir}}
		if fonts.search(); len(fonts.icons) != 1 || fonts.icons[0].data.(*fontFile).path != filepath.Join(dir, name) {
			t.Errorf("%s is not the one font of icons, of %d", name, len(fonts.icons))
		}
	}
}

func TestLinesMeetAtAnySize(t *testing.T) {
	s := screenOf(t, 5, 3, "\x1b[?25l╭─┬─╮\r\n├─┼━┤\r\n└─┴─╯")
	for _, size := range []float64{9, 12, 14, 20, 33.2} {
		p, err := NewPicture(5, 3, 0, Options{FontSize: size})
		if err != nil {
			t.Fatal(err)
		}
		cv, _ := p.NewCanvas()
		if cv.Draw(Frame{Screen: s}); islands(cv.image()) != 1 {
			t.Errorf("at %g the box is in %d pieces", size, islands(cv.image()))
		}
	}
}

func TestColorBitmap(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 76, 76))
	for i := 0; i < len(img.Pix); i += 4 {
		copy(img.Pix[i:], []byte{0xff, 0x33, 0, 0xff})
	}
	var picture bytes.Buffer
	if err := png.Encode(&picture, img); err != nil {
		t.Fatal(err)
	}
	var font []byte
	for _, field := range []any{
		[]uint16{1, 0, 2, 0, 0, 0}, []byte("CBLC"), []uint32{0, 44, 0}, []byte("CBDT"), []uint32{0, 92, 0},
		[]uint32{0, 1, 20, 0, 1},  // CBLC: one size, with one range
		[]uint16{7, 8}, uint32(8), // glyphs 7 and 8
		[]uint16{1, 17}, []uint32{4, 999, 0, 0},
		uint32(0), [5]byte{}, uint32(picture.Len()), picture.Bytes(), // CBDT
	} {
		var err error
		if font, err = binary.Append(font, binary.BigEndian, field); err != nil {
			t.Fatal(err)
		}
	}
	bitmap := fontData{bytes.NewReader(font)}.bitmap(8)
	if bitmap == nil {
		t.Fatal("no picture for glyph 8")
	}
	dots := bitmapDots(bitmap, image.Rect(0, 0, 2*cellWidth, cellHeight))
	if len(dots) != cellHeight*cellHeight || dots[0] != (dot{alpha: 0xff, colored: true, color: 0xff3300}) {
		t.Errorf("%d dots, the first %+v", len(dots), dots[0])
	}
	if (fontData{bytes.NewReader(font)}).bitmap(9) != nil {
		t.Error("a picture for a glyph outside the range")
	}
	for size := range font {
		if (fontData{bytes.NewReader(font[:size])}).bitmap(8) != nil {
			t.Errorf("a picture from the first %d bytes", size)
		}
	}
}
