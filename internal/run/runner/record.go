package runner

import (
	"errors"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
)

// A Record is a case's result, with what is known of where it came from.
type Record struct {
	engine.Result
	// JSON is the result's line, without the line break.
	JSON []byte
	// Hashes are as in a [Row].
	Hashes []byte
	source
	// parts are the records of a case's stored attempts.
	parts []*Record
}

// source is what a record keeps of its row.
type source struct {
	File string
	Line int
	// Cause is why the row could not be graded, without its position.
	Cause error
	// Calls were made for it.
	Calls []Call

	took      []took
	number    int
	unnamed   bool
	isAttempt bool
	origin    origin
}

func sourceOf(row *Row) source {
	return source{
		File:      row.File,
		Line:      row.Line,
		Cause:     row.Err,
		Calls:     row.Calls,
		took:      row.took,
		number:    row.Number,
		unnamed:   row.Unnamed,
		isAttempt: row.IsAttempt,
		origin:    row.origin,
	}
}

// Case returns the record's case as a page shows it, with more than its checks needed. It is valid
// until the next call, or nil if its source cannot give it again. It is slow.
func (r *Record) Case() *engine.Case { return r.caseOf(toShow) }

// AttemptCases is [Record.Case] for each of the case's stored attempts, if it has any. They outlive the record.
func (r *Record) AttemptCases() (attempts []*engine.Case) {
	for _, part := range r.parts {
		attempts = append(attempts, part.caseOf(toShowLater))
	}
	return attempts
}

// OwnCase returns the record's case as it was graded, to outlive the record. It is nil if its source cannot give
// it again. Where the case has stored attempts, each that did not pass is also given its Reply, to quote.
func (r *Record) OwnCase() *engine.Case {
	for i, part := range r.parts {
		attempt := &r.Attempts[i]
		if attempt.Reply != nil || attempt.Status == engine.Pass && !attempt.Relaxed {
			continue
		}
		if c := part.OwnCase(); c != nil {
			attempt.Reply = new(c.Reply())
		}
	}
	return r.caseOf(toKeep)
}

func (r *Record) caseOf(why purpose) *engine.Case {
	if r.origin == nil {
		return nil
	}
	return r.origin.caseOf(r.number, why)
}

// OwnCase returns a copy of the row's case, which outlives the row.
func (r *Row) OwnCase() *engine.Case { return r.origin.caseOf(r.Number, toKeep) }

// OwnResult returns a copy of the result that outlives the record.
func (r *Record) OwnResult() engine.Result {
	// A step makes replies and attempts afresh for each row, so they can be shared.
	own := r.Result
	own.ID = strings.Clone(r.ID)
	own.Attempt = strings.Clone(r.Attempt)
	own.Verdicts = nil
	for _, v := range r.Verdicts {
		v.Rationale = strings.Clone(v.Rationale)
		v.Spans = slices.Clone(v.Spans)
		own.Verdicts = append(own.Verdicts, v)
	}
	return own
}

// reject replaces the record's result by an error.
func (r *Record) reject(cause error) {
	was := r.Result
	r.Result = suiterows.Rejected(&engine.Case{ID: was.ID, Group: was.Group}, r.File, cases.Row{Line: r.Line}, cause)
	r.Variant = was.Variant
	r.Attempt = was.Attempt
	r.Partial = was.Partial
	r.Row = was.Row
	r.Digest = was.Digest
	r.JSON = r.AppendJSON(nil)
	r.Calls = nil
	r.parts = nil
	r.Cause = cause
	if _, isRepeat := errors.AsType[suiterows.RepeatedID](cause); isRepeat {
		r.Cause = errRepeatedID
	}
}

// recordMemory holds the bytes of some records, and is reused for the next ones.
type recordMemory struct{ bytes []byte }

func (m *recordMemory) reset() { m.bytes = text.Recycle(m.bytes) }

// keep takes the memory's bytes with more appended, and returns just those.
func (m *recordMemory) keep(grown []byte) []byte {
	added := grown[len(m.bytes):len(grown):len(grown)]
	m.bytes = grown
	return added
}

func (m *recordMemory) keepText(s string) string {
	if s == "" {
		return ""
	}
	return text.View(m.keep(append(m.bytes, s...)))
}
