package compile

import "strings"

// Unquote returns the value of a string literal, or the literal itself if it is not valid.
func Unquote(literal string) (text string) {
	defer func() {
		if recover() != nil {
			text = literal
		}
	}()
	if literal[0] == '[' {
		n := strings.IndexByte(literal[1:], '[') + 2
		return strings.TrimPrefix(strings.TrimSuffix(literal[n:], "]"+literal[1:n-1]+"]"), "\n")
	}
	m := &mender{rest: strings.TrimSuffix(literal[1:], literal[:1])}
	for m.rest != "" {
		var plain string
		plain, m.rest, _ = strings.Cut(m.rest, `\`)
		m.WriteString(plain + m.escape())
	}
	return m.String()
}
