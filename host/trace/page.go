package trace

import (
	"cmp"
	"crypto/sha256"
	_ "embed" // for the page's style and script
	"encoding/base64"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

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
			args[i] = html.EscapeString(p.clean(text))
		}
	}
	fmt.Fprintf(p, format, args...)
}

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
	total := r.total()
	p.put(`<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src %s; style-src %s; style-src-attr 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off"><meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>%s - skhost trace</title><style>%s</style></head><body>
<header><span class="verdict %s">%[5]s</span><h1>%[3]s</h1><span class="dim">%[6]s in %s</span>
<span class="keys dim"><kbd>↑</kbd><kbd>↓</kbd> step <kbd>Home</kbd><kbd>End</kbd> <kbd>f</kbd> failure <kbd>Space</kbd> scroll <kbd>z</kbd></span><button id="zoom" type="button">zoom: auto</button></header>
<nav><ol role="listbox" aria-label="Steps" tabindex="0">
`, digest(pageScript), digest(pageStyle), p.short(o.Title), markup(pageStyle), r.verdict(), count(r.count, "step"), duration(total))
	previous := 0
	for _, s := range steps {
		if s.number > previous+1 {
			p.put(`<li class="gap dim" role="presentation">%s left out</li>`+"\n", count(s.number-previous-1, "step"))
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
	picture := p.Secrets.RedactScreen(screen).Region(term.Region{Rows: usedRows(screen)}).SVG()
	n, done := p.byText[picture]
	if !done {
		n, p.pictures, p.size = len(p.pictures), append(p.pictures, picture), p.size+len(picture)
	}
	p.byScreen[screen.Screen], p.byText[picture] = n, n
}

// step writes an item of the list, which carries what the other pane shows for it.
func (p *page) step(s *step, total time.Duration) {
	var class markup
	var failure Failure
	if s.name == "test" {
		class = "test"
	}
	if s.failure != nil {
		class, failure = "caught", s.failure.Redacted(p.Secrets)
	}
	if s.fatal {
		class = "fatal"
	}
	v := p.view(s)
	p.put(`<li role="option" id="step-%d" class="%s"><span class="number dim">%[1]d</span><code>%[3]s</code><span class="time dim">%s</span>`,
		s.number, class, v.label, v.took)
	if v.caller.name != "" {
		p.put(`<code class="caller dim">from line %d: %s</code>`, s.callerLine, v.caller.source)
	}
	p.put(`<span class="bar" style="margin-left:%.1f%%;width:%.1f%%"></span>`, min(share(s.start, total), 99), share(s.duration, total))
	p.put(`<template><p class="dim"><b>Step %d</b><span>%s</span><span>at %s</span><span>%s</span></p><h2><code>%s</code></h2>`,
		s.number, v.at.name, duration(s.start), v.took, v.label)
	if v.at.source != "" && s.file != "" {
		p.put(`<p class="call dim"><code>%s(%s)</code></p>`, s.name, v.args)
	}
	if v.caller.name != "" {
		p.put(`<p class="call dim"><span>from %s</span><code>%s</code></p>`, v.caller.name, v.caller.source)
	}
	message, rest, _ := strings.Cut(failure.Message, "\n")
	if s.fatal {
		p.put(`<div class="error"><strong>%s</strong>`, message)
		for _, note := range failure.Notes {
			p.put(`<p>%s</p>`, note)
		}
		p.put(`</div>`)
	} else if s.failure != nil {
		p.put(`<div class="error caught">Caught: %s</div>`, cmp.Or(Shorten(message), "the call was cut short"))
	}
	if rest = strings.TrimSpace(rest); s.fatal && rest != "" {
		p.explanation(rest)
	}
	p.put(`<div class="panes">`)
	for _, shot := range s.screens() {
		p.figure(shot)
	}
	p.put(`</div>`)
	if s.fatal && failure.Traceback != "" {
		p.explanation(failure.Traceback)
	}
	p.put("</template></li>\n")
}

func (p *page) figure(shot Shot) {
	p.put(`<figure><figcaption><b>%s</b><span>%dx%d</span><span>%s</span></figcaption>`,
		shot.caption(p.Secrets), shot.Screen.Cols, shot.Screen.Rows, p.short(shot.Screen.Title))
	n, ok := p.byScreen[shot.Screen.Screen]
	if !ok {
		p.put(`<p>This screen is left out, to keep the page small.</p></figure>`)
		return
	}
	p.put(`<div data-screen="screen-%d" tabindex="0"></div>`, n)
	if blank := shot.Screen.Rows - usedRows(shot.Screen); blank > 0 {
		p.put(`<p class="blank dim">%s</p>`, count(blank, "blank row"))
	}
	p.put(`</figure>`)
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
