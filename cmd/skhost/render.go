package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/theme"
	"github.com/skhost/skhost/term/video"
)

func renderCommand() *cli.Command {
	return &cli.Command{
		Name:            "render",
		Usage:           "make a video of an asciicast",
		UsageText:       "skhost render [options] IN.cast OUT",
		Description:     "OUT ends in .gif or .svg, or with ffmpeg installed in .mp4 or .webm. The cast may be of version 2 or 3.",
		Flags:           videoFlags(),
		SkipFlagParsing: true,
		Action:          runRender,
	}
}

// videoFlags are those that videoOptions reads.
func videoFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "idle", Usage: "cut each silence to `SECONDS`", DefaultText: "the cast's limit, or 2"},
		&cli.StringFlag{Name: "pause", Usage: "hold the last frame for twice `SECONDS`", DefaultText: "1"},
		&cli.StringFlag{Name: "theme", Usage: "draw in the colours of a bundled `THEME`, or of a Ghostty theme file"},
		&cli.StringFlag{Name: "font", Usage: "draw in `FONT`: a .ttf or .otf file, or an installed family"},
		&cli.StringFlag{Name: "font-size", Usage: "in `PIXELS`", DefaultText: "16.6"},
		&cli.StringFlag{Name: "scale", Usage: "multiply every size by `FACTOR`", DefaultText: "1"},
		&cli.StringFlag{Name: "padding", Usage: "leave `PIXELS` around the screen", DefaultText: "8"},
		&cli.BoolFlag{Name: "window", Usage: "draw a frame with a title bar", DisableDefaultText: true},
	}
}

func videoOptions(c *cli.Context, path string) (o video.Options, err error) {
	// number gives 0, the default, for a flag that is not set, and term.None for 0.
	number := func(flag string) float64 {
		if !c.IsSet(flag) {
			return 0
		}
		n, bad := strconv.ParseFloat(c.String(flag), 64)
		if bad != nil || !(n >= 0) || n == 0 && (flag == "scale" || flag == "font-size") {
			err = usageError(c, "--%s must be a positive number, not %q", flag, c.String(flag))
		}
		return cmp.Or(n, term.None)
	}
	o.Path, o.Idle, o.Pause = path, video.Seconds(number("idle")), video.Seconds(number("pause"))
	o.Picture = term.PictureOptions{Font: c.String("font"), FontSize: number("font-size"), Scale: number("scale"),
		Padding: int(min(number("padding"), 1e9)), Window: c.Bool("window")}
	if name := c.String("theme"); err == nil && name != "" {
		if o.Picture.Theme, err = theme.Load(name, name); err != nil {
			err = usageError(c, "--theme: %v", err)
		}
	}
	return o, err
}

func runRender(c *cli.Context) error {
	paths, err := parseMixedFlags(c)
	if err != nil || c.Bool("help") {
		return err
	}
	if len(paths) != 2 {
		return usageError(c, "name the cast and the video, as in: skhost render demo.cast demo.gif")
	}
	o, err := videoOptions(c, paths[1])
	if err != nil {
		return err
	}
	p := progress{live: isTerminal(os.Stderr), next: time.Now().Add(time.Second)}
	defer p.clear()
	return video.Render(c.Context, paths[0], o, p.show)
}

// A progress tells how far a long job has come: in place on a terminal, and elsewhere on a line every few seconds.
type progress struct {
	live, shown bool
	next        time.Time
}

func (p *progress) show(done float64) {
	if time.Now().Before(p.next) {
		return
	}
	format, every := "rendering: %.0f%%\n", 5*time.Second
	if p.live {
		format, every = "\rrendering: %.0f%%", 100*time.Millisecond
	}
	fmt.Fprintf(os.Stderr, format, 100*done)
	p.shown, p.next = true, time.Now().Add(every)
}

func (p *progress) clear() {
	if p.live && p.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}
