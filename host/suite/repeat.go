package suite

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// grouped parts results by a key, in the order in which the keys first come.
func grouped[K comparable](results []*Result, key func(*Result) K) (groups [][]*Result) {
	places := map[K]int{}
	for _, r := range results {
		k := key(r)
		if _, ok := places[k]; !ok {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], r)
	}
	return groups
}

// byTest gathers the runs of each test.
func byTest(results []*Result) [][]*Result {
	return grouped(results, func(r *Result) [2]string { return [2]string{r.File, r.name} })
}

// byFailure gathers the runs of one test that failed at the same places in the same words, whatever their times.
func byFailure(runs []*Result) [][]*Result {
	times := regexp.MustCompile(`after [\d.]+ s`)
	return grouped(runs, func(r *Result) (key string) {
		for _, f := range r.failures {
			key += fmt.Sprintln(r.Status, f.during, f.File, f.Line, f.Traceback, times.ReplaceAllString(f.Message, ""))
		}
		return key
	})
}

// tallyOf sums up the runs of a test, and returns the one that went worst.
func tallyOf(runs []*Result) (worst *Result, note string) {
	var total time.Duration
	worst = runs[0]
	for _, r := range runs {
		if total += r.Duration; r.Status == Failed && worst.Status != Failed || r.Status == Flaky && worst.Status == Passed {
			worst = r
		}
	}
	c := tally(runs)
	note = fmt.Sprintf("%d of %d passed", c[Passed], len(runs))
	return worst, note + strings.TrimPrefix(c.String(), strconv.Itoa(c[Passed])+" passed") + ", " + duration(total/time.Duration(len(runs))) + " each"
}

// runNumbers says which runs these are, as in "3 runs: 2, 7, 19".
func runNumbers(runs []*Result) string {
	const most = 10
	if len(runs) == 1 {
		return fmt.Sprint("run ", runs[0].run)
	}
	var numbers []string
	for _, r := range runs[:min(len(runs), most)] {
		numbers = append(numbers, strconv.Itoa(r.run))
	}
	if len(runs) > most {
		numbers = append(numbers, "…")
	}
	return fmt.Sprintf("%d runs: %s", len(runs), strings.Join(numbers, ", "))
}
