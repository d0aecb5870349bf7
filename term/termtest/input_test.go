package termtest_test

import (
	"testing"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

func TestOtherInputAndTheExit(t *testing.T) {
	app := termtest.Start(t, "sh", "-c", `stty -echo; printf '\033[?1002;1004;1006;2004h\033]52;c;aGk=\007ready\n'; head -n 1 | tr -d '\033'; stty size; exit 3`)
	app.Wait("ready")
	if got := app.Clipboard(); got != "hi" {
		t.Errorf("the clipboard has %q", got)
	}
	app.Resize(100, 5).Paste("p").Focus(false).Drag(term.Position{Row: 1, Col: 1}, term.Position{Row: 1, Col: 2}).Scroll(1).Key("enter")
	app.Wait("[200~p[201~[O[<0;1;1M[<32;2;1M[<0;2;1m[<65;2;1M\n5 100")
	if exit := app.WaitExit(); exit.Code != 3 {
		t.Errorf("it %s", exit)
	}
}
