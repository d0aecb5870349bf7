package suite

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

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/atomicfile"
)

// docs/testing.md describes the format. sk.test makes and compares the lines after the header and the secrets.
const (
	snapshotHeader  = "skhost snapshot "
	snapshotVersion = "1"
	secretLine      = "secret %d:%d %d"
)

// updating is false for repeats, which show that what the first run wrote holds.
func (f *file) updating() bool { return f.Update && f.run == 1 }

// readSnapshot(name) returns the path, the lines or nil, and the regions that held secrets.
func (f *file) readSnapshot(l *lua.LState) int {
	name := l.CheckString(1)
	if f.test == nil {
		f.raise(l, term.KindUsage, "test.snapshot can be called only inside a test")
	}
	path := f.snapshotPath(name)
	f.snapshot = path
	l.Push(lua.LString(path))
	data, err := f.readFile(path)
	var (
		lines   []string
		secrets []term.Region
	)
	if err == nil {
		lines, secrets, err = parseSnapshot(string(data))
	}
	switch {
	case err == nil:
		list := l.NewTable()
		for _, line := range lines {
			list.Append(lua.LString(line))
		}
		l.Push(list)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errNotSnapshot) && f.updating():
		l.Push(lua.LNil)
	default:
		f.raise(l, term.KindIO, "cannot read %s: %v", path, err)
	}
	l.Push(regionList(l, secrets))
	return 3
}

func (f *file) readFile(path string) ([]byte, error) {
	if f.Host.FS != nil {
		return fs.ReadFile(f.Host.FS, path)
	}
	return os.ReadFile(f.api.State().Resolve(path))
}

// snapshotPath gives each call in each test a file of its own.
func (f *file) snapshotPath(name string) string {
	f.snapshots[name]++
	stem := fileName(append(slices.Clone(f.test.names), name))
	if n := f.snapshots[name]; n > 1 {
		stem += fmt.Sprintf("+%d", n)
	}
	f.current.snapshotNames += "\n" + name
	return filepath.Join(filepath.Dir(f.path), "snapshots", strings.TrimSuffix(filepath.Base(f.path), ".lua"), stem+".snap")
}

// fileName joins names into one that every file system can hold and tell from others,
// even one that ignores case. If that loses anything, a hash makes up for it.
func fileName(names []string) string {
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
	header, body, _ := strings.Cut(strings.TrimPrefix(text, "\uFEFF"), "\n")
	switch version, ok := strings.CutPrefix(strings.TrimSpace(header), snapshotHeader); {
	case !ok:
		return nil, nil, errNotSnapshot
	case version != snapshotVersion:
		return nil, nil, fmt.Errorf("it is in version %s of the snapshot format, and this skhost reads version %s; use a newer skhost", version, snapshotVersion)
	}
	for line := range strings.Lines(body) {
		line = strings.TrimRight(line, " \t\r\n")
		r := term.Region{Rows: 1}
		if _, err := fmt.Sscanf(line, secretLine, &r.Row, &r.Col, &r.Cols); err == nil {
			secrets = append(secrets, r)
		} else if line != "" {
			lines = append(lines, line)
		}
	}
	return lines, secrets, nil
}

func regionList(l *lua.LState, regions []term.Region) *lua.LTable {
	list := l.NewTable()
	for _, r := range regions {
		table := l.NewTable()
		for name, n := range map[string]int{"row": r.Row, "col": r.Col, "rows": r.Rows, "cols": r.Cols} {
			table.RawSetString(name, lua.LNumber(n))
		}
		list.Append(table)
	}
	return list
}

// A snapshotWrite waits for the end of the file, by when all of its secrets are known.
type snapshotWrite struct {
	path   string
	result *Result
	screen *term.Screen // without the secrets known when it was taken
	lines  lua.LValue   // a function of the regions to hide; it returns false if the file is right as it is
}

// deferSnapshot(screen, lines) asks for the file that was last read to be written.
func (f *file) deferSnapshot(l *lua.LState) int {
	if f.updating() {
		f.writes = append(f.writes, snapshotWrite{f.snapshot, f.current, f.api.Secrets().RedactScreen(luaapi.ScreenOf(l.Get(1))), l.Get(2)})
	}
	return 0
}

// writeSnapshots writes nothing for a run that was cut short, which may not have come to its secrets.
func (f *file) writeSnapshots(ctx context.Context) {
	for _, w := range f.writes {
		if ctx.Err() != nil {
			return
		}
		if err := f.writeSnapshot(ctx, w); err != nil {
			w.result.fail("", fmt.Errorf("cannot write a snapshot: %w", err), nil)
		}
	}
}

func (f *file) writeSnapshot(ctx context.Context, w snapshotWrite) error {
	state, secrets := f.api.State(), f.api.Secrets()
	if names := w.result.name + w.result.snapshotNames; secrets.Redact(names) != names {
		return errors.New("its file would be named after a secret; rename the test or the snapshot")
	}
	// The next run will not know these secrets yet when it compares, so the file says where they are.
	late := secrets.Cells(w.screen.Screen)
	results, err := state.Call(ctx, w.lines, regionList(state.L, late))
	if err != nil || !lua.LVAsBool(results[0]) {
		return f.api.Explain(err)
	}
	var b strings.Builder
	b.WriteString(snapshotHeader + snapshotVersion + "\n")
	for _, r := range late {
		fmt.Fprintf(&b, secretLine+"\n", r.Row, r.Col, r.Cols)
	}
	for _, line := range items(results[0]) {
		b.WriteString(line.String() + "\n")
	}
	if f.Host.FS != nil {
		return errors.New("the tests are in a read-only file system")
	}
	if err := WriteFile(state.Resolve(w.path), []byte(b.String())); err != nil {
		return err
	}
	w.result.written = append(w.result.written, w.path)
	return nil
}

// WriteFile writes an artefact, and makes its folder.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o666)
}
