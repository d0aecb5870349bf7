package render

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/dejavu/dejavusansmono"
	"codeberg.org/go-fonts/dejavu/dejavusansmonobold"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// fontSet finds glyphs in the embedded fonts and then in the system's. The
// zero value is ready, and loads nothing until it is needed. It is not safe
// across goroutines.
type fontSet struct {
	dirs     []string // where to look; nil means the usual folders
	chosen   []*face  // by the user: bold, if there is one, then regular
	embedded []*face  // bold, then regular
	system   []*face
	emoji    []*face // a part of system
	icons    []*face // another
	searched bool
	buf      sfnt.Buffer
}

// glyph is an outline at fontSize, in pixels, or a colour picture.
type glyph struct {
	segments sfnt.Segments
	advance  float64
	bold     bool
	bitmap   image.Image
}

// lookalikes are stand-ins from the embedded font for symbols that are common
// in terminal programs and rare in fonts.
var lookalikes = [...][2]rune{{'⏺', '●'}, {'⏹', '■'}, {'⏵', '▶'}, {'⏴', '◀'}, {'⬤', '●'}, {'✅', '✔'}, {'❌', '✘'}, {'⭐', '★'},
	{'⭘', '○'}, {'⭕', '○'}, {'⏸', '‖'}, {'⎿', '└'}, {'⮕', '→'}, {'❗', '!'}, {'❓', '?'}}

// find returns the glyph for r. A wide emoji is in colour if a font has it so.
func (set *fontSet) find(r rune, bold, wide bool) (glyph, bool) {
	if set.embedded == nil {
		set.embedded = []*face{{data: bytes.NewReader(dejavusansmonobold.TTF), bold: true}, {data: bytes.NewReader(dejavusansmono.TTF)}}
	}
	embedded := set.embedded
	if !bold {
		embedded = embedded[1:]
	}
	if wide && unicode.Is(unicode.So, r) {
		set.search()
		if g, ok := set.first(set.emoji, r); ok {
			return g, true
		}
	}
	chosen := set.chosen
	if !bold && len(chosen) > 1 {
		chosen = chosen[1:]
	}
	if g, ok := set.first(chosen, r); ok {
		return g, true
	}
	if isIcon(r) { // other fonts have things of their own there
		set.search()
		if g, ok := set.first(set.icons, r); ok {
			return g, true
		}
	}
	if g, ok := set.first(embedded, r); ok {
		return g, true
	}
	for _, pair := range lookalikes {
		if pair[0] == r {
			return set.first(embedded, pair[1])
		}
	}
	set.search()
	return set.first(set.system, r)
}

func (set *fontSet) search() {
	if set.searched {
		return
	}
	set.searched = true
	paths := set.installed()
	for _, path := range paths[:min(len(paths), maxFonts)] {
		f := &face{data: &fontFile{path: path}}
		set.system = append(set.system, f)
		if name := strings.ToLower(filepath.Base(path)); strings.Contains(name, "emoji") {
			set.emoji = append(set.emoji, f)
		} else if isIconFont(filepath.Base(path)) {
			set.icons = append(set.icons, f)
		}
	}
}

func (set *fontSet) installed() []string {
	if set.dirs == nil {
		set.dirs = fontDirs()
	}
	return findFonts(set.dirs)
}

// choose puts a font before the embedded one: a file, or an installed family. It returns the family's name.
func (set *fontSet) choose(name string) (family string, err error) {
	regular, bold := name, ""
	if !IsFontFile(name) {
		if regular, bold = findFamily(set.installed(), name); regular == "" {
			return "", fmt.Errorf("no installed font is called %q; give the path of its .ttf or .otf file", name)
		}
	}
	file := &fontFile{path: regular}
	defer file.close()
	f := &face{data: file}
	if err := f.parse(); err != nil {
		return "", fmt.Errorf("cannot read the font %s: %w", regular, err)
	}
	if set.chosen = []*face{f}; bold != "" {
		set.chosen = []*face{{data: &fontFile{path: bold}, bold: true}, f}
	}
	family, _ = f.font.Name(&set.buf, sfnt.NameIDFamily) // without one, a viewer takes its own font
	return family, nil
}

func (set *fontSet) first(faces []*face, r rune) (glyph, bool) {
	for _, f := range faces {
		if g, ok := f.glyph(&set.buf, r); ok {
			return g, true
		}
	}
	return glyph{}, false
}

// face is a font that is parsed on first use.
type face struct {
	data   io.ReaderAt
	font   *sfnt.Font // nil if it could not be read
	parsed bool
	bold   bool
}

func (f *face) parse() error {
	f.parsed = true
	fonts, err := sfnt.ParseCollectionReaderAt(f.data)
	if err == nil {
		f.font, err = fonts.Font(0)
	}
	return err
}

func (f *face) glyph(buf *sfnt.Buffer, r rune) (glyph, bool) {
	if file, ok := f.data.(*fontFile); ok {
		defer file.close()
	}
	if !f.parsed {
		_ = f.parse() // a font that cannot be read has no glyphs
	}
	if f.font == nil {
		return glyph{}, false
	}
	i, err := f.font.GlyphIndex(buf, r)
	if err != nil || i == 0 {
		return glyph{}, false
	}
	size := fixed.Int26_6(math.Round(fontSize * 64))
	advance, err := f.font.GlyphAdvance(buf, i, size, font.HintingNone)
	if err != nil {
		return glyph{}, false
	}
	segments, err := f.font.LoadGlyph(buf, i, size, nil)
	if errors.Is(err, sfnt.ErrColoredGlyph) {
		bitmap := fontData{f.data}.bitmap(i)
		return glyph{bitmap: bitmap}, bitmap != nil
	}
	// Other kinds of colour font leave the outline empty.
	if err != nil || len(segments) == 0 && !isSpacing(r) {
		return glyph{}, false
	}
	return glyph{segments: slices.Clone(segments), advance: pixels(advance), bold: f.bold}, true
}

func isSpacing(r rune) bool { return unicode.In(r, unicode.Z, unicode.Cf) }
