package prompt

import "bytes"

// A seam is the end of the last read, so that a text which two reads share is found.
type seam [15]byte

// count returns how often the end of a text, as much of it as a seam can hold, ends within a read.
func (s seam) count(p []byte, text string) int {
	end := []byte(text[max(len(text)-len(s)-1, 0):])
	var joint [2 * len(s)]byte
	across := append(append(joint[:0], s[len(s)+1-len(end):]...), p[:min(len(p), len(end)-1)]...)
	return bytes.Count(across, end) + bytes.Count(p, end)
}

func (s *seam) keep(p []byte) {
	p = p[max(len(p)-len(s), 0):]
	copy(s[copy(s[:], s[len(p):]):], p)
}
