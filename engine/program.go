package engine

import (
	"errors"
	"maps"
	"slices"

	"github.com/assay/assay/internal/cases"
	"github.com/assay/assay/scorers"
)

// A Program is a compiled suite. It is immutable and safe for concurrent use.
type Program struct {
	suite       Suite
	checks      *scorers.Set
	outline     []scorers.Outline
	caseRule    *caseRule
	minPassRate float64
}

// Compile checks a suite and prepares it for scoring. Its error is [Problems].
func Compile(suite Suite, options Options) (*Program, error) {
	program, problems := compile(suite, options)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return program, nil
}

func compile(suite Suite, options Options) (*Program, Problems) {
	checks, err := scorers.Compile(suite.Checks, scorers.Options{ReadFile: options.ReadFile})
	problems, _ := errors.AsType[Problems](err)
	p := &Program{suite: suite.clone(), checks: checks, outline: checks.Outline()}
	p.caseRule = suite.CaseGate.compile(p.outline, &problems)
	p.minPassRate = suite.Gate.compile(&problems)
	_, mistakes := cases.NewMapping(suite.Fields, checks.Expectations())
	return p, append(problems, mistakes...)
}

func (s Suite) clone() Suite {
	s.Checks, s.Fields = slices.Clone(s.Checks), maps.Clone(s.Fields)
	return s
}

// Suite returns the settings that the program was compiled from.
func (p *Program) Suite() Suite { return p.suite.clone() }

// Expectations lists the keys of a case's Expectations that the checks read.
func (p *Program) Expectations() []string { return p.checks.Expectations() }

// Score grades one case.
func (p *Program) Score(c Case) Result {
	var result Result
	p.ScoreInto(&result, &c)
	return result
}

// ScoreInto is Score for a tight loop: it overwrites result and reuses its memory.
func (p *Program) ScoreInto(result *Result, c *Case) {
	*result = Result{ID: c.ID, Status: Pass, Verdicts: p.checks.Score(c, result.Verdicts)}
	for i := range result.Verdicts {
		result.Status = min(result.Status, result.Verdicts[i].Status)
	}
	if result.Status == Fail && p.caseRule != nil && p.caseRule.excuses(result.Verdicts) {
		result.Status, result.Relaxed = Pass, true
	}
}
