package report

import (
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/engine"
)

const (
	contextRunes = 30
	markedRunes  = 70
)

// An Excerpt is the first text that a verdict blames, with a little on each side.
type Excerpt struct {
	part                  string
	before, marked, after string
}

// NewExcerpt quotes the reply that one of a result's verdicts is on.
func NewExcerpt(c engine.Case, r *engine.Result, v engine.Verdict) Excerpt {
	if v.Attempt > 0 {
		r = &r.Attempts[v.Attempt-1]
	}
	if r.Reply != nil {
		c.SetReply(*r.Reply)
	}
	if len(v.Spans) == 0 {
		return Excerpt{after: head(c.Output, 2*contextRunes+markedRunes)}
	}
	span := v.Spans[0]
	s := c.Part(span.Part)
	e := Excerpt{part: span.Part, before: tail(s[:span.Start], contextRunes), marked: head(s[span.Start:span.End], markedRunes)}
	if e.marked == s[span.Start:span.End] {
		e.after = head(s[span.End:], contextRunes)
	}
	return e
}

// head returns a copy of the first n runes.
func head(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i] + "…"
		}
	}
	return strings.Clone(s)
}

func tail(s string, n int) string {
	start := len(s)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(s[:start])
		start -= size
	}
	if start == 0 {
		return strings.Clone(s)
	}
	return "…" + s[start:]
}
