package suite

import (
	"fmt"
	"strings"

	"github.com/skhost/skhost/luaapi"
)

// TAP returns the report in version 13 of the Test Anything Protocol. Failures and output
// go in comments, which every consumer passes on and none can mistake for a result.
func (r *Report) TAP() string {
	var b strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, "#", `\#`).Replace
	comment := func(text string) {
		for line := range strings.Lines(text) {
			b.WriteString(strings.TrimRight("#   "+line, " \n") + "\n")
		}
	}
	fmt.Fprintf(&b, "TAP version 13\n1..%d\n", tally(r.Results).total())
	number := 0
	for _, result := range r.Results {
		if result.counts() {
			number++
			line := fmt.Sprintf("ok %d - %s", number, escape(result.file()+separator+result.Name()))
			switch result.Status {
			case Failed:
				line = "not " + line
			case Flaky:
				line += fmt.Sprintf("\n#   flaky: passed on try %d", result.retries+1)
			case Skipped:
				line = strings.TrimSpace(line + " # SKIP " + escape(result.Reason()))
			}
			b.WriteString(line + "\n")
		}
		comment(result.Details())
		comment(result.Output())
	}
	if r.Problem != "" {
		b.WriteString("Bail out! " + strings.ReplaceAll(luaapi.Printable(r.Problem), "\n", " ") + "\n")
	}
	return b.String()
}
