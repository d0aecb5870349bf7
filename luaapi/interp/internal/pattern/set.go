package pattern

import "math/bits"

// set is a set of bytes.
type set [4]uint64

func (s *set) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }

func (s set) union(t set) set { return set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }

func (s set) inverse() set { return set{^s[0], ^s[1], ^s[2], ^s[3]} }

// only returns the byte of a set that has just one.
func (s set) only() (c byte, ok bool) {
	count := 0
	for i, word := range s {
		if word != 0 {
			count += bits.OnesCount64(word)
			c = byte(i<<6 + bits.TrailingZeros64(word))
		}
	}
	return c, count == 1
}

func span(first, last byte) (s set) {
	for c := int(first); c <= int(last); c++ {
		s[c>>6] |= 1 << (c & 63)
	}
	return s
}

// class returns the set that %c means, in the C locale.
func class(c byte) set {
	var ranges string // pairs of first and last
	switch c | 0x20 {
	case 'a':
		ranges = "azAZ"
	case 'c':
		ranges = "\x00\x1f\x7f\x7f"
	case 'd':
		ranges = "09"
	case 'g':
		ranges = "!~"
	case 'l':
		ranges = "az"
	case 'p':
		ranges = "!/:@[`{~"
	case 's':
		ranges = "\t\r  "
	case 'u':
		ranges = "AZ"
	case 'w':
		ranges = "azAZ09"
	case 'x':
		ranges = "afAF09"
	case 'z':
		ranges = "\x00\x00"
	default:
		return span(c, c)
	}
	var s set
	for ; ranges != ""; ranges = ranges[2:] {
		s = s.union(span(ranges[0], ranges[1]))
	}
	if c < 'a' {
		return s.inverse()
	}
	return s
}
