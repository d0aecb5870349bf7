package main

import (
	"os"
	"regexp"
	"runtime/debug"
	"testing"

	"github.com/skhost/skhost/term/termtest"
)

func TestTheVersionIsTheChangelogs(t *testing.T) {
	changelog, err := os.ReadFile("../../CHANGELOG.md")
	termtest.Must(t, err)
	if latest := regexp.MustCompile(`(?m)^## (\d\S*)`).FindSubmatch(changelog); latest == nil || string(latest[1]) != version {
		t.Errorf("the version is %s, and the changelog's is %q", version, latest)
	}
}

func TestBuildName(t *testing.T) {
	for module, want := range map[string]string{
		"(devel)": "", "": "", "v0.2.0": "", "v0.2.0-rc.1": "", "v0.2.0+dirty": "+dirty",
		"v0.0.0-20270105204546-1a2b3c4d5e6f":         "+1a2b3c4d5e6f",
		"v0.2.1-0.20270105204546-1a2b3c4d5e6f+dirty": "+1a2b3c4d5e6f.dirty",
	} {
		if got := buildName(&debug.BuildInfo{Main: debug.Module{Version: module}}); got != want {
			t.Errorf("%q gives %q, want %q", module, got, want)
		}
	}
}
