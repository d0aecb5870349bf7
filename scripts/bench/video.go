package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// videoJob times the same demo of vim from start to file. VHS plays it in real time, so it is timed only once.
func (b *bench) videoJob() job {
	b.offer("VHS", []string{"vhs", "--version"}, "vhs")
	var vhs time.Duration
	return job{"A 30 s demo of vim at 100x30, as a GIF", b.entrants([]string{"VHS"}, func(argv []string) (time.Duration, error) {
		if argv[0] != "vhs" {
			return b.demo(argv[0], "demo.lua")
		}
		var err error
		if vhs == 0 {
			vhs, err = b.demo("vhs", "demo.tape")
		}
		return vhs, err
	})}
}

func (b *bench) demo(program, script string) (time.Duration, error) {
	root, err := filepath.Abs(".")
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(program, filepath.Join(root, drivers, script))
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "LC_ALL=C.UTF-8", "VHS_NO_SANDBOX=true", "FILE="+filepath.Join(root, "term/vt/screen.go"))
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w\n%s", err, out)
	}
	return time.Since(began), os.Remove(b.path("demo.gif"))
}
