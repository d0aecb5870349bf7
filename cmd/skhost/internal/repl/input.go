package repl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/peterh/liner"
	xterm "golang.org/x/term"
)

func isTerminal(f *os.File) bool { return xterm.IsTerminal(int(f.Fd())) }

// A lineReader's readLine returns errInterrupted for Ctrl-C, and io.EOF at the end.
type lineReader interface {
	readLine(ctx context.Context, prompt string) (string, error)
	// recall sets the lines that the arrow keys bring back.
	recall(lines []string)
	close()
}

// Abandonable reads on a goroutine, since nothing can interrupt a read of standard input.
// If ctx ends first the goroutine is left behind, for the process is about to end too.
func Abandonable(ctx context.Context, read func() (string, error)) (string, error) {
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("internal error: %v", fault)
			}
			done <- err
		}()
		line, err = read()
	}()
	select {
	case err := <-done:
		return line, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// A pipe reads lines as they come, with prompts only for a person whose output is redirected.
type pipe struct {
	in      *bufio.Reader
	prompts bool
}

// stdin is shared, so that what one REPL has read ahead is there for the next.
var stdin = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

func newPipe(prompts bool) pipe { return pipe{stdin(), prompts} }

func (p pipe) readLine(ctx context.Context, prompt string) (string, error) {
	if p.prompts {
		fmt.Fprint(os.Stderr, prompt)
	}
	line, err := Abandonable(ctx, func() (string, error) { return p.in.ReadString('\n') })
	if line != "" && errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), err
}

func (pipe) recall([]string) {}
func (pipe) close()          {}

// An editor has the terminal in its own modes only while it reads, so that Ctrl-C, io.read
// and commands work as usual while a line runs.
type editor struct {
	liner          *liner.State
	usual, editing liner.ModeApplier
}

func newEditor(complete liner.WordCompleter) *editor {
	e := new(editor)
	e.usual, _ = liner.TerminalMode() // it is a terminal
	e.liner = liner.NewLiner()
	e.editing, _ = liner.TerminalMode()
	apply(e.usual)
	e.liner.SetCtrlCAborts(true)
	e.liner.SetMultiLineMode(true)
	e.liner.SetTabCompletionStyle(liner.TabPrints)
	e.liner.SetWordCompleter(complete)
	return e
}

func apply(mode liner.ModeApplier) { _ = mode.ApplyMode() } // it fails only if the terminal has gone

func (e *editor) readLine(ctx context.Context, prompt string) (string, error) {
	apply(e.editing)
	defer apply(e.usual)
	// The editor draws from the first column, over any output that lacks a newline. A row
	// of spaces wraps only if there is such output.
	if cols, _, err := xterm.GetSize(int(os.Stdout.Fd())); err == nil && cols > 0 && liner.TerminalSupported() {
		fmt.Print(strings.Repeat(" ", cols), "\r\x1b[K")
	}
	line, err := Abandonable(ctx, func() (string, error) { return e.liner.Prompt(prompt) })
	if errors.Is(err, liner.ErrPromptAborted) {
		return "", errInterrupted
	} else if err != nil {
		fmt.Println()
	}
	return line, err
}

func (e *editor) recall(lines []string) {
	e.liner.ClearHistory()
	for _, line := range lines {
		e.liner.AppendHistory(line)
	}
}

func (e *editor) close() { e.liner.Close() }
