package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// sessionJobs time a step as a shell script takes it: a process for each command.
func (b *bench) sessionJobs() []job {
	skhost := func(args ...string) []string { return append([]string{b.path("skhost")}, args...) }
	servers := 0 // each has its own socket, since the last may still be ending
	tmux := func(args ...string) []string {
		return append([]string{"tmux", "-u", "-f", "/dev/null", "-S", b.path(fmt.Sprint("tmux-", servers))}, args...)
	}
	run := func(argv []string) ([]byte, error) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = append(os.Environ(), "SKHOST_SESSION_DIR="+b.path("sessions"), "SKHOST_SESSION=bench", "LC_ALL=C.UTF-8")
		return cmd.Output()
	}
	// Each step asks for a number that its own echo does not hold.
	const steps = 21
	question := func(n int) (line string, answer []byte) {
		return fmt.Sprintf("echo $((%d * 1000 + 1))", n+1), fmt.Appendf(nil, "\n%d001\n", n+1)
	}
	timed := func(start, stop []string, step func(line string, answer []byte) error) (time.Duration, error) {
		if _, err := run(append(start, "bash", "--norc")); err != nil {
			return 0, err
		}
		defer run(stop) //nolint:errcheck // the next start would fail
		times := make([]time.Duration, steps)
		for n := range times {
			began := time.Now()
			if err := step(question(n)); err != nil {
				return 0, err
			}
			times[n] = time.Since(began)
		}
		return median(times), nil
	}
	ours := func() (time.Duration, error) {
		return timed(skhost("start", "--"), skhost("stop"), func(line string, answer []byte) error {
			out, err := run(skhost("line", line))
			if err == nil && !bytes.Contains(out, answer) {
				err = fmt.Errorf("the step printed %q", out)
			}
			return err
		})
	}
	// tmux reads once, right or not, or else again after each gap until the answer is there.
	theirs := func(poll bool, gap time.Duration) func() (time.Duration, error) {
		return func() (time.Duration, error) {
			servers++
			return timed(tmux("new-session", "-d", "-x", "80", "-y", "24"), tmux("kill-server"), func(line string, answer []byte) error {
				if _, err := run(tmux("send-keys", line, "Enter")); err != nil {
					return err
				}
				for began := time.Now(); time.Since(began) < 5*time.Second; {
					time.Sleep(gap)
					if out, err := run(tmux("capture-pane", "-p")); err != nil || !poll || bytes.Contains(out, answer) {
						return err
					}
				}
				return errors.New("the answer did not come")
			})
		}
	}
	row := func(name string, peer func() (time.Duration, error)) job {
		j := job{name, []entrant{{"skhost", ours}}}
		if b.drivers["tmux"] != nil {
			j.entrants = append(j.entrants, entrant{"tmux", peer})
		}
		return j
	}
	return []job{
		row("A session's step with its result, against `send-keys` and one `capture-pane`", theirs(false, 0)),
		row("The same session step, against `capture-pane` until the result is there, with no pause", theirs(true, 0)),
		row("The same session step, against `capture-pane` every 10 ms", theirs(true, 10*time.Millisecond)),
	}
}
