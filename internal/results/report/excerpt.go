package report

import (
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/shown"
)

const (
	contextRunes = 30
	markedRunes  = 70
)

// An Excerpt is the first text that a verdict blames, with a little on each side.
type Excerpt struct {
	part                  string
	before, marked, after string
	unknown               bool // the reply is not at hand
}

// NewExcerpt quotes the reply that one of a result's verdicts is on. The source may be nil.
func NewExcerpt(source *engine.Case, r *engine.Result, v engine.Verdict) Excerpt {
	if v.Attempt > 0 && v.Attempt <= len(r.Attempts) {
		r = &r.Attempts[v.Attempt-1]
	}
	c, known := shown.Answered(source, r)
	if len(v.Spans) == 0 || !known {
		return Excerpt{after: shown.Head(c.Output, 2*contextRunes+markedRunes), unknown: !known}
	}
	span := v.Spans[0]
	s := c.Part(span.Part)
	// A span that was read from a file may be anything.
	span.Start = min(max(span.Start, 0), len(s))
	span.End = min(max(span.End, span.Start), len(s))
	e := Excerpt{part: strings.Clone(span.Part), before: tail(s[:span.Start], contextRunes), marked: shown.Head(s[span.Start:span.End], markedRunes)}
	if e.marked == s[span.Start:span.End] {
		e.after = shown.Head(s[span.End:], contextRunes)
	}
	return e
}

// tail returns a copy of the last n runes.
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
