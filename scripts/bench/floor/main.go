// Command floor does the benchmark's jobs with nothing but a pty's reads and writes.
// It takes the arguments that every driver does, and prints the seconds per step.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/creack/pty"
)

var buf = make([]byte, 64<<10)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func spawn(argv ...string) (*exec.Cmd, *os.File) {
	cmd := exec.Command(argv[0], argv[1:]...)
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40})
	check(err)
	return cmd, master
}

// until reads until the marker has come.
func until(master *os.File, marker string) {
	for kept := 0; ; {
		n, err := master.Read(buf[kept:])
		check(err)
		seen := buf[:kept+n]
		if bytes.Contains(seen[max(len(seen)-64, 0):], []byte(marker)) {
			return
		}
		kept = copy(buf, seen[max(len(seen)-len(marker), 0):])
	}
}

func main() {
	job, file := os.Args[1], os.Args[3]
	steps, err := strconv.Atoi(os.Args[2])
	check(err)
	began := time.Now()
	switch job {
	case "flood", "regex", "many", "wait", "large":
		_, master := spawn("cat", file)
		until(master, "END-OF-FLOOD")
	case "trip":
		_, master := spawn("sed", "-u", "s/ping/pong/")
		began = time.Now()
		for i := range steps {
			_, err := fmt.Fprintf(master, "ping%d\n", i)
			check(err)
			until(master, fmt.Sprint("pong", i))
		}
	case "spawn":
		for range steps {
			cmd, master := spawn("echo", "hello")
			until(master, "hello")
			check(cmd.Wait())
			master.Close()
		}
	}
	fmt.Println(time.Since(began).Seconds() / float64(steps))
}
