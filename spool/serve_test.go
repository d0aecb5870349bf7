package spool

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// serveRequests notes each request. A WaitFor ends when release is closed.
func serveRequests(t *testing.T, w *Watcher, release <-chan struct{}) *journal {
	ran := new(journal)
	background(t, func(ctx context.Context) error {
		return w.ServeRequests(ctx, func(ctx context.Context, r Request) (Reply, error) {
			switch {
			case r.Verb == Key && r.Text == "f1":
				return Reply{}, errors.New("stuck key")
			case r.Verb == Read:
				return Reply{Surface: "<one>\ntwo"}, nil
			case r.Verb == WaitFor:
				select {
				case <-release:
					if r.Text == "ready" {
						return Reply{Reason: ReasonContains, Surface: "ready"}, nil
					}
					return Reply{Reason: ReasonSettled, Surface: "$ echo " + r.Text}, nil
				case <-ctx.Done():
					return Reply{}, ctx.Err()
				}
			}
			ran.add(r.Text)
			return Reply{}, nil
		})
	})
	return ran
}

func awaitReply(t *testing.T, dir, id string) (text string) {
	t.Helper()
	eventually(t, "the reply "+id, func() bool {
		text = strings.TrimSpace(content(filepath.Join(dir, replyFolder, id+replySuffix)))
		return text != ""
	})
	return text
}

func TestRepliesAndBadLines(t *testing.T) {
	dir := newSpool(t)
	w, reports := watch(t, dir, Options{})
	ran := serveRequests(t, w, nil)
	drop(t, dir, "1.txt", "\ufeff@t TEXT:a\r\n\r\n@k KEY:f1\r\n@u \xff\r\n@.. PROMPT:b\r\n@r READ")
	for id, want := range map[string]string{
		"t":  `{"id":"t","ok":true,"verb":"text","delivered":true}`,
		"k":  `{"id":"k","ok":false,"verb":"key","error":"stuck key","delivered":false}`,
		"u":  `{"id":"u","ok":false,"verb":"text","error":"invalid UTF-8","delivered":false}`,
		"..": `{"id":"..","ok":true,"verb":"prompt","delivered":true}`,
		"r":  `{"id":"r","ok":true,"verb":"read","lines":2,"surface":"<one>\ntwo"}`,
	} {
		wantEqual(t, []string{awaitReply(t, dir, id)}, want)
	}
	wantEqual(t, ran.all(), "a", "b")
	wantEqual(t, reports.all(), dir+"/1.txt:3: stuck key", dir+"/1.txt:4: invalid UTF-8")
}

func TestWaitForHoldsBackOnlyItsFile(t *testing.T) {
	dir, release := newSpool(t), make(chan struct{})
	w, _ := watch(t, dir, Options{})
	ran := serveRequests(t, w, release)
	drop(t, dir, "1", "before\n@w WAITFOR:||ready\n@n WAITFOR:||other\nafter")
	drop(t, dir, "2", "next file")
	ran.await(t, "next file")
	close(release)
	ran.await(t, "after")
	wantEqual(t, ran.all(), "before", "next file", "after")
	for id, want := range map[string]string{"w": `"matched":true,"reason":"contains","elapsed_ms":`, "n": `"matched":false,"reason":"settled"`} {
		if got := awaitReply(t, dir, id); !strings.Contains(got, want) {
			t.Errorf("the reply is %s", got)
		}
	}
}

func TestCloseAnswersClaimedLines(t *testing.T) {
	dir := newSpool(t)
	w, reports := watch(t, dir, Options{})
	ran := serveRequests(t, w, nil)
	drop(t, dir, "1", "before\n@w WAITFOR:||never\n@a after")
	ran.await(t, "before")
	must(t, w.Close())
	for _, id := range []string{"w", "a"} {
		if got := awaitReply(t, dir, id); !strings.Contains(got, `"ok":false`) || !strings.Contains(got, "the listener stopped") {
			t.Errorf("the reply is %s", got)
		}
	}
	wantEqual(t, ran.all(), "before")
	wantEqual(t, reports.all(), dir+"/1:3: the listener stopped before the end of the file")
}

func TestCloseFinishesTheFileInHand(t *testing.T) {
	dir := newSpool(t)
	drop(t, dir, "1", "a\nb")
	drop(t, dir, "2", "c")
	w, _ := watch(t, dir, Options{})
	var ran []string
	must(t, w.ServeRequests(t.Context(), func(ctx context.Context, r Request) (Reply, error) {
		must(t, w.Close())
		must(t, ctx.Err())
		ran = append(ran, r.Text)
		return Reply{}, nil
	}))
	wantEqual(t, ran, "a", "b")
	wantEqual(t, names(dir), "2")
}

func TestAsk(t *testing.T) {
	for _, replyDir := range []string{"", filepath.Join(t.TempDir(), "elsewhere")} {
		p := &Publisher{Dir: newSpool(t), ReplyDir: replyDir}
		if _, err := p.Ask(within(t, time.Millisecond), Request{Verb: Prompt, Text: "withdrawn"}); !errors.Is(err, ErrNotClaimed) {
			t.Errorf("with no listener: %v", err)
		}
		w, _ := watch(t, p.Dir, Options{ReplyDir: replyDir})
		must(t, w.writeReply(Reply{ID: "r", OK: true, Verb: Read, Surface: "stale"}))
		ran := serveRequests(t, w, nil)
		must(t, p.Add("TEXT:staged"))
		reply, err := p.Ask(within(t, patience), Request{ID: "r", Verb: Read})
		if err != nil || reply != (Reply{ID: "r", OK: true, Verb: Read, Lines: 2, Surface: "<one>\ntwo"}) {
			t.Errorf("Ask = %+v, %v", reply, err)
		}
		wantEqual(t, append(names(replyDir), names(filepath.Join(p.Dir, replyFolder))...))

		must(t, p.Add("TEXT:claimed"))
		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := p.Ask(ctx, Request{Verb: WaitFor})
			failed <- err
		}()
		ran.await(t, "claimed")
		cancel()
		if err := <-failed; !errors.Is(err, ErrNoReply) {
			t.Errorf("with no reply: %v", err)
		}
		wantEqual(t, ran.all(), "staged", "claimed")
	}
}

func TestRepliesStayInTheirFolder(t *testing.T) {
	dir, outside := newSpool(t), t.TempDir()
	_, err := Watch(dir, Options{ReplyDir: dir + "/."})
	wantError(t, err, "replies would be typed")

	w, _ := watch(t, dir, Options{})
	wantError(t, w.writeReply(Reply{ID: "../x"}), "bad id")
	replies := filepath.Join(dir, replyFolder)
	must(t, os.Symlink(outside, replies))
	wantError(t, w.writeReply(Reply{ID: "a"}), replies)
	must(t, os.Remove(replies))
	must(t, os.Mkdir(replies, 0o700))
	must(t, os.Symlink(filepath.Join(outside, "a"), filepath.Join(replies, "a"+replySuffix)))
	must(t, w.writeReply(Reply{ID: "a"}))
	wantEqual(t, names(outside))
}

func TestDo(t *testing.T) {
	p := &Publisher{Dir: newSpool(t), Staging: VSCodeStaging}
	w, reports := watch(t, p.Dir, Options{Format: VSCode})
	background(t, func(ctx context.Context) error {
		return w.ServeActions(ctx, func(a Action) (json.RawMessage, error) {
			switch a.Verb {
			case "echo":
				return json.Marshal(a.Payload)
			case "fail":
				return nil, errors.New("no")
			case "garble":
				return json.RawMessage("{"), nil
			}
			return nil, nil
		})
	})
	do := func(actions ...Action) string {
		results, err := p.Do(within(t, patience), actions...)
		must(t, err)
		text, err := json.Marshal(results)
		must(t, err)
		return string(text)
	}
	_, err := p.Send(Action{ID: "unwanted", Verb: "save"})
	must(t, err)
	must(t, p.Add("FAIL"))
	_, err = p.Do(t.Context(), Action{ID: "a", Verb: "save"}, Action{ID: "a", Verb: "save"})
	wantError(t, err, "used twice")
	wantEqual(t, []string{
		do(Action{Verb: "echo", Payload: "a\nb"}),
		do(Action{Verb: "echo"}, Action{ID: "s", Verb: "save"}, Action{ID: "g", Verb: "garble"}),
	}, `{"1":{"ok":false,"error":"no"},"2":{"ok":true,"value":"a\nb"}}`, `{"g":{"ok":false,"error":"the handler's value is not JSON"},"s":{"ok":true}}`)
	reports.await(t, ".txt:1: no")
	wantEqual(t, names(p.Dir))
}

func TestLastLookAfterClose(t *testing.T) {
	dir := newSpool(t)
	drop(t, dir, "1", "WAITFOR:||a\n@w WAITFOR:||b\n@r READ")
	w, _ := watch(t, dir, Options{})
	must(t, w.ServeRequests(t.Context(), func(ctx context.Context, _ Request) (Reply, error) {
		w.Close()
		<-ctx.Done()
		return Reply{Surface: "last"}, nil
	}))
	for _, id := range []string{"w", "r"} {
		if got := awaitReply(t, dir, id); !strings.Contains(got, `"surface":"last"`) {
			t.Errorf("the reply is %s", got)
		}
	}
}

func TestPoll(t *testing.T) {
	dir := newSpool(t)
	w, _ := watch(t, dir, Options{})
	drop(t, dir, "1", "a")
	for _, want := range []bool{true, false} {
		if f, err := w.Poll(t.Context()); err != nil || (f != nil) != want {
			t.Errorf("Poll = %v, %v", f, err)
		}
	}
}
