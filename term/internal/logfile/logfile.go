// Package logfile creates a terminal's log and cast, and takes out of them what is made secret later.
package logfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/skhost/skhost/term/asciicast"
	"github.com/skhost/skhost/term/atomicfile"
	"github.com/skhost/skhost/term/redact"
)

// A Set is the files of one terminal.
type Set struct {
	Secrets *redact.Set
	mu      sync.Mutex
	files   []*recordFile
	shared  []*Shared
}

// CreateLog opens a file for raw output.
func (r *Set) CreateLog(path string) (*os.File, error) { return r.create(path, copyLog) }

// CreateCast opens a file for an asciicast.
func (r *Set) CreateCast(path string) (*os.File, error) { return r.create(path, copyCast) }

type recordFile struct {
	path    string
	info    fs.FileInfo
	secrets int // how many have been taken out of all of it
	copy    func(out io.Writer, in io.Reader, pass *starCounter) error
}

// create opens a file that only its owner can read, since output may hold what nobody has called a secret.
func (r *Set) create(path string, redacted func(io.Writer, io.Reader, *starCounter) error) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	if info := restrict(f); info != nil {
		r.files = append(r.files, &recordFile{path, info, r.Secrets.Len(), redacted})
	}
	return f, nil
}

// restrict keeps a regular file to its owner, and describes it. For anything else it returns nil.
func restrict(f *os.File) fs.FileInfo {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || atomicfile.IsDescriptor(f.Name()) {
		return nil
	}
	_ = f.Chmod(info.Mode() & 0o700) // the file may be another user's, or on a file system without modes
	return info
}

// RedactAgain takes out of the files, which must be closed, the secrets that were added while or after they were written.
func (r *Set) RedactAgain() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.files {
		if known := r.Secrets.Len(); known > f.secrets {
			f.secrets, err = known, errors.Join(err, f.rewrite(r.Secrets))
		}
	}
	for _, f := range r.shared {
		err = errors.Join(err, f.redactAgain(r.Secrets))
	}
	return err
}

// rewrite replaces the file if it holds a secret. One that has been removed or replaced is left alone.
func (f *recordFile) rewrite(secrets *redact.Set) error {
	if info, err := os.Stat(f.path); err != nil || !os.SameFile(info, f.info) {
		return nil
	}
	in, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer in.Close()
	pass := &starCounter{Secrets: secrets}
	if err := f.copy(io.Discard, in, pass); err != nil || pass.added == 0 {
		return err
	}
	file, err := atomicfile.Create(f.path, 0o600)
	if err != nil {
		return err
	}
	defer file.Discard()
	out := bufio.NewWriter(file)
	if err := cmp.Or(f.copy(out, io.NewSectionReader(in, 0, 1<<62), pass), out.Flush()); err != nil {
		return err
	}
	if err = file.Commit(); err == nil {
		f.info, err = os.Stat(f.path)
	}
	return err
}

// A starCounter is a stream that knows whether it has hidden anything.
type starCounter struct {
	redact.Stream
	added int
}

// next passes p, and with last all that is held too.
func (c *starCounter) next(p []byte, last bool) []byte {
	out := c.Pass(p)
	if last {
		out = append(out, c.Flush()...)
	}
	c.added += bytes.Count(out, []byte("*")) - bytes.Count(p, []byte("*"))
	return out
}

func copyLog(out io.Writer, in io.Reader, pass *starCounter) error {
	for buffer := make([]byte, 64<<10); ; {
		n, end := in.Read(buffer)
		if _, err := out.Write(pass.next(buffer[:n], end != nil)); err != nil || errors.Is(end, io.EOF) {
			return err
		} else if end != nil {
			return end
		}
	}
}

func copyCast(out io.Writer, in io.Reader, pass *starCounter) error {
	lines := bufio.NewReader(in)
	header, _ := lines.ReadString('\n') // the reader meets any error again
	cast, err := asciicast.NewReader(io.MultiReader(strings.NewReader(header), lines))
	if err == nil {
		_, err = io.WriteString(out, header)
	}
	events := CastEncoder(out)
	for at := time.Duration(0); err == nil; {
		e, end := cast.Next()
		if errors.Is(end, io.EOF) {
			e = asciicast.Event{Time: at, Code: "o"}
		} else if end != nil {
			return end
		}
		if at = e.Time; e.Code == "o" {
			e.Data = string(pass.next([]byte(e.Data), end != nil))
		}
		if e.Data != "" {
			err = events(e.Time, e.Code, e.Data)
		}
		if end != nil {
			break
		}
	}
	return err
}

// CastEncoder returns a function that writes one event of a cast.
func CastEncoder(out io.Writer) func(at time.Duration, code, data string) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return func(at time.Duration, code, data string) error {
		return encoder.Encode([]any{float64(at.Microseconds()) / 1e6, code, data})
	}
}
