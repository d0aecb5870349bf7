package video

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/skhost/skhost/term/render"
)

const framesPerSecond = 20

// An ffmpeg is that program, which is given raw frames at a steady rate.
type ffmpeg struct {
	in     io.Writer
	finish func() error
	canvas *render.Canvas
	pixels []byte
	ahead  time.Duration // the time that no frame has been written for
}

func newFFmpeg(ctx context.Context, format, path string, picture *render.Picture) (*ffmpeg, error) {
	canvas, err := picture.NewCanvas()
	if err != nil {
		return nil, err
	}
	tuning := "-preset veryfast -crf 20 -movflags +faststart"
	if format == "webm" {
		tuning = "-deadline realtime -cpu-used 8 -crf 28 -b:v 0"
	}
	// Players want yuv420p, which wants even sides.
	args := fmt.Sprintf("-v error -y -f rawvideo -pix_fmt bgr0 -s %dx%d -r %d -i - -vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p %s -fflags +bitexact -f %s",
		canvas.Bounds.Dx(), canvas.Bounds.Dy(), framesPerSecond, tuning, format)
	cmd := exec.CommandContext(ctx, "ffmpeg", append(strings.Fields(args), "file:"+path)...)
	var said bytes.Buffer
	cmd.Stderr = &said
	in, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	finish := sync.OnceValue(func() error {
		in.Close()
		if err := cmd.Wait(); err != nil {
			return fmt.Errorf("ffmpeg failed (%w): %s", err, bytes.TrimSpace(said.Bytes()))
		}
		return nil
	})
	return &ffmpeg{in: in, finish: finish, canvas: canvas, pixels: make([]byte, 4*len(canvas.Pix))}, nil
}

func (f *ffmpeg) Add(frame render.Frame, d time.Duration) error {
	width := f.canvas.Bounds.Dx()
	for _, band := range f.canvas.Draw(frame) {
		for at := band.Min.Y * width; at < band.Max.Y*width; at++ {
			binary.LittleEndian.PutUint32(f.pixels[4*at:], f.canvas.Pix[at])
		}
	}
	for f.ahead += d; f.ahead > 0; f.ahead -= time.Second / framesPerSecond {
		if _, err := f.in.Write(f.pixels); err != nil {
			if why := f.finish(); why != nil {
				return why
			}
			return err
		}
	}
	return nil
}

func (f *ffmpeg) Close() error { return f.finish() }
