package main

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// startDetached runs this program again in a session of its own, with the file as descriptor 3 and no other.
func startDetached(args []string, file *os.File, env ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	withholdDescriptors()
	cmd := &exec.Cmd{
		Path: self, Args: append([]string{os.Args[0]}, args...), Env: append(os.Environ(), env...),
		ExtraFiles: []*os.File{file}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	return cmd, cmd.Start()
}

// withholdDescriptors keeps what this process inherited from going on to the server.
// A caller may be waiting for the end of any pipe among them.
func withholdDescriptors() {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
