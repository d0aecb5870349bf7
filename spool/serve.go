package spool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// maxWaiting bounds the files held back by a WaitFor. Past it, the spool waits.
const maxWaiting = 256

// A RequestHandler carries out one request. It fills in only what describes the program
// and its screen, and Reason for a WaitFor, whose Timeout it must keep itself.
type RequestHandler func(ctx context.Context, r Request) (Reply, error)

// ServeRequests runs Ghostty-format files through handle, and writes the replies
// that they ask for. A line that fails is reported, and its file goes on.
//
// Files run one at a time, except that a WaitFor holds back only the rest of its
// own file. So handle gets WaitFor requests on other goroutines, alongside any
// other call; all other calls are made one at a time.
//
// It blocks until ctx ends, which cancels every call of handle, or until the
// watcher is closed, which lets the file in hand finish and cancels only each
// WaitFor and the lines behind it. Cancelled input is answered with an error; a
// cancelled Read or WaitFor still goes to handle, for a last look. It returns ctx's
// error, or nil after Close, once every call of handle has returned.
func (w *Watcher) ServeRequests(ctx context.Context, handle RequestHandler) error {
	s := &requestServer{watcher: w, handle: handle, waiting: make(chan struct{}, maxWaiting)}
	defer s.tasks.Wait()
	open, cancel := context.WithCancel(ctx)
	defer cancel()
	s.tasks.Go(func() {
		select {
		case <-w.closed:
			cancel()
		case <-open.Done():
		}
	})
	return w.each(ctx, func(f *File) {
		if rest := s.runUntilWait(ctx, parseJobs(f)); len(rest) > 0 {
			s.runInBackground(open, rest)
		}
	})
}

// each calls run with every file until ctx ends or the watcher is closed.
func (w *Watcher) each(ctx context.Context, run func(*File)) error {
	for {
		f, err := w.Next(ctx)
		if errors.Is(err, ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		run(f)
	}
}

type requestServer struct {
	watcher *Watcher
	handle  RequestHandler
	turn    sync.Mutex // held by the file whose lines are running
	waiting chan struct{}
	tasks   sync.WaitGroup
}

// A job is one parsed line.
type job struct {
	Request
	file *jobFile
	line int
	err  error
}

type jobFile struct {
	path     string
	cutShort bool // the loss of its input has been reported
}

func parseJobs(f *File) (jobs []job) {
	file := &jobFile{path: f.Path}
	for number, line := range f.Lines() {
		r, err := ParseRequest(line)
		jobs = append(jobs, job{r, file, number, err})
	}
	return jobs
}

// runInBackground takes jobs that start with a WaitFor.
func (s *requestServer) runInBackground(ctx context.Context, jobs []job) {
	s.waiting <- struct{}{}
	s.tasks.Go(func() {
		defer func() { <-s.waiting }()
		for len(jobs) > 0 {
			s.run(ctx, jobs[0])
			jobs = s.runUntilWait(ctx, jobs[1:])
		}
	})
}

// runUntilWait returns the jobs from the first WaitFor on.
func (s *requestServer) runUntilWait(ctx context.Context, jobs []job) []job {
	if len(jobs) == 0 {
		return nil
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	for ; len(jobs) > 0 && jobs[0].Verb != WaitFor; jobs = jobs[1:] {
		s.run(ctx, jobs[0])
	}
	return jobs
}

var errStopped = errors.New("the listener stopped")

func (s *requestServer) run(ctx context.Context, j job) {
	var reply Reply
	start := time.Now()
	if j.Verb.isInput() {
		j.err = cmp.Or(j.err, ctx.Err())
	}
	if j.err == nil {
		reply, j.err = s.handle(ctx, j.Request)
	}
	if ctx.Err() != nil && errors.Is(j.err, ctx.Err()) {
		j.err = errStopped
		if j.Verb.isInput() && !j.file.cutShort {
			j.file.cutShort = true
			s.watcher.report(&LineError{j.file.path, j.line, fmt.Errorf("%w before the end of the file", errStopped)})
		}
	} else if j.err != nil {
		s.watcher.report(&LineError{j.file.path, j.line, j.err})
	}
	if j.ID == "" {
		return
	}
	if err := s.watcher.writeReply(reply.completed(j.Request, j.err, time.Since(start))); err != nil {
		s.watcher.report(&LineError{j.file.path, j.line, fmt.Errorf("cannot reply: %w", err)})
	}
}
