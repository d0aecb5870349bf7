package render

import (
	"bytes"
	"errors"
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
	embedded []*face  // bold, then regular
	system   []*face
	emoji    []*face // a part of system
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
var lookalikes = [...][2]rune{{'⏺', '●'}, {'⏹', '■'}, {'⏵', '▶'}, {'⏴', '◀'}, {'⬤', '●'}, {'✅', '✔'}, {'❌', '✘'}, {'⭐', '★'}}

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
	if set.dirs == nil {
		set.dirs = fontDirs()
	}
	for _, path := range findFonts(set.dirs) {
		f := &face{data: &fontFile{path: path}}
		set.system = append(set.system, f)
		if strings.Contains(strings.ToLower(filepath.Base(path)), "emoji") {
			set.emoji = append(set.emoji, f)
		}
	}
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

func (f *face) glyph(buf *sfnt.Buffer, r rune) (glyph, bool) {
	if file, ok := f.data.(*fontFile); ok {
		defer file.close()
	}
	if !f.parsed {
		f.parsed = true
		if fonts, err := sfnt.ParseCollectionReaderAt(f.data); err == nil {
			f.font, _ = fonts.Font(0) // a font that cannot be read has no glyphs
		}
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
