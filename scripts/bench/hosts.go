package main

import (
	"bytes"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/skhost/skhost/term/termtest/devicetest"
	"github.com/skhost/skhost/term/termtest/sshtest"
)

// hostJobs returns the jobs that need servers, which start on loopback when first used and end with stop.
func (b *bench) hostJobs() (jobs []job, stop func()) {
	var server *sshtest.Server
	sshd := sync.OnceValue(func() (err error) {
		if server, err = sshtest.New(sshtest.Options{}); err != nil {
			return err
		}
		var text bytes.Buffer
		for i := 0; text.Len() < 3_400_000; i++ {
			fmt.Fprintf(&text, "%d GET /items/%d 200\n", i, i*7919%100003)
		}
		return os.WriteFile(server.Home+"/large", text.Bytes(), 0o600)
	})
	if _, err := exec.LookPath("/usr/sbin/sshd"); err != nil {
		log.Print("sshd is not installed, and the jobs over ssh are left out")
	} else {
		for _, j := range [][2]string{
			{"30 commands over ssh with their status; pexpect asks `echo $?`", "commands"},
			{"The same over ssh; pexpect has the status in its prompt", "prompted"},
			{"3.4 MB from a command over ssh", "large"},
			{"50 ssh hosts at once: log in, run a command of 1 s, close", "hosts"},
		} {
			jobs = append(jobs, job{j[0], b.entrants([]string{"pexpect"}, func(argv []string) (time.Duration, error) {
				if err := sshd(); err != nil {
					return 0, err
				}
				driver := drivers + "hosts_pexpect.py"
				if argv[0] == b.path("skhost") {
					driver = drivers + "hosts.lua"
				}
				return reported([]string{argv[0], driver, j[1], server.Config})
			})})
		}
	}
	jobs = append(jobs, job{"1,000 mock devices at once: log in, run a command of 1 s; the whole process", []entrant{{"skhost", b.devices}}})
	return jobs, func() {
		if server != nil {
			server.Close()
		}
	}
}

// devices also logs the most memory that skhost took.
func (b *bench) devices() (time.Duration, error) {
	l, err := sshtest.Listen(0, func(conn *net.TCPConn) { devicetest.Device{Login: true}.Serve(conn) })
	if err != nil {
		return 0, err
	}
	defer l.Close()
	cmd := exec.Command(b.path("skhost"), drivers+"hosts.lua", "devices", strconv.Itoa(l.Port))
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w\n%s", err, out)
	}
	took, peak := time.Since(began), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	log.Printf("1,000 devices: %d MB at the peak", peak/1e6)
	return took, nil
}
