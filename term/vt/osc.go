package vt

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
)

// dispatchOSC runs an operating system command. An answer ends as the query did.
func (e *native) dispatchOSC(terminator string) {
	command, rest, _ := bytes.Cut(e.str, []byte(";"))
	switch string(command) {
	case "0", "2":
		if string(rest) != e.title {
			e.title = string(printableText(rest))
		}
	case "8":
		_, target, _ := bytes.Cut(rest, []byte(";"))
		e.pen.link = e.tab.textID(printableText(target))
		e.loadPen()
		e.sweep()
	case "52":
		e.copyToClipboard(rest)
	case "133":
		e.shellMark(rest)
	case "4":
		fields := strings.Split(string(rest), ";")
		for ; len(fields) >= 2; fields = fields[2:] {
			if i, err := strconv.ParseUint(fields[0], 10, 8); err == nil {
				e.colorCommand(int(i), "4;"+strconv.Itoa(int(i)), fields[1], terminator)
			}
		}
	case "10", "11", "12":
		// Further fields go on to the colours that follow.
		slot := slotForeground + int(command[1]-'0')
		for spec := range strings.SplitSeq(string(rest), ";") {
			if slot <= slotCursor {
				e.colorCommand(slot, strconv.Itoa(10+slot-slotForeground), spec, terminator)
			}
			slot++
		}
	case "104":
		for slot := 0; len(rest) == 0 && slot < slotForeground; slot++ {
			e.resetColor(slot)
		}
		for field := range strings.SplitSeq(string(rest), ";") {
			if i, err := strconv.ParseUint(field, 10, 8); err == nil {
				e.resetColor(int(i))
			}
		}
	case "110", "111", "112":
		e.resetColor(slotForeground + int(command[2]-'0'))
	}
}

// printableText returns text as valid UTF-8 without controls.
func printableText(text []byte) []byte {
	if !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' || r >= del }) {
		return text
	}
	return bytes.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}

// shellMark is OSC 133.
func (e *native) shellMark(text []byte) {
	mark, rest, _ := bytes.Cut(text, []byte(";"))
	if len(mark) != 1 || mark[0] < 'A' || mark[0] > 'D' {
		return
	}
	if e.shell.Mark = mark[0]; mark[0] == 'D' {
		field, _, _ := bytes.Cut(rest, []byte(";"))
		e.shell.Commands++
		e.shell.Exit, e.shell.HasExit = 0, false
		if code, err := strconv.Atoi(string(field)); err == nil {
			e.shell.Exit, e.shell.HasExit = code, true
		}
	}
}

// colorCommand answers a query for a colour, or redefines it.
func (e *native) colorCommand(slot int, name, spec, terminator string) {
	if spec == "?" {
		r, g, b, _ := e.theme.shown(slot).RGB()
		e.replyf("\x1b]%s;rgb:%04x/%04x/%04x%s", name, 0x101*int(r), 0x101*int(g), 0x101*int(b), terminator)
	} else if c, ok := parseColor(spec); ok {
		e.setColor(slot, c)
	}
}

// setColor changes a copy of the theme, since screens share it.
func (e *native) setColor(slot int, c Color) {
	if *e.theme.slot(slot) != c {
		e.theme = new(*e.theme)
		*e.theme.slot(slot) = c
	}
}

func (e *native) resetColor(slot int) { e.setColor(slot, *e.ownTheme.slot(slot)) }

// parseColor reads X11's rgb:r/g/b and #rgb, with one to four digits a part.
func parseColor(spec string) (Color, bool) {
	var parts []string
	if digits, ok := strings.CutPrefix(spec, "rgb:"); ok {
		parts = strings.Split(digits, "/")
	} else if digits, ok := strings.CutPrefix(spec, "#"); ok && len(digits)%3 == 0 {
		n := len(digits) / 3
		parts = []string{digits[:n], digits[n : 2*n], digits[2*n:]}
	}
	if len(parts) != 3 {
		return 0, false
	}
	var rgb [3]uint8
	for i, part := range parts {
		v, err := strconv.ParseUint(part, 16, 16)
		if err != nil || len(part) > 4 {
			return 0, false
		}
		rgb[i] = uint8(v * 255 / (1<<(4*len(part)) - 1))
	}
	return RGB(rgb[0], rgb[1], rgb[2]), true
}
