package trace

import "github.com/skhost/skhost/term"

// A Redactor removes secrets.
type Redactor interface {
	Redact(string) string
	RedactScreen(*term.Screen) *term.Screen
}

type Options struct {
	Title, Script, Dir, Output string
	Secrets                    Redactor
}

func (r *Recorder) Page(o Options) []byte { return nil }
