package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/host"
	"github.com/skhost/skhost/host/suite"
	"github.com/skhost/skhost/host/trace"
)

func traceFlag() cli.Flag {
	return &cli.StringFlag{Name: "trace", Usage: "write each step and its screen to `FILE`, as an HTML page"}
}

// refuseTrace is for all that runs no script.
func refuseTrace(c *cli.Context) error {
	if c.IsSet("trace") {
		return usageError(c, "--trace is for one script; for tests, write --traces DIR after the command")
	}
	return nil
}

// withScript is withHost for a script. It goes on to run the tests that the script declared, and traces both.
func withScript(c *cli.Context, cfg host.Config, name string, run func(*host.Host) error) error {
	if err := prepareArtefact(c, "trace"); err != nil {
		return err
	}
	return withHost(c, cfg, func(h *host.Host) (err error) {
		var (
			recorder *trace.Recorder
			report   *suite.Report
		)
		if c.IsSet("trace") {
			var write func(error) error
			recorder, write = startTrace(c, h, name)
			defer func() {
				outcome := err
				if report != nil {
					outcome = nil // each test's failure is there already
				}
				if writing := write(outcome); writing != nil {
					err = errors.Join(err, writing)
				}
			}()
		}
		s := &suite.Suite{Debugger: debugInREPL}
		runTests := s.Attach(h, name, recorder)
		if err := run(h); err != nil {
			return err
		}
		if report = runTests(c.Context); report != nil {
			newConsole().Print(report)
		}
		return verdict(report)
	})
}

// startTrace returns a function that writes the page, given how the script ended.
func startTrace(c *cli.Context, h *host.Host, name string) (*trace.Recorder, func(error) error) {
	api, recorder, writing := h.API(), trace.New(), new(sync.Mutex)
	api.Observe(recorder.Observe)
	write := func(outcome error) error {
		writing.Lock()
		defer writing.Unlock()
		if outcome != nil {
			recorder.Fail(outcome, api.Terminals())
		} else {
			recorder.End(api.Terminals())
		}
		if err := recorder.Write(c.String("trace"), trace.Options{Title: name, Script: name, Secrets: api.Secrets()}, suite.WriteFile); err != nil {
			return fmt.Errorf("cannot write the trace: %w", err)
		}
		return nil
	}
	// A script that is stuck, as in a write to a full pipe, does not return after a signal.
	returned := make(chan struct{})
	stop := context.AfterFunc(c.Context, func() {
		select {
		case <-returned:
		case <-time.After(stuckAfter / 2):
			_ = write(context.Cause(c.Context)) // the output may be what is stuck
		}
	})
	return recorder, func(outcome error) error {
		stop()
		close(returned)
		return write(outcome)
	}
}
