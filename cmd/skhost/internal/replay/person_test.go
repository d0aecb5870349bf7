package replay

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skhost/skhost/term"
	"github.com/skhost/skhost/term/termtest"
)

// typeByHand sends each key once the program has dealt with the one before. It returns the script, and the most actions that were held.
func typeByHand(t *testing.T, program, keys string) (text string, mostHeld int) {
	terminal, err := term.Spawn([]string{termtest.Need(t, "bash"), "-c", program}, term.Options{})
	termtest.Must(t, err)
	defer terminal.Close()
	script := Script{Secrets: terminal.Secrets()}
	p := Follow(terminal, script.Program("t"))
	done := p.ByHand()
	for _, key := range keys {
		_, _, err := terminal.Settle(t.Context(), term.SettleOptions{})
		termtest.Must(t, err)
		p.BeforeKeys()
		termtest.Must(t, terminal.Send(t.Context(), []byte(string(key))))
		p.mu.Lock()
		mostHeld = max(mostHeld, len(p.held))
		p.mu.Unlock()
	}
	done()
	return script.String(), mostHeld
}

func TestALongTurnIsWrittenAsItGoes(t *testing.T) {
	termtest.NeedOpen(t) // or else each key would wait for stillness
	t.Parallel()
	var keys strings.Builder
	const logins = 80
	for i := range logins {
		fmt.Fprintf(&keys, "user%d\rhunter%03d\r", i, i)
	}
	script, held := typeByHand(t, `while read -p "Name: " name && read -sp "Password: " word; do echo; done`, keys.String())
	if held > 3*undecided || strings.Contains(script, "hun") || strings.Count(script, "t:secret(") != logins {
		t.Errorf("%d actions were held for\n%s", held, script)
	}
	for i := range logins {
		if !strings.Contains(script, fmt.Sprintf("t:line \"user%d\"\n", i)) {
			t.Fatalf("user %d is not in\n%s", i, script)
		}
	}
}

func TestALongLineIsWrittenAsItGoesUnlessItIsHidden(t *testing.T) {
	termtest.NeedOpen(t)
	t.Parallel()
	digits := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
	}
	line := strings.Repeat("0123456789", undecided/2)
	if script, held := typeByHand(t, `read -p "Text: " text; read`, line+"\r"); held > 3*undecided || digits(script) != line {
		t.Errorf("%d actions were held for\n%s", held, script)
	}
	if script, _ := typeByHand(t, `read -sp "Key: " text; echo; read`, line+"\rx"); strings.Contains(script, "0123") {
		t.Errorf("the secret is in\n%s", script)
	}
}
