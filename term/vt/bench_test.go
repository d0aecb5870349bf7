package vt

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hinshun/vt10x"

	"github.com/skhost/skhost/term/vt/workload"
)

// ptyRead is the most that one read of a pty gives.
const ptyRead = 4096

func BenchmarkFeed(b *testing.B) {
	for _, kind := range workload.Kinds() {
		data := kind.Generate(1, 4<<20)
		run := func(name string, feed func([]byte)) {
			b.Run(kind.Name+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				for b.Loop() {
					for p := range slices.Chunk(data, ptyRead) {
						feed(p)
					}
				}
			})
		}
		run("native", newNative(Config{Cols: 120, Rows: 40, Scrollback: 10000}).Feed)
		run("native-300x100", newNative(Config{Cols: 300, Rows: 100, Scrollback: 10000}).Feed)
		// The library itself, so that the adapter's cost does not flatter the ratio.
		library := vt10x.New(vt10x.WithSize(120, 40))
		run("vt10x", func(p []byte) { _, _ = library.Write(p) })
	}
}

func fullScreen(cols, rows int) *native {
	e := newNative(Config{Cols: cols, Rows: rows})
	e.Feed(bytes.Repeat([]byte(fmt.Sprintf("\r\n%0*d", cols, 0)), rows))
	return e
}

// BenchmarkFreeze freezes a full screen on which every row has changed.
func BenchmarkFreeze(b *testing.B) {
	for _, size := range [][2]int{{80, 24}, {300, 100}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			e := fullScreen(size[0], size[1])
			touch := []byte("\x1b[Hx" + strings.Repeat("\r\nx", size[1]-1))
			b.ReportAllocs()
			for b.Loop() {
				e.Feed(touch)
				e.Screen()
			}
		})
	}
}

func BenchmarkFlatten(b *testing.B) {
	s := fullScreen(80, 24).Screen()
	b.ReportAllocs()
	for b.Loop() {
		s.Flatten(Region{})
	}
}

func BenchmarkReflow(b *testing.B) {
	for _, kind := range workload.Kinds()[:3] {
		b.Run(kind.Name, func(b *testing.B) {
			e := newNative(Config{Cols: 120, Rows: 40, Scrollback: 10000})
			e.Feed(kind.Generate(1, 4<<20))
			for b.Loop() {
				_ = e.Resize(200-e.cols, 40)
			}
		})
	}
}

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		_, _ = New(Config{Cols: 80, Rows: 24, Scrollback: 10000})
	}
}
