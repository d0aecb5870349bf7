package spool

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// These tests run the test binary again as real producers and listeners.
const roleEnv = "SPOOL_TEST_ROLE"

// record is the content of one file. Some are long enough for a kill to tear them.
func record(producer string, n int) string {
	return fmt.Sprintf("%s %d %s end", producer, n, strings.Repeat("x", n%7*n%5*3000))
}

func play(role string, args []string) {
	dir := args[0]
	if role == "listener" {
		w, err := Watch(dir, Options{Lock: args[1], Report: func(err error) { fmt.Println("reported", err) }})
		if err != nil {
			log.Fatal(err)
		}
		log.Fatal(w.each(context.Background(), func(f *File) { fmt.Println(summary(f)) }))
	}
	count, _ := strconv.Atoi(args[2])
	p := &Publisher{Dir: dir}
	for n := range count {
		var err error
		switch line := record(args[1], n); role {
		case "producer":
			_, err = p.Push(line)
		case "numbering": // names of its own, which do not sort by time across producers
			temp := filepath.Join(dir, "."+args[1])
			err = errors.Join(os.WriteFile(temp, []byte(line+"\n"), 0o600), os.Rename(temp, fmt.Sprintf("%s/%s-%06d", dir, args[1], n)))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// summary is "producer n" for a file that is whole.
func summary(f *File) string {
	var producer string
	var n int
	if _, err := fmt.Sscan(string(f.Data), &producer, &n); err != nil || string(f.Data) != record(producer, n)+"\n" {
		return "torn " + f.Path
	}
	return fmt.Sprint(producer, " ", n)
}

// spawn starts a role whose output is appended to the file output.
func spawn(t *testing.T, output, role string, args ...string) *exec.Cmd {
	out, err := os.OpenFile(output, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	defer out.Close()
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), roleEnv+"="+role, "GORACE=atexit_sleep_ms=0"), out, os.Stderr
	must(t, cmd.Start())
	t.Cleanup(func() { kill(cmd) })
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

func awaitLines(t *testing.T, path string, n int) {
	t.Helper()
	eventually(t, fmt.Sprint(n, " files"), func() bool { return strings.Count(content(path), "\n") >= n })
}

// gaps checks that no file is torn, doubled or out of its producer's order, and
// returns how many were skipped.
func gaps(t *testing.T, summaries string) (skipped int) {
	t.Helper()
	due := map[string]int{}
	for line := range strings.Lines(summaries) {
		var producer string
		var n int
		if _, err := fmt.Sscan(line, &producer, &n); err != nil || n < due[producer] {
			t.Fatalf("got %q where %d was due", line, due[producer])
		}
		skipped += n - due[producer]
		due[producer] = n + 1
	}
	return skipped
}

func TestEightProducers(t *testing.T) {
	for role, each := range map[string]int{"producer": 1250, "numbering": 500} {
		dir, ran := newSpool(t), filepath.Join(t.TempDir(), "ran")
		spawn(t, ran, "listener", dir, "")
		var producers []*exec.Cmd
		for i := range 8 {
			producers = append(producers, spawn(t, os.DevNull, role, dir, fmt.Sprint("p", i), strconv.Itoa(each)))
		}
		for _, producer := range producers {
			must(t, producer.Wait())
		}
		awaitLines(t, ran, 8*each)
		if n := gaps(t, content(ran)); n > 0 {
			t.Errorf("%d files lost", n)
		}
		wantEqual(t, names(dir))
	}
}

func TestTwoWatchers(t *testing.T) {
	const count = 2000
	dir := newSpool(t)
	ran := []string{filepath.Join(t.TempDir(), "ran"), filepath.Join(t.TempDir(), "ran")}
	for _, path := range ran {
		spawn(t, path, "listener", dir, "")
	}
	// Go on until both have had a share.
	total := 0
	for round := 0; content(ran[0]) == "" || content(ran[1]) == ""; round++ {
		must(t, spawn(t, os.DevNull, "producer", dir, fmt.Sprint("p", round), strconv.Itoa(count)).Wait())
		total += count
		eventually(t, "all files", func() bool { return strings.Count(content(ran[0])+content(ran[1]), "\n") >= total })
	}
	seen := map[string]bool{}
	for _, path := range ran {
		gaps(t, content(path))
		for line := range strings.Lines(content(path)) {
			if seen[line] {
				t.Fatalf("both ran %s", line)
			}
			seen[line] = true
		}
	}
	if len(seen) != total {
		t.Errorf("%d files ran, of %d", len(seen), total)
	}
}

func TestRandomKills(t *testing.T) {
	const rounds = 30
	random := rand.New(rand.NewPCG(1, 2))
	dir, ran := newSpool(t), filepath.Join(t.TempDir(), "ran")
	for round := range rounds {
		before := len(content(ran))
		victims := []*exec.Cmd{
			spawn(t, os.DevNull, "producer", dir, fmt.Sprint("p", round), "300"),
			spawn(t, ran, "listener", dir, "victim"), // which also takes over a dead one's lock
		}
		eventually(t, "work to begin", func() bool { return len(content(ran)) > before })
		for _, i := range random.Perm(len(victims)) {
			time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
			kill(victims[i])
		}
	}
	if _, err := Listener(dir); !errors.Is(err, ErrNoListener) {
		t.Errorf("after the kills, Listener gave %v", err)
	}
	spawn(t, ran, "listener", dir, "last")
	must(t, spawn(t, os.DevNull, "producer", dir, "last", "1").Wait())
	eventually(t, "the backlog", func() bool { return strings.HasSuffix(content(ran), "last 0\n") })
	if n := gaps(t, content(ran)); n > rounds {
		t.Errorf("%d kills lost %d files, though a listener holds one at a time", rounds, n)
	}
}

func TestEventQueueOverflow(t *testing.T) {
	// Each file raises at least three events, and Linux keeps 16,384 by default.
	const count = 6000
	dir, ran := newSpool(t), filepath.Join(t.TempDir(), "ran")
	listener := spawn(t, ran, "listener", dir, "")
	must(t, spawn(t, os.DevNull, "producer", dir, "before", "1").Wait())
	awaitLines(t, ran, 1)
	must(t, listener.Process.Signal(syscall.SIGSTOP))
	must(t, spawn(t, os.DevNull, "producer", dir, "flood", strconv.Itoa(count)).Wait())
	must(t, listener.Process.Signal(syscall.SIGCONT))
	awaitLines(t, ran, 1+count)
	must(t, spawn(t, os.DevNull, "producer", dir, "after", "1").Wait())
	awaitLines(t, ran, 2+count)
	if n := gaps(t, content(ran)); n > 0 {
		t.Errorf("%d files lost", n)
	}
}
