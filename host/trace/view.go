package trace

import (
	"fmt"
	"strings"
	"time"

	"github.com/skhost/skhost/luaapi"
)

// What the page and its Markdown form both say.

// A stepView is a step as printable text without secrets.
type stepView struct {
	label, args string
	took        markup
	at, caller  place
}

// A place is a line of Lua, or the zero value.
type place struct{ name, source string }

func (o *Options) clean(text string) string { return luaapi.Printable(o.Secrets.Redact(text)) }

func (o *Options) short(text string) string { return Shorten(o.clean(text)) }

func (o *Options) place(file string, line int) place {
	if line <= 0 {
		return place{}
	}
	return place{fmt.Sprintf("%s:%d", o.clean(file), line), o.short(o.Sources.Line(file, line))}
}

func (o *Options) view(s *step) stepView {
	v := stepView{args: o.short(s.args), at: o.place(s.file, s.line), caller: o.place(s.callerFile, s.callerLine)}
	if s.fatal && s.line == 0 {
		v.at = o.place(s.failure.Within(o.Script, 0))
	}
	if v.label = v.at.source; v.label == "" {
		v.label = strings.TrimSpace(s.name + " " + v.args)
	}
	if s.task != "" {
		v.label = "[" + o.short(s.task) + "] " + v.label
	}
	if s.duration > 0 { // or else it is a mark, and not a call
		v.took = duration(s.duration)
	}
	return v
}

func (r *Recorder) verdict() markup {
	if len(r.failures) > 0 {
		return "failed"
	}
	return "passed"
}

func (r *Recorder) total() time.Duration {
	if last := r.latest(); last != nil {
		return last.start + last.duration
	}
	return 0
}

func count(n int, noun string) markup {
	if n != 1 {
		noun += "s"
	}
	return markup(fmt.Sprint(n, " ", noun))
}

func duration(d time.Duration) markup {
	if d < time.Second {
		return markup(fmt.Sprintf("%.1f ms", d.Seconds()*1000))
	}
	return markup(fmt.Sprintf("%.2f s", d.Seconds()))
}
