package atomicfile_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/skhost/skhost/term/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, path, want string, entries int) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
	if list, _ := os.ReadDir("."); len(list) != entries {
		t.Errorf("the folder holds %v", list)
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("old", []byte("good"), 0o666))
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }()
	for _, path := range []string{"old", "new"} {
		if err := atomicfile.Write(path, make([]byte, 2<<20), 0o666); !errors.Is(err, syscall.EFBIG) || !strings.HasPrefix(err.Error(), "write "+path+":") {
			t.Errorf("got %v", err)
		}
	}
	holds(t, "old", "good", 1)
}

func TestLinksAndModesStay(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("file", "link"))
	must(t, atomicfile.Write("link", []byte("one"), 0o600))
	holds(t, "file", "one", 2)
	must(t, os.Chmod("file", 0o777))
	must(t, atomicfile.Write("link", []byte("two"), 0o600))
	holds(t, "file", "two", 2)
	if info, _ := os.Stat("file"); info.Mode() != 0o777 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestWhatIsNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	written := make(chan error)
	go func() { written <- atomicfile.Write("pipe", []byte("through"), 0o666) }()
	holds(t, "pipe", "through", 1)
	must(t, <-written)
	if err := atomicfile.Write(".", nil, 0o666); !errors.Is(err, syscall.EISDIR) {
		t.Errorf("a folder gave %v", err)
	}
	if err := atomicfile.Write("none/file", nil, 0o666); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder gave %v", err)
	}
}
