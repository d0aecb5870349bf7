package luaapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/theme"
	"github.com/skhost/skhost/term/video"
	"github.com/skhost/skhost/term/vt"
)

// lastFrameWait is how long a video waits for the result of a step that the script did not wait for.
const lastFrameWait = 500 * time.Millisecond

func videoGroup() group {
	return group{
		title: "Videos and themes",
		help:  "The `video` option of `sk.spawn` writes a video when the terminal closes. Without it, `t:caption` does nothing.",
		kinds: []*kind{videoKind, themeKind, colorsKind},
		functions: []function{{
			name: "t:caption", chains: true, help: "Shows a caption below the screen, from here on.",
			params: []param{opt("text", textKind, "Without it, the caption goes.")},
			run:    func(c *call) error { c.noteForVideo(c.ctx, c.t, video.NoteCaption, c.text("text")); return nil },
		}, {
			name: "t:unrecorded", chains: true, help: "Calls a function, and leaves what happens meanwhile out of the video.",
			params: []param{arg("fn", functionKind("fun(t: sk.Terminal)"), "")},
			run: func(c *call) error {
				c.noteForVideo(c.ctx, c.t, video.NoteHide, "")
				defer c.noteForVideo(c.ctx, c.t, video.NoteShow, "")
				c.L.Push(get[*lua.LFunction](&c.values, "fn"))
				c.L.Push(c.L.Get(1))
				c.L.Call(1, 0)
				return nil
			},
		}},
	}
}

func themeOption() param {
	return opt("theme", themeKind, `The colours that the program is told of, and that pictures have; "dark".`)
}

func pictureOptions() []param {
	return []param{
		opt("theme", themeKind, "In place of the terminal's."),
		opt("font", textKind, "A .ttf or .otf file, or an installed family. What it lacks comes from DejaVu Sans Mono, and then from other installed fonts."),
		opt("font_size", rangeKind(4, 200), "In pixels; 16.6, at which a cell is 10 by 19."),
		opt("scale", rangeKind(0.25, 8), "Multiplies every size; 1. Use 2 for dense displays."),
		opt("padding", integerKind(0, 1000), "Pixels around the screen; 8."),
		opt("window", flagKind, "Draw a frame with a title bar."),
	}
}

// picture reads pictureOptions.
func (a *API) picture(v *values) render.Options {
	o := render.Options{Theme: get[*vt.Theme](v, "theme"), Font: v.text("font"), FontSize: get[float64](v, "font_size"),
		Scale: get[float64](v, "scale"), Padding: v.integer("padding"), Window: v.flag("window")}
	if v.has("padding") && o.Padding == 0 {
		o.Padding = term.None
	}
	if render.IsFontFile(o.Font) {
		o.Font = a.state.Resolve(o.Font)
	}
	return o
}

func rangeKind(least, most float64) *kind {
	return &kind{typ: "number", want: fmt.Sprintf("a number from %g to %g", least, most), decode: func(_ *API, v lua.LValue) (any, error) {
		if n := number(v); n >= least && n <= most {
			return n, nil
		}
		return nil, nil
	}}
}

func videoFields() []param {
	return append([]param{
		arg("path", pathKind, "It ends in .gif or .svg, or with ffmpeg installed in .mp4 or .webm."),
		opt("typing", delayKind, "Seconds for each typed character; 0.05."),
		opt("pause", delayKind, "Seconds for which a step's result is held; 1."),
		opt("idle", rangeKind(0, math.Inf(1)), "Seconds that a silence lasts at most; 2. A step whose output goes on is sped up to three times this."),
		opt("keys", flagKind, "Show the keys that are pressed, below the screen."),
	}, pictureOptions()...)
}

var videoOrPathKind = &kind{typ: "string|sk.Video", want: "a path, or a table with a path", decode: func(a *API, v lua.LValue) (any, error) {
	if path, _ := pathKind.decode(a, v); path != nil {
		return video.Options{Path: path.(string)}, nil
	}
	return videoKind.decode(a, v)
}}

// videoKind gives a video.Options.
var videoKind = &kind{typ: "sk.Video", want: "a table with a path", fields: videoFields, help: "How a video is made.",
	decode: func(a *API, v lua.LValue) (any, error) {
		f, err := a.readFields(v, videoFields())
		if f == nil || err != nil {
			return nil, err
		}
		o := video.Options{Path: f.text("path"), Keys: f.flag("keys"), Picture: a.picture(f)}
		o.Typing, o.Pause, o.Idle = f.duration("typing"), f.duration("pause"), video.Seconds(get[float64](f, "idle"))
		for name, d := range map[string]*time.Duration{"typing": &o.Typing, "pause": &o.Pause, "idle": &o.Idle} {
			if *d = cmp.Or(*d, term.None); !f.has(name) {
				*d = 0
			}
		}
		return o, nil
	}}

// themeKind gives a *vt.Theme.
var themeKind = &kind{typ: "sk.Theme", alias: "string|sk.Colors", want: "a theme's name, a file, or a table of colours",
	help: "The name of a bundled theme, such as \"dark\", \"light\" or \"dracula\", the path of a Ghostty theme file, or a table of colours.",
	decode: func(a *API, v lua.LValue) (any, error) {
		name, ok := v.(lua.LString)
		if !ok {
			return colorsKind.decode(a, v)
		}
		if a.cfg.Sandbox && theme.Named(string(name)) == nil {
			return nil, fmt.Errorf("the sandbox reads no theme files: %w", unknown("theme", string(name), theme.Names()))
		}
		return theme.Load(string(name), a.state.Resolve(string(name)))
	}}

func colorFields() []param {
	color := parsedKind("string", theme.ParseColor)
	fields := []param{
		opt("background", color, ""), opt("foreground", color, ""), opt("cursor", color, "By default the colour of the text under it."),
		opt("palette", listKind[vt.Color](color), "Up to 256 colours, from index 0."),
	}
	for i := range uint8(16) {
		fields = append(fields, opt(vt.Palette(i).Name(), color, ""))
	}
	return fields
}

var colorsKind = &kind{typ: "sk.Colors", want: "a table of colours", fields: colorFields,
	help: "A theme of your own. Each colour is `\"#rrggbb\"`. The rest are those of `light` if the background is light, and else of `dark`.",
	decode: func(a *API, v lua.LValue) (any, error) {
		f, err := a.readFields(v, colorFields())
		if f == nil || err != nil {
			return nil, err
		}
		t := &vt.Theme{Bg: get[vt.Color](f, "background"), Fg: get[vt.Color](f, "foreground"), Cursor: get[vt.Color](f, "cursor")}
		if palette := get[[]vt.Color](f, "palette"); copy(t.Palette[:], palette) < len(palette) {
			return nil, errors.New("a palette has at most 256 colours")
		}
		for i := range uint8(16) {
			t.Palette[i] = cmp.Or(get[vt.Color](f, vt.Palette(i).Name()), t.Palette[i])
		}
		return theme.Complete(t), nil
	}}

// RecordVideo adds a video to the options of a terminal. Give the terminal to the function that it returns,
// and to Adopt. The video is written when the API closes the terminal, and again if there are more secrets by the end.
func (a *API) RecordVideo(terminal *term.Options, o video.Options) (started func(*term.Terminal), err error) {
	recorder, err := video.Record(terminal, o)
	if err != nil {
		return nil, err
	}
	return func(t *term.Terminal) { a.videos.Store(t, recorder) }, nil
}

// video is RecordVideo for the call's option, if that is set.
func (c *call) video(terminal *term.Options) (started func(*term.Terminal), err error) {
	if !c.has("video") {
		return func(*term.Terminal) {}, nil
	}
	if started, err = c.RecordVideo(terminal, get[video.Options](&c.values, "video")); err != nil {
		return nil, usagef("%s: video: %w", c.fn.name, err)
	}
	return started, nil
}

// awaitFrame lets a terminal with a video finish drawing, and returns the recorder, or nil.
func (a *API) awaitFrame(ctx context.Context, t *term.Terminal) *video.Recorder {
	recorder, ok := a.videos.Load(t)
	if !ok {
		return nil
	}
	// A program that is still busy is shown as it is.
	_, _, _ = t.WithoutHandlers().Settle(ctx, term.SettleOptions{Timeout: lastFrameWait})
	return recorder.(*video.Recorder)
}

func (a *API) noteForVideo(ctx context.Context, t *term.Terminal, action, text string) {
	if _, ok := a.videos.Load(t); ok {
		a.state.Blocking(func() { a.awaitFrame(ctx, t) })
	}
	t.Note(action, text)
}

// stopVideos comes before the terminals are closed, and the function that it returns after.
func (a *API) stopVideos(terminals []*term.Terminal) (save func() error) {
	recorders := make([]*video.Recorder, len(terminals))
	var group sync.WaitGroup
	for i, t := range terminals {
		if _, ok := a.videos.Load(t); ok {
			group.Go(func() {
				if recorder := a.awaitFrame(context.Background(), t); a.videos.CompareAndDelete(t, recorder) {
					recorder.Stop()
					recorders[i] = recorder
				}
			})
		}
	}
	group.Wait()
	return func() (err error) {
		for _, recorder := range slices.DeleteFunc(recorders, func(r *video.Recorder) bool { return r == nil }) {
			known := a.secrets.Len()
			err = errors.Join(err, recorder.Save(context.Background()))
			a.atEnd(func() error {
				if a.secrets.Len() == known {
					return nil
				}
				return recorder.Save(context.Background())
			})
		}
		return err
	}
}
