// Command bench times skhost beside other terminal drivers and a bare pty. In each
// round every driver does every job once, so that all of them meet the same machine.
// It prints the medians and their ratios as a Markdown table.
//
// Run it from the root of the repository: go run ./scripts/bench [-rounds N] [-only REGEXP]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 7, "how often to time each job")
	only := flag.String("only", "", "run the jobs whose names match this regular expression")
	megabytes := flag.Int("mb", 32, "the size of a flood")
	flag.Parse()
	if err := run(*rounds, *only, *megabytes); err != nil {
		log.Fatal(err)
	}
}

func run(rounds int, only string, megabytes int) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "skhost-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := bench{dir: dir, megabytes: megabytes}
	if err := b.prepare(); err != nil {
		return err
	}
	fmt.Println("| Job | skhost | Floor | Against the floor | Peers | Against the best peer |\n|---|---|---|---|---|---|")
	hostJobs, stop := b.hostJobs()
	defer stop()
	for _, j := range append(b.jobs(), hostJobs...) {
		if !wanted.MatchString(j.name) {
			continue
		}
		medians, err := j.measure(rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		fmt.Println(j.row(medians))
	}
	return nil
}

// A job is one row of the table. Its first entrant is skhost.
type job struct {
	name     string
	entrants []entrant
}

type entrant struct {
	name string
	time func() (time.Duration, error)
}

func (j job) measure(rounds int) ([]time.Duration, error) {
	times := make([][]time.Duration, len(j.entrants))
	for round := range rounds {
		for turn := range j.entrants {
			i := (round + turn) % len(j.entrants)
			took, err := j.entrants[i].time()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", j.entrants[i].name, err)
			}
			times[i] = append(times[i], took)
		}
	}
	medians := make([]time.Duration, len(times))
	for i, all := range times {
		medians[i] = median(all)
	}
	return medians, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func (j job) row(medians []time.Duration) string {
	ours := medians[0]
	var floor, overFloor, lead string
	var peers []string
	var best time.Duration
	for i, e := range j.entrants[1:] {
		took := medians[i+1]
		if e.name == "floor" {
			floor, overFloor = short(took), fmt.Sprintf("%+.0f%%", 100*(ours.Seconds()/took.Seconds()-1))
			continue
		}
		peers = append(peers, e.name+" "+short(took))
		if best == 0 || took < best {
			best, lead = took, fmt.Sprintf("%.2fx", took.Seconds()/ours.Seconds())
		}
	}
	return "| " + strings.Join([]string{j.name, short(ours), floor, overFloor, strings.Join(peers, ", "), lead}, " | ") + " |"
}

func short(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.3g s", d.Seconds())
	case d >= time.Millisecond:
		return fmt.Sprintf("%.3g ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.3g µs", d.Seconds()*1e6)
}
