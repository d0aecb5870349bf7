package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/skhost/skhost/term/vt/workload"
)

// A bench is the programs and inputs of one run.
type bench struct {
	dir       string
	megabytes int
	// drivers holds the command of each that is installed. It takes a job, a number of steps and a file.
	drivers map[string][]string
}

const drivers = "scripts/bench/drivers/"

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) prepare() error {
	build := exec.Command("go", "build", "-tags", "nethttpomithttp2,urfave_cli_no_docs", "-o", b.dir, "./cmd/skhost", "./scripts/bench/floor")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	for _, kind := range workload.Kinds() {
		// The pty puts the CRs back.
		data := bytes.ReplaceAll(kind.Generate(uint64(time.Now().UnixNano()), b.megabytes*1e6), []byte("\r\n"), []byte("\n"))
		if err := os.WriteFile(b.path(kind.Name), append(data, "\nEND-OF-FLOOD\n"...), 0o600); err != nil {
			return err
		}
		if err := os.WriteFile(b.path(kind.Name+"-short"), kind.Generate(1, 100e3), 0o600); err != nil {
			return err
		}
	}
	tuistory, err := os.ReadFile(drivers + "tuistory.mjs")
	if err != nil {
		return err
	}
	b.drivers = map[string][]string{
		"skhost": {b.path("skhost"), drivers + "skhost.lua"},
		"traced": {b.path("skhost"), "--trace", b.path("trace.html"), drivers + "skhost.lua"},
		"floor":  {b.path("floor")},
	}
	b.offer("Expect", []string{"expect", "-v"}, "expect", drivers+"expect.tcl")
	b.offer("pexpect", []string{"/usr/bin/python3", "-c", "import pexpect"}, "/usr/bin/python3", drivers+"with_pexpect.py")
	b.offer("tmux", []string{"tmux", "-V"}, "bash", drivers+"tmux.sh")
	b.offer("Node", []string{"node", "-v"}, "node")
	const node = `cd "${TUISTORY_DIR:-.}" && exec node --input-type=module -e "$0" "$@"`
	b.offer("tuistory", []string{"sh", "-c", node, `import "tuistory"`}, "sh", "-c", node, string(tuistory))
	return os.Mkdir(b.path("spool"), 0o700)
}

// offer adds a peer if the check shows that it is installed.
func (b *bench) offer(name string, check []string, argv ...string) {
	if exec.Command(check[0], check[1:]...).Run() != nil {
		log.Printf("%s is not installed, and is left out", name)
		return
	}
	b.drivers[name] = argv
}

func (b *bench) jobs() []job {
	var jobs []job
	add := func(name, task string, steps int, file string, peers ...string) {
		jobs = append(jobs, job{name, b.entrants(peers, func(argv []string) (time.Duration, error) {
			return reported(append(argv, task, strconv.Itoa(steps), b.path(file)))
		})})
	}
	flood := fmt.Sprintf("%d MB of ", b.megabytes)
	for _, kind := range workload.Kinds() {
		add(flood+kind.Name+" output, to an end marker", "flood", 1, kind.Name, "floor", "Expect", "pexpect", "tmux")
	}
	add("The plain flood, to a regular expression", "regex", 1, "plain", "floor", "Expect", "pexpect")
	add("The plain flood, to one of 50 patterns", "many", 1, "plain", "floor", "Expect", "pexpect")
	add("The plain flood, with a `wait` on the screen", "wait", 1, "plain", "floor")
	add("The coloured flood, on a 300x100 screen", "large", 1, "coloured", "floor", "tmux")
	add("`send` and `expect` round trip with `sed -u`", "trip", 5000, "", "floor", "Expect", "pexpect")
	add("Spawn `echo`, match, reap", "spawn", 200, "", "floor", "Expect", "pexpect")
	jobs = append(jobs, job{"Whole process: start, spawn `echo`, match, exit",
		b.entrants([]string{"floor", "Expect", "pexpect"}, func(argv []string) (time.Duration, error) {
			if argv[0] == b.path("skhost") {
				return wall([]string{argv[0], "-e", `sk.spawn{"echo", "hello"}:expect "hello"`})
			}
			return wall(append(argv, "spawn", "1", ""))
		})})
	add("Key, then settled screen, in vim", "key", 20, "plain-short", "tuistory")
	jobs = append(jobs, job{"The same, with `--trace`", []entrant{{"skhost", func() (time.Duration, error) {
		return reported(append(b.drivers["traced"], "key", "200", b.path("plain-short")))
	}}}})
	jobs = append(jobs, job{"`skhost sendkeys send`, against Node's bare start-up",
		b.entrants([]string{"Node"}, func(argv []string) (time.Duration, error) {
			if argv[0] == b.path("skhost") {
				return wall([]string{argv[0], "sendkeys", "--dir", b.path("spool"), "send", "TEXT:hello"})
			}
			return wall(append(argv, "-e", ""))
		})})
	jobs = append(jobs, b.sessionJobs()...)
	add("Reflow of 10,000 rows of scrollback", "reflow", 10, "coloured")
	add("Every cell of a 120x40 screen, from Lua", "cells", 20, "tui-short")
	for _, format := range []string{"txt", "ansi", "html", "svg", "png"} {
		add("Saving that screen as ."+format, format, 20, "tui-short")
	}
	return append(jobs, b.videoJob())
}

// entrants returns skhost and those of the peers that are installed.
func (b *bench) entrants(peers []string, timeOf func(argv []string) (time.Duration, error)) []entrant {
	var all []entrant
	for _, name := range append([]string{"skhost"}, peers...) {
		if argv, ok := b.drivers[name]; ok {
			all = append(all, entrant{name, func() (time.Duration, error) { return timeOf(argv) }})
		}
	}
	return all
}

// reported returns the time that a driver measured, which leaves out its own start-up.
func reported(argv []string) (time.Duration, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "LC_ALL=C.UTF-8"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return 0, err
	}
	seconds, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return time.Duration(seconds * float64(time.Second)), err
}

// wall returns the median time of a whole process.
func wall(argv []string) (time.Duration, error) {
	times := make([]time.Duration, 21)
	for i := range times {
		began := time.Now()
		if err := exec.Command(argv[0], argv[1:]...).Run(); err != nil {
			return 0, err
		}
		times[i] = time.Since(began)
	}
	return median(times), nil
}
