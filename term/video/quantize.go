package video

import (
	"cmp"
	"math"
	"slices"
)

// quantize returns at most limit colours, and the entry that stands for each of those given. If there
// are more, it keeps halving the group with the largest error, so a colour that covers much stays exact.
func quantize(colors []uint32, counts []int, limit int) (palette []uint32, entries []uint8) {
	entries = make([]uint8, len(colors))
	if len(colors) <= limit {
		for i := range entries {
			entries[i] = uint8(i)
		}
		return colors, entries
	}
	all := make([]swatch, len(colors))
	for i, c := range colors {
		all[i] = swatch{[3]float64{float64(c >> 16), float64(c >> 8 & 0xff), float64(c & 0xff)}, float64(counts[i]), i}
	}
	groups := []group{newGroup(all)}
	for len(groups) < limit {
		worst := 0
		for i := range groups {
			if groups[i].error > groups[worst].error {
				worst = i
			}
		}
		low, high := groups[worst].halves()
		groups[worst], groups = newGroup(low), append(groups, newGroup(high))
	}
	for i, g := range groups {
		color := g.mean
		if most := slices.MaxFunc(g.swatches, func(a, b swatch) int { return cmp.Compare(a.count, b.count) }); 2*most.count > g.count {
			color = most.rgb
		}
		palette = append(palette, uint32(math.Round(color[0]))<<16|uint32(math.Round(color[1]))<<8|uint32(math.Round(color[2])))
		for _, s := range g.swatches {
			entries[s.index] = uint8(i)
		}
	}
	return palette, entries
}

type swatch struct {
	rgb   [3]float64
	count float64
	index int
}

// A group is colours that share an entry.
type group struct {
	swatches []swatch
	count    float64
	mean     [3]float64
	widest   int     // the channel in which they differ most
	error    float64 // the sum of squared differences in it
}

func newGroup(swatches []swatch) group {
	g := group{swatches: swatches}
	for _, s := range swatches {
		g.count += s.count
	}
	for channel := range g.mean {
		var sum, spread float64
		for _, s := range swatches {
			sum += s.rgb[channel] * s.count
		}
		g.mean[channel] = sum / g.count
		for _, s := range swatches {
			d := s.rgb[channel] - g.mean[channel]
			spread += float64(d * d * s.count) // the conversion keeps processors from fusing it, and so from differing
		}
		if spread > g.error {
			g.widest, g.error = channel, spread
		}
	}
	return g
}

// halves splits a group of two colours or more at its mean.
func (g group) halves() (low, high []swatch) {
	n := 0
	for i, s := range g.swatches {
		if s.rgb[g.widest] < g.mean[g.widest] {
			g.swatches[i], g.swatches[n] = g.swatches[n], s
			n++
		}
	}
	return g.swatches[:n], g.swatches[n:]
}
