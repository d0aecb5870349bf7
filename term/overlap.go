package term

import "bytes"

// overlap returns the length of the longest end of text that is the start of other.
func overlap(text, other []byte) int {
	n := min(len(text), len(other))
	for !bytes.HasSuffix(text, other[:n]) {
		n--
	}
	return n
}
