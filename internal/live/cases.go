package live

import (
	"io"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/cases"
	"github.com/assay/assay/scorers"
)

// Needs returns all that a program, and a target if it has one, reads from a case.
func Needs(program *engine.Program, hasTarget bool) cases.Needs {
	needs := cases.Needs{Expectations: program.Expectations(), Input: hasTarget, NoReply: hasTarget}
	for _, check := range program.Outline() {
		needs.Input, needs.EveryExpectation = needs.Input || check.Judge || check.Custom || check.Stage != scorers.Response, needs.EveryExpectation || check.Custom
	}
	return needs
}

// ReadCases opens a file of cases for a program.
func ReadCases(name string, source io.Reader, program *engine.Program, hasTarget bool) (*cases.Reader, error) {
	mapping, problems := cases.NewMapping(program.Suite().Fields, Needs(program, hasTarget))
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return cases.Open(name, source, mapping)
}
