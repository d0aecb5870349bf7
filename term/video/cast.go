package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/skhost/skhost/term/asciicast"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

// castWindow gives up to 25 frames a second, and so keeps a person's keys apart.
const castWindow = 40 * time.Millisecond

// Render makes a video of an asciicast file, at the pace at which it was recorded but for o.Idle,
// which by default is the cast's own limit. It reads the file twice, so that one which is broken is
// refused at once. progress, unless it is nil, is told the share that is done.
func Render(ctx context.Context, path string, o Options, progress func(done float64)) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	var cols, rows, events int
	cast, err := readCast(path, func(e asciicast.Event) error {
		cols, rows, events = max(cols, e.Cols), max(rows, e.Rows), events+1
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	cols, rows, o.Idle = max(cols, cast.Cols), max(rows, cast.Rows), cmp.Or(o.Idle, cast.Idle)
	o = o.withDefaults()
	if err := o.check(cols, rows); err != nil {
		return err
	}
	emu, err := vt.New(vt.Config{Cols: cast.Cols, Rows: cast.Rows, Scrollback: vt.MaxRows, Theme: cast.Theme})
	if err != nil {
		return err
	}
	return o.write(ctx, cols, rows, 0, func(show show) error {
		var (
			last   shot
			failed error
			done   int
		)
		s := sampler{emu: emu, window: castWindow, take: func(next shot) {
			if last.screen != nil {
				failed = show(render.Frame{Screen: last.screen}, min(next.at-last.at, max(o.Idle, castWindow)))
			}
			last = next
		}}
		_, err := readCast(path, func(e asciicast.Event) error {
			if done++; progress != nil {
				progress(float64(done) / float64(events))
			}
			switch e.Code {
			case "o":
				s.advance(e.Time)
				s.feed([]byte(e.Data))
			case "r":
				s.advance(e.Time)
				return cmp.Or(failed, emu.Resize(e.Cols, e.Rows))
			}
			return failed
		})
		if err != nil {
			return err
		}
		s.rest()
		return cmp.Or(failed, show(render.Frame{Screen: cmp.Or(last.screen, emu.Screen())}, o.ending()))
	})
}

func readCast(path string, each func(asciicast.Event) error) (*asciicast.Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cast, err := asciicast.NewReader(file)
	for err == nil {
		var e asciicast.Event
		if e, err = cast.Next(); err == nil {
			if err := each(e); err != nil {
				return nil, err
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cast, nil
}
