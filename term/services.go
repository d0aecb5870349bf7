package term

import (
	"fmt"
	"io"
	"os"

	"github.com/skhost/skhost/term/internal/proc"
	"github.com/skhost/skhost/term/watchdog"
)

// spare returns what names each service that Close leaves running, or nil if it leaves none.
func (o Options) spare() func(proc.Info) {
	if o.EndServices {
		return nil
	}
	return func(service proc.Info) {
		notice := fmt.Sprintf("left %q (pid %d) running, since it is a service that other work may have joined", service.Name, service.Pid)
		if o.Spared != nil {
			o.Spared(notice)
		} else {
			fmt.Fprintln(os.Stderr, "skhost:", notice)
		}
	}
}

// EndLeft does the work of a program that package watchdog has run: it ends all that
// the list names, as Close would have.
func EndLeft(list io.ReaderAt) { proc.EndLeft(watchdog.Left(list)) }
