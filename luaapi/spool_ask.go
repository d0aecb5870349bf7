package luaapi

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term"
)

// askingFunctions are the methods of a Spool that sk.ghostty and sk.vscode are built on.
func askingFunctions() []function {
	return []function{{
		name: "spool:ask", step: true, keepsTurn: true,
		help: "Publishes what is staged and a two-way request of the Ghostty format, and waits for the reply. It raises if the listener refuses the request.",
		params: []param{
			arg("verb", choiceKind("text", "key", "prompt", "read", "waitfor"), ""),
			opt("text", textKind, "The text, the chord, or what to wait for."),
		},
		options: []param{
			opt("lines", integerKind(1, unbounded), "read: only this many last lines."),
			opt("all", flagKind, "read: the scrollback too."),
			opt("settle", intervalKind, "waitfor: also stop after this many seconds of stillness."),
			spoolTimeoutOption(),
		},
		returns: []result{{"sk.Reply", ""}},
		run:     ask,
	}, {
		name: "spool:act", step: true, keepsTurn: true,
		help:    "Publishes actions of the VS Code format as one file, and waits until they have run.",
		params:  []param{arg("actions", listKind[spool.Action](actionKind()), "Each is a line such as `@d def:3:2`, or a list of the verb, the payload and, for create, the body.")},
		options: []param{opt("check", flagKind, "With `false`, an action that fails does not raise."), spoolTimeoutOption()},
		returns: []result{{"table<integer|string, sk.Outcome>", "By position, and also by `@id`."}},
		run:     act,
	}, {
		name: "spool:launch", step: true, keepsTurn: true, unsafe: true,
		help: "Starts a listener on a terminal, with the spool in `$GHOSTTY_SENDKEYS_DIR` or `$VSCODE_SENDKEYS_DIR`, and waits until it takes files. " +
			"If it dies, this and the spool's later waits raise at once, with its output.",
		params:  []param{commandParam()},
		options: append(placeOptions(), spoolTimeoutOption()),
		returns: []result{{"sk.Terminal", "Closing it ends the listener."}},
		run:     launch,
	}}
}

func askingClasses() []class {
	return []class{{
		name: "Reply", help: "The table that `spool:ask` returns.",
		fields: []field{
			fieldOf("surface", "string", "read, waitfor: the text of the screen.", func(_ *API, r spool.Reply) lua.LValue { return lua.LString(r.Surface) }),
			fieldOf("matched", "boolean", "waitfor: the text was found.", func(_ *API, r spool.Reply) lua.LValue { return lua.LBool(r.Matched) }),
			fieldOf("reason", `"contains"|"settled"|"timeout"|nil`, "waitfor: why it ended.", func(_ *API, r spool.Reply) lua.LValue { return orNil(lua.LString(r.Reason)) }),
			fieldOf("state", `"waiting"|"busy"|"unknown"|"exited"|nil`, "read, waitfor: what the program is doing, if the listener is skhost.", func(_ *API, r spool.Reply) lua.LValue { return orNil(lua.LString(r.State)) }),
			fieldOf("exit_status", "integer?", "Once it has exited: its code, or 128 plus the signal.", func(_ *API, r spool.Reply) lua.LValue {
				if r.ExitStatus == nil {
					return lua.LNil
				}
				return lua.LNumber(*r.ExitStatus)
			}),
		},
	}, {
		name: "Outcome", help: "A table that says how an action went.",
		fields: []field{
			fieldOf("ok", "boolean", "", func(_ *API, r spool.Result) lua.LValue { return lua.LBool(r.OK) }),
			fieldOf("value", "any", "", func(a *API, r spool.Result) lua.LValue {
				if value, err := a.fromJSON(r.Value, a.json.null); err == nil && value != a.json.null {
					return value
				}
				return lua.LNil
			}),
			fieldOf("error", "string?", "", func(_ *API, r spool.Result) lua.LValue { return orNil(lua.LString(r.Error)) }),
		},
	}}
}

// replyGrace is how long a waitfor's reply may take beyond its own timeout.
const replyGrace = 5 * time.Second

func ask(c *call) error {
	r := spool.Request{Verb: spool.Verb(c.text("verb")), Text: c.text("text"), Lines: c.integer("lines"), All: c.flag("all")}
	var grace time.Duration
	if r.Verb == spool.WaitFor {
		r.Timeout, r.Settle, grace = c.spoolTimeout(), c.duration("settle"), replyGrace
	}
	if _, err := r.Encode(); err != nil {
		return c.misuse(err)
	}
	p := c.publisher()
	var reply spool.Reply
	err := c.awaitListener(grace, func(ctx context.Context) (err error) {
		reply, err = p.Ask(ctx, r)
		return err
	})
	if err != nil {
		return err
	}
	if !reply.OK {
		return &Error{Kind: term.KindInput, Message: fmt.Sprintf("the listener could not run %s: %s", r.Verb, reply.Error)}
	}
	return c.push(c.record("Reply", reply))
}

func actionKind() *kind {
	return &kind{typ: "string|string[]", want: `a line such as "open:main.go", or a list such as {"open", "main.go"}`, decode: func(a *API, v lua.LValue) (any, error) {
		switch v := v.(type) {
		case lua.LString:
			return spool.ParseAction(string(v))
		case *lua.LTable:
			items, err := a.readList(v, textKind)
			if err != nil || len(items) < 1 || len(items) > 3 {
				return nil, err
			}
			parts := append(typed[string](items), "", "")
			return spool.Action{Verb: parts[0], Payload: parts[1], Body: parts[2]}, nil
		}
		return nil, nil
	}}
}

func act(c *call) error {
	// Every action gets its position as its id, so that no failure goes unseen.
	given := get[[]spool.Action](&c.values, "actions")
	numbered := make([]spool.Action, len(given))
	for i, action := range given {
		action.ID = strconv.Itoa(i + 1)
		if _, err := action.Encode(); err != nil {
			return c.misuse(err)
		}
		numbered[i] = action
	}
	p := c.publisher()
	var results spool.Results
	err := c.awaitListener(0, func(ctx context.Context) (err error) {
		results, err = p.Do(ctx, numbered...)
		return err
	})
	if errors.Is(err, spool.ErrNothingStaged) {
		return c.misuse(errors.New("there are no actions"))
	} else if err != nil {
		return err
	}
	outcomes := c.L.CreateTable(len(given), 0)
	for i, action := range given {
		result, listed := results[numbered[i].ID]
		if !listed {
			result.Error = "the listener gave no result"
		}
		if !result.OK && !c.turnedOff("check") {
			return &Error{Kind: term.KindInput, Message: fmt.Sprintf("action %d, %s, failed: %s", i+1, action.Verb, result.Error)}
		}
		outcome := c.record("Outcome", result)
		if outcomes.RawSetInt(i+1, outcome); action.ID != "" {
			outcomes.RawSetString(action.ID, outcome)
		}
	}
	return c.push(outcomes)
}

func launch(c *call) error {
	p, o := c.publisher(), c.place()
	if owner, err := spool.Listener(p.Dir); err == nil {
		return &Error{Kind: term.KindSpawn, Message: fmt.Sprintf("spool %s %v: %q (pid %d)", p.Dir, spool.ErrLocked, owner.Name, owner.PID)}
	}
	// The probe is a file that does nothing, since Ghostty gives no other sign that it listens.
	variable, probe := spool.GhosttyDirEnv, "TEXT:"
	if p.format == spool.VSCode {
		variable, probe = spool.VSCodeDirEnv, "\ufeff"
	}
	if o.Env == nil {
		o.Env = map[string]string{}
	}
	if o.Env[variable] = p.Dir; p.ReplyDir != "" {
		o.Env[spool.GhosttyReplyDirEnv] = p.ReplyDir
	}
	o.Buffer = 1 << 20 // a long log is not worth keeping
	t, err := term.Spawn(get[[]string](&c.values, "command"), o)
	if err == nil {
		err = c.Adopt(t)
	}
	if err != nil {
		return err
	}
	c.t, p.launched = t, t
	err = c.awaitListener(0, func(ctx context.Context) error {
		for {
			path, err := (&spool.Publisher{Dir: p.Dir}).Push(probe)
			if err == nil {
				err = spool.WaitClaimed(ctx, path)
			}
			if !errors.Is(err, spool.ErrEnded) { // which is about the listener before this one
				return err
			}
		}
	})
	if err == nil {
		return c.push(c.TerminalValue(t))
	}
	if e, ok := errors.AsType[*Error](err); ok && errors.Is(err, spool.ErrNotClaimed) {
		e.Message = fmt.Sprintf("timed out after %v s waiting for %s to listen on %s", seconds(c.spoolTimeout()), t.Name(), p.Dir)
		if exit, _ := t.Exit(); e.Kind == term.KindExited {
			e.Message = fmt.Sprintf("%s %v before it listened on %s", t.Name(), exit, p.Dir)
		} else if p.format == spool.VSCode {
			e.Notes = append(e.Notes, "The editor needs the extension (skhost vsc install) and a trusted folder.")
		} else {
			e.Notes = append(e.Notes, "Stock Ghostty does not watch a spool; the sendkeys fork and skhost serve do.")
		}
	}
	p.launched = nil
	_ = c.CloseTerminals(t) // why it did not start matters more
	return err
}
