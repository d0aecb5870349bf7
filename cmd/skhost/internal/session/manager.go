// Package session has terminals that outlive one request, and the steps that an agent or a shell
// script takes on them. Each step is declared once (steps.go), and is both a tool of MCP and a
// command. docs/sessions.md and docs/mcp.md describe them.
package session

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"

	"github.com/skhost/skhost/cmd/skhost/internal/socket/place"
	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/term"
)

// Config says what sessions and their scripts see of the world.
type Config struct {
	// Host configures run_lua, and gives sessions their folder and environment. Its
	// streams and Show are ignored, since a script's output goes into its reply.
	Host host.Config
	// Spools are folders on which Ghostty or "skhost serve" listens. Each is a session.
	Spools []string
	// Version is that of the program.
	Version string
	// Listed gives each session a socket, so that commands find it and a person can attach.
	Listed bool
}

// A Manager owns sessions, and every program in them. It is safe across goroutines.
type Manager struct {
	cfg      Config
	steps    []Step
	host     *host.Host   // nil for a terminal that a script shares
	options  term.Options // that a session starts from
	secrets  *term.Secrets
	sessions registry
	lua      runner

	owner   string // as in socket.Info
	binary  string // as it was at the start
	ctx     context.Context
	cancel  context.CancelFunc
	serving sync.WaitGroup // the sockets and their connections
}

func newManager(cfg Config, owner string) *Manager {
	m := &Manager{cfg: cfg, owner: owner, steps: Steps(), binary: place.Binary()}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	return m
}

// New returns a manager, which the caller must Close.
func New(cfg Config) (*Manager, error) {
	m := newManager(cfg, "mcp")
	cfg.Host.Stdin, cfg.Host.Stdout, cfg.Host.Stderr, cfg.Host.Show = nil, &m.lua.output, &m.lua.output, false
	var err error
	if m.host, err = host.New(cfg.Host); err != nil {
		return nil, err
	}
	m.options, m.secrets = m.host.API().TerminalOptions(), m.host.API().Secrets()
	m.options.Ready = readyLimit
	err = m.prepareLua()
	for _, dir := range cfg.Spools {
		err = errors.Join(err, m.addSpool(dir))
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Host returns the owner of the terminals.
func (m *Manager) Host() *host.Host { return m.host }

// Close ends the commands that are under way, and then all programs and their descendants. No Call may be running.
func (m *Manager) Close() error {
	m.cancel()
	m.serving.Wait()
	if m.host == nil {
		return nil
	}
	return m.host.Close()
}

// getenv reads the environment that the manager was given.
func (m *Manager) getenv(name string) string {
	for _, pair := range m.options.Environ {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// resolve returns a path as seen from the manager's folder. No shell has expanded its "~".
func (m *Manager) resolve(path string) string {
	if home := m.getenv("HOME"); home != "" && strings.HasPrefix(path+"/", "~/") {
		path = home + path[1:]
	}
	if strings.HasPrefix(path, "/") {
		return path
	}
	return m.options.Dir + string(os.PathSeparator) + path
}
