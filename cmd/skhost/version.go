package main

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"
)

// version is that of the changelog's first section. A packager may set another, with -ldflags "-X main.version=...".
var version = "0.2.0"

// versionName tells apart the builds of one version too, since a session takes commands only from its own.
func versionName() string {
	info, _ := debug.ReadBuildInfo()
	return version + buildName(info)
}

// buildName returns the commit, as in "+1a2b3c4d5e6f.dirty", or "" for a tagged version or where Go has recorded none.
func buildName(info *debug.BuildInfo) string {
	if info == nil {
		return ""
	}
	module, dirty := strings.CutSuffix(info.Main.Version, "+dirty")
	var parts []string
	// The version of a commit that has no tag ends with its hash.
	if words := strings.Split(module, "-"); len(words) > 2 {
		parts = append(parts, words[len(words)-1])
	}
	if dirty {
		parts = append(parts, "dirty")
	}
	return strings.TrimSuffix("+"+strings.Join(parts, "."), "+")
}

func printVersion(c *cli.Context) error {
	_, err := fmt.Fprintln(c.App.Writer, "skhost", versionName())
	return err
}
