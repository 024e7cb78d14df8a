// Package assertion holds what a test may assert of an evaluation, in Go and in Python alike.
package assertion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/scorers"
)

// maxReported is how many cases a failing test describes.
const maxReported = 20

// quotedRunes is how much of an input or an expected value it shows.
const quotedRunes = 130

// An Evaluation has a result for each of its cases, in their order.
type Evaluation struct {
	Program *engine.Program
	Cases   []engine.Case
	Results []engine.Result
	Summary engine.Summary
}

// A Finding is the outcome of an assertion, which holds only if there are no Failures.
type Finding struct {
	Failures []string `json:"failures,omitempty"`
	// Relaxed describes the cases that a gate excused.
	Relaxed string `json:"relaxed,omitempty"`
}

func (f *Finding) fail(failure string) {
	if failure != "" {
		f.Failures = append(f.Failures, failure)
	}
}

// All asserts that every check passed on every attempt. It ignores any gate that would
// excuse a failure; those on metrics must be met.
func (e Evaluation) All() Finding {
	finding, complete := e.whole()
	if complete {
		finding.fail(e.describe("not every check passed", func(r engine.Result) bool {
			return isFlawed(r) || slices.ContainsFunc(r.Attempts, isFlawed)
		}))
	}
	return finding
}

// Gate asserts that the evaluation meets its gates.
func (e Evaluation) Gate() Finding {
	finding, complete := e.whole()
	if !complete {
		return finding
	}
	switch e.Summary.State {
	case engine.StatePassed:
		return finding
	case engine.StateRelaxed:
		finding.Relaxed = e.describe("relaxed: passed only thanks to the gate", isFlawed)
		return finding
	case engine.StateFailed:
		finding.Failures = append(finding.Failures, e.missedRates()...)
		finding.fail(e.describe("the gate was not met", func(r engine.Result) bool { return isAgainst(r.Status) }))
	default:
		finding.fail(e.describe("some cases could not be decided", func(r engine.Result) bool { return r.Status == engine.Error }))
	}
	if finding.Failures == nil {
		finding.fail("the evaluation's state is " + string(e.Summary.State))
	}
	return finding
}

func isAgainst(s scorers.Status) bool { return s == engine.Fail || s == engine.Error }

func isFlawed(r engine.Result) bool { return isAgainst(r.Status) || r.Relaxed }

// whole finds what fails either assertion, and is no case's doing.
func (e Evaluation) whole() (finding Finding, complete bool) {
	for i, c := range e.Cases {
		if i >= len(e.Results) || e.Results[i].ID != c.ID {
			finding.fail("case " + report.Inert(c.ID) + " has no result")
			return finding, false
		}
	}
	if e.Summary.Skipped == e.Summary.Cases {
		finding.fail("no check applied to any case")
	}
	for _, check := range e.Summary.Unapplied {
		finding.fail("the check " + report.Inert(check) + " applied to no case")
	}
	finding.Failures = append(finding.Failures, e.lackedExpectations()...)
	if e.Summary.Measured > 0 && len(e.Summary.Gates) == 0 {
		finding.fail("the checks only measure, so nothing can pass; give one a pass_if, or the gate some metrics")
	}
	for _, unmet := range report.UnmetGates(e.Summary.Gates) {
		finding.fail(report.Inert(unmet))
	}
	return finding, true
}

// describe gives the case, the check and the reason for each chosen result, or "" if there is none.
func (e Evaluation) describe(headline string, chosen func(engine.Result) bool) string {
	var details strings.Builder
	expected := suiterows.ExpectedOf(e.Program)
	count := 0
	for i, c := range e.Cases {
		if !chosen(e.Results[i]) {
			continue
		}
		count++
		if count <= maxReported {
			describeCase(&details, c, &e.Results[i], "case "+c.ID, expected)
		}
	}
	if count == 0 {
		return ""
	}
	if count > maxReported {
		fmt.Fprintf(&details, "\nand %d more", count-maxReported)
	}
	return fmt.Sprintf("%s (%d of %d cases)%s", headline, count, len(e.Cases), &details)
}

func describeCase(out *strings.Builder, c engine.Case, r *engine.Result, label string, expected map[string]suiterows.Expected) {
	for i := range r.Attempts {
		describeCase(out, c, &r.Attempts[i], fmt.Sprintf("%s, attempt %d", label, i+1), expected)
	}
	if len(r.Attempts) > 0 {
		return
	}
	label = report.Inert(label)
	if r.Error != "" {
		fmt.Fprintf(out, "\n%s: error:\n    %s", label, indented(r.Error))
	}
	for _, v := range outcomes.Reasons(r) {
		if isAgainst(v.Status) {
			fmt.Fprintf(out, "\n%s: %s: %v: %s", label, v.Check, v.Status, indented(v.Rationale))
			if c.Input != "" {
				fmt.Fprintf(out, "\n    input: %s", report.Inert(shown.Head(c.Input, quotedRunes)))
			}
			fmt.Fprintf(out, "\n    %s", report.Terminal{}.Quote(report.NewExcerpt(&c, r, v)))
			if value := expected[v.Check].In(&c); value != "" {
				fmt.Fprintf(out, "\n    expected: %s", report.Inert(shown.Head(value, quotedRunes)))
			}
		}
	}
}

// indented keeps the lines of a text such as a traceback, and sets them under the case that they are about.
func indented(text string) string {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		lines = append(lines, report.Inert(strings.ReplaceAll(line, "\t", "  ")))
	}
	return strings.Join(lines, "\n    ")
}
