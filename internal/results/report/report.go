// Package report presents a run to people and to CI systems, in bounded memory.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/scorers"
)

const (
	maxFailures       = 5
	maxChecksInDetail = 4   // of one failed case
	expectedRunes     = 300 // in the terminal
)

// A Report gathers what is worth showing from a run's results.
type Report struct {
	Summary engine.Summary
	// Folder is where the result files went, if anywhere.
	Folder string
	// Fault is what was wrong with the run as a whole, if anything.
	Fault error
	// StoredVariants is set where the variants' names come from the cases, and not from the suite.
	StoredVariants bool
	// Expected is by check. Set it before the first result, to show what each failed check wanted.
	Expected map[string]suiterows.Expected

	suite, groupBy string
	added          int
	page           *pageCases // nil where no page is to be written
	failures       []failure
	tally          shown.Tally
	tests          []junitCase
	testsFull      bool
}

// An Entry is one result, and where its case is.
type Entry struct {
	*engine.Result
	File string
	Line int
	// Cause is why the case could not be graded at all, without its position.
	Cause error
	// Source returns the case, if that is at hand. It is slow.
	Source func() *engine.Case
	// AttemptSources returns the case of each attempt, if those were rows of their own.
	AttemptSources func() []*engine.Case
}

func (e Entry) attempts() []*engine.Case {
	if e.AttemptSources == nil {
		return nil
	}
	return e.AttemptSources()
}

// Case returns nil where the case is not at hand.
func (e Entry) Case() *engine.Case {
	if e.Source == nil {
		return nil
	}
	return e.Source()
}

// CaseName adds the variant, where a run has several results with one id.
func CaseName(id, variant string) string {
	if variant == "" {
		return id
	}
	return id + " [" + variant + "]"
}

func (e Entry) name() string { return CaseName(e.ID, e.Variant) }

func (e Entry) where() string { return fmt.Sprintf("%s:%d", e.File, e.Line) }

type failure struct {
	id, where string
	checks    []failedCheck
	more      int
}

type failedCheck struct {
	name, rationale string
	excerpt         Excerpt
	expected        string
}

// New returns an empty report on the suite of the given name.
func New(suite, groupBy string) *Report {
	return &Report{suite: suite, groupBy: groupBy}
}

// Finish takes the totals, and what was wrong with the run as a whole.
func (r *Report) Finish(summary engine.Summary, fault error) {
	r.Summary = summary
	r.Fault = errors.Join(fault, outcomes.UnappliedError(&summary))
	if fault != nil {
		r.Summary.State = engine.StateError
		// With these, a merge would take it that nothing else was wrong.
		r.Summary.Unapplied = nil
	}
}

// Add takes the next result, and keeps only copies.
func (r *Report) Add(e Entry) {
	r.addTest(e)
	if r.page != nil {
		r.addToPage(e)
		r.tally.AddScores(e.Result)
	}
	r.added++
	switch {
	case e.Cause != nil:
		r.addCause("", e.Cause.Error(), e)
	case e.Status == engine.Error:
		shown.EachCause(e.Result, func(check, text string) { r.addCause(check, text, e) })
	case e.Status == engine.Fail && len(r.failures) < maxFailures:
		r.failures = append(r.failures, r.failureOf(e))
	}
}

// isAgainst reports whether a status counts against a case.
func isAgainst(status scorers.Status) bool { return status == engine.Fail || status == engine.Error }

func (r *Report) failureOf(e Entry) failure {
	f := failure{id: strings.Clone(e.name()), where: e.where()}
	attempts, whole := e.attempts(), e.Case()
	for _, v := range outcomes.Reasons(e.Result) {
		if v.Status != engine.Fail {
			continue
		}
		if len(f.checks) == maxChecksInDetail {
			f.more++
			continue
		}
		c := whole
		if v.Attempt > 0 && v.Attempt <= len(attempts) {
			c = attempts[v.Attempt-1]
		}
		f.checks = append(f.checks, failedCheck{
			name:      strings.Clone(v.Check),
			rationale: strings.Clone(v.Rationale),
			excerpt:   NewExcerpt(c, e.Result, v),
			expected:  shown.Head(r.Expected[v.Check].In(c), expectedRunes),
		})
	}
	return f
}

func (r *Report) addCause(check, text string, e Entry) {
	if cause := r.tally.Causes.Add(check, text); cause.Count == 1 {
		cause.Example = fmt.Sprintf("case %.80s at %s", e.name(), e.where())
		cause.Lacking = r.Expected[check].LackedBy(e.Case())
	}
}

// FirstCause returns the commonest reason for an error, or "".
func (r *Report) FirstCause() string {
	causes, _ := r.tally.Causes.Listed()
	if len(causes) == 0 {
		return ""
	}
	return causes[0].Text
}

func (r *Report) groupTitle() string { return cmp.Or(r.groupBy, "group") }

// hasRate is false where there are only scores.
func hasRate(c engine.Counts) bool { return !c.OnlyMeasures() }

func rateRows(s engine.Summary) []engine.NamedCounts {
	rows := append(slices.Clone(s.Checks), engine.NamedCounts{Name: "whole case", Counts: s.Counts})
	return slices.DeleteFunc(rows, func(c engine.NamedCounts) bool { return !hasRate(c.Counts) })
}

func groupRows(s engine.Summary) (rows []engine.NamedCounts) {
	if !hasRate(s.Counts) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.Groups)) {
		rows = append(rows, engine.NamedCounts{Name: name, Counts: s.Groups[name].Counts})
	}
	return rows
}
