package transport

import (
	"bytes"
	"testing"
)

func TestNegotiation(t *testing.T) {
	const will, wont, do, dont, sub, end = "\xff\xfb", "\xff\xfc", "\xff\xfd", "\xff\xfe", "\xff\xfa", "\xff\xf0"
	for name, c := range map[string]struct{ sent, data, replies string }{
		"echo and no go-ahead":     {will + "\x01" + will + "\x03" + do + "\x03", "", do + "\x01" + do + "\x03" + will + "\x03"},
		"we never echo":            {do + "\x01", "", wont + "\x01"},
		"unknown options":          {will + "\x26" + do + "\x22" + do + "\xff", "", dont + "\x26" + wont + "\x22" + wont + "\xff"},
		"no answer twice":          {will + "\x01" + will + "\x01" + dont + "\x1f" + wont + "\x03", "", do + "\x01"},
		"an option turned off":     {will + "\x01" + wont + "\x01" + wont + "\x01", "", do + "\x01" + dont + "\x01"},
		"a size that holds an IAC": {do + "\x1f", "", will + "\x1f" + sub + "\x1f\x00\xff\xff\x01\x2c" + end},
		"the terminal type":        {do + "\x18" + sub + "\x18\x01" + end, "", will + "\x18" + sub + "\x18\x00xterm-256color" + end},
		"a type that was not due":  {sub + "\x18\x01" + end + "a", "a", ""},
		"an escaped IAC":           {"a\xff\xffb", "a\xffb", ""},
		"other commands":           {"a\xff\xf1b\xff\xf9\xff\xf2c", "abc", ""},
		"a bare CR":                {"a\r\x00\x00b\r\nc\x00", "a\r\x00b\r\nc\x00", ""},
		"a NUL in binary":          {will + "\x00a\r\x00", "a\r\x00", do + "\x00"},
		"a long subnegotiation":    {"a" + sub + "\x2a0123\xff\xff456" + end + "b", "ab", ""},
		"one that has no end":      {sub + "\x2a01" + will + "\x01a", "a", do + "\x01"},
	} {
		n := nvt{cols: 255, rows: 300}
		if data := n.decode([]byte(c.sent)); string(data) != c.data || string(n.replies) != c.replies {
			t.Errorf("%s: got %q with the replies %q, want %q and %q", name, data, n.replies, c.data, c.replies)
		}
	}
}

func TestEncoding(t *testing.T) {
	var n nvt
	if got := string(n.encode([]byte("a\xff\rb\r\n\r"))); got != "a\xff\xff\r\x00b\r\n\r\x00" {
		t.Errorf("got %q", got)
	}
	n.decode([]byte{iac, cmdDo, optBinary})
	if got := string(n.encode([]byte("\xff\r"))); got != "\xff\xfb\x00\xff\xff\r" {
		t.Errorf("in binary, got %q", got)
	}
}

func TestRepliesAreBounded(t *testing.T) {
	var n nvt
	if n.decode(bytes.Repeat([]byte{iac, cmdDo, 99}, mostReplies)); len(n.replies) > mostReplies+3 {
		t.Errorf("%d bytes wait to be sent", len(n.replies))
	}
}

func FuzzTelnet(f *testing.F) {
	f.Add([]byte("\xff\xfd\x18\xff\xfa\x18\x01\xff\xf0login: \r\x00\xff\xff\xff\xfd\x1f\xff\xfb\x00\r\x00"), uint8(3))
	f.Fuzz(func(t *testing.T, sent []byte, step uint8) {
		var whole, pieces, peer nvt
		want, got := whole.decode(bytes.Clone(sent)), []byte{}
		for rest := bytes.Clone(sent); len(rest) > 0; {
			n := min(int(step)+1, len(rest))
			got, rest = append(got, pieces.decode(rest[:n])...), rest[n:]
		}
		if !bytes.Equal(got, want) || !bytes.Equal(pieces.replies, whole.replies) {
			t.Errorf("in pieces it gives %q and %q, and whole %q and %q", got, pieces.replies, want, whole.replies)
		}
		// Any data, after any replies, reaches the other side as it was.
		encoded := whole.encode(sent)
		if back := peer.decode(encoded); !bytes.Equal(back, sent) {
			t.Errorf("%q came back as %q", sent, back)
		}
	})
}
