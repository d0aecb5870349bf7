package video

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/lzw"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/skhost/skhost/term/render"
)

const (
	gifTick = 10 * time.Millisecond
	// shortestDelay is in ticks. Browsers play a shorter one as ten.
	shortestDelay = 2
	// shortestSkip is how many unchanged pixels in a row are worth making transparent. Fewer only break up what would compress.
	shortestSkip = 40
)

// A gifWriter stores the rectangle that changed in each frame, with a palette of its own. image/gif
// would need every frame in memory, so this writes the blocks, around compress/lzw.
type gifWriter struct {
	out     *bufio.Writer
	canvas  *render.Canvas
	shown   []uint32      // the canvas as of the last frame
	pending bytes.Buffer  // that frame, which waits for its delay
	ahead   time.Duration // the time not yet written as a delay

	numbers []int32
	indexes []byte
	packed  bytes.Buffer
	lzw     lzw.Writer
}

func newGIF(w io.Writer, picture *render.Picture) (*gifWriter, error) {
	if size := picture.Size(); max(size.X, size.Y) > math.MaxUint16 {
		return nil, fmt.Errorf("a picture of %dx%d pixels is too large for a GIF", size.X, size.Y)
	}
	canvas, err := picture.NewCanvas()
	if err != nil {
		return nil, err
	}
	g := &gifWriter{out: bufio.NewWriter(w), canvas: canvas, shown: slices.Repeat([]uint32{render.Clear}, len(canvas.Pix))}
	const noGlobalPalette, loop = "\x70\x00\x00", "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	_, err = g.out.Write(append(words([]byte("GIF89a"), canvas.Bounds.Dx(), canvas.Bounds.Dy()), noGlobalPalette+loop...))
	return g, err
}

func words(b []byte, numbers ...int) []byte {
	for _, n := range numbers {
		b = binary.LittleEndian.AppendUint16(b, uint16(n))
	}
	return b
}

func (g *gifWriter) Add(f render.Frame, d time.Duration) (err error) {
	if changed := g.changed(g.canvas.Draw(f)); !changed.Empty() {
		err = g.flush()
		g.encode(changed)
	}
	g.ahead += d
	return err
}

// changed returns the smallest rectangle that holds all the pixels that differ.
func (g *gifWriter) changed(bands []image.Rectangle) (r image.Rectangle) {
	width := g.canvas.Bounds.Dx()
	for _, band := range bands {
		for y := band.Min.Y; y < band.Max.Y; y++ {
			now, was := g.canvas.Pix[y*width:][:width], g.shown[y*width:][:width]
			first, end := 0, width
			for first < end && now[first] == was[first] {
				first++
			}
			for first < end && now[end-1] == was[end-1] {
				end--
			}
			r = r.Union(image.Rect(first, y, end, y+1))
		}
	}
	return r
}

// number fills g.numbers with the colour of each pixel in r, and returns the colours and their counts. The first is transparent.
func (g *gifWriter) number(r image.Rectangle) (colors []uint32, counts []int) {
	var index render.ColorIndex
	index.Of(render.Clear)
	g.numbers, counts = slices.Grow(g.numbers[:0], r.Dx()*r.Dy())[:r.Dx()*r.Dy()], []int{0}
	clear(g.numbers)
	for y := range r.Dy() {
		start := (r.Min.Y+y)*g.canvas.Bounds.Dx() + r.Min.X
		now, was, numbers := g.canvas.Pix[start:][:r.Dx()], g.shown[start:][:r.Dx()], g.numbers[y*r.Dx():]
		for x := 0; x < len(now); {
			end := x
			for end < len(now) && now[end] == was[end] {
				end++
			}
			if x == 0 && end > 0 || end == len(now) || end-x >= shortestSkip {
				x = end
			}
			for end < len(now) && now[end] != was[end] {
				end++
			}
			for ; x < end; x++ {
				if numbers[x] = index.Of(now[x]); int(numbers[x]) == len(counts) {
					counts = append(counts, 0)
				}
				counts[numbers[x]]++
			}
		}
		copy(was, now)
	}
	return index.Colors, counts
}

func (g *gifWriter) encode(r image.Rectangle) {
	colors, counts := g.number(r)
	palette, entries := quantize(colors[1:], counts[1:], 255)
	g.indexes = slices.Grow(g.indexes[:0], len(g.numbers))[:len(g.numbers)]
	for i, n := range g.numbers {
		if g.indexes[i] = 0; n > 0 {
			g.indexes[i] = entries[n-1] + 1
		}
	}
	depth := max(bits.Len(uint(len(palette))), 2)
	g.pending.Write(append(words([]byte{0x2c}, r.Min.X, r.Min.Y, r.Dx(), r.Dy()), 0x80|byte(depth-1)))
	table := make([]byte, 3<<depth)
	for i, c := range palette {
		table[3*i+3], table[3*i+4], table[3*i+5] = byte(c>>16), byte(c>>8), byte(c)
	}
	g.pending.Write(append(table, byte(depth)))
	g.packed.Reset()
	g.lzw.Reset(&g.packed, lzw.LSB, depth)
	_, _ = g.lzw.Write(g.indexes) // the indexes fit the depth, and a buffer takes all
	_ = g.lzw.Close()
	for block := range slices.Chunk(g.packed.Bytes(), 255) {
		g.pending.WriteByte(byte(len(block)))
		g.pending.Write(block)
	}
	g.pending.WriteByte(0)
}

// flush writes the pending frame. What rounding takes from its delay goes to the next.
func (g *gifWriter) flush() error {
	if g.pending.Len() == 0 {
		return nil
	}
	delay := min(max(g.ahead.Round(gifTick)/gifTick, shortestDelay), math.MaxUint16)
	g.ahead = min(g.ahead-delay*gifTick, gifTick)
	const keepBelow, transparent = 1 << 2, 1
	_, err := g.out.Write(slices.Concat(words([]byte{0x21, 0xf9, 4, keepBelow | transparent}, int(delay)), []byte{0, 0}, g.pending.Bytes()))
	g.pending.Reset()
	return err
}

func (g *gifWriter) Close() error {
	const trailer = 0x3b
	return cmp.Or(g.flush(), g.out.WriteByte(trailer), g.out.Flush())
}
