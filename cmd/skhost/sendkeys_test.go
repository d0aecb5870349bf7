package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skhost/skhost/spool"
)

func TestSendkeys(t *testing.T) { runProducerScripts(t, "testdata/sendkeys") }
func TestVsc(t *testing.T)      { runProducerScripts(t, "testdata/vsc") }

func runProducerScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": wantStatus, "published": takePublished, "listen": startFakeListener,
		},
	})
}

// published DIR prints and removes the files of a spool, with "--" after each.
func takePublished(ts *testscript.TestScript, _ bool, args []string) {
	out := ts.Stdout()
	paths, err := filepath.Glob(filepath.Join(ts.MkAbs(args[0]), "*.txt"))
	ts.Check(err)
	for _, path := range paths {
		fmt.Fprintln(out, ts.ReadFile(path)+"--")
		ts.Check(os.Remove(path))
	}
}

// listen ghostty|vscode DIR [REPLY-DIR] serves a spool until the script ends. The
// Ghostty one's screen lists its requests, and the other answers with the payload.
func startFakeListener(ts *testscript.TestScript, _ bool, args []string) {
	options := spool.Options{Format: spool.VSCode, Lock: "test window"}
	if args[0] == "ghostty" {
		options.Format = spool.Ghostty
	}
	if len(args) > 2 {
		options.ReplyDir = ts.MkAbs(args[2])
	}
	ts.Check(spool.Create(ts.MkAbs(args[1])))
	w, err := spool.Watch(ts.MkAbs(args[1]), options)
	ts.Check(err)

	var serving sync.WaitGroup
	ts.Defer(func() {
		w.Close()
		serving.Wait()
	})
	var mu sync.Mutex
	var seen []string
	request := func(_ context.Context, r spool.Request) (spool.Reply, error) {
		if r.Text == "f1" {
			return spool.Reply{}, errors.New("stuck key")
		}
		mu.Lock()
		defer mu.Unlock()
		r.ID = ""
		lines, err := r.Encode()
		seen = append(seen, lines...)
		return spool.Reply{Surface: strings.Join(seen, "; "), Reason: spool.ReasonContains}, err
	}
	action := func(a spool.Action) (json.RawMessage, error) {
		if a.Verb == "fail" {
			return nil, errors.New("no")
		}
		return json.Marshal(a.Payload)
	}
	serving.Go(func() {
		if options.Format == spool.Ghostty {
			_ = w.ServeRequests(context.Background(), request)
		} else {
			_ = w.ServeActions(context.Background(), action)
		}
	})
}
