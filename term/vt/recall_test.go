package vt

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// recallAtOnce makes e remember from its next control sequence on.
func recallAtOnce(e Emulator) {
	if n, ok := e.(*native); ok && n.recall.entries == nil {
		n.recall.seen = recallAfter - 1
	}
}

// Fed a byte at a time, an emulator never sees a whole sequence, and so recalls none.
func TestRecallChangesNothing(t *testing.T) {
	forms := strings.Split("[m|[0m|[1m|[31m|[1;31m|[7m|[27m|[44m|[4:3m|[58;5;9m|[59m|[38;5;200m|[38;5;201m|"+
		"[38;2;1;2;3m|[38;2;1;2;4m|[48;2;100;10;10m|[48;2;100;100;10m|[48;2;100;100;100m|[48;2;100;100;101m|"+
		"[>4;2m|[?4m|[3\n2m|[3\xb2m|[32\xed|[1 m|[31M|[K|[1\"q|[0\"q|7|8|[!p|]8;;a\a|]8;;b\a|]8;;\a", "|")
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		config := Config{Cols: 40, Rows: 50}
		recalling, reading := newNative(config), newNative(config)
		for range 6 {
			var data []byte
			for range 500 {
				data = append(data, "\x1b"+forms[rng.IntN(len(forms))]+"x"...)
			}
			recallAtOnce(recalling)
			if rng.IntN(3) == 0 {
				recalling.sweepAt = recalling.tab.weight + rng.IntN(20)*penWeight
			}
			recalling.Feed(data)
			for b := range slices.Chunk(data, 1) {
				reading.Feed(b)
			}
			mustHold(t, recalling)
			if got, want := dumpAll(recalling), dumpAll(reading); got != want {
				t.Fatalf("with seed %d, recalling gives\n%s\nand reading\n%s", seed, got, want)
			}
		}
	}
}
