package render

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The bounds of the search for system fonts.
const (
	maxFontEntries = 20_000 // files and folders looked at
	maxFonts       = 200    // fonts tried for a glyph
)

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
			if IsFontFile(name) && !strings.HasPrefix(name, "lastresort") {
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					fonts = append(fonts, found{path, fontRank(name)})
				}
			}
			return nil
		})
	}
	slices.SortStableFunc(fonts, func(a, b found) int { return a.rank - b.rank })
	paths := make([]string, len(fonts))
	for i := range paths {
		paths[i] = fonts[i].path
	}
	return paths
}

// IsFontFile reports whether a font is named by its file, and not by its family.
func IsFontFile(name string) bool {
	return slices.Contains([]string{".ttf", ".otf", ".ttc", ".otc"}, strings.ToLower(filepath.Ext(name)))
}

// isIconFont goes by a file's name. Some Nerd Fonts are called NF for short, as CascadiaCodeNF.ttf is.
func isIconFont(name string) bool {
	has := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
	return strings.Contains(name, "NF") || slices.ContainsFunc([]string{"nerd", " nf", "awesome", "powerline"}, has)
}

// findFamily picks the regular and the bold file of a family by their names, as in JetBrainsMono-Bold.ttf.
func findFamily(paths []string, family string) (regular, bold string) {
	squeeze := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	for _, path := range paths {
		name, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "[") // a variable font lists its axes
		switch style, ok := strings.CutPrefix(squeeze(strings.ToLower(name)), squeeze(strings.ToLower(family))); {
		case ok && (style == "" || style == "regular"):
			regular = cmp.Or(regular, path)
		case ok && style == "bold":
			bold = cmp.Or(bold, path)
		}
	}
	return regular, bold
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
