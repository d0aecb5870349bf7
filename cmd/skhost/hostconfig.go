package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/luaapi"
)

// hostFlags are the flags that hostConfig reads. The root has them, and a command that runs Lua may too.
func hostFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "show", Usage: "mirror the output of each program", DisableDefaultText: true},
		&cli.StringFlag{Name: "timeout", Usage: "the default of every wait, in `SECONDS`; inf for none", DefaultText: "10"},
		&cli.StringSliceFlag{Name: "path", Usage: "a `DIR` for require to search, before those in $SKHOST_PATH", KeepSpace: true},
	}
}

// hostConfig reads hostFlags from before and after the command's name.
func hostConfig(c *cli.Context) (host.Config, error) {
	cfg := host.Config{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Share: share}
	for _, level := range slices.Backward(c.Lineage()) {
		given := func(name string) bool { return level.Command != nil && slices.Contains(level.LocalFlagNames(), name) }
		if given("show") {
			cfg.Show = level.Bool("show")
		}
		if given("path") {
			cfg.Path = append(cfg.Path, level.StringSlice("path")...)
		}
		if given("timeout") {
			seconds, err := strconv.ParseFloat(level.String("timeout"), 64)
			var ok bool
			if cfg.Timeout, ok = luaapi.Timeout(seconds); err != nil || !ok {
				return cfg, usageError(c, "--timeout must be a number of seconds, not %q", level.String("timeout"))
			}
		}
	}
	for _, dir := range filepath.SplitList(os.Getenv("SKHOST_PATH")) {
		if dir != "" {
			cfg.Path = append(cfg.Path, dir)
		}
	}
	return cfg, nil
}

// withHost runs use on a new host, and closes that however use ends.
func withHost(c *cli.Context, cfg host.Config, use func(*host.Host) error) (err error) {
	h, err := host.New(cfg)
	if err != nil {
		return err
	}
	supervise(c.Context, h)
	defer func() {
		if closing := h.Close(); closing != nil {
			err = errors.Join(err, closing)
		}
	}()
	return use(h)
}
