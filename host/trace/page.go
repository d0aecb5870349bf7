package trace

import (
	"crypto/sha256"
	_ "embed" // for the page's style and script
	"encoding/base64"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/vt"
)

var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// maxPictures bounds the bytes of a page's screens, beside those of its failures.
const maxPictures = 16 << 20

// Options say what a page is of.
type Options struct {
	Title string
	// Script is the main file, whose lines failures are traced back to.
	Script string
	// Sources finds the lines that steps quote.
	Sources Sources
	// Output is what the script printed, if that was kept.
	Output string
	// Secrets are kept off the page. It must not be nil.
	Secrets *term.Secrets
}

type page struct {
	strings.Builder
	Options
	pictures []string
	byScreen map[*vt.Screen]int // places in pictures
	byText   map[string]int
	size     int
}

// markup is HTML, as opposed to text.
type markup string

// put writes a format, in which each string argument is redacted and stays text.
func (p *page) put(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(luaapi.Printable(p.Secrets.Redact(text)))
		}
	}
	fmt.Fprintf(p, format, args...)
}

func (p *page) short(text string) string { return Shorten(luaapi.Printable(p.Secrets.Redact(text))) }

func digest(source string) markup {
	sum := sha256.Sum256([]byte(source))
	return markup("'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'")
}

// Page returns the steps so far as an HTML document that loads nothing else.
func (r *Recorder) Page(o Options) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	p, steps := &page{Options: o, byScreen: map[*vt.Screen]int{}, byText: map[string]int{}}, r.kept()
	for _, s := range slices.Backward(steps) { // the end matters most
		for _, shot := range s.screens() {
			p.draw(shot.Screen, s.fatal)
		}
	}
	verdict, total := "passed", time.Duration(0)
	if len(r.failures) > 0 {
		verdict = "failed"
	}
	if last := r.latest(); last != nil {
		total = last.start + last.duration
	}
	p.put(`<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src %s; style-src %s; style-src-attr 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off"><meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>%s - skhost trace</title><style>%s</style></head><body>
<header><span class="verdict %s">%[5]s</span><h1>%[3]s</h1><span class="dim">%[6]d steps in %s</span>
<span class="keys dim"><kbd>↑</kbd><kbd>↓</kbd> step <kbd>Home</kbd><kbd>End</kbd> <kbd>f</kbd> failure</span></header>
<nav><ol role="listbox" aria-label="Steps" tabindex="0">
`, digest(pageScript), digest(pageStyle), p.short(o.Title), markup(pageStyle), markup(verdict), r.count, duration(total))
	previous := 0
	for _, s := range steps {
		if s.number > previous+1 {
			p.put(`<li class="gap dim" role="presentation">%d steps left out</li>`+"\n", s.number-previous-1)
		}
		p.step(s, total)
		previous = s.number
	}
	p.put(`</ol></nav><main><div id="detail" aria-live="polite"></div><noscript>This page needs JavaScript to show its steps.</noscript>`)
	if o.Output != "" {
		p.put(`<details><summary>Printed output</summary><pre>%s</pre></details>`, o.Output)
	}
	p.put("</main>\n")
	for i, picture := range p.pictures {
		p.put(`<template id="screen-%d">%s</template>`+"\n", i, markup(picture))
	}
	p.put("<script>%s</script></body></html>\n", markup(pageScript))
	return []byte(p.String())
}

func (s *step) screens() []Shot {
	if s.fatal && len(s.failure.Screens) > 0 {
		return s.failure.Screens
	}
	return s.shots
}

// draw makes one picture of each distinct screen, while there is room.
func (p *page) draw(screen *term.Screen, always bool) {
	if _, done := p.byScreen[screen.Screen]; done || p.size > maxPictures && !always {
		return
	}
	picture := p.Secrets.RedactScreen(screen).SVG()
	n, done := p.byText[picture]
	if !done {
		n, p.pictures, p.size = len(p.pictures), append(p.pictures, picture), p.size+len(picture)
	}
	p.byScreen[screen.Screen], p.byText[picture] = n, n
}

// step writes an item of the list, which carries what the other pane shows for it.
func (p *page) step(s *step, total time.Duration) {
	var (
		class      markup
		failure    Failure
		file, line = s.file, s.line
	)
	if s.name == "test" {
		class = "test"
	}
	if s.failure != nil {
		class, failure = "caught", s.failure.Redacted(p.Secrets)
	}
	if s.fatal {
		class = "fatal"
		file, line = failure.Within(p.Script, 0)
	}
	place, source := "", ""
	if line > 0 {
		place, source = fmt.Sprintf("%s:%d", file, line), p.short(p.Sources.Line(file, line))
	}
	args, label, took := p.short(s.args), source, duration(s.duration)
	if s.duration == 0 { // a mark, and not a call
		took = ""
	}
	if label == "" {
		label = strings.TrimSpace(s.name + " " + args)
	}
	p.put(`<li role="option" id="step-%d" class="%s"><span class="number dim">%[1]d</span><code>%[3]s</code><span class="time dim">%s</span>`,
		s.number, class, label, took)
	p.put(`<span class="bar" style="margin-left:%.1f%%;width:%.1f%%"></span>`, min(share(s.start, total), 99), share(s.duration, total))
	p.put(`<template><p class="dim"><b>Step %d</b><span>%s</span><span>at %s</span><span>%s</span></p><h2><code>%s</code></h2>`,
		s.number, place, duration(s.start), took, label)
	if source != "" && s.file != "" && s.name != check {
		p.put(`<p class="call dim"><code>%s(%s)</code></p>`, s.name, args)
	}
	message, rest, _ := strings.Cut(failure.Message, "\n")
	if s.fatal {
		p.put(`<div class="error"><strong>%s</strong>`, message)
		for _, note := range failure.Notes {
			p.put(`<p>%s</p>`, note)
		}
		p.put(`</div>`)
	} else if s.failure != nil {
		p.put(`<div class="error caught">Caught: %s</div>`, Shorten(message))
	}
	p.put(`<div class="panes">`)
	for _, shot := range s.screens() {
		p.figure(shot)
	}
	if rest = strings.TrimSpace(rest + "\n" + failure.Traceback); s.fatal && rest != "" {
		p.explanation(rest)
	}
	p.put("</div></template></li>\n")
}

func (p *page) figure(shot Shot) {
	p.put(`<figure><figcaption><b>%s</b><span>%dx%d</span><span>%s</span></figcaption>`,
		shot.Label, shot.Screen.Cols, shot.Screen.Rows, p.short(shot.Screen.Title))
	if n, ok := p.byScreen[shot.Screen.Screen]; ok {
		p.put(`<div data-screen="screen-%d"></div></figure>`, n)
	} else {
		p.put(`<p>This screen is left out, to keep the page small.</p></figure>`)
	}
}

func (p *page) explanation(text string) {
	p.put(`<pre>`)
	for line, mark := range DiffLines(text) {
		p.put(`<span class="%s">%s`+"\n</span>", map[byte]markup{'-': "want", '+': "got", '@': "dim"}[mark], line)
	}
	p.put(`</pre>`)
}

func share(part, total time.Duration) float64 {
	return 100 * float64(max(part, 0)) / float64(max(total, 1))
}

func duration(d time.Duration) markup {
	if d < time.Second {
		return markup(fmt.Sprintf("%.1f ms", d.Seconds()*1000))
	}
	return markup(fmt.Sprintf("%.2f s", d.Seconds()))
}
