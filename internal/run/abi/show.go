package abi

import (
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/run/runner"
)

func (s *suite) show(in *Instance, rows string) (int32, error) {
	// Whoever has the playground has the suite, so nothing in it is withheld.
	builder := shown.Builder{Expected: suiterows.ExpectedOf(s.program), Private: true}
	wholeDecoder := s.mapping(suiterows.Needs(s.program, false)).NewWholeDecoder(true)
	step := s.step()
	for row := range strings.Lines(rows) {
		c, err := s.decoder.DecodeObject(row)
		var result engine.Result
		step.Grade(&runner.Row{Case: c, Err: err}, &result)
		result.Attempt, _ = s.decoder.Attempt()
		whole, _ := wholeDecoder.DecodeObject(row) // the result has any error that matters
		shownCase := builder.Case(shown.Source{Result: &result, Case: whole})
		in.Output = append(shownCase.AppendJSON(in.Output), '\n')
	}
	return 0, nil
}
