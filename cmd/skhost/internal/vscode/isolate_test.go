//go:build vscode && linux

package vscode_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const isolatedEnv = "SKHOST_TEST_ISOLATED"

// TestMain runs the tests again in namespaces of their own, where the system
// allows it. There the editor, which asks for no password, can reach and be
// reached by nothing else, and its processes end with the tests however they end.
func TestMain(m *testing.M) {
	if os.Getenv(isolatedEnv) != "" {
		if err := furnish(); err != nil {
			fmt.Fprintln(os.Stderr, "cannot set up the namespaces:", err)
			os.Exit(unfurnished)
		}
		os.Exit(m.Run())
	}
	runtime.LockOSThread() // Pdeathsig follows the thread
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedEnv+"=1")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   unix.SIGKILL,
	}
	var exit *exec.ExitError
	switch err := cmd.Run(); {
	case err == nil:
	case errors.As(err, &exit) && exit.ExitCode() != unfurnished:
		os.Exit(1)
	default:
		fmt.Fprintln(os.Stderr, "running on the shared loopback interface:", err)
		os.Exit(m.Run())
	}
}

// unfurnished is the exit status for namespaces that exist but cannot be used.
const unfurnished = 77

// furnish mounts this namespace's /proc and brings its loopback interface up.
func furnish() error {
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}
