package match

import (
	"cmp"
	"slices"
)

// FindAll returns the occurrences that accept agrees to, in order. Of those that overlap it keeps the one that Find would.
func (p Pattern) FindAll(text []byte, accept func(start, end int) bool) (all []Found) {
	for i, a := range p.alts {
		for at := range a.occurrences(text) {
			if accept(at[0], at[1]) {
				all = append(all, p.found(i, text, at))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Found) int { return cmp.Compare(a.Start, b.Start) })
	free := 0
	return slices.DeleteFunc(all, func(f Found) bool {
		if f.Start < free {
			return true
		}
		free = max(f.End, f.Start+1)
		return false
	})
}
