package live

import (
	"io"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/cases"
)

// ReadCases opens a file of cases for all that a program, and a target if it has one, will read.
func ReadCases(name string, source io.Reader, program *engine.Program, hasTarget bool) (*cases.Reader, error) {
	needs := cases.Needs{Expectations: program.Expectations(), Input: hasTarget, NoReply: hasTarget}
	for _, check := range program.Outline() {
		needs.Input, needs.EveryExpectation = needs.Input || check.Judge || check.Custom, needs.EveryExpectation || check.Custom
	}
	mapping, problems := cases.NewMapping(program.Suite().Fields, needs)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return cases.Open(name, source, mapping)
}
