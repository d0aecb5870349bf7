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
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term"
)

// Config says what a server's sessions and scripts see of the world.
type Config struct {
	// Host configures run_lua, and gives sessions their folder and environment. Its
	// streams and Show are ignored, since a script's output goes into its reply.
	Host host.Config
	// Spools are folders on which Ghostty or "skhost serve" listens. Each is a session.
	Spools []string
	// Version is what the server tells clients.
	Version string
}

// A Server serves one client, and owns every program that the client starts.
type Server struct {
	host     *host.Host
	version  string
	options  term.Options // that a session starts from
	secrets  *term.Secrets
	sessions registry
	lua      runner
}

// New returns a server, which the caller must Close.
func New(cfg Config) (*Server, error) {
	s := &Server{version: cfg.Version}
	cfg.Host.Stdin, cfg.Host.Stdout, cfg.Host.Stderr, cfg.Host.Show = nil, &s.lua.output, &s.lua.output, false
	var err error
	if s.host, err = host.New(cfg.Host); err != nil {
		return nil, err
	}
	s.options, s.secrets = s.host.API().TerminalOptions(), s.host.API().Secrets()
	s.options.Ready = readyLimit
	err = s.prepareLua()
	for _, dir := range cfg.Spools {
		err = errors.Join(err, s.addSpool(dir))
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Host returns the owner of the server's terminals.
func (s *Server) Host() *host.Host { return s.host }

// Close ends all programs and their descendants. Call it once Serve has returned.
func (s *Server) Close() error { return s.host.Close() }

const instructions = "Drives real terminal programs. create_session starts a shell or a program. Each input tool waits until " +
	"the program has reacted and returns its screen and state, so there is no need to sleep or read again. " +
	`If the state is "busy", call wait_for. Without session_id, a tool uses the session that was used last.`

// Serve speaks the protocol, a JSON message to a line, until in or ctx ends. It then
// cancels the calls in progress, waits for them, and closes in and out.
func (s *Server) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "skhost", Version: s.version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	order := &ordering{transport: &sdk.IOTransport{Reader: &lineChecker{Closer: in, lines: bufio.NewReader(in), replies: out}, Writer: out, MaxLineLength: -1}}
	for _, t := range tools() {
		server.AddTool(&t.Tool, func(request context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			request, cancel := context.WithCancel(request)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)() // the SDK would let calls run on
			return s.handle(request, order, t, r.Params.Arguments), nil
		})
	}
	if err := server.Run(ctx, order); err != nil && ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil && !errors.Is(err, io.EOF) && !strings.HasSuffix(err.Error(), io.EOF.Error()) { // the SDK does not always wrap it
		return fmt.Errorf("the connection to the client failed: %w", err)
	}
	return nil
}

// getenv reads the environment that the server was given.
func (s *Server) getenv(name string) string {
	for _, pair := range s.options.Environ {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// resolve returns a path as seen from the server's folder. No shell has expanded its "~".
func (s *Server) resolve(path string) string {
	if home := s.getenv("HOME"); home != "" && strings.HasPrefix(path+"/", "~/") {
		path = home + path[1:]
	}
	if strings.HasPrefix(path, "/") {
		return path
	}
	return s.options.Dir + string(os.PathSeparator) + path
}
