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
	// A Reply is all that the model produced.
	Reply = scorers.Reply
	// A Question is what a check needs a judge to answer.
	Question = scorers.Question
	// An Answer is what the judge said.
	Answer = scorers.Answer
	// Answers are by the name of the check that asked.
	Answers = scorers.Answers
)

// The outcomes. Error is the zero value.
const (
	Error   = scorers.Error
	Fail    = scorers.Fail
	Pass    = scorers.Pass
	Skipped = scorers.Skipped
)

// A Suite is the content of a suite file.
type Suite struct {
	Checks   []Check   `key:"checks"`
	CaseGate *CaseGate `key:"case_gate"` // by default every check must pass
	Gate     *Gate     `key:"gate"`      // by default every case must pass
	// Repeats is how many times a target is given each case; 1 by default. Combine
	// says how many of those attempts must pass: all (the default), any or majority.
	Repeats *int   `key:"repeats"`
	Combine string `key:"combine"`

	// The rest is for whoever reads cases, makes calls and writes results; the engine only checks it.
	Target      *Target           `key:"target"`
	Judge       *Judge            `key:"judge"`
	Gateway     *Gateway          `key:"gateway"`
	Concurrency *int              `key:"concurrency"` // calls in flight; 4 by default
	Data        string            `key:"data"`
	Fields      map[string]string `key:"fields"`
	Output      string            `key:"output"`
}

// Options holds what the caller supplies to [Compile] and [Parse].
type Options struct {
	// ReadFile returns a file that the suite names. If it is nil, naming one is a mistake.
	ReadFile func(path string) ([]byte, error)
	// OwnTarget says that the caller produces the replies, so the suite needs no Target to repeat.
	OwnTarget bool
	// Gateway compiles for live traffic: it takes the checks that are not `only: run`, and ignores both gates.
	Gateway bool
}

// Problems is the error from [Compile] and [Parse]: every mistake, in source order.
type Problems = problem.List

// A Problem is one mistake: its File, Line, Column and Path, a stable Code, a
// Message and a Hint.
type Problem = problem.Problem
