package replay

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/skhost/skhost/term"
)

// A cue has at least minLetters, and at most maxCue characters. One with goodLetters is preferred.
const minLetters, goodLetters, maxCue = 3, 6, 40

// cue returns text for a replay to wait for: words that are on the screen after an input, were
// not there before it, and can be trusted to come again. It prefers a prompt at the cursor, and
// then the lowest row. It returns "" rather than the echo of the typed texts, or anything that
// looks like a time, a number, a path or a name of this machine. before may be nil.
//
// Pass screens with their secrets redacted, so that no piece of one is chosen.
func cue(before, after *term.Screen, typed ...string) string {
	f, old := newWordFilter(strings.Join(typed, "\n")), ""
	if before != nil {
		old = string(before.Flatten(term.Region{}).Text)
	}
	best, bestRank := "", []int{}
	for row := 1; row <= after.Rows; row++ {
		if strings.Contains(old, after.Line(row)) {
			continue
		}
		for _, phrase := range f.phrases(after, row) {
			n := letters(phrase)
			if n < minLetters || strings.Contains(old, phrase) || strings.Contains(f.typed, phrase) {
				continue
			}
			rank := []int{oneIf(atCursor(after, row, phrase)), oneIf(n >= goodLetters), row, n}
			if slices.Compare(rank, bestRank) > 0 {
				best, bestRank = phrase, rank
			}
		}
	}
	return best
}

func atCursor(s *term.Screen, row int, phrase string) bool {
	return row == s.Cursor.Row && !s.Alt && strings.HasSuffix(s.Line(row), phrase)
}

func oneIf(set bool) int {
	if set {
		return 1
	}
	return 0
}

// letters counts an ideograph, which says as much as a syllable or more, as two.
func letters(text string) (n int) {
	for _, r := range text {
		if unicode.IsLetter(r) {
			n += 1 + oneIf(unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
		}
	}
	return n
}

// A wordFilter knows which words a replay may not see again.
type wordFilter struct {
	typed      string
	typedWords map[string]bool // true for one that is long enough to be told inside another
}

func newWordFilter(typed string) wordFilter {
	f := wordFilter{typed, map[string]bool{}}
	for word := range strings.FieldsFuncSeq(typed, func(r rune) bool { return !unicode.IsLetter(r) }) {
		f.typedWords[word] = letters(word[:min(len(word), minLetters*utf8.UTFMax)]) >= minLetters
	}
	return f
}

func (f wordFilter) echoes(word string) bool {
	for typed, long := range f.typedWords {
		if typed == word || long && strings.Contains(word, typed) {
			return true
		}
	}
	return false
}

var (
	// dated matches a row whose other words may depend on the time too, as in a log or the output of date.
	dated = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b\d\d?:\d\d\b|\b\d{4}-\d\d-\d\d|\d \w+ ago\b`)
	})
	volatile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\pN|[@*~\\]|^\W*/|\w\w/|/\w\w|(?i:\btmp|\btemp\b)|\b[a-f]{7,}\b` +
			`|[A-Z]{10}|[a-z][A-Z]{2}|[A-Z]{2}[a-z]+[A-Z]|([a-z][A-Z].*){2}` + // a random name
			`|\b(Mon|Tues?|Wed(nes)?|Thu(rs)?|Fri|Sat(ur)?|Sun)(day)?\b` +
			`|\b(Jan|Febr?)(uary)?\b|\b(Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Oct(ober)?|(Sept?|Nov|Dec)(ember)?)\b`)
	})
	localNames = sync.OnceValue(func() []string {
		host, _ := os.Hostname() // without one, there is none to avoid
		host, _, _ = strings.Cut(host, ".")
		return []string{host, os.Getenv("USER"), os.Getenv("LOGNAME")}
	})
)

func (f wordFilter) steady(word string) bool {
	core := strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	return core != "" && !f.echoes(core) && !volatile().MatchString(word) && !slices.Contains(localNames(), core)
}

// phrases returns the runs of steady words in a row that are one space apart.
func (f wordFilter) phrases(s *term.Screen, row int) (found []string) {
	line := s.Line(row)
	if dated().MatchString(line) {
		return nil
	}
	// Borders, bars and spinners part phrases, as two spaces do.
	words := strings.Split(strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && (unicode.IsSymbol(r) || !unicode.IsPrint(r)) {
			return '\n'
		}
		return r
	}, line), "\n")
	words = strings.Split(strings.Join(words, "  "), " ")
	// A word that a wrap has cut may be part of anything.
	if row > 1 && s.Wrapped(row-1) {
		words[0] = ""
	}
	if s.Wrapped(row) {
		words[len(words)-1] = ""
	}
	for start, end := 0, 0; start < len(words); start = end + 1 {
		for end = start; end < len(words) && f.steady(words[end]); {
			end++
		}
		// The word after a number is often its unit, or a plural that depends on it.
		if start < end && start > 0 && strings.ContainsFunc(words[start-1], unicode.IsDigit) {
			start++
		}
		if start < end {
			found = append(found, shorten(words[start:end]))
		}
	}
	return found
}

// shorten keeps the end of a phrase, less the dots that a program may still be adding to.
func shorten(words []string) string {
	phrase := []rune(strings.TrimRight(strings.Join(words, " "), ".…"))
	if len(phrase) <= maxCue {
		return string(phrase)
	}
	end := string(phrase[len(phrase)-maxCue:])
	if _, whole, ok := strings.Cut(end, " "); ok {
		return whole
	}
	return end
}
