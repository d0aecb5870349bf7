package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// longestLine bounds a message from the client, in bytes.
const longestLine = 16 << 20

// A lineChecker passes on only the lines that the SDK can read, and answers the others with
// an error. The SDK would end the connection, and with it every session.
type lineChecker struct {
	io.Closer
	lines   *bufio.Reader
	replies io.Writer // shared with the SDK, so each Write must be atomic, as those of a file and a pipe are
	passed  bytes.Buffer
}

func (c *lineChecker) Read(p []byte) (n int, err error) {
	for c.passed.Len() == 0 && err == nil {
		var line, part []byte
		for more := true; more && err == nil; {
			if part, more, err = c.lines.ReadLine(); len(line) <= longestLine { // just enough to show that it is too long
				line = append(line, part...)
			}
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		} else if fault := checkLine(line); fault == nil {
			c.passed.Write(append(bytes.TrimSpace(line), '\n'))
		} else {
			// The answer has the line's id if that can be read, and else null.
			var request struct{ ID json.RawMessage }
			_ = json.Unmarshal(line, &request)
			err = json.NewEncoder(c.replies).Encode(map[string]any{"jsonrpc": "2.0", "id": request.ID, "error": fault})
		}
	}
	if c.passed.Len() == 0 {
		return 0, err
	}
	return c.passed.Read(p)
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
	if json.Unmarshal(line, &batch) != nil || len(batch) == 0 {
		batch = []json.RawMessage{line}
	}
	for _, message := range batch {
		if _, err := jsonrpc.DecodeMessage(message); err != nil {
			return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the line is not a JSON-RPC message"}
		}
	}
	return nil
}
