package api

import (
	"slices"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/resultfmt"
	"github.com/assay/assay/internal/engine/outcomes"
)

const (
	receiptFormat = 1
	attribution   = "agent and revision are what the job said of itself: attribution, not proof"
)

// NewReceipt returns a session's receipt, before it is persisted, with the verdict of its tests.
func NewReceipt(upload Upload, store string, tests []Outcome) *Receipt {
	r := &Receipt{
		Format: receiptFormat, State: engine.StatePassed, Upload: Failed, ExportState: NoExport, Store: store,
		Agent: upload.Agent, Revision: upload.Revision, Attribution: attribution, Created: time.Now().UTC().Truncate(time.Millisecond),
		Problems: []string{}, Tests: append([]Outcome{}, tests...),
	}
	for _, test := range tests {
		r.State = Worst(r.State, test.State)
	}
	r.ExitCode = outcomes.ExitCode(r.State)
	for _, problem := range upload.Problems {
		r.Fail(problem)
	}
	if len(tests) == 0 && len(r.Problems) == 0 {
		r.Fail("there are no tests, so nothing can pass")
	}
	return r
}

// Fail leaves the session without a verdict.
func (r *Receipt) Fail(problem string) {
	r.State = engine.StateError
	r.ExitCode = outcomes.ExitCode(r.State)
	r.Problems = append(slices.Clip(r.Problems), problem) // a copy of a receipt shares the list
}

// Summarize takes a test's totals, less all that is a case's own text. It asks who scored each check.
func (o *Outcome) Summarize(s engine.Summary, describe func(check int) CheckOutcome) {
	o.State, o.Cases, o.Counts = s.State, s.Cases, s.Counts
	o.CutOff, o.Empty = s.CutOff, s.Empty
	o.Gates = s.Gates
	o.Checks = map[string]CheckOutcome{}
	for i, check := range s.Checks {
		outcome := describe(i)
		outcome.Counts = check.Counts
		outcome.Metrics = outcomes.WithoutLabels(check.Metrics)
		o.Checks[check.Name] = outcome
	}
}

// Summary returns the totals that the outcome keeps, with its checks in the order given.
func (o *Outcome) Summary(checks []string) engine.Summary {
	s := engine.Summary{Format: resultfmt.Version, State: o.State, Cases: o.Cases, Counts: o.Counts, CutOff: o.CutOff, Empty: o.Empty, Gates: o.Gates}
	for _, name := range checks {
		s.Checks = append(s.Checks, engine.NamedCounts{Name: name, Counts: o.Checks[name].Counts})
	}
	return s
}

// Fail leaves the test without a verdict.
func (o *Outcome) Fail(problem string) {
	o.State = engine.StateError
	o.Problems = append(o.Problems, problem)
}

// Worst returns the state that decides, of two. One that is no verdict, as measured is not, is an error.
func Worst(a, b engine.State) engine.State {
	verdicts := []engine.State{engine.StateFailed, engine.StateRelaxed, engine.StatePassed}
	switch {
	case !slices.Contains(verdicts, a) || !slices.Contains(verdicts, b):
		return engine.StateError
	case a == engine.StateFailed || b == engine.StateFailed:
		return engine.StateFailed
	case a == engine.StateRelaxed || b == engine.StateRelaxed:
		return engine.StateRelaxed
	}
	return engine.StatePassed
}
