package trace_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/term/termtest"
)

// A browser is one tab of headless Chromium, driven through the DevTools pipe.
type browser struct {
	t       *testing.T
	in      *bufio.Reader
	out     *os.File
	session string
	calls   int
	events  []message
}

type message struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

type params = map[string]any

func startBrowser(t *testing.T) *browser {
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--user-data-dir=" + t.TempDir()}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	cmd := exec.Command(termtest.Need(t, "chromium"), args...)
	commands, out, err := os.Pipe()
	termtest.Must(t, err)
	in, replies, err := os.Pipe()
	termtest.Must(t, err)
	// Wait lasts until every helper process has let go of the output, and so of the profile.
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{commands, replies}, &syscall.SysProcAttr{Setpgid: true}
	cmd.Stderr, cmd.WaitDelay = new(strings.Builder), 5*time.Second
	termtest.Must(t, cmd.Start())
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		in.Close()
		out.Close()
	})
	termtest.Must(t, in.SetReadDeadline(time.Now().Add(2*time.Minute)))
	b := &browser{t: t, in: bufio.NewReader(in), out: out}
	var ids struct{ TargetID, SessionID string }
	termtest.Must(t, json.Unmarshal(b.call("Target.createTarget", params{"url": "about:blank"}), &ids))
	termtest.Must(t, json.Unmarshal(b.call("Target.attachToTarget", params{"targetId": ids.TargetID, "flatten": true}), &ids))
	b.session = ids.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", params{})
	}
	return b
}

func (b *browser) call(method string, p params) json.RawMessage {
	b.calls++
	request := params{"id": b.calls, "method": method, "params": p}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	data, err := json.Marshal(request)
	termtest.Must(b.t, err)
	_, err = b.out.Write(append(data, 0))
	termtest.Must(b.t, err)
	return b.until(func(m message) bool { return m.ID == b.calls }).Result
}

func (b *browser) until(wanted func(message) bool) message {
	for {
		data, err := b.in.ReadBytes(0)
		termtest.Must(b.t, err)
		var m message
		termtest.Must(b.t, json.Unmarshal(data[:len(data)-1], &m))
		if m.Error != nil {
			b.t.Fatalf("the browser said %s", m.Error)
		}
		if b.events = append(b.events, m); wanted(m) {
			return m
		}
	}
}

func (b *browser) eval(expression string) string {
	var reply struct{ Result struct{ Value string } }
	termtest.Must(b.t, json.Unmarshal(b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}), &reply))
	return reply.Result.Value
}

// complaints lists what reached the console, any dialog, and requests for anything but the page.
func (b *browser) complaints(page string) (list []string) {
	for _, m := range b.events {
		var p struct{ Request struct{ URL string } }
		switch m.Method {
		case "Network.requestWillBeSent":
			if termtest.Must(b.t, json.Unmarshal(m.Params, &p)); p.Request.URL != page && !strings.HasPrefix(p.Request.URL, "data:") {
				list = append(list, p.Request.URL)
			}
		case "Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Page.javascriptDialogOpening":
			list = append(list, string(m.Params))
		}
	}
	return list
}

func TestPageInBrowser(t *testing.T) {
	const hostile = `</template></svg></script><img src=x onerror=alert(1)>]]><!--`
	path := filepath.Join(t.TempDir(), "trace.html")
	termtest.Must(t, os.WriteFile(path, []byte(traced(t, "</title>"+hostile, fmt.Sprintf(`local text = %q
		local t = sk.spawn { "sh", "-c", 'printf %%s "$0"; cat', "\27]0;" .. text .. "\7\27]8;;javascript:alert(1)\7link\27]8;;\7\n" .. text .. "\255\1\n" }
		t:wait(text) -- %[1]s
		t:line "second"
		t:wait "second\nsecond"
		error(text .. "\0\n" .. text)`, hostile))), 0o600))

	b, url := startBrowser(t), "file://"+path
	b.call("Page.navigate", params{"url": url})
	for b.eval(`location.protocol + document.readyState`) != "file:complete" {
		time.Sleep(10 * time.Millisecond)
	}
	for _, c := range []struct{ key, step, text string }{
		{"", "step-5", hostile + `\x00`}, {"ArrowUp", "step-4", "main.lua:5"}, {"Home", "step-1", "sk.spawn("}, {"k", "step-1", "main.lua:2"},
		{"ArrowRight", "step-2", "t:wait(text) -- " + hostile}, {"f", "step-5", "second"}, {"PageDown", "step-5", "main.lua:6"},
	} {
		if c.key != "" {
			b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": c.key})
		}
		step, text := b.eval(`document.querySelector("[aria-selected]").id`), b.eval(`document.getElementById("detail").textContent`)
		if step != c.step || !strings.Contains(text, c.text) {
			t.Errorf("after %q: want %s with %q, and got %s with\n%s", c.key, c.step, c.text, step, text)
		}
		if n := b.eval(`document.querySelectorAll("img, a, script").length`); n != "1" {
			t.Errorf("after %q there are %s pictures, links and scripts", c.key, n)
		}
	}
	contains(t, b.eval(`Array.from(document.querySelectorAll("svg text"), (e) => e.textContent).join(" ")`), hostile, "link")
	contains(t, b.eval(`document.title`), "</title>"+hostile)
	if got := b.eval(`getComputedStyle(document.body).display`); got != "grid" {
		t.Errorf("the style sheet was not applied: the body's display is %s", got)
	}
	b.call("Emulation.setDeviceMetricsOverride", params{"width": 390, "height": 500, "deviceScaleFactor": 1, "mobile": false})
	const scale = `((svg) => (svg.clientWidth / svg.getAttribute("width")).toFixed(1))(document.querySelector("main svg"))`
	for _, want := range []string{"0.7", "1.0", "0.4"} {
		if got := b.eval(scale); got != want {
			t.Errorf("in a narrow window the screen's scale is %s, want %s", got, want)
		}
		b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": "z"})
	}
	b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": " "})
	if b.eval(`document.querySelector("main").scrollTop > 0`) != "true" {
		t.Error("Space did not scroll")
	}
	b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": "k"})
	b.eval(`window.old = true`)
	b.call("Page.reload", params{})
	for b.eval(`!window.old && document.readyState`) != "complete" {
		time.Sleep(10 * time.Millisecond)
	}
	if step := b.eval(`document.querySelector("[aria-selected]").id`); step != "step-4" {
		t.Errorf("a reload went to %s", step)
	}
	if list := b.complaints(url); list != nil {
		t.Errorf("the browser reported %q", list)
	}

	// Markup that did get in could not run, and the checks above would hear of it.
	b.eval(`document.body.append(Object.assign(document.createElement("script"), { textContent: "window.ran = true" }))`)
	if b.eval(`window.ran`) != "undefined" {
		t.Fatal("the policy let a script run")
	}
	if b.complaints(url) == nil {
		b.until(func(m message) bool { return m.Method == "Log.entryAdded" })
	}
}
