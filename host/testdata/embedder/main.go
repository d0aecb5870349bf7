// Command embedder is built as a module of its own, outside the checkout.
package main

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/skhost/skhost/host"
)

func main() {
	h, err := host.New(host.Config{Stdout: os.Stdout})
	if err == nil {
		defer h.Close()
		err = h.Register("shout", strings.ToUpper)
	}
	if err == nil {
		err = h.RunString(context.Background(), "main.lua", `
			local sh = sk.spawn { "sh", env = { PS1 = "> ", ENV = false } }
			print(shout(sh:ask("echo answer $((6 * 7))", "> ")))`)
	}
	if err != nil {
		log.Print(err)
	}
}
