package main

import (
	"flag"
	"os"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skhost/skhost/luaapi"
	"github.com/skhost/skhost/scripts"
)

var updateReference = flag.Bool("update", false, "rewrite docs/reference.md")

func TestReference(t *testing.T) {
	const path = "../../docs/reference.md"
	manual, err := luaapi.Reference(scripts.Libraries())
	if err != nil {
		t.Fatal(err)
	}
	if *updateReference {
		if err := os.WriteFile(path, []byte(manual.Markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := udiff.Unified("committed", "declared", string(page), manual.Markdown()); diff != "" {
		t.Errorf("docs/reference.md is stale; run go test ./cmd/skhost -run TestReference -update\n%s", diff)
	}
}
