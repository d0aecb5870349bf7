package render

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"math"
	"os"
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

// The bounds of the search for system fonts.
const (
	maxFontEntries = 20_000 // files and folders looked at
	maxFonts       = 200    // fonts tried for a glyph
)

// fontSet finds outlines in the embedded fonts and then in the system's. The
// zero value is ready, and loads nothing until it is needed. It is not safe
// across goroutines.
type fontSet struct {
	dirs     []string // where to look; nil means the usual folders
	embedded []*face  // bold, then regular
	system   []*face
	searched bool
	buf      sfnt.Buffer
}

// outline is a glyph at fontSize, in pixels.
type outline struct {
	segments sfnt.Segments
	advance  float64
}

func (set *fontSet) outline(r rune, bold bool) (outline, bool) {
	if set.embedded == nil {
		set.embedded = []*face{{data: bytes.NewReader(dejavusansmonobold.TTF)}, {data: bytes.NewReader(dejavusansmono.TTF)}}
	}
	embedded := set.embedded
	if !bold {
		embedded = embedded[1:]
	}
	if o, ok := set.first(embedded, r); ok {
		return o, true
	}
	if !set.searched {
		set.searched = true
		if set.dirs == nil {
			set.dirs = fontDirs()
		}
		for _, path := range findFonts(set.dirs) {
			set.system = append(set.system, &face{data: &fontFile{path: path}})
		}
	}
	return set.first(set.system, r)
}

func (set *fontSet) first(faces []*face, r rune) (outline, bool) {
	for _, f := range faces {
		if o, ok := f.outline(&set.buf, r); ok {
			return o, true
		}
	}
	return outline{}, false
}

// face is a font that is parsed on first use.
type face struct {
	data   io.ReaderAt
	font   *sfnt.Font // nil if it could not be read
	parsed bool
}

func (f *face) outline(buf *sfnt.Buffer, r rune) (outline, bool) {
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
		return outline{}, false
	}
	i, err := f.font.GlyphIndex(buf, r)
	if err != nil || i == 0 {
		return outline{}, false
	}
	size := fixed.Int26_6(math.Round(fontSize * 64))
	advance, err := f.font.GlyphAdvance(buf, i, size, font.HintingNone)
	if err != nil {
		return outline{}, false
	}
	segments, err := f.font.LoadGlyph(buf, i, size, nil)
	// Colour emoji fonts hold bitmaps or layers, and leave the outline empty.
	if err != nil || len(segments) == 0 && !isSpacing(r) {
		return outline{}, false
	}
	return outline{slices.Clone(segments), pixels(advance)}, true
}

func isSpacing(r rune) bool { return unicode.In(r, unicode.Z, unicode.Cf) }

// fontFile reads a font in place, since one for CJK is tens of megabytes. It
// opens the file when read, so that no descriptor stays open between glyphs.
type fontFile struct {
	path string
	file *os.File
}

func (f *fontFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if f.file == nil {
		if f.file, err = os.Open(f.path); err != nil {
			return 0, err
		}
	}
	return f.file.ReadAt(p, offset)
}

func (f *fontFile) close() {
	if f.file != nil {
		f.file.Close()
		f.file = nil
	}
}

func fontDirs() []string {
	dirs := []string{"/usr/share/fonts", "/usr/local/share/fonts", "/run/current-system/sw/share/X11/fonts", "/System/Library/Fonts", "/Library/Fonts"}
	if home, err := os.UserHomeDir(); err == nil {
		data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share"))
		dirs = append(dirs, filepath.Join(data, "fonts"), filepath.Join(home, ".fonts"), filepath.Join(home, "Library/Fonts"))
	}
	return dirs
}

// findFonts lists the font files under dirs, the likeliest to help first.
func findFonts(dirs []string) []string {
	type found struct {
		path string
		rank int
	}
	var fonts []found
	entries := 0
	for _, dir := range dirs {
		// The slash follows a folder that is a link. One that cannot be read is passed over.
		_ = filepath.WalkDir(dir+"/", func(path string, _ fs.DirEntry, _ error) error {
			if entries++; entries > maxFontEntries {
				return fs.SkipAll
			}
			name := strings.ToLower(filepath.Base(path))
			// LastResort, on macOS, has a placeholder for every character.
			if slices.Contains([]string{".ttf", ".otf", ".ttc", ".otc"}, filepath.Ext(name)) && !strings.HasPrefix(name, "lastresort") {
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					fonts = append(fonts, found{path, fontRank(name)})
				}
			}
			return nil
		})
	}
	slices.SortStableFunc(fonts, func(a, b found) int { return a.rank - b.rank })
	paths := make([]string, min(len(fonts), maxFonts))
	for i := range paths {
		paths[i] = fonts[i].path
	}
	return paths
}

// fontRank puts families of wide coverage first, and upright faces of normal weight before others.
func fontRank(name string) int {
	has := func(word string) bool { return strings.Contains(name, word) }
	families := []string{
		"dejavusans.", "menlo", "sanscjk", "sansmonocjk", "sourcehansans", "pingfang", "hiragino", "gothic", "wqy", "droidsansfallback",
		"nerd", "symbol", "emoji", "arial unicode", "notosans", "unifont",
	}
	rank := slices.IndexFunc(families, has)
	if rank < 0 {
		rank = len(families)
	}
	if slices.ContainsFunc([]string{"bold", "italic", "oblique", "light", "thin", "medium", "black", "condensed"}, has) {
		rank += len(families) + 1
	}
	return rank
}
