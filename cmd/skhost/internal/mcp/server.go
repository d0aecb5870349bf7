// Package mcp is the Model Context Protocol server behind "skhost mcp": tools with
// which an agent starts terminal programs, types into them and reads their screens.
// docs/mcp.md describes the tools.
package mcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skhost/skhost/cmd/skhost/internal/session"
)

// progressGap is how often a call that has asked for progress is said to go on. Clients give up after a minute of silence.
const progressGap = 2 * time.Second

const instructions = "Drives real terminal programs. create_session starts a shell or a program. Each input tool waits until " +
	"the program has reacted and returns its screen and state, so there is no need to sleep or read again. " +
	`If the state is "busy", call wait_for. Without session_id, a tool uses the session that was used last.`

// Serve speaks the protocol, a JSON message to a line, until in or ctx ends. It then
// cancels the calls in progress, waits for them, and closes in and out.
func Serve(ctx context.Context, sessions *session.Manager, version string, in io.ReadCloser, out io.WriteCloser) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "skhost", Version: version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	order := &ordering{transport: &sdk.IOTransport{Reader: &lineChecker{Closer: in, lines: bufio.NewReader(in), replies: out}, Writer: out, MaxLineLength: -1}}
	for _, step := range session.Steps() {
		tool := &sdk.Tool{Name: step.Name, Description: step.Help, InputSchema: step.Schema()}
		if step.ReadOnly {
			tool.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true}
		}
		server.AddTool(tool, func(request context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			order.begun.Store(true)
			request, cancel := context.WithCancel(request)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)() // the SDK would let calls run on
			defer reportProgress(request, r)()
			result := sessions.Call(request, step, r.Params.Arguments, order.admit)
			content := []sdk.Content{&sdk.TextContent{Text: result.JSON}}
			if result.PNG != nil {
				content = append(content, &sdk.ImageContent{MIMEType: "image/png", Data: result.PNG})
			}
			return &sdk.CallToolResult{Content: content, IsError: result.Failed}, nil
		})
	}
	if err := server.Run(ctx, order); err != nil && ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil && !errors.Is(err, io.EOF) && !strings.HasSuffix(err.Error(), io.EOF.Error()) { // the SDK does not always wrap it
		return fmt.Errorf("the connection to the client failed: %w", err)
	}
	return nil
}

// reportProgress tells a client that asked for it how many seconds a call has taken, until stop returns.
func reportProgress(ctx context.Context, r *sdk.CallToolRequest) (stop func()) {
	token, began := r.Params.GetProgressToken(), time.Now()
	if token == nil {
		return func() {}
	}
	stopping := make(chan struct{})
	go func() {
		for tick := time.Tick(progressGap); ; {
			select {
			case <-stopping:
				return
			case <-tick: // if this fails, so does the reply
				_ = r.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: time.Since(began).Round(time.Millisecond).Seconds(), Message: "Still waiting"})
			}
		}
	}()
	return func() { stopping <- struct{}{} }
}
