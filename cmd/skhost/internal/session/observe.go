package session

import (
	"strings"

	"github.com/skhost/skhost/cmd/skhost/internal/replay"
	"github.com/skhost/skhost/luaapi"
)

// scripted tells the planners whether Lua has the terminals.
func (m *Manager) scripted(is bool) {
	open, _ := m.sessions.list()
	for _, found := range open {
		if found.local != nil {
			found.local.steps.planner.Scripted(is)
		}
	}
}

// observe makes a session of each terminal that Lua spawns, and puts each step in its session's script.
func (m *Manager) observe(step luaapi.Step) {
	if step.Terminal == nil || step.Duration > stillness { // time has passed, as in sk.sleep
		defer m.scripted(true)
	}
	if step.Terminal == nil {
		return
	}
	found := m.sessions.of(step.Terminal)
	switch {
	case step.Name == "sk.spawn":
		found = newLocalSession(step.Terminal, step.Terminal.Name(), func(script *replay.Script) *replay.Program {
			args, _ := luaapi.Source(step.Given...) // it takes nothing but plain data
			script.Lua("local t = sk.spawn(" + strings.Join(args, ", ") + ")")
			return script.Program("t")
		})
		if m.sessions.add(m.ctx, found, false) != nil {
			return // past the limit it is Lua's alone
		}
		found.local.steps.planner.Scripted(true)
		m.list(found)
		m.lua.spawned = append(m.lua.spawned, found)
	case found == nil:
		return
	default:
		found.local.steps.luaStep(step)
	}
	if m.lua.touched = found; step.Name == "t:close" {
		m.sessions.retire(found)
	}
}
