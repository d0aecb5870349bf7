package transport

// The telnet protocol of RFC 854, without the socket.

// Commands.
const (
	cmdEnd   = 240 // of a subnegotiation
	cmdBreak = 243
	cmdSub   = 250
	cmdWill  = 251
	cmdWont  = 252
	cmdDo    = 253
	cmdDont  = 254
	iac      = 255
)

// Options.
const (
	optBinary       = 0  // RFC 856
	optEcho         = 1  // RFC 857
	optNoGoAhead    = 3  // RFC 858
	optTerminalType = 24 // RFC 1091
	optWindowSize   = 31 // RFC 1073
)

const (
	typeIs, typeSend = 0, 1
	terminalType     = "xterm-256color"
)

// mostReplies bounds the answers that wait for a server which asks and does not read. Further requests are ignored.
const mostReplies = 64 << 10

type parseState uint8

const (
	inData parseState = iota
	afterIAC
	afterVerb
	inSub
	inSubAfterIAC
)

// An nvt is the client's side of a telnet session. It asks for nothing, so a server that does not
// speak telnet is sent no commands, and it answers only what would change an option, so no exchange loops.
type nvt struct {
	cols, rows   int
	ours, theirs [256]bool // the options that are on
	replies      []byte    // to be sent

	state   parseState
	verb    byte
	afterCR bool
	sub     [2]byte // the start of a subnegotiation; the rest, of any length, is dropped
	subLen  int
}

// decode removes the commands from what the server sent, in place, and returns the data.
func (n *nvt) decode(in []byte) []byte {
	out := in[:0]
	for _, b := range in {
		if n.state == inData && b != iac || n.state == afterIAC && b == iac {
			if b != 0 || !n.afterCR || n.theirs[optBinary] {
				out = append(out, b)
			}
			n.state, n.afterCR = inData, b == '\r'
		} else {
			n.state = n.command(b)
		}
	}
	return out
}

func (n *nvt) command(b byte) parseState {
	switch {
	case n.state == inData:
		return afterIAC
	case n.state == afterIAC && b >= cmdWill:
		n.verb = b
		return afterVerb
	case n.state == afterIAC && b == cmdSub:
		n.subLen = 0
		return inSub
	case n.state == afterVerb:
		n.negotiate(n.verb, b)
	case n.state == inSub && b == iac:
		return inSubAfterIAC
	case n.state == inSub, n.state == inSubAfterIAC && b == iac:
		if n.subLen < len(n.sub) {
			n.sub[n.subLen] = b
			n.subLen++
		}
		return inSub
	case n.state == inSubAfterIAC && b != cmdEnd: // the end is missing, and this is the next command
		n.state = afterIAC
		return n.command(b)
	case n.state == inSubAfterIAC && n.subLen == len(n.sub) && n.sub == [2]byte{optTerminalType, typeSend} && n.ours[optTerminalType]:
		n.subnegotiate(optTerminalType, append([]byte{typeIs}, terminalType...))
	}
	return inData
}

func (n *nvt) negotiate(verb, option byte) {
	on, yes, no := &n.theirs[option], byte(cmdDo), byte(cmdDont)
	supported := option == optBinary || option == optNoGoAhead || option == optEcho
	if verb == cmdDo || verb == cmdDont {
		on, yes, no = &n.ours[option], cmdWill, cmdWont
		supported = option == optBinary || option == optNoGoAhead || option == optTerminalType || option == optWindowSize
	}
	wanted := verb == cmdWill || verb == cmdDo
	if wanted == *on {
		return
	}
	if *on = wanted && supported; !*on {
		n.reply(iac, no, option)
		return
	}
	n.reply(iac, yes, option)
	if verb == cmdDo && option == optWindowSize {
		n.resize(n.cols, n.rows)
	}
}

func (n *nvt) resize(cols, rows int) {
	if n.cols, n.rows = cols, rows; n.ours[optWindowSize] {
		n.subnegotiate(optWindowSize, []byte{byte(cols >> 8), byte(cols), byte(rows >> 8), byte(rows)})
	}
}

func (n *nvt) subnegotiate(option byte, data []byte) {
	n.reply(append(escape([]byte{iac, cmdSub, option}, data, true), iac, cmdEnd)...)
}

func (n *nvt) reply(command ...byte) {
	if len(n.replies) < mostReplies {
		n.replies = append(n.replies, command...)
	}
}

// encode returns the replies that are due, and then data as the server is to get it.
func (n *nvt) encode(data []byte) []byte {
	out := escape(n.replies, data, n.ours[optBinary])
	n.replies = nil
	return out
}

// escape appends data with each IAC doubled and, unless binary, a NUL after each CR that has no LF.
func escape(out, data []byte, binary bool) []byte {
	for i, b := range data {
		switch out = append(out, b); {
		case b == iac:
			out = append(out, iac)
		case b == '\r' && !binary && (i+1 == len(data) || data[i+1] != '\n'):
			out = append(out, 0)
		}
	}
	return out
}
