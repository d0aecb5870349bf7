package vt

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// interlude separates the parts of a fuzz input. After each comes a resize or a Mark.
const interlude = 0xfe

// exercise feeds data whole to one emulator and in pieces to another, and
// checks that they agree, that the invariants hold and that frozen screens stay as they were.
func exercise(t *testing.T, engine string, seed uint64, data []byte) {
	rng := rand.New(rand.NewPCG(seed, 0))
	config := Config{Engine: engine, Cols: 1 + rng.IntN(20), Rows: 1 + rng.IntN(6), Scrollback: rng.IntN(3) * 5}
	whole, split := mustNew(t, config), mustNew(t, config)
	frozen := map[*Screen]string{}
	for part := range bytes.SplitSeq(data, []byte{interlude}) {
		recallAtOnce(whole)
		whole.Feed(part)
		feedInPieces(split, part, rng)
		cols, rows, action := 1+rng.IntN(20), 1+rng.IntN(6), rng.IntN(4)
		var dumps [2]string
		for i, e := range [...]Emulator{whole, split} {
			dumps[i] = dumpAll(e)
			mustHold(t, e)
			frozen[e.Screen()] = dump(e.Screen())
			switch action {
			case 0:
				e.Mark()
			case 1:
				mustResize(t, e, e.Screen().Cols, rows)
			default:
				mustResize(t, e, cols, rows)
			}
			if n, ok := e.(*native); ok && i == 1 {
				n.rebuildTables() // which must make no difference
			}
			mustHold(t, e)
		}
		if dumps[0] != dumps[1] {
			t.Fatalf("after %q, whole:\n%s\nin pieces:\n%s", part, dumps[0], dumps[1])
		}
	}
	for s, was := range frozen {
		if dump(s) != was {
			t.Fatal("a frozen screen changed")
		}
	}
}

func mustNew(t testing.TB, c Config) Emulator {
	t.Helper()
	e, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func mustResize(t testing.TB, e Emulator, cols, rows int) {
	t.Helper()
	if err := e.Resize(cols, rows); err != nil {
		t.Fatal(err)
	}
}

func mustHold(t testing.TB, e Emulator) {
	t.Helper()
	var err error
	if n, ok := e.(*native); ok {
		err = n.check()
	} else {
		err = checkScreen(e.Screen())
	}
	if err != nil {
		t.Fatal(err)
	}
}

// sequenceMix returns text, controls and sequences at random. In the forms, ^ is ESC and % a small number.
func sequenceMix(rng *rand.Rand, n int) []byte {
	forms := strings.Split("a|hello |a long stretch of text|終|端末|é|\u0301|❤|\ufe0f|\u200d|👩|🇩|🇪|ᄀ|가|\u0600|ि|\xe2\x94|\xff|\xfe|\xfe|"+
		"\r|\n|\r\n|\b|\t|\a|\x0e|\x0f|\x18|\x7f|^|^[|^7|^8|^6|^9|^D|^E|^H|^M|^N|^c|^#8|^(0|^)0|^(B|^*A|"+
		"^[%A|^[%B|^[%C|^[%D|^[%E|^[%F|^[%G|^[%;%H|^[%I|^[%J|^[%K|^[?%J|^[?%K|^[%L|^[%M|^[%P|^[%S|^[%T|^[%X|^[%Z|^[%@|^[-%@|^[-%P|"+
		"^[%a|^[%b|^[%d|^[%e|^[%g|^[%;%r|^[%;%s|^[u|^[% @|^[% A|^[%'}|^[%'~|^[%\"q|^[!p|^[4h|^[4l|^[20h|^[6n|^[c|^[?%$p|"+
		"^[m|^[%m|^[4%m|^[3%m|^[4:%m|^[38;5;%m|^[58:2::%:%:%m|^[48;2;%;%m|^[>%u|^[<u|^[22t|^[23t|^[?%s|^[?%r|"+
		"^[?6h|^[?6l|^[?7h|^[?7l|^[?45h|^[?1045h|^[?69h|^[?69h^[%;%s|^[?69l|^[?47h|^[?47l|^[?1047l|^[?1049h|^[?1049l|"+
		"^[?2026h|^[?2026l|^[?2027h|^[?2027h|^[?2027l|^]8;;link%\a|^]8;;^\\|^]2;title%\a|^]133;D;%\a|^]4;%;?\a|^P$qm^\\|^_x^\\", "|")
	var b []byte
	for range n {
		for _, c := range []byte(forms[rng.IntN(len(forms))]) {
			switch c {
			case '^':
				b = append(b, esc)
			case '%':
				b = fmt.Append(b, rng.IntN(1+rng.IntN(16)))
			default:
				b = append(b, c)
			}
		}
	}
	return b
}

func TestSequenceMixes(t *testing.T) {
	for engine, runs := range map[string]uint64{"native": 400, "vt10x": 60} {
		for seed := range runs {
			t.Run(fmt.Sprint(engine, seed), func(t *testing.T) {
				exercise(t, engine, seed, sequenceMix(rand.New(rand.NewPCG(seed, 1)), 400))
			})
		}
	}
}

func fuzzEngine(f *testing.F, engine string) {
	for seed := range uint64(20) {
		f.Add(seed, sequenceMix(rand.New(rand.NewPCG(seed, 2)), 100))
	}
	f.Fuzz(func(t *testing.T, seed uint64, data []byte) { exercise(t, engine, seed, data) })
}

func FuzzNative(f *testing.F) { fuzzEngine(f, "native") }

func FuzzVT10x(f *testing.F) { fuzzEngine(f, "vt10x") }
