package term

import (
	"strings"

	"github.com/skhost/skhost/term/suggest"
	"github.com/skhost/skhost/term/vt"
)

// A Style says in words how cells must look, as in "bold red on #202020". What it leaves out may be anything.
//
// The words are the attributes bold, faint, italic, underline, blink, inverse, hidden and strike; a colour
// as [vt.ParseColor] reads it; "on" and a colour, for the background; and "link". "not" turns the next around.
// "link=" takes all that follows it for a target.
type Style string

var attributeNames = [...]string{"bold", "faint", "italic", "underline", "blink", "inverse", "hidden", "strike"} // in the order of vt.Attr

// A styleRule is one part of a Style.
type styleRule struct {
	name string // completes "is"
	test StyleTest
}

func (s Style) rules() (rules []styleRule, err error) {
	text, target, linked := strings.Cut(string(s), "link=")
	words := strings.Fields(text)
	take := func(word string) bool {
		found := len(words) > 1 && words[0] == word
		if found {
			words = words[1:]
		}
		return found
	}
	for ; len(words) > 0; words = words[1:] {
		negated := take("not")
		rule, err := ruleOf(take("on"), words[0])
		if err != nil {
			return nil, err
		}
		if plain := rule.test; negated {
			rule = styleRule{"not " + rule.name, func(s vt.Style) bool { return !plain(s) }}
		}
		rules = append(rules, rule)
	}
	if linked {
		rules = append(rules, styleRule{"a link to " + target, func(s vt.Style) bool { return s.Link == target }})
	}
	return rules, nil
}

func ruleOf(background bool, word string) (styleRule, error) {
	colour, err := vt.ParseColor(word)
	switch {
	case err == nil && background:
		return styleRule{"on " + colour.Name(), func(s vt.Style) bool { return s.Bg == colour }}, nil
	case err == nil:
		return styleRule{colour.Name(), func(s vt.Style) bool { return s.Fg == colour }}, nil
	case background:
		return styleRule{}, failf(KindUsage, "%w", err)
	case word == "link":
		return styleRule{"a link", func(s vt.Style) bool { return s.Link != "" }}, nil
	}
	for i, name := range attributeNames {
		if word == name {
			return styleRule{name, Having(vt.Bold << i)}, nil
		}
	}
	known := attributeNames[:]
	for i := range uint8(16) {
		known = append(known, vt.Palette(i).Name())
	}
	return styleRule{}, failf(KindUsage, "%q is neither an attribute nor a colour%s", word, suggest.Hint(word, known))
}

// Test returns the test that the words stand for, or nil if there are none.
func (s Style) Test() (StyleTest, error) {
	rules, err := s.rules()
	if rules == nil {
		return nil, err
	}
	return func(s vt.Style) bool {
		for _, rule := range rules {
			if !rule.test(s) {
				return false
			}
		}
		return true
	}, nil
}

// StyleOf returns the words for a cell's style.
func StyleOf(s vt.Style) Style {
	var words []string
	for i, name := range attributeNames {
		if s.Attr&(vt.Bold<<i) != 0 {
			words = append(words, name)
		}
	}
	if s.Fg != 0 || len(words) == 0 {
		words = append(words, s.Fg.Name())
	}
	if s.Bg != 0 {
		words = append(words, "on", s.Bg.Name())
	}
	if s.Link != "" {
		words = append(words, "link="+s.Link)
	}
	return Style(strings.Join(words, " "))
}
