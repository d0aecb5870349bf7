package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
)

// A Publisher collects lines and publishes them as one file, which a listener
// sees whole or not at all. It holds nothing open and needs no closing. Its
// methods are safe across goroutines; set the fields before the first call.
type Publisher struct {
	// Dir is the spool. It must exist; see [Create].
	Dir string

	// Staging names a dot file in Dir that holds staged lines between
	// processes, such as [GhosttyStaging]. If empty they are kept in memory.
	Staging string

	// ReplyDir is where Ask looks for replies, if not in Dir/responses.
	ReplyDir string

	mu     sync.Mutex
	staged []byte
}

// Add stages raw lines, such as those from [Request.Encode] or [Action.Encode].
// It stages none of them if one holds a line break or invalid UTF-8, or if the
// file would pass MaxFileSize.
func (p *Publisher) Add(lines ...string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Staging == "" {
		data, err := appendLines(p.staged, lines)
		if err == nil {
			p.staged = data
		}
		return err
	}
	return p.withStaged(func(d *folder, staged []byte) error {
		data, err := appendLines(staged, lines)
		if err != nil {
			return err
		}
		// An append could be cut short by a kill; a rename cannot.
		return d.write(p.Staging, data)
	})
}

// Push publishes what is staged followed by lines, and returns the file's path.
// Files sort in the order of the calls. Lines that Add would refuse leave what
// was staged in place.
func (p *Publisher) Push(lines ...string) (string, error) {
	return p.push(func(staged []byte) ([]byte, error) { return appendLines(staged, lines) })
}

// push publishes what compose makes of the staged lines.
func (p *Publisher) push(compose func(staged []byte) ([]byte, error)) (path string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	err = p.withStaged(func(d *folder, staged []byte) error {
		data, err := compose(slices.Clip(staged))
		if err != nil {
			return err
		}
		if len(data) == 0 {
			return ErrNothingStaged
		}
		temp, err := d.writeTemp(data)
		if err != nil {
			return err
		}
		// Unstage first: a kill between the two steps must not send the lines twice.
		if p.Staging != "" && len(staged) > 0 {
			if err := d.remove(p.Staging); err != nil {
				return errors.Join(err, d.remove(temp))
			}
		}
		name := uniqueName() + ".txt"
		if err := d.commit(temp, name); err != nil {
			return err
		}
		path, p.staged = d.path(name), nil
		return nil
	})
	return path, err
}

// withStaged calls do with the open spool and the staged lines, which no other
// producer can change until it returns.
func (p *Publisher) withStaged(do func(d *folder, staged []byte) error) error {
	d, err := openFolder(p.Dir, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return missingDir(p.Dir)
	} else if err != nil {
		return err
	}
	defer d.Close()
	if p.Staging == "" {
		return do(d, p.staged)
	}
	return d.exclusive(func() error {
		staged, err := d.read(p.Staging, MaxFileSize)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("read the lines staged in %s: %w", d.path(p.Staging), err)
		}
		if len(staged) > 0 && staged[len(staged)-1] != '\n' {
			staged = append(staged, '\n')
		}
		return do(d, staged)
	})
}
