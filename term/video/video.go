// Package video makes a GIF, an animated SVG, an MP4 or a WebM of a terminal's events, or of an asciicast.
//
// A Recorder keeps the whole screens that followed each input, and no time is lost while the
// script runs. Save then paces them: text is typed key by key, each result is held, and waits are cut.
package video

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/skhost/skhost/term/atomicfile"
	"github.com/skhost/skhost/term/render"
)

// Options describe a video. A duration that is zero takes its default, and a negative one is none.
type Options struct {
	// Path ends in .gif or .svg, or with ffmpeg installed in .mp4 or .webm.
	Path   string
	Typing time.Duration // for each typed character; 50 ms
	Pause  time.Duration // for which a step's result is held; 1 s
	// Idle is the longest silence; 2 s. A step whose output goes on is sped up to three times this.
	Idle time.Duration
	Keys bool // show the keys that are pressed
	// Picture says how the screens are drawn.
	Picture render.Options
}

// Seconds converts a number of seconds, up to infinity, for Options.
func Seconds(n float64) time.Duration {
	const year = 365 * 24 * 3600
	return time.Duration(min(n, year) * float64(time.Second))
}

func (o Options) withDefaults() Options {
	o.Typing = max(cmp.Or(o.Typing, 50*time.Millisecond), 0)
	o.Pause = max(cmp.Or(o.Pause, time.Second), 0)
	o.Idle = max(cmp.Or(o.Idle, 2*time.Second), 0)
	return o
}

func (o Options) format() string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(o.Path), "."))
}

// check finds, before a run, what would keep its video from being written.
func (o Options) check(cols, rows int) error {
	switch o.format() {
	case "gif", "svg":
	case "mp4", "webm":
		if _, err := exec.LookPath("ffmpeg"); err != nil {
			return fmt.Errorf("a .%s video needs ffmpeg, which is not on the PATH; install it, or write a .gif or an .svg", o.format())
		}
	default:
		return fmt.Errorf("cannot write a video as %q: the name must end in .gif, .svg, .mp4 or .webm", filepath.Base(o.Path))
	}
	picture, err := render.NewPicture(cols, rows, 0, o.Picture)
	if err == nil && o.format() != "svg" {
		err = picture.CheckSize()
	}
	if err != nil {
		return err
	}
	file, err := atomicfile.Create(o.Path, 0o666)
	if err == nil {
		file.Discard()
	}
	return err
}

// An encoder takes each frame with the time for which it shows.
type encoder interface {
	Add(render.Frame, time.Duration) error
	Close() error
}

// A show is the Add of an encoder.
type show func(render.Frame, time.Duration) error

// write replaces the file with the frames that play shows, or leaves it as it was.
func (o Options) write(ctx context.Context, cols, rows, footer int, play func(show) error) error {
	picture, err := render.NewPicture(cols, rows, footer, o.Picture)
	if err != nil {
		return err
	}
	file, err := atomicfile.Create(o.Path, 0o666)
	if err != nil {
		return err
	}
	defer file.Discard()
	var out encoder
	switch o.format() {
	case "svg":
		out = picture.NewAnimation(file)
	case "gif":
		out, err = newGIF(file, picture)
	default:
		out, err = newFFmpeg(ctx, o.format(), file.Name(), picture)
	}
	if err != nil {
		return err
	}
	err = play(func(f render.Frame, d time.Duration) error {
		if d <= 0 {
			return nil
		}
		return cmp.Or(ctx.Err(), out.Add(f, d))
	})
	if err = cmp.Or(err, out.Close()); err != nil {
		return err
	}
	return file.Commit()
}
