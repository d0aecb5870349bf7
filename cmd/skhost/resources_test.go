package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/skhost/skhost/term/atomicfile"
	"github.com/skhost/skhost/term/termtest"
)

// resourcesEnv names the folder in which each skhost of a benchmark answers SIGUSR1, in a file named after its pid.
const resourcesEnv = "SKHOST_TEST_RESOURCES"

// resources are what a process has used, and what it still holds after a collection.
type resources struct {
	CPU                     time.Duration
	Heap                    int64
	Goroutines, Descriptors int
}

// measurableMain is main, but for the answer to SIGUSR1.
func measurableMain() {
	if dir := os.Getenv(resourcesEnv); dir != "" {
		asked := make(chan os.Signal, 1)
		signal.Notify(asked, syscall.SIGUSR1)
		go func() {
			var measuring time.Duration
			for range asked {
				used := ownCPU()
				r := ownResources()
				r.CPU, measuring = used-measuring, measuring+ownCPU()-used
				data, _ := json.Marshal(r)
				_ = atomicfile.Write(fmt.Sprint(dir, "/", os.Getpid()), data, 0o600) // or else the benchmark gives up on it
			}
		}()
	}
	main()
}

func ownCPU() time.Duration {
	var times syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &times) // it fails only for a bad argument
	return time.Duration(times.Utime.Nano() + times.Stime.Nano())
}

func ownResources() resources {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&memory)
	open, _ := os.ReadDir("/dev/fd")
	return resources{Heap: int64(memory.HeapAlloc), Goroutines: runtime.NumGoroutine(), Descriptors: len(open)}
}

// measurable prepares for resourcesOf, and keeps the benchmark's sessions and history apart.
func measurable(b *testing.B) {
	b.Setenv(resourcesEnv, b.TempDir())
	b.Setenv("SKHOST_SESSION_DIR", b.TempDir()+"/s")
	b.Setenv("SKHOST_HISTORY", b.TempDir()+"/history")
}

func resourcesOf(b *testing.B, pid int) (r resources) {
	path := fmt.Sprint(os.Getenv(resourcesEnv), "/", pid)
	termtest.Must(b, syscall.Kill(pid, syscall.SIGUSR1))
	var data []byte
	if !outlast(b.Context(), time.Minute, func() bool { data, _ = os.ReadFile(path); return data == nil }) {
		b.Fatalf("process %d has not told its resources", pid)
	}
	termtest.Must(b, json.Unmarshal(data, &r))
	termtest.Must(b, os.Remove(path))
	return r
}
