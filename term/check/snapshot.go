package check

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/atomicfile"
	"github.com/skhost/skhost/term/timing"
)

// docs/testing.md describes the format.
const (
	snapshotHeader  = "skhost snapshot "
	snapshotVersion = "1"
	secretLine      = "secret %d:%d %d"
)

// Snapshots are those of one test.
type Snapshots struct {
	Dir   string   // the folder of the files
	Names []string // of the test's groups, and its own
	// Update has Check take screens for Write, in place of comparing them.
	Update bool
	Hint   string // completes "To write it, ..."
	Read   func(path string) ([]byte, error)

	mu    sync.Mutex // guards the rest, since a test may check several terminals at once
	uses  map[string]int
	taken []*snapshot
}

type snapshot struct {
	comparison
	name, path string
	stored     bool
	hidden     []term.Region // where what later became a secret was
}

// Check waits until the screen matches its file, or with Update until it is fit to store, and returns it.
func (all *Snapshots) Check(ctx context.Context, subject Subject, name string, o Options) (*term.Screen, error) {
	s := &snapshot{Subject: subject, Options: o, name: name, path: all.path(name)}
	s.lines = s.describe
	data, err := all.Read(s.path)
	if err == nil {
		s.want, s.hidden, err = parseSnapshot(string(data))
	}
	if s.stored = err == nil; !s.stored && !errors.Is(err, fs.ErrNotExist) && (!all.Update || !errors.Is(err, errNotSnapshot)) {
		return nil, &term.Error{Kind: term.KindIO, Message: fmt.Sprintf("cannot read %s: %v", s.path, err), Err: err}
	}
	switch {
	case all.Update:
		screen, err := s.take(ctx)
		if err == nil {
			all.mu.Lock()
			defer all.mu.Unlock()
			all.taken = append(all.taken, s)
		}
		return screen, err
	case !s.stored:
		if s.Terminal != nil {
			_, _, _ = s.rest(ctx, timing.Glance) // only for a better picture
		}
		return nil, s.failure(s.now(), "there is no snapshot %s\nTo write it, %s.", s.path, all.Hint)
	}
	return s.match(ctx, "the screen differs from "+s.path, func([]string) string { return "To accept it, " + all.Hint + "." })
}

// path gives each call a file of its own.
func (all *Snapshots) path(name string) string {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.uses == nil {
		all.uses = map[string]int{}
	}
	all.uses[name]++
	stem := FileName(append(slices.Clone(all.Names), name))
	if n := all.uses[name]; n > 1 {
		stem += fmt.Sprintf("+%d", n)
	}
	return filepath.Join(all.Dir, stem+".snap")
}

// describe returns the lines of a file after its header and its secrets.
func (s *snapshot) describe(screen *term.Screen) ([]string, error) {
	mask := term.Mask{Regions: slices.Concat(s.Mask.Regions, s.hidden), Pattern: s.Mask.Pattern}
	rows, styles, err := Describe(screen, s.Secrets, mask, s.Region)
	lines := []string{fmt.Sprintf("size %dx%d", screen.Cols, screen.Rows)}
	for _, row := range rows {
		lines = append(lines, "|"+row)
	}
	for i := 0; s.Style && i < len(styles); i++ {
		lines = append(lines, "style "+styles[i])
	}
	return lines, err
}

// take keeps the screen for Write, without the secrets that are known by now.
func (s *snapshot) take(ctx context.Context) (screen *term.Screen, err error) {
	if screen, err = s.Screen, s.checkRegion(); err == nil && s.Terminal != nil {
		screen, err = s.lasting(ctx)
	}
	if err != nil {
		return nil, err
	}
	if _, err := s.lines(screen); err != nil {
		return nil, s.failure(screen, "cannot store %s: %v", s.path, err)
	}
	if isBlank(screen.Region(s.Region)) && !s.Blank {
		return nil, s.failure(screen, "the screen is blank, so it was not stored as %s; if that is right, set the option blank", s.path)
	}
	s.Terminal, s.Screen = nil, s.Secrets.RedactScreen(screen)
	return screen, nil
}

// Write stores the screens that Check took, unless their files still match. Call it once all secrets are known.
// It returns a report of what it wrote.
func (all *Snapshots) Write(write func(path string, data []byte) error) (report string, err error) {
	for _, s := range all.taken {
		if names := strings.Join(all.Names, " > ") + "\n" + s.name; s.Secrets.Redact(names) != names {
			return report, errors.New("cannot write a snapshot: its file would be named after a secret; rename the test or the snapshot")
		}
		// The next run will not know these secrets yet when it compares, so the file says where they are.
		s.hidden = s.Secrets.Cells(s.Screen.Screen)
		lines, err := s.describe(s.Screen)
		if err == nil && s.stored && sameLines(s.want, lines) {
			continue
		}
		if err == nil {
			err = write(s.path, formatSnapshot(lines, s.hidden))
		}
		if err != nil {
			return report, fmt.Errorf("cannot write a snapshot: %w", err)
		}
		shown := strings.Join(lines, "\n")
		if s.stored {
			shown = strings.Replace(difference(s.want, lines), "--- want\n+++ got\n", "--- was\n+++ now\n", 1)
		}
		report += "wrote " + s.path + "\n  " + strings.ReplaceAll(shown, "\n", "\n  ") + "\n"
	}
	return report, nil
}

// FileName joins names into one that every file system can hold and tell from others,
// even one that ignores case. If that loses anything, a hash makes up for it.
func FileName(names []string) string {
	const longest = 100
	parts, exact := make([]string, len(names)), true
	for i, name := range names {
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' })
		parts[i] = strings.Join(words, "_")
		if exact = exact && strings.Join(words, " ") == name; parts[i] == "" {
			parts[i] = "_"
		}
	}
	joined := strings.Join(parts, ".")
	if exact && len(joined) <= longest {
		return joined
	}
	sum := sha256.Sum256([]byte(strings.Join(names, "\x00")))
	return fmt.Sprintf("%s~%x", joined[:min(len(joined), longest)], sum[:4])
}

var errNotSnapshot = errors.New(`it does not start with "` + snapshotHeader + snapshotVersion + `"`)

func parseSnapshot(text string) (lines []string, secrets []term.Region, err error) {
	header, body, _ := strings.Cut(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r", "\n"), "\n")
	switch version, ok := strings.CutPrefix(strings.TrimSpace(header), snapshotHeader); {
	case !ok:
		return nil, nil, errNotSnapshot
	case version != snapshotVersion:
		return nil, nil, fmt.Errorf("it is in version %s of the snapshot format, and this skhost reads version %s; use a newer skhost", version, snapshotVersion)
	}
	for line := range strings.Lines(body) {
		line = strings.TrimRight(line, " \t\n")
		r := term.Region{Rows: 1}
		if _, err := fmt.Sscanf(line, secretLine, &r.Row, &r.Col, &r.Cols); err == nil {
			secrets = append(secrets, r)
		} else if line != "" {
			lines = append(lines, line)
		}
	}
	return lines, secrets, nil
}

func formatSnapshot(lines []string, secrets []term.Region) []byte {
	b := []byte(snapshotHeader + snapshotVersion + "\n")
	for _, r := range secrets {
		b = fmt.Appendf(b, secretLine+"\n", r.Row, r.Col, r.Cols)
	}
	return append(b, strings.Join(lines, "\n")+"\n"...)
}

// WriteFile replaces a file whole or not at all, and makes its folder.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o666)
}
