// Package engine compiles a suite of checks once, and scores cases with it from
// any number of goroutines.
//
// It is pure: it reads no file, clock or environment, bounds its work in steps
// rather than time, and gives equal results on every platform. A check that
// cannot decide gives an error, which nothing here turns into a pass.
package engine

import (
	"github.com/assay/assay/internal/problem"
	"github.com/assay/assay/scorers"
)

// The types that scoring takes and gives.
type (
	// A Case is one reply to grade, with what is expected of it.
	Case = scorers.Case
	// A Check is a scorer with its name and options.
	Check = scorers.Check
	// A Verdict is what one check made of one case.
	Verdict = scorers.Verdict
	// Status is the outcome of a check or of a case.
	Status = scorers.Status
)

// The outcomes. Error is the zero value.
const (
	Error = scorers.Error
	Fail  = scorers.Fail
	Pass  = scorers.Pass
)

// A Suite is the content of a suite file.
type Suite struct {
	Checks   []Check   `key:"checks"`
	CaseGate *CaseGate `key:"case_gate"` // by default every check must pass
	Gate     *Gate     `key:"gate"`      // by default every case must pass

	// These are for whoever reads cases and writes results; the engine only checks them.
	Data   string            `key:"data"`
	Fields map[string]string `key:"fields"`
	Output string            `key:"output"`
}

// Options holds what the caller supplies to [Compile] and [Parse].
type Options struct {
	// ReadFile returns a file that the suite names. If it is nil, naming one is a mistake.
	ReadFile func(path string) ([]byte, error)
}

// Problems is the error from [Compile] and [Parse]: every mistake, in source order.
type Problems = problem.List

// A Problem is one mistake: its File, Line, Column and Path, a stable Code, a
// Message and a Hint.
type Problem = problem.Problem
