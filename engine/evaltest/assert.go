package evaltest

import (
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/assertion"
	"github.com/assay/assay/internal/team/spool"
)

// An Evaluation is the outcome of [Run].
type Evaluation struct {
	// Results has one result for each case, in order.
	Results []engine.Result
	// Summary is under the evaluation's gates.
	Summary engine.Summary

	t        testing.TB
	program  *engine.Program
	cases    []Case // those of Results
	asserted bool
	recorder *spool.Recorder // nil outside `assay ci`
}

// AssertAll fails the test unless every check passed on every case, and on every
// attempt. It ignores any gate that would excuse a failure; those on metrics must be met.
// An evaluation that only measures, with no such gate, fails.
func (e *Evaluation) AssertAll() {
	e.t.Helper()
	e.assert(assertion.Evaluation.All)
}

// AssertGate fails the test unless the evaluation meets its Gate and CaseGate. A
// pass that needed them is logged as relaxed. No gate excuses an error.
func (e *Evaluation) AssertGate() {
	e.t.Helper()
	e.assert(assertion.Evaluation.Gate)
}

func (e *Evaluation) assert(rule func(assertion.Evaluation) assertion.Finding) {
	e.t.Helper()
	e.asserted = true
	finding := rule(assertion.Evaluation{Program: e.program, Cases: e.cases, Results: e.Results, Summary: e.Summary})
	for _, failure := range finding.Failures {
		e.t.Errorf("evaltest: %s", failure)
	}
	if finding.Relaxed != "" {
		e.t.Logf("evaltest: %s", finding.Relaxed)
	}
}
