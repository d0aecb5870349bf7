// Package shortcut takes an everyday step before the rest of the program has been initialised, which
// is half of a step's time. It hands the command line to the session, which reads it as the command
// would and returns what to print. Whatever is out of the ordinary, such as a mistake or another binary,
// it leaves to the command, with nothing done.
//
// Go initialises a package as soon as its imports are, in the order of their paths. So
// this one must import nothing that comes after reflect, as fmt, net and strings do. A test checks that.
package shortcut

import (
	"bytes"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/skhost/skhost/cmd/skhost/internal/socket/place"
)

func init() {
	if status, done := take(os.Args[1:]); done {
		os.Exit(status)
	}
}

func take(words []string) (status int, done bool) {
	if len(words) == 0 || !slices.Contains([]string{"line", "type", "paste", "key", "click", "resize", "wait", "screen", "eval"}, words[0]) {
		return 0, false
	}
	name, conn := dial(words)
	if conn == nil {
		return 0, false
	}
	defer conn.Close()
	if _, err := conn.WriteString(request(name, words)); err != nil {
		return 0, false
	}
	// The answer is a digit for the status, then the output and the errors, each ended by a NUL. A refusal is JSON.
	answer, _ := io.ReadAll(conn) // what is cut short lacks a NUL
	parts := bytes.Split(answer, []byte{0})
	if bytes.HasPrefix(answer, []byte("{")) {
		return 0, false
	} else if len(parts) != 3 {
		return fail(3, `session "`+name+`" has died or was stopped, in the middle of the step`)
	} else if _, err := os.Stdout.Write(parts[0][1:]); err != nil {
		return fail(1, err.Error())
	}
	_, _ = os.Stderr.Write(parts[1])
	return int(parts[0][0] - '0'), true
}

func fail(status int, message string) (int, bool) {
	_, _ = os.Stderr.WriteString("skhost: " + message + "\n")
	return status, true
}

// dial connects to the session that the words seem to be for. That refuses them if they are not.
func dial(words []string) (name string, conn *os.File) {
	dir, err := place.Open()
	if err != nil {
		return "", nil
	}
	defer dir.Close()
	if i := slices.IndexFunc(words, func(word string) bool { return word == "-s" || word == "--session" || word == "--" }); i >= 0 && words[i] != "--" && i+1 < len(words) {
		name = words[i+1]
	} else if name = os.Getenv(place.NameEnv); name == "" {
		if names, _ := dir.Readdirnames(2); len(names) == 1 {
			name = names[0]
		}
	}
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return "", nil
	} else if name == "" || bytes.ContainsRune([]byte(name), '/') || syscall.Connect(fd, &syscall.SockaddrUnix{Name: dir.Name() + "/" + name}) != nil {
		syscall.Close(fd)
		return "", nil
	}
	return name, os.NewFile(uintptr(fd), name)
}

// request returns a socket.Request, without the cost of a JSON encoder. Its first word is the session's name.
func request(name string, words []string) string {
	const hex = "0123456789abcdef"
	line := []byte(`{"binary":"` + place.Binary() + `","words":[`)
	for _, word := range append([]string{name}, words...) {
		line = append(line, '"')
		for _, c := range []byte(word) {
			if c < ' ' || c == '"' || c == '\\' {
				line = append(line, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
			} else {
				line = append(line, c)
			}
		}
		line = append(line, '"', ',')
	}
	return string(line[:len(line)-1]) + "]}\n"
}
