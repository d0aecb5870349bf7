package replay

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"
	"pgregory.net/rapid"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/key"
	"github.com/skhost/skhost/term/vt"
)

func newAPI(t *testing.T, env ...string) *luaapi.API {
	var cfg luaapi.Config
	cfg.Env = append([]string{}, env...)
	api, err := luaapi.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { api.Close() })
	return api
}

func eval(t rapid.TB, api *luaapi.API, source string) lua.LValue {
	t.Helper()
	chunk, err := api.State().Load("test", source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	values, err := api.State().Call(context.Background(), chunk)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return values[0]
}

func awkwardText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }),
		rapid.SampledFrom([]string{`"`, "'", `\`, "]]", "--", "\r\n", "\x1b", "0", "世界", "\u202e", "\ufffd", "\ufeff"}))
	return rapid.Map(rapid.SliceOf(piece), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestQuoteLoadsBack(t *testing.T) {
	api := newAPI(t)
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		quoted := luaapi.Quote(text)
		if got := eval(t, api, "return "+quoted); got != lua.LString(text) {
			t.Fatalf("%s loads as %q", quoted, got)
		}
		if luaapi.Printable(quoted) != quoted || strings.Contains(quoted, "\n") {
			t.Fatalf("%q is not one printable line", quoted)
		}
	})
}

func TestCommentsStayComments(t *testing.T) {
	api := newAPI(t)
	rapid.Check(t, func(t *rapid.T) {
		s := Script{Secrets: new(term.Secrets)}
		s.Comment("[[" + awkwardText().Draw(t, "text") + "\rreturn 1\nreturn 2")
		if got := eval(t, api, s.String()+"return 3"); got != lua.LNumber(3) {
			t.Fatalf("%q gives %v", s.String(), got)
		}
	})
}

func TestValue(t *testing.T) {
	api := newAPI(t)
	for _, source := range []string{
		"nil", "true", "0.1", "-3", "1e+300", "math.huge", `"世界\e\x00\xff"`, `'say "hi"'`, "{}", `sk.re[[\d+]]`,
		`{ "yes", sk.EOF, timeout = 2, ["end"] = { row = 1 }, [0.5] = false }`,
	} {
		if got, ok := luaapi.Source(eval(t, api, "return "+source)); got[0] != source || !ok {
			t.Errorf("%s is written as %s, %v", source, got, ok)
		}
	}
	for _, source := range []string{"return { print }", "local t = {} t[1] = t return t", "return sk.emulator()", "return io.stdout"} {
		if got, ok := luaapi.Source(eval(t, api, source)); ok {
			t.Errorf("%s is written as %s", source, got)
		}
	}
}

func wantScript(t *testing.T, s *Script, want string) {
	t.Helper()
	if got := s.String(); got != strings.TrimPrefix(want, "\n") {
		t.Errorf("got\n%swant%s", got, want)
	}
	if _, err := newAPI(t).State().Load("script", s.String()); err != nil {
		t.Error(err)
	}
}

func TestStepsMerge(t *testing.T) {
	s := Script{Secrets: new(term.Secrets)}
	p := s.Spawn("local t", []string{"vim", "a b"}, term.Options{Cols: 80, Rows: 24})
	s.Spawn("t2", []string{"/bin/sh", "-c", "ls | less"}, term.Options{Cols: 100, Rows: 24, Dir: "src", Env: map[string]string{"A-B": "1"}})
	q := s.Program("t2")
	p.Type("i")
	p.Type(`"世界"`)
	for _, chord := range []string{"enter", "enter", "escape"} {
		p.Key(chord)
	}
	for range 9 {
		q.Key("down")
	}
	q.Key("up")
	p.Type("a\nb\n")
	p.Wait("", 0)
	p.Wait("done", 4*time.Second)
	p.Settle(0)
	p.Settle(0)
	p.Scroll(1)
	p.Scroll(2)
	p.Scroll(-1)
	p.Resize(90, 30)
	p.Resize(100, 30)
	p.Click(term.Position{Row: 2, Col: 3}, term.ClickOptions{Button: key.Right})
	p.Mouse(key.Mouse{Action: key.Move, Row: 2, Col: 4})
	p.Method("paste", luaapi.Quote("x\ny"))
	p.WaitExit(term.Exit{Code: 3}, 0)
	q.WaitExit(term.Exit{Signal: syscall.SIGINT}, time.Minute)
	wantScript(t, &s, `
local t = sk.spawn { "vim", "a b" }
t2 = sk.spawn("ls | less", { cols = 100, rows = 24, cwd = "src", env = { ["A-B"] = "1" } })
t:line 'i"世界"'
t:key("enter", "escape")
for _ = 1, 9 do t2:key "down" end
t2:key "up"
t:line "a"
t:line "b"
t:wait("done", { timeout = 20 })
t:settle()
t:scroll(3)
t:scroll(-1)
t:resize(100, 30)
t:click({ row = 2, col = 3 }, { button = "right" })
t:mouse { action = "move", row = 2, col = 4, button = "left" }
t:paste "x\ny"
assert(t:wait_exit().code == 3)
assert(t2:wait_exit { timeout = 180 }.signal == "INT")
`)
}

func TestSecretsStayOut(t *testing.T) {
	s := Script{Secrets: new(term.Secrets)}
	s.Secrets.Add("hunter*2")
	s.Secrets.Add("4711")
	p := s.Program("t")
	s.Lua(`pw = "hun\x74er*2" -- hunter*2`)
	p.Wait("try hunter*2", 0)
	p.Type("login -p hunter*2 now\n")
	p.Secret("hunter*2", "")
	p.Secret("4711", "Code:")
	s.Lua("f(4711, 47110, [==[4711]==])")
	wantScript(t, &s, `
local SKHOST_SECRET = os.getenv "SKHOST_SECRET" or error "set SKHOST_SECRET to the secret that this script types"
local SKHOST_SECRET_2 = os.getenv "SKHOST_SECRET_2" or error "set SKHOST_SECRET_2 to the secret that this script types"

pw = SKHOST_SECRET -- ********
t:line("login -p " .. SKHOST_SECRET .. " now")
t:secret(SKHOST_SECRET)
t:secret(SKHOST_SECRET_2, { prompt = "Code:" })
f(tonumber(SKHOST_SECRET_2), 47110, SKHOST_SECRET_2)
`)
}

func TestConcealedSourceMeansTheSame(t *testing.T) {
	const secret = `s3"c\ret`
	api := newAPI(t, "SKHOST_SECRET="+secret)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.StringMatching(`[a"'\\\]世\n-]+`), 2, 3).Draw(t, "around"), secret)
		s := Script{Secrets: new(term.Secrets)}
		s.Secrets.Add(secret)
		s.Lua("return tostring " + luaapi.Quote(text))
		if got := eval(t, api, s.String()); got != lua.LString(text) || strings.Contains(s.String(), "s3") {
			t.Fatalf("%s gives %q, want %q", s.String(), got, text)
		}
	})
}

func TestCue(t *testing.T) {
	for _, c := range []struct{ before, typed, output, want string }{
		{"", "", "Welcome to the setup\nName? ", "Name?"},
		{"$ ", "make", "make\ncompiling everything\nBuild finished.\n$ ", "Build finished"},
		{"$ ", "echo hello there", "echo hello there\nhello there\n$ ", ""},
		{"Name:", "Ada", "Ada\n", ""},
		{"$ ", "x", "x\nSat Jan  2 17:31:42 UTC 2027\n$ ", ""},
		{"$ ", "x", "x\n/tmp/tmp.aBcdXYwq\n[1] 4242\nada@box:~/src$ ", ""},
		{"$ ", "x", "x\nqHzRtbLw\n13 seconds\n$ ", ""},
		{"$ ", "x", "x\nserver started with pid 4242\n$ ", "server started with pid"},
		{"All done\n$ ", "x", "x\nAll done\n$ ", ""},
		{"", "", "│⠋ Loading... │", "Loading"},
		{"", "", "保存しました\n", "保存しました"},
		{"", "", "your key is hu****r\n", "your key is"},
		{"", "", strings.Repeat("many words ", 6) + "end\n", "many words many words many words end"},
	} {
		emu, err := vt.New(vt.Config{Cols: 80, Rows: 10})
		if err != nil {
			t.Fatal(err)
		}
		show := func(text string) *term.Screen {
			emu.Feed([]byte(strings.ReplaceAll(text, "\n", "\r\n")))
			return &term.Screen{Screen: emu.Screen()}
		}
		if got := cue(show(c.before), show(c.output), c.typed); got != c.want {
			t.Errorf("the cue in %q is %q, want %q", c.output, got, c.want)
		}
	}
}

func TestAFullScriptRaisesWhereItsStepsEnd(t *testing.T) {
	for name, fill := range map[string]func(*Program){
		"steps": func(p *Program) {
			for range mostSteps {
				p.Key("down")
			}
		},
		"bytes": func(p *Program) { p.Method("paste", luaapi.Quote("small"), strings.Repeat(" ", mostBytes)) },
	} {
		s := Script{Secrets: new(term.Secrets)}
		p := s.Program("t")
		p.Type("first")
		if err := s.Err(); err != nil {
			t.Fatal(err)
		}
		fill(p)
		p.Type("late\n")
		p.Resize(80, 24)
		s.Nest()
		want := "t:type \"first\"\n"
		if name == "steps" {
			want += "for _ = 1, 999999 do t:key \"down\" end\n"
		}
		if wantScript(t, &s, want+"error "+luaapi.Quote(ErrFull.Error())+"\n"); !errors.Is(s.Err(), ErrFull) {
			t.Errorf("%s: the error is %v", name, s.Err())
		}
	}
}
