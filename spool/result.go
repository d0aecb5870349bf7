package spool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const resultSuffix = ".result.json"

// A Result is the outcome of an Action that has an ID.
type Result struct {
	OK    bool            `json:"ok"`
	Value json.RawMessage `json:"value,omitempty"`
	Error string          `json:"error,omitempty"`
}

// Results holds the results of one file by ID.
type Results map[string]Result

func resultPath(path string) string { return strings.TrimSuffix(path, ".txt") + resultSuffix }

// Send publishes what is staged followed by actions, and returns the file's
// path. It leaves out their IDs, since nobody would collect the results.
func (p *Publisher) Send(actions ...Action) (string, error) {
	actions = slices.Clone(actions)
	for i := range actions {
		actions[i].ID = ""
	}
	lines, err := encodeActions(actions)
	if err != nil {
		return "", err
	}
	return p.Push(lines...)
}

// Do publishes what is staged followed by actions, and blocks until all have run
// or ctx ends; then the error is ErrNotClaimed or ErrNoReply. If no line has an
// ID, each gets its position from 1. An action that fails is a Result that is not OK.
func (p *Publisher) Do(ctx context.Context, actions ...Action) (Results, error) {
	own, err := encodeActions(actions)
	if err != nil {
		return nil, err
	}
	path, err := p.push(func(staged []byte) ([]byte, error) {
		var lines []string
		for _, line := range (&File{Data: staged}).Lines() {
			lines = append(lines, line)
		}
		lines = append(lines, own...)
		if err := ensureIDs(lines); err != nil {
			return nil, err
		}
		return appendLines(nil, lines)
	})
	if err != nil {
		return nil, err
	}
	var results Results
	err = awaitAnswer(ctx, path, resultPath(path), &results, nil)
	return results, err
}

// ensureIDs numbers the lines unless one has an id, and refuses an id used twice.
func ensureIDs(lines []string) error {
	used := map[string]bool{}
	for _, line := range lines {
		if id, _, _ := cutID(line); used[id] {
			return fmt.Errorf("the id %q is used twice", id)
		} else if id != "" {
			used[id] = true
		}
	}
	for i := 0; len(used) == 0 && i < len(lines); i++ {
		lines[i] = "@" + strconv.Itoa(i+1) + " " + lines[i]
	}
	return nil
}

// An ActionHandler carries out one action. It returns the value as JSON, or nil.
type ActionHandler func(a Action) (json.RawMessage, error)

// ServeActions runs VS Code-format files through handle, on the calling
// goroutine, and writes the results that they ask for. A line that fails is
// reported, and its file goes on. It blocks until ctx ends or the watcher is
// closed, finishes the file in hand, and returns ctx's error, or nil after Close.
func (w *Watcher) ServeActions(ctx context.Context, handle ActionHandler) error {
	return w.each(ctx, func(f *File) { w.RunActions(f, handle) })
}

// RunActions is what ServeActions does with each file, for listeners that work from Next.
// It still works after Close.
func (w *Watcher) RunActions(f *File, handle ActionHandler) {
	results := Results{}
	for number, line := range f.Lines() {
		var value json.RawMessage
		a, err := ParseAction(line)
		if err == nil {
			value, err = handle(a)
		}
		if err == nil && len(value) > 0 && !json.Valid(value) {
			err = errors.New("the handler's value is not JSON")
		}
		result := Result{OK: true, Value: value}
		if err != nil {
			w.report(&LineError{f.Path, number, err})
			result = Result{Error: err.Error()}
		}
		if a.ID != "" {
			results[a.ID] = result
		}
	}
	if len(results) == 0 {
		return
	}
	if err := writeJSON(w.openSpool, filepath.Base(resultPath(f.Path)), results); err != nil {
		w.report(fmt.Errorf("%s: cannot write results: %w", printable(f.Path), err))
	}
}
