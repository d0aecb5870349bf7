package trace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/trace"
	"github.com/skhost/skhost/term/termtest"
)

// traced runs a script, and returns its page.
func traced(t testing.TB, title, source string) string {
	path := filepath.Join(t.TempDir(), "main.lua")
	termtest.Must(t, os.WriteFile(path, []byte(source), 0o600))
	h, err := host.New(host.Config{})
	termtest.Must(t, err)
	defer func() { termtest.Must(t, h.Close()) }()
	api, recorder := h.API(), trace.New()
	api.Observe(recorder.Observe)
	if err := h.RunFile(t.Context(), path); err != nil {
		recorder.Fail(err, api.Terminals())
	} else {
		recorder.End(api.Terminals())
	}
	return string(recorder.Page(trace.Options{Title: title, Script: path, Output: title, Secrets: api.Secrets()}))
}

func contains(t *testing.T, page string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in a page of %d bytes", want, len(page))
		}
	}
}

func TestLongRunKeepsItsEnds(t *testing.T) {
	page := traced(t, "long", `local t = sk.spawn { "cat" }
		for i = 1, 5000 do t:send("line " .. i .. "\n") t:expect("line " .. i) end
		t:send(("x"):rep(1000) .. "\n")
		error "at last"`)
	contains(t, page, "10003 steps", "9003 steps left out", `id="step-50"`, `id="step-10003" class="fatal"`, "line 5000", "at last", "xxx…")
	if len(page) > 8<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestLargeScreensAreBounded(t *testing.T) {
	page := traced(t, "large", `local t = sk.spawn { "cat", cols = 2000, rows = 1000 } for i = 1, 100 do t:send "x" end`)
	contains(t, page, "102 steps in", "93 steps left out")
}

func TestCheckIsOneStep(t *testing.T) {
	page := traced(t, "check", `local test, t = require "sk.test", sk.spawn "echo a"
		test.screen(t, "a") test.screen(t, "a")
		pcall(t.expect, t, "b")
		test.screen(t, "b")`)
	contains(t, page, "5 steps in", `id="step-3" class=""`, `id="step-4" class="caught"`, `id="step-5" class="fatal"`, `<span class="got">+a`)
}

func BenchmarkRoundTrip(b *testing.B) {
	for _, tracing := range []bool{false, true} {
		b.Run(fmt.Sprint("traced=", tracing), func(b *testing.B) {
			h, err := host.New(host.Config{})
			termtest.Must(b, err)
			defer h.Close()
			if tracing {
				h.API().Observe(trace.New().Observe)
			}
			termtest.Must(b, h.RunString(b.Context(), "bench", fmt.Sprintf(`local t = sk.spawn { "cat", echo = false }
				for i = 1, %d do t:send "ping\n" t:expect "ping" end`, b.N)))
		})
	}
}

func TestAnInputShowsItsResult(t *testing.T) {
	page := traced(t, "result", `local t = sk.spawn "stty -echo; echo ready; read x; echo got it; read x"
		t:wait "ready" t:key "enter" t:wait "got it"`)
	picture := regexp.MustCompile(`id="step-3".*?data-screen="(screen-\d+)"`).FindStringSubmatch(page)[1]
	_, rest, _ := strings.Cut(page, `<template id="`+picture)
	svg, _, _ := strings.Cut(rest, "</template>")
	contains(t, svg, "got")
}

func TestStepsAreToldApart(t *testing.T) {
	page := traced(t, "names", `local a, b, c = sk.spawn "cat", sk.spawn { "cat" }, sk.spawn { "cat", name = "db" }
		local d = sk.spawn "echo one; read x"
		local function greet(t) t:line "hello" end
		greet(b)
		b:wait "hello\nhello"`)
	contains(t, page, "<b>cat #1</b>", "<b>cat #2</b>", "<b>db</b>", "<b>sh: echo one; read x</b>", "from line 4: greet(b)", "21 blank rows")
	contains(t, traced(t, "one", ""), ">1 step in")
}

func TestMarkdown(t *testing.T) {
	dir := t.TempDir()
	h, err := host.New(host.Config{})
	termtest.Must(t, err)
	defer h.Close()
	api, recorder := h.API(), trace.New()
	api.Observe(recorder.Observe)
	err = h.RunString(t.Context(), "main", "sk.secret 'hunter2' local t = sk.spawn { 'printf', '```\\nhunter2\\n' } t:wait_exit() require('sk.test').screen(t, 'other')")
	recorder.Fail(err, api.Terminals())
	write := func(path string, data []byte) error { return os.WriteFile(path, data, 0o600) }
	termtest.Must(t, write(filepath.Join(dir, "notes.md"), []byte("mine")))
	for _, name := range []string{"run.html", "run.html", "notes.html"} {
		termtest.Must(t, recorder.Write(filepath.Join(dir, name), trace.Options{Title: "a `b`\n<i>", Secrets: api.Secrets()}, write))
	}
	if files, _ := filepath.Glob(dir + "/*.md"); strings.ReplaceAll(fmt.Sprint(files), dir+"/", "") != "[notes.html.md notes.md run.md]" {
		t.Errorf("it wrote %s", files)
	}
	text, err := os.ReadFile(filepath.Join(dir, "run.md"))
	termtest.Must(t, err)
	contains(t, string(text), "### failed: `` a `b` <i> ``\n", "````diff\n", "\n-other\n", "````text\nprintf, which exited with code 0:\n", "│*******")
	if strings.Contains(string(text), "hunter2") {
		t.Errorf("the secret shows in\n%s", text)
	}
}
