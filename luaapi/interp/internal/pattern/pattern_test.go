package pattern

import (
	"context"
	"errors"
	"testing"
	"time"
)

// FuzzFind checks that spans are in range, and that a search finds the same
// with its shortcuts as without. Package interp compares results with PUC Lua.
func FuzzFind(f *testing.F) {
	for _, text := range []string{"", "^a", "(a+)b$", "(.-)c", "a*(b?)()%1", "%f[%w]%w+", "%b()", "[^%s-a]+x", "[a", "(a", "a)", "%", "ab-c"} {
		f.Add(text, "aab (ab)c abbc")
	}
	f.Fuzz(func(t *testing.T, text, subject string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		p := Compile(text)
		plain := *p
		plain.prefix, plain.first, plain.run = "", nil, nil
		quick, slow := Matcher{Pattern: p, Subject: subject}, Matcher{Pattern: &plain, Subject: subject}
		found, err := quick.Find(ctx, 0)
		want, wantErr := slow.Find(ctx, 0)
		if ctx.Err() != nil {
			t.Skip("the pattern backtracks for too long")
		}
		if found != want || !errors.Is(err, wantErr) || found && (quick.Match != slow.Match || quick.Captures != slow.Captures) {
			t.Fatalf("found %v at %v (%v); without shortcuts %v at %v (%v)", found, quick.Match, err, want, slow.Match, wantErr)
		}
		for i := 0; found && i < p.Captures(); i++ {
			if c := quick.Captures[i]; c.Start < quick.Match.Start || c.End > quick.Match.End || c.End >= 0 && c.End < c.Start {
				t.Fatalf("capture %v is outside match %v", c, quick.Match)
			}
		}
	})
}
