package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
	xterm "golang.org/x/term"

	"github.com/skhost/skhost/host/suite"
	"github.com/skhost/skhost/luaapi"
)

func testCommand() *cli.Command {
	return &cli.Command{
		Name:      "test",
		Usage:     "run the tests in *_test.lua files",
		ArgsUsage: "[files and folders]",
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "update", Aliases: []string{"u"}, Usage: "write snapshots instead of comparing them", DisableDefaultText: true},
			&cli.StringFlag{Name: "filter", Usage: "run the tests whose name, as in \"group > test\", matches `REGEXP`"},
			&cli.StringFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` files at once", DefaultText: "the number of processors"},
			&cli.StringFlag{Name: "repeat", Usage: "run each file `N` times"},
			&cli.StringFlag{Name: "retries", Usage: "run a test that fails up to `N` more times; one that then passes is flaky"},
			&cli.BoolFlag{Name: "watch", Usage: "run again whenever a file changes", DisableDefaultText: true},
			&cli.BoolFlag{Name: "debug", Usage: "open the REPL at each failure, with its locals and terminals", DisableDefaultText: true},
			&cli.StringFlag{Name: "shard", Usage: "run part `I/N` of the tests, such as 2/4"},
			&cli.StringFlag{Name: "test-timeout", Usage: "stop a test after `SECONDS`; inf for never", DefaultText: "60"},
			&cli.StringFlag{Name: "junit", Usage: "also write JUnit XML to `FILE`"},
			&cli.BoolFlag{Name: "tap", Usage: "print TAP instead of the usual report", DisableDefaultText: true},
			&cli.StringFlag{Name: "traces", Usage: "write an HTML page for each failure into `DIR`"},
		}, hostFlags()...),
		SkipFlagParsing: true,
		Action:          runTests,
	}
}

func runTests(c *cli.Context) error {
	paths, err := parseMixedFlags(c)
	if err != nil || c.Bool("help") {
		return err
	}
	if _, err := testSuite(c); err != nil {
		return err
	}
	files, err := suite.Find(paths)
	if err != nil {
		return usageError(c, "%v", err)
	}
	if c.Bool("watch") {
		return watchTests(c, paths, files)
	}
	return runTestFiles(c, files)
}

func runTestFiles(c *cli.Context, files []string) error {
	s, err := testSuite(c)
	if err != nil {
		return err
	}
	if err := prepareArtefact(c, "junit"); err != nil {
		return err
	}
	if !c.Bool("tap") {
		s.Console = newConsole()
	}
	report := s.Run(c.Context, files)
	if c.IsSet("junit") { // first, since the standard output may be stuck or closed
		var xml []byte
		if xml, err = report.JUnit(); err == nil {
			err = suite.WriteFile(c.String("junit"), xml)
		}
	}
	if c.Bool("tap") {
		fmt.Fprint(&stdout, report.TAP())
	} else {
		s.Console.Finish(report)
	}
	if err != nil {
		return fmt.Errorf("cannot write the JUnit report: %w", err)
	}
	return verdict(report)
}

// verdict adds no words to those of the report, unless the run itself had a problem.
func verdict(report *suite.Report) error {
	if report == nil || report.OK() {
		return nil
	}
	return cli.Exit(report.Problem, 1)
}

// parseMixedFlags sets flags wherever they stand, and returns the paths. urfave/cli would stop at the first path.
func parseMixedFlags(c *cli.Context) (paths []string, err error) {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, f := range c.Command.Flags {
		define := set.Func
		if _, isBool := f.(*cli.BoolFlag); isBool {
			define = set.BoolFunc
		}
		for _, name := range f.Names() {
			define(name, "", func(value string) error { return c.Set(f.Names()[0], value) })
		}
	}
	rest, joined := c.Args().Slice(), regexp.MustCompile(`^-j(\d+)$`)
	for i := range rest {
		rest[i] = joined.ReplaceAllString(rest[i], "-j=$1") // as make takes it
	}
	for {
		if err := set.Parse(rest); err != nil {
			return nil, onUsageError(c, err, true)
		}
		if set.NArg() == 0 {
			break
		}
		paths, rest = append(paths, set.Arg(0)), set.Args()[1:]
	}
	if c.Bool("help") {
		return nil, cli.ShowSubcommandHelp(c)
	}
	return paths, nil
}

func testSuite(c *cli.Context) (*suite.Suite, error) {
	cfg, err := hostConfig(c)
	if err != nil {
		return nil, err
	}
	s := &suite.Suite{Host: cfg, Update: c.Bool("update"), Traces: c.String("traces"), Debugger: debugInREPL, Debug: c.Bool("debug")}
	for name, count := range map[string]*int{"jobs": &s.Jobs, "repeat": &s.Repeat} {
		if *count, err = strconv.Atoi(c.String(name)); c.IsSet(name) && (err != nil || *count < 1) {
			return nil, usageError(c, "--%s must be a whole number from 1, not %q", name, c.String(name))
		}
	}
	if s.Retries, err = strconv.Atoi(c.String("retries")); c.IsSet("retries") && (err != nil || s.Retries < 0) {
		return nil, usageError(c, "--retries must be a whole number from 0, not %q", c.String("retries"))
	}
	if s.Debug {
		s.Jobs = 1 // so that no other test's time runs out meanwhile
	}
	if c.IsSet("filter") {
		if s.Filter, err = regexp.Compile(c.String("filter")); err != nil {
			return nil, usageError(c, "--filter: %v", err)
		}
	}
	if c.IsSet("shard") {
		part, whole, _ := strings.Cut(c.String("shard"), "/")
		s.Shard, _ = strconv.Atoi(part) // what is not a number gives 0
		if s.Shards, _ = strconv.Atoi(whole); s.Shard < 1 || s.Shard > s.Shards {
			return nil, usageError(c, "--shard must be I/N with I from 1 to N, such as 2/4, not %q", c.String("shard"))
		}
	}
	if c.IsSet("test-timeout") {
		seconds, err := strconv.ParseFloat(c.String("test-timeout"), 64)
		var ok bool
		if s.Timeout, ok = luaapi.Timeout(seconds); err != nil || !ok || seconds == 0 {
			return nil, usageError(c, "--test-timeout must be a number of seconds above 0, or inf, not %q", c.String("test-timeout"))
		}
	}
	return s, nil
}

// prepareArtefact empties the file that a flag names, so that a path that cannot be written
// is known before the run, and an old report cannot pass for a new one.
func prepareArtefact(c *cli.Context, flag string) error {
	if !c.IsSet(flag) {
		return nil
	}
	path := c.String(flag)
	if strings.HasSuffix(path, ".lua") {
		return usageError(c, "--%s takes the file to write, and would overwrite %s", flag, path)
	}
	if err := suite.WriteFile(path, nil); err != nil {
		return usageError(c, "--%s: %v", flag, err)
	}
	return nil
}

func newConsole() *suite.Console {
	console, fd := &suite.Console{Out: &stdout}, int(os.Stdout.Fd())
	if xterm.IsTerminal(fd) && os.Getenv("TERM") != "dumb" {
		console.Color = os.Getenv("NO_COLOR") == ""
		console.Size = func() (cols, rows int) {
			if cols, rows, _ = xterm.GetSize(fd); cols == 0 {
				return 80, 24
			}
			return cols, rows
		}
	}
	return console
}
