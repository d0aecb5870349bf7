package docs_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/hosttest"
	"github.com/skhost/skhost/term/termtest"
	"github.com/skhost/skhost/term/termtest/devicetest"
	"github.com/skhost/skhost/term/termtest/sshtest"
)

// named finds the examples that need servers and a person, each of which has a file name after the language.
var named = regexp.MustCompile("(?ms)^```lua (\\w+\\.lua)\n(.*?)^```$")

// The person is testdata/hosts_test.lua. Its ssh finds the hosts web1 and web2, and one called down that refuses.
func TestExamplesOnHosts(t *testing.T) {
	const password = "old word 1!"
	dir := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", dir, "../cmd/skhost").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	write := func(name, text string) { termtest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700)) }
	var examples []string
	for _, text := range pages(t) {
		for _, m := range named.FindAllStringSubmatch(text, -1) {
			write(m[1], m[2])
			examples = append(examples, m[1])
		}
	}

	web1, web2 := sshtest.Start(t, sshtest.Options{Password: password}), sshtest.Start(t, sshtest.Options{Password: password})
	device, err := sshtest.Listen(0, func(conn *net.TCPConn) { devicetest.Device{Login: true, Log: "reply"}.Serve(conn) })
	termtest.Must(t, err)
	defer device.Close()
	down, err := sshtest.Listen(0, nil)
	termtest.Must(t, err)
	down.Close()
	write("config", fmt.Sprintf("Host down\nPort %d\nHost web2\nInclude %s\nHost *\nInclude %s\n", down.Port, web2.Config, web1.Config))
	write("ssh", fmt.Sprintf("#!/bin/sh\nexec '%s' -F '%s/config' $MORE_OPTIONS \"$@\"\n", termtest.Need(t, "ssh"), dir))

	hosttest.Run(t, "testdata/hosts_test.lua", hosttest.Options{Setup: func(h *host.Host) error {
		return h.Register("WORLD", map[string]any{"dir": dir, "examples": examples, "password": password,
			"homes": []string{web1.Home, web2.Home}, "device": fmt.Sprint("127.0.0.1:", device.Port), "config": devicetest.Config()})
	}})
}
