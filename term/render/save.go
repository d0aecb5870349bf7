// Package render turns a frozen screen into escape sequences, HTML, SVG or PNG.
// Whatever a program drew stays text in every format. All functions are safe
// across goroutines.
//
// The package embeds DejaVu Sans Mono, whose notice is in LICENSE-DejaVu.
package render

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skhost/skhost/term/atomicfile"
	"github.com/skhost/skhost/term/vt"
)

// Save writes the screen in the format that the extension of path names: .txt,
// .ansi (as VT gives it), .html (a whole page), .svg or .png. The file is not
// touched unless the screen could be rendered.
func Save(path string, s *vt.Screen, o Options) error {
	p, err := NewPicture(s.Cols, s.Rows, 0, o)
	if err != nil {
		return err
	}
	var b bytes.Buffer
	switch strings.ToLower(filepath.Ext(path)) {
	case ".txt":
		b.WriteString(s.Text() + "\n")
	case ".ansi":
		b.WriteString(VT(s))
	case ".html":
		b.WriteString(p.page(s))
	case ".svg":
		b.WriteString(p.svg(s))
	case ".png":
		if err := p.png(&b, s); err != nil {
			return err
		}
	default:
		return fmt.Errorf("cannot save a screen as %q: the name must end in .txt, .ansi, .html, .svg or .png", path)
	}
	return atomicfile.Write(path, b.Bytes(), 0o666)
}
