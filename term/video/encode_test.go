package video

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/vt"
)

// played encodes frames, and returns what image/gif then shows after each of its own.
func played(t rapid.TB, picture *render.Picture, frames []render.Frame, each time.Duration) (shown []*image.RGBA, decoded *gif.GIF) {
	var file bytes.Buffer
	g, err := newGIF(&file, picture)
	for i := 0; err == nil && i < len(frames); i++ {
		err = g.Add(frames[i], each)
	}
	if err != nil || g.Close() != nil {
		t.Fatal(err)
	}
	if decoded, err = gif.DecodeAll(&file); err != nil {
		t.Fatal(err)
	}
	view := image.NewRGBA(image.Rectangle{Max: picture.Size()})
	for _, frame := range decoded.Image {
		draw.Draw(view, frame.Rect, frame, frame.Rect.Min, draw.Over)
		shown = append(shown, &image.RGBA{Pix: slices.Clone(view.Pix), Stride: view.Stride, Rect: view.Rect})
	}
	return shown, decoded
}

// distance compares a picture with a frame that is drawn afresh, and returns the mean and the most by which a channel differs.
func distance(picture *render.Picture, f render.Frame, got *image.RGBA) (mean float64, most int) {
	canvas, _ := picture.NewCanvas()
	canvas.Draw(f)
	for at, want := range canvas.Pix {
		for i, channel := range []uint8{uint8(want >> 16), uint8(want >> 8), uint8(want), 255 * uint8(1-want>>24)} {
			d := int(got.Pix[4*at+i]) - int(channel)
			mean, most = mean+float64(max(d, -d))/float64(3*len(canvas.Pix)), max(most, d, -d)
		}
	}
	return mean, most
}

func TestAGIFEndsAsItsLastFrameLooks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := render.Options{Window: rapid.Bool().Draw(t, "window"), Scale: rapid.SampledFrom([]float64{1, 0.75}).Draw(t, "scale"), Padding: rapid.IntRange(-1, 1).Draw(t, "padding")}
		picture, _ := render.NewPicture(8, 4, 0, o)
		emu, _ := vt.New(vt.Config{Cols: 8, Rows: 4})
		var frames []render.Frame
		pieces := []string{"a", "Å", "gj", "│", "\r\n", "\x1b[H", "\x1b[2J", "\x1b[31m", "\x1b[44;3m", "\x1b[m", "\x1b[?25l", "\x1b]11;#fff\a", "resize"}
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 12).Draw(t, "output") {
			if emu.Feed([]byte(piece)); piece == "resize" {
				_ = emu.Resize(5, 2)
			}
			frames = append(frames, render.Frame{Screen: emu.Screen()})
		}
		shown, decoded := played(t, picture, frames, 25*ms)
		if _, most := distance(picture, frames[len(frames)-1], shown[len(shown)-1]); most != 0 {
			t.Fatalf("a channel is off by %d", most)
		}
		total := 0
		for _, delay := range decoded.Delay {
			total += 10 * delay
		}
		if off := total - 25*len(frames); off < -5 || off > 5 {
			t.Fatalf("the delays are %v", decoded.Delay)
		}
	})
}

func TestAGIFStoresOnlyWhatChanged(t *testing.T) {
	picture, _ := render.NewPicture(80, 24, 0, render.Options{})
	one, two := render.Frame{Screen: screenOf(80, 24, "hello")}, render.Frame{Screen: screenOf(80, 24, "hellp")}
	_, decoded := played(t, picture, []render.Frame{one, one, two}, time.Second)
	if size := decoded.Image[1].Rect.Size(); size.X > 12 || size.Y > 20 || !slices.Equal(decoded.Delay, []int{200, 100}) {
		t.Errorf("the second frame is %v, and the delays are %v", size, decoded.Delay)
	}
}

func TestTrueColoursAreKeptWell(t *testing.T) {
	picture, _ := render.NewPicture(60, 20, 0, render.Options{})
	frame := render.Frame{Screen: screenOf(60, 20, gradient(60, 10))}
	shown, _ := played(t, picture, []render.Frame{frame}, time.Second)
	if mean, _ := distance(picture, frame, shown[0]); mean > 4 {
		t.Errorf("a channel is off by %.1f on average", mean)
	}
	if got := shown[0].RGBAAt(2, 2); got.R != 0x16 || got.G != 0x18 || got.B != 0x1d {
		t.Errorf("the background became %v", got)
	}
}

func TestTextStaysTextInAnSVG(t *testing.T) {
	const markup = `<script>&"]]>`
	k := newTake(t, 40, 3, Options{Path: t.TempDir() + "/out.svg", Keys: true, Picture: render.Options{Window: true}})
	k.play("\x1b]2;1"+markup+"\a\x1b]8;;javascript:x\a2"+markup, noted(NoteCaption, "3"+markup+"\x1b[5m"), pressed("<"))
	must(t, k.Save(t.Context()))
	file, err := os.ReadFile(k.options.Path)
	must(t, err)
	text := ""
	for decoder := xml.NewDecoder(bytes.NewReader(file)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		switch token := token.(type) {
		case xml.CharData:
			text += string(token)
		case xml.StartElement:
			if !slices.Contains(strings.Fields("svg defs g use set animate rect text path"), token.Name.Local) {
				t.Errorf("there is a <%s>", token.Name.Local)
			}
		}
	}
	for _, want := range []string{"1" + markup, "2" + markup, "3" + markup} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %q", want, text)
		}
	}
}

func TestFFmpeg(t *testing.T) {
	termtest.Need(t, "ffmpeg")
	for _, name := range []string{"out.mp4", "-o ut.webm"} {
		k := newTake(t, 21, 3, Options{Path: t.TempDir() + "/" + name})
		must(t, k.play("a", pressed("b"), "b").Save(t.Context()))
		out, err := exec.Command(termtest.Need(t, "ffprobe"), "-v", "error", "-show_entries", "format=duration:stream=width,height", "-of", "csv=p=0", k.options.Path).Output()
		if got := strings.Join(strings.Fields(string(out)), " "); got != "226,74 3.000000" {
			t.Errorf("%s is %q (%v)", name, got, err)
		}
	}
}

// writeCast writes a cast of a build that prints ten lines a second.
func writeCast(t testing.TB, length time.Duration) string {
	file, err := os.Create(t.TempDir() + "/build.cast")
	must(t, err)
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, `{"version":3,"term":{"cols":100,"rows":30}}`)
	for i := range int(length / (100 * ms)) {
		end := `\r`
		if i%50 == 0 {
			end = `\r\n`
		}
		fmt.Fprintf(out, `[0.1,"o","\u001b[32mCompiling\u001b[m unit %d of many%s"]`+"\n", i, end)
	}
	must(t, out.Flush())
	must(t, file.Close())
	return file.Name()
}

func TestACastKeepsItsPace(t *testing.T) {
	dir := t.TempDir()
	cast := `{"version":2,"width":5,"height":1,"idle_time_limit":1}
[7,"o","a"]
[7.5,"o","b"]
[7.501,"o","c"]
[7.6,"i","x"]
[60,"r","9x2"]
[60.001,"o","d"]`
	must(t, os.WriteFile(dir+"/in.cast", []byte(cast), 0o600))
	must(t, Render(t.Context(), dir+"/in.cast", Options{Path: dir + "/out.gif"}, nil))
	file, err := os.ReadFile(dir + "/out.gif")
	must(t, err)
	decoded, err := gif.DecodeAll(bytes.NewReader(file))
	must(t, err)
	if !slices.Equal(decoded.Delay, []int{50, 100, 200}) || decoded.Config.Width != 106 {
		t.Errorf("the delays are %v, and the width %d", decoded.Delay, decoded.Config.Width)
	}
}

// BenchmarkLongCast also reports the most live memory, which must not follow the length.
func BenchmarkLongCast(b *testing.B) {
	for _, format := range []string{"gif", "svg"} {
		for _, length := range []time.Duration{6 * time.Minute, time.Hour} {
			b.Run(fmt.Sprint(format, "/", length), func(b *testing.B) {
				cast, most := writeCast(b, length), uint64(0)
				for b.Loop() {
					next := 0.0
					must(b, Render(b.Context(), cast, Options{Path: b.TempDir() + "/out." + format}, func(done float64) {
						if done >= next {
							var stats runtime.MemStats
							runtime.GC()
							runtime.ReadMemStats(&stats)
							most, next = max(most, stats.HeapAlloc), next+0.1
						}
					}))
				}
				b.ReportMetric(float64(most)/1e6, "MB-live")
			})
		}
	}
}
