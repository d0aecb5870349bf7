// Package suggest finds the name that a person probably meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work spent on text that is no attempt at a name.
const longest = 64

// Hint returns `; did you mean "x"?` for the known name nearest to name, ready
// to append to an error message. It returns "" when no name is near.
func Hint(name string, known []string) string {
	if name == "" || len(name) > longest {
		return ""
	}
	name = strings.ToLower(name)
	best, bestCost := "", 2*(1+len(name)/3)+1
	for _, k := range known {
		if c := cost(name, strings.ToLower(k)); c < bestCost || c == bestCost && k < best {
			best, bestCost = k, c
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// cost counts two for each edit, and less for the likeliest slips.
func cost(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	switch {
	case edits == 2 && len(a) == len(b) && strings.Trim(a, b) == "" && strings.Trim(b, a) == "":
		return 1 // swapped letters
	case min(len(a), len(b)) >= 3 && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)):
		return min(2*edits, 3)
	}
	return 2 * edits
}
