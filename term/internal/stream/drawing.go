package stream

import (
	"bytes"
	"strings"
)

// Drawing filters output for a terminal that only watches. It passes text and the
// sequences that draw, and drops those that would make that terminal answer,
// retitle itself, use the clipboard or change what its keys and mouse send.
type Drawing struct {
	syntax   syntax
	sequence []byte
	drew     bool // some sequence has passed
}

// longestDrawing is more than any drawing sequence needs.
const longestDrawing = 256

// Append appends what passes of src to dst.
func (d *Drawing) Append(dst, src []byte) []byte {
	for _, b := range src {
		var text bool
		d.syntax, text = d.syntax.after(b)
		switch {
		case text:
			const enquiry = 0x05
			// The second test finds a C1 control in UTF-8, whose first byte has gone out already.
			if bytes.Equal(d.sequence, []byte{0xc2}) && b >= 0x80 && b < 0xa0 {
				b = 0xa0
			}
			if d.syntax == ground {
				d.sequence = append(d.sequence[:0], b)
			}
			if b != enquiry {
				dst = append(dst, b)
			}
		case b == esc:
			d.sequence = d.sequence[:0]
		case len(d.sequence) < longestDrawing:
			d.sequence = append(d.sequence, b)
			if d.syntax == ground && draws(string(d.sequence)) {
				dst, d.drew = append(append(dst, esc), d.sequence...), true
			}
		}
	}
	return dst
}

// Restore appends what undoes the lasting effects of the sequences that have passed.
func (d *Drawing) Restore(dst []byte) []byte {
	if !d.drew {
		return dst
	}
	// Resetting the scroll region moves the cursor, which is why it is saved.
	return append(dst, "\x1b7\x1b[r\x1b8\x1b[m\x1b(B\x1b[4l\x1b[?7h\x1b[?25h"...)
}

// draws judges a whole sequence, less its ESC.
func draws(seq string) bool {
	body, isControl := strings.CutPrefix(seq, "[")
	if !isControl {
		return len(seq) == 1 && strings.ContainsAny(seq, "78DEHM") || seq == "(0" || seq == "(B"
	}
	if body == "" {
		return false
	}
	params, final := body[:len(body)-1], body[len(body)-1:]
	if final == "h" || final == "l" {
		return params == "4" || params == "?7" || params == "?25"
	}
	return strings.Trim(params, "0123456789;:") == "" && strings.ContainsAny(final, "@ABCDEFGHIJKLMPSTXZ`abdefmrsu") &&
		(final != "J" || params != "3") // that one would erase the watcher's scrollback
}
