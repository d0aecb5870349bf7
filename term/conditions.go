package term

import (
	"fmt"
	"strings"

	"github.com/skhost/skhost/term/internal/prompt"
	"github.com/skhost/skhost/term/vt"
)

// conditions are what a wait on the screen asks for beside its pattern: a region that is there, a style, a count and a title.
type conditions struct {
	WaitOptions
	t          *Terminal
	pattern    Pattern
	style      StyleTest
	otherTitle bool // the title has been seen not to match
}

func (t *Terminal) conditionsOf(p Pattern, o WaitOptions) (c *conditions, err error) {
	c = &conditions{WaitOptions: o, t: t, pattern: p}
	switch {
	case o.Count < 0, o.Count > 0 && (o.Gone || o.AtCursor):
		return nil, failf(KindUsage, "a count must be above 0, and goes with neither gone nor at_cursor")
	case o.History && (o.Count > 0 || o.Style != ""):
		return nil, failf(KindUsage, "the scrollback cannot be searched by style or count")
	case p.Len() == 0 && (o.Count > 0 || o.Style != ""):
		return nil, failf(KindUsage, "a style and a count go with a pattern")
	case o.Region != Region{}:
		err = t.Screen().CheckRegion(o.Region)
	}
	if err == nil {
		c.style, err = o.Style.Test()
	}
	return c, err
}

// accepts says which parts of flat.Text may be the match.
func (c *conditions) accepts(s *Screen, flat *vt.Flat) func(start, end int) bool {
	styled := s.styled(flat, c.style)
	if !c.AtCursor {
		return styled
	}
	atCursor := prompt.AtCursor(flat)
	return func(start, end int) bool { return atCursor(start, end) && styled(start, end) }
}

// apply adds the other conditions to a goal.
func (c *conditions) apply(goal screenGoal) screenGoal {
	search, notes := goal.test, goal.notes
	goal.test = func(s *Screen) (*Match, bool, error) { return c.test(s, search) }
	if c.pattern.Len() == 0 && c.Title != nil {
		goal.test = c.testTitle
	}
	goal.notes = func() []string {
		if own := c.notes(c.t.Screen()); own != nil || notes == nil {
			return own
		}
		return notes()
	}
	return goal
}

// testTitle takes a title for fresh only if it has changed during the wait.
func (c *conditions) testTitle(s *Screen) (m *Match, fresh bool, err error) {
	found, ok := c.Title.Find([]byte(s.Title), nil)
	if c.otherTitle = c.otherTitle || !ok; !ok {
		return nil, false, nil
	}
	return &Match{Text: found.Text, Index: found.Index, Groups: found.Groups, Screen: s}, c.otherTitle, nil
}

func (c *conditions) test(s *Screen, search func(*Screen) (*Match, bool, error)) (*Match, bool, error) {
	met, trusted := true, c.Count == 0 // a count may be passed on the way to another
	if c.Region != (Region{}) {
		_, err := s.Locate(c.Region)
		met = err == nil
	}
	if c.Title != nil {
		m, fresh, _ := c.testTitle(s)
		met, trusted = met && m != nil, trusted && fresh
	}
	if c.Count > 0 || c.atLeast > 1 {
		n := len(c.matches(s))
		met = met && n >= c.atLeast && (c.Count == 0 || n == c.Count)
	}
	switch {
	case met:
		m, fresh, err := search(s)
		return m, fresh && trusted, err
	case c.Gone: // nothing has gone from a region that is not there
		return &Match{Screen: s}, false, nil
	}
	return nil, false, nil
}

func (c *conditions) matches(s *Screen) []*Match {
	return s.FindAll(c.pattern, FindOptions{Region: c.Region, Style: c.style})
}

// describe names what is waited for, as in `"error" (red) 2 times`.
func (c *conditions) describe() string {
	what := c.pattern.String()
	if c.Style != "" {
		what += " (" + string(c.Style) + ")"
	}
	switch {
	case c.Count > 0:
		what += " " + times(c.Count)
	case c.atLeast > 1:
		what += " at least " + times(c.atLeast)
	}
	if c.Title != nil && what == "" {
		return "the title " + c.Title.String()
	} else if c.Title != nil {
		what += " under the title " + c.Title.String()
	}
	return what
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprint(n, " times")
}

// notes says which of the conditions did not hold, if any.
func (c *conditions) notes(s *Screen) (notes []string) {
	if c.Title != nil {
		if m, _, _ := c.testTitle(s); m == nil || c.pattern.Len() == 0 {
			notes = append(notes, fmt.Sprintf("The title is %q.", s.Title))
		}
	}
	if _, err := s.Locate(c.Region); err != nil {
		return append(notes, strings.ToUpper(err.Error()[:1])+err.Error()[1:]+".")
	}
	switch all := c.matches(s); {
	case len(all) == 0 && c.style != nil && !c.Gone:
		return append(notes, c.styleNotes(s)...)
	case len(all) > 0 && (c.Count > 0 && len(all) != c.Count || len(all) < c.atLeast):
		return append(append(notes, "It is there "+times(len(all))+":"), c.t.listPlaces(all)...)
	case len(all) > 0 && c.Gone:
		return append(notes, fmt.Sprintf("It is still there, at row %d, column %d.", all[0].Row, all[0].Col))
	}
	return notes
}

// styleNotes names the parts of the style that the first few matches of the text lack.
func (c *conditions) styleNotes(s *Screen) (notes []string) {
	const most = 3
	flat := s.Flatten(c.Region)
	rules, _ := c.Style.rules() // conditionsOf has read them
	for _, found := range c.pattern.FindAll(flat.Text, s.styled(flat, nil)) {
		var lacks []string
		for _, rule := range rules {
			if _, failed := s.unstyled(flat, found.Start, found.End, rule.test); failed {
				lacks = append(lacks, strings.TrimPrefix("not "+rule.name, "not not "))
			}
		}
		row, col := flat.Pos(found.Start)
		style, _ := s.unstyled(flat, found.Start, found.End, c.style)
		notes = append(notes, fmt.Sprintf("The text is there, at row %d, column %d, but is %s. Its style is %q.",
			row, col, strings.Join(lacks, " and "), StyleOf(style)))
		if len(notes) == most {
			break
		}
	}
	return notes
}
