package logfile

import (
	"cmp"
	"io"
	"io/fs"
	"os"

	"github.com/skhost/skhost/term/redact"
)

// A Shared is a file to which other terminals, and other runs, append as well. So it cannot
// be replaced, and a secret is taken out of it in place.
type Shared struct {
	file    *os.File
	info    fs.FileInfo // nil unless it is a regular file
	secrets int         // how many have been taken out of all that was written
	written []extent
}

type extent struct{ from, size int64 }

// longestExtent bounds what is read at once.
const longestExtent = 1 << 20

// Append opens a file that only its owner can read, and keeps what it holds.
func (r *Set) Append(path string) (*Shared, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	s := &Shared{file: f, info: restrict(f), secrets: r.Secrets.Len()}
	r.shared = append(r.shared, s)
	return s, nil
}

// Write appends p in one piece.
func (s *Shared) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	if end, failed := s.file.Seek(0, io.SeekCurrent); failed == nil && s.info != nil {
		from, last := end-int64(n), len(s.written)-1
		if last >= 0 && s.written[last].from+s.written[last].size == from && s.written[last].size < longestExtent {
			s.written[last].size += int64(n)
		} else {
			s.written = append(s.written, extent{from, int64(n)})
		}
	}
	return n, err
}

// Close closes the file.
func (s *Shared) Close() error { return s.file.Close() }

// redactAgain leaves a file that has been removed or replaced alone.
func (s *Shared) redactAgain(secrets *redact.Set) (err error) {
	known := secrets.Len()
	if info, err := os.Stat(s.file.Name()); known == s.secrets || s.info == nil || err != nil || !os.SameFile(info, s.info) {
		return nil
	}
	s.secrets = known
	f, err := os.OpenFile(s.file.Name(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, f.Close()) }()
	for _, e := range s.written {
		text := make([]byte, e.size)
		n, _ := f.ReadAt(text, e.from) // the file may have been cut short since
		changed := false
		for i, hidden := range secrets.Find(string(text[:n])) {
			if hidden {
				text[i], changed = '*', true
			}
		}
		if changed {
			if _, err := f.WriteAt(text[:n], e.from); err != nil {
				return err
			}
		}
	}
	return nil
}
