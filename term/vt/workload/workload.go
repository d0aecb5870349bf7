// Package workload generates terminal output for benchmarks. The same seed and
// size always give the same bytes.
package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// The screen that the TUI workload draws on.
const (
	Cols = 120
	Rows = 40
)

// Kind is a sort of output.
type Kind struct {
	Name  string
	write func(*generator)
}

// Kinds returns the workloads: "plain" log lines, "coloured" tool output,
// "unicode" text in several scripts, and "tui" redraws of a full-screen program.
func Kinds() []Kind {
	return []Kind{
		{"plain", (*generator).plain},
		{"coloured", (*generator).coloured},
		{"unicode", (*generator).unicode},
		{"tui", (*generator).frame},
	}
}

// Generate returns whole lines or frames that make at least size bytes. Lines
// end in CR LF, as a pty delivers them. No mode or style is left set.
func (k Kind) Generate(seed uint64, size int) []byte {
	g := &generator{
		rng:   rand.New(rand.NewPCG(seed, 0)),
		out:   make([]byte, 0, size+Cols*Rows*8),
		words: strings.Fields(english),
	}
	for script := range strings.SplitSeq(scripts, "\n") {
		g.scripts = append(g.scripts, strings.Fields(script))
	}
	for len(g.out) < size {
		k.write(g)
	}
	return g.out
}

const english = `the a of to in is for with from request response server client connection
buffer module package building compiled warning error failed passed retry timeout cache index
worker queue started finished src/main.go internal/http/router.go config.yaml /var/lib/data
status=200 bytes=4096 id=7f3a9c (1.2s) => func return if else nil true false configuration`

const scripts = `終端 画面 入力 出力 接続しました ファイルを開く 設定 エラー 世界 测试通过 正在编译 服务器
터미널 화면 입력 연결되었습니다 파일 설정 오류
терминал экран ввод соединение установлено файл ошибка σύνδεση οθόνη αρχείο
café naïve größe señor déjà Ångström résumé ` + "cafe\u0301 Vie\u0323\u0302t" + ` przejście
├── └── │ ───────── → ✓ ✗ … ▁▂▃▅▇ ⠋ 🚀 ✅ 📦 🎉 done build ` + "❤\ufe0f 👩\u200d💻"

type generator struct {
	rng     *rand.Rand
	out     []byte
	words   []string
	scripts [][]string
}

func (g *generator) add(text string) { g.out = append(g.out, text...) }

func (g *generator) addf(format string, args ...any) { g.out = fmt.Appendf(g.out, format, args...) }

func (g *generator) pick(words []string) string { return words[g.rng.IntN(len(words))] }

// lineLength is mostly under the screen's width. Some lines are empty, and some wrap.
func (g *generator) lineLength() int {
	switch g.rng.IntN(20) {
	case 0:
		return 0
	case 1:
		return Cols + g.rng.IntN(Cols)
	}
	return 20 + g.rng.IntN(90)
}

func (g *generator) plain() {
	for end := len(g.out) + g.lineLength(); len(g.out) < end; {
		g.add(g.pick(g.words))
		g.add(" ")
	}
	g.add("\r\n")
}

func (g *generator) coloured() {
	g.styledWords(g.lineLength(), "\x1b[0m")
	g.add("\r\n")
}

// styledWords writes at most width columns, with a colour on every other word or so.
func (g *generator) styledWords(width int, reset string) {
	for {
		word := g.pick(g.words)
		if width -= len(word) + 1; width < 0 {
			return
		}
		switch n := g.rng.IntN(16); {
		case n < 3:
			g.addf("\x1b[%dm%s%s ", 31+g.rng.IntN(7), word, reset)
		case n < 5:
			g.addf("\x1b[1;%dm%s%s ", 31+g.rng.IntN(7), word, reset)
		case n < 7:
			g.addf("\x1b[38;5;%dm%s%s ", g.rng.IntN(256), word, reset)
		case n < 8:
			theme := g.rng.IntN(24)
			g.addf("\x1b[38;2;%d;%d;%dm%s%s ", 255-theme*7, 90+theme*5, theme*10, word, reset)
		default:
			g.add(word)
			g.add(" ")
		}
	}
}

func (g *generator) unicode() {
	words := g.scripts[g.rng.IntN(len(g.scripts))]
	for range g.lineLength() / 7 {
		if g.rng.IntN(5) == 0 {
			g.add(g.pick(g.words))
		} else {
			g.add(g.pick(words))
		}
		g.add(" ")
	}
	g.add("\r\n")
}

// frame repaints an editor, scrolls it, or updates some gauges, and then its status line.
func (g *generator) frame() {
	g.add("\x1b[?2026h\x1b[?25l")
	switch g.rng.IntN(4) {
	case 0:
		g.addf("\x1b[H┌%s┐", strings.Repeat("─", Cols-2))
		for row := 2; row < Rows; row++ {
			g.editorRow(row)
		}
	case 1:
		g.addf("\x1b[2;%dr\x1b[%d;1H\n\n\n\x1b[r", Rows-1, Rows-1)
		for row := Rows - 3; row < Rows; row++ {
			g.editorRow(row)
		}
	default:
		for range 12 {
			bar := g.rng.IntN(20)
			g.addf("\x1b[%d;%dH\x1b[32m%-20s\x1b[1;37m%3d%%\x1b[m", 2+g.rng.IntN(Rows-2), Cols-26, strings.Repeat("|", bar), 5*bar)
		}
	}
	row, col := 2+g.rng.IntN(Rows-2), 8+g.rng.IntN(60)
	g.addf("\x1b[%d;1H\x1b[30;46m %s  %d:%d\x1b[K\x1b[m", Rows, g.pick(g.words), row, col)
	g.addf("\x1b[%d;%dH\x1b[?25h\x1b[?2026l", row, col)
}

func (g *generator) editorRow(row int) {
	g.addf("\x1b[%d;1H│\x1b[38;5;242m%5d \x1b[m", row, g.rng.IntN(2000))
	g.styledWords(min(g.lineLength(), Cols-10), "\x1b[m")
	g.addf("\x1b[K\x1b[%dG│", Cols)
}
