package scripts_test

import (
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/hosttest"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/termtest/devicetest"
	"github.com/skhost/skhost/term/termtest/sshtest"
)

// runLua runs a file of tests with some globals.
func runLua(t *testing.T, file string, globals map[string]any) {
	t.Helper()
	hosttest.Run(t, "testdata/"+file, hosttest.Options{Setup: func(h *host.Host) (err error) {
		for name, value := range globals {
			err = errors.Join(err, h.Register(name, value))
		}
		return err
	}})
}

// listen returns the host and port of a server that ends with the test.
func listen(t *testing.T, roundTrip time.Duration, serve func(*net.TCPConn)) string {
	t.Helper()
	l, err := sshtest.Listen(roundTrip, serve)
	termtest.Must(t, err)
	t.Cleanup(l.Close)
	return fmt.Sprint("127.0.0.1:", l.Port)
}

func runOnDevice(t *testing.T, file string, d devicetest.Device, roundTrip time.Duration) {
	t.Parallel()
	address := "tcp://" + listen(t, roundTrip, func(conn *net.TCPConn) { d.Serve(conn) })
	runLua(t, file, map[string]any{"ADDRESS": address, "CONFIG": devicetest.Config(), "LOGS": d.Log != ""})
}

func TestConsole(t *testing.T) {
	devices := map[string]devicetest.Device{
		"slow echo": {Echo: 10 * time.Millisecond},
		"no echo":   {NoEcho: true},
		"slow line": {Byte: 100 * time.Microsecond, Log: "prompt"},
		"silent":    {Silent: true},
	}
	for pager := range devicetest.Pagers {
		devices["pager "+pager] = devicetest.Device{Pager: pager}
	}
	for style := range devicetest.Prompts {
		devices["prompt "+style] = devicetest.Device{Style: style}
	}
	for _, where := range []string{"echo", "reprint", "reply", "prompt"} {
		devices["log in "+where] = devicetest.Device{Log: where}
		devices["slow, log in "+where] = devicetest.Device{Log: where, Echo: 5 * time.Millisecond}
	}
	for name, d := range devices {
		t.Run(name, func(t *testing.T) { runOnDevice(t, "console_test.lua", d, 0) })
	}
	t.Run("far away", func(t *testing.T) {
		runOnDevice(t, "console_test.lua", devicetest.Device{Log: "reprint"}, 100*time.Millisecond)
	})
}

func TestConsoleReadsALongLine(t *testing.T) { runLua(t, "console_line_test.lua", nil) }

func TestConsoleAfterALogin(t *testing.T) {
	runOnDevice(t, "console_login_test.lua", devicetest.Device{Login: true}, 0)
}
