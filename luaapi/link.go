package luaapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/skhost/skhost/luaapi/internal/transport"
	"github.com/skhost/skhost/term"
)

func linkGroup() group {
	return group{
		title: "Connections",
		functions: []function{{
			name: "sk.connect", step: true, keepsTurn: true, unsafe: true,
			help: "Makes a terminal of a socket or a serial port. It has no `pid`, and the end of the connection is its exit: with the code 0, or 1 if it broke. " +
				"`timeout` also limits connecting. A failure is an error of the kind \"connect\", with a `reason`.",
			params: []param{arg("address", parsedKind("string", transport.Parse), "`tcp://host:port`, `telnet://host[:port]`, `unix:PATH`, or the path of a serial device.")},
			options: slices.Concat(terminalOptions(), []param{
				opt("newline", textKind, `What Enter sends; "\r".`),
			}, serialOptions()),
			returns: []result{{"sk.Terminal", ""}},
			run:     connect,
		}, {
			name: "t:send_break", step: true, chains: true, help: "Sends a BREAK: for 0.25 s on a serial port, or as telnet's command.",
			run: func(c *call) error {
				line, ok := c.t.Connection().(interface{ Break() error })
				return c.signalLine("send a BREAK", ok, "a serial port or telnet", func() error { return line.Break() })
			},
		}, {
			name: "t:set_lines", step: true, chains: true, help: "Raises or lowers a serial port's modem lines, DTR first. One that is not named stays as it is.",
			options: []param{opt("dtr", flagKind, ""), opt("rts", flagKind, "")},
			run: func(c *call) error {
				level := func(name string) *bool {
					if !c.has(name) {
						return nil
					}
					return new(c.flag(name))
				}
				port, ok := c.t.Connection().(*transport.Port)
				return c.signalLine("set the modem lines", ok, "a serial port", func() error { return port.SetLines(level("dtr"), level("rts")) })
			},
		}, {
			name: "t:claim",
			help: "Calls a function, unless another call of `claim` on this terminal is still running. " +
				"With it a library keeps a handler or a second task from breaking into a dialogue. The claim ends however the function does.",
			params:  []param{arg("fn", functionKind("function"), ""), opt("argument", anyKind, "").repeated()},
			returns: []result{{"boolean", "Whether it was called."}, {"any", "Its results."}},
			run:     claim,
		}},
	}
}

func serialOptions() []param {
	return []param{
		opt("baud", integerKind(50, 20_000_000), "Of a serial port, as are the rest; 115200."),
		opt("data_bits", integerKind(5, 8), "8."),
		opt("parity", choiceKind("none", "odd", "even", "mark", "space"), `"none".`),
		opt("stop_bits", integerKind(1, 2), "1."),
	}
}

func connect(c *call) error {
	address, o := get[transport.Address](&c.values, "address"), c.TerminalOptions()
	o.Name, o.Newline = Printable(address.Place), c.text("newline")
	for _, p := range serialOptions() {
		if c.has(p.name) && address.Kind != transport.Serial {
			return usagef("sk.connect: %s is for a serial port, and this address is not one", p.name)
		}
	}
	if address.Kind == transport.Serial || address.Kind == transport.Unix {
		address.Place = c.state.Resolve(address.Place)
	}
	c.fillTerminal(&o)
	line := transport.Line{Baud: c.integer("baud"), DataBits: c.integer("data_bits"), Parity: c.text("parity"), StopBits: c.integer("stop_bits")}
	return c.startTerminal(o, func(o term.Options) (*term.Terminal, error) {
		ctx, cancel := context.WithTimeout(c.ctx, o.Timeout)
		defer cancel()
		conn, err := transport.Open(ctx, address, transport.Options{Cols: cmp.Or(o.Cols, 80), Rows: cmp.Or(o.Rows, 24), Line: line})
		if failed, ok := errors.AsType[*transport.Error](err); ok {
			return nil, cmp.Or[error](c.ctx.Err(), &Error{Kind: KindConnect, Reason: failed.Reason, Message: failed.Message, Err: err})
		}
		t, err := term.Attach(conn, o)
		if err != nil {
			conn.Close()
		}
		return t, err
	})
}

// signalLine does something to a connection other than to send it bytes.
func (c *call) signalLine(action string, able bool, needs string, do func() error) error {
	if !able {
		return usagef("cannot %s: that needs %s, and %s is not one", action, needs, c.t.Name())
	}
	if !c.t.Alive() {
		return &Error{Kind: term.KindExited, Message: fmt.Sprintf("cannot %s: %s has ended", action, c.t.Name())}
	}
	if err := do(); err != nil {
		return fmt.Errorf("cannot %s on %s: %w", action, c.t.Name(), err)
	}
	return nil
}

// wrappingOptions are those of t:send for a library that puts a command inside code of its own.
func wrappingOptions() []param {
	return []param{
		opt("echo_until", textKind, "For a library that wraps a command in code of its own: bytes that the program prints once it has read that. "+
			"Handlers and transcripts do not see the output up to them, or up to the next input."),
		opt("shown", textKind, "With `echo_until`: what a transcript has in place of the bytes."),
	}
}

func send(c *call) error {
	if c.text("echo_until") == "" {
		return c.t.Send(c.ctx, []byte(c.text("bytes")))
	}
	return c.t.SendWrapped(c.ctx, []byte(c.text("bytes")), term.Wrapping{Text: c.text("shown"), EchoUntil: c.text("echo_until")})
}

func claim(c *call) error {
	if c.claimed[c.t] {
		return c.push(lua.LFalse)
	}
	if c.claimed == nil {
		c.claimed = map[*term.Terminal]bool{}
	}
	c.claimed[c.t] = true
	defer delete(c.claimed, c.t)
	results, err := c.state.Call(c.ctx, get[*lua.LFunction](&c.values, "fn"), typed[lua.LValue](get[[]any](&c.values, "argument"))...)
	if err != nil {
		return err
	}
	return c.push(append([]lua.LValue{lua.LTrue}, results...)...)
}
