package main

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/urfave/cli/v2"
)

// stdout is where commands print their reports. A write that failed fails the command, whoever ignored its error.
var stdout checkedOutput

type checkedOutput struct{ failure atomic.Pointer[error] }

func (o *checkedOutput) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	if err != nil {
		o.failure.CompareAndSwap(nil, &err)
	}
	return n, err
}

// check adds the first failed write to a command's outcome, unless that tells of it already.
func (o *checkedOutput) check(outcome error) error {
	failure := o.failure.Load()
	if failure == nil || errors.Is(outcome, *failure) {
		return outcome
	}
	if exit, ok := outcome.(cli.ExitCoder); ok && exit.Error() == "" { //nolint:errorlint // as in report
		outcome = nil
	}
	return errors.Join(outcome, fmt.Errorf("the output is incomplete: %w", *failure))
}
