package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/spool"
	"github.com/skhost/skhost/term/render"
	"github.com/skhost/skhost/term/vt"
)

// sendkeysScreenshot saves the screen itself, where the fork's client photographs a window.
func sendkeysScreenshot(c *cli.Context, words []string) error {
	if len(words) != 1 {
		return errors.New("screenshot takes one path, which ends in .png, .svg, .html, .ansi or .txt")
	}
	p, err := sendkeysPublisher(c, "")
	if err != nil {
		return err
	}
	// Ghostty would type a request that it does not know.
	if _, err := spool.Listener(p.Dir); err != nil {
		if _, ended := spool.Ended(p.Dir); ended == nil {
			return fmt.Errorf("screenshot needs skhost serve or t:listen: %w", err)
		}
	}
	reply, err := awaitAnswer(c, flagMilliseconds(c, "timeout-ms"), func(ctx context.Context) (spool.Reply, error) {
		return p.Ask(ctx, spool.Request{Verb: spool.Read, Drawing: true})
	})
	if err != nil {
		return err
	} else if reply.Drawing == nil {
		return fmt.Errorf("the listener sent no screen: %s", reply.Error)
	}
	screen, err := vt.New(vt.Config{Cols: reply.Drawing.Cols, Rows: reply.Drawing.Rows})
	if err != nil {
		return err
	}
	screen.Feed([]byte(reply.Drawing.VT))
	if err := render.Save(words[0], screen.Screen(), render.Options{}); err != nil {
		return err
	}
	printProduced(c, "screenshot", words[0])
	return nil
}
