package spool

import (
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"time"
)

// tempPrefix marks a file that is being written or has just been claimed.
const tempPrefix = ".skhost-tmp-"

// lastStamp is the time in the last name that this process made.
var lastStamp atomic.Int64

// uniqueName returns a name that sorts after every earlier one from this
// process and, unless the clock is set back, from any other.
func uniqueName() string { return nameAt(time.Now().UnixNano()) }

// nameAt keeps the <epoch ms>-<digits>-<random> shape of other producers. The
// nanoseconds go before the pid, because pids do not sort in starting order.
func nameAt(now int64) string {
	for {
		last := lastStamp.Load()
		if stamp := max(now, last+1); lastStamp.CompareAndSwap(last, stamp) {
			return fmt.Sprintf("%013d-%06d%d-%08x", stamp/1e6, stamp%1e6, os.Getpid(), rand.Uint32())
		}
	}
}
