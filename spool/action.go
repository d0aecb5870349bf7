package spool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

// An Action is one line of the VS Code format: [@id ]verb[:payload].
type Action struct {
	ID      string // asks for a result under this name
	Verb    string // ParseAction gives it in lower case
	Payload string
	Body    string // the content of the file, for "create" alone
}

// ParseAction reads one line, with a verb in any case. After "VERB+:" the
// payload is a JSON string, or for create an array of the path and the body.
// With an error, the result holds as much of ID and Verb as was readable.
func ParseAction(line string) (Action, error) {
	id, rest, err := cutID(line)
	verb, payload, _ := strings.Cut(rest, ":")
	verb, quoted := strings.CutSuffix(verb, "+")
	if !isWord(verb) {
		return Action{ID: id}, cmp.Or(err, fmt.Errorf("expected verb:payload, not %.40q", rest))
	}
	a := Action{ID: id, Verb: strings.ToLower(verb), Payload: payload}
	if err != nil || !quoted {
		return a, err
	}
	var text *string
	var pair []*string
	switch {
	case json.Unmarshal([]byte(payload), &text) == nil && text != nil:
		a.Payload = *text
	case a.Verb != "create":
		err = fmt.Errorf("%s+ takes a JSON string, not %.40q", verb, payload)
	case json.Unmarshal([]byte(payload), &pair) == nil && len(pair) == 2 && pair[0] != nil && pair[1] != nil:
		a.Payload, a.Body = *pair[0], *pair[1]
	default:
		err = fmt.Errorf(`%s+ takes ["path","body"], not %.40q`, verb, payload)
	}
	return a, err
}

// Encode returns the line that carries a. Text with a line break travels as
// JSON, so that what follows the break stays text.
func (a Action) Encode() (string, error) {
	line := strings.ToLower(a.Verb)
	var quoted any
	switch {
	case !isWord(a.Verb):
		return "", fmt.Errorf("bad verb %.40q", a.Verb)
	case !utf8.ValidString(a.Payload) || !utf8.ValidString(a.Body):
		return "", fmt.Errorf("%w in the text for %s", errEncoding, line)
	case a.Body != "" && line != "create":
		return "", fmt.Errorf("%s takes no body", line)
	case a.Body != "":
		quoted = []string{a.Payload, a.Body}
	case strings.ContainsAny(a.Payload, "\r\n"):
		quoted = a.Payload
	case a.Payload != "":
		line += ":" + a.Payload
	}
	if quoted != nil {
		data, err := marshal(quoted)
		if err != nil {
			return "", err
		}
		line = strings.ToUpper(line) + "+:" + string(data)
	}
	return withID(a.ID, line)
}

func encodeActions(actions []Action) ([]string, error) {
	lines := make([]string, len(actions))
	for i, a := range actions {
		var err error
		if lines[i], err = a.Encode(); err != nil {
			return nil, err
		}
	}
	return lines, nil
}
