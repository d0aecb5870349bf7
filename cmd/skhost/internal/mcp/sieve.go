package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// longestLine bounds a message from the client, in bytes.
const longestLine = 16 << 20

// sieved returns a transport that answers a line which is no message with an
// error. The SDK would end the connection, and with it every session.
func sieved(in io.ReadCloser, out io.WriteCloser) sdk.Transport {
	replies := &lockedWriter{WriteCloser: out}
	return &sdk.IOTransport{Reader: &sieve{Closer: in, lines: bufio.NewReader(in), replies: replies}, Writer: replies, MaxLineLength: -1}
}

// A sieve passes on only the lines that the SDK can read.
type sieve struct {
	io.Closer
	lines   *bufio.Reader
	replies io.Writer
	passed  []byte // what is left of the last good line
}

func (s *sieve) Read(p []byte) (int, error) {
	for len(s.passed) == 0 {
		line, err := s.readLine()
		if len(line) == 0 {
			if err != nil {
				return 0, err
			}
		} else if fault := checkLine(line); fault == nil {
			line = append(line, '\n')
			s.passed = line
		} else if err := s.refuse(line, fault); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.passed)
	s.passed = s.passed[n:]
	return n, nil
}

// readLine returns a line without the space around it. Of one that is too long it keeps just enough to show that.
func (s *sieve) readLine() (line []byte, err error) {
	for more := true; more && err == nil; {
		var part []byte
		if part, more, err = s.lines.ReadLine(); len(line) <= longestLine {
			line = append(line, part...)
		}
	}
	if len(line) > longestLine {
		return line, err
	}
	return bytes.TrimSpace(line), err
}

// checkLine quotes nothing of the line, which may hold a secret.
func checkLine(line []byte) *jsonrpc.Error {
	if len(line) > longestLine {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("the line is over %d MiB", longestLine>>20)}
	}
	if !json.Valid(line) {
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON"}
	}
	var batch []json.RawMessage
	if line[0] != '[' || json.Unmarshal(line, &batch) != nil || len(batch) == 0 {
		batch = []json.RawMessage{line}
	}
	for _, message := range batch {
		if _, err := jsonrpc.DecodeMessage(message); err != nil {
			return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the line is not a JSON-RPC message"}
		}
	}
	return nil
}

// refuse answers under the line's id if that can be read, and else under null.
func (s *sieve) refuse(line []byte, fault *jsonrpc.Error) error {
	var request struct{ ID json.RawMessage }
	_ = json.Unmarshal(line, &request)
	reply, err := json.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   *jsonrpc.Error  `json:"error"`
	}{"2.0", request.ID, fault})
	if err != nil {
		return err
	}
	_, err = s.replies.Write(append(reply, '\n'))
	return err
}

// A lockedWriter keeps the sieve's replies and the SDK's apart.
type lockedWriter struct {
	io.WriteCloser
	mu sync.Mutex
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.WriteCloser.Write(p)
}
