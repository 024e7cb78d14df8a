package assertion

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
)

func evaluate(t *testing.T, gate string, outputs ...string) Evaluation {
	t.Helper()
	program, err := engine.Parse("suite.yaml", []byte("checks: [{type: contains, values: [red]}]\n"+gate), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e := Evaluation{Program: program}
	tally := program.NewTally()
	for i, output := range outputs {
		c := engine.Case{ID: fmt.Sprint(i), Output: output}
		e.Cases = append(e.Cases, c)
		e.Results = append(e.Results, program.Score(c))
		tally.Add(e.Results[i])
	}
	e.Summary = tally.Summary()
	return e
}

func TestAGateExcusesWhatAllDoesNot(t *testing.T) {
	e := evaluate(t, "gate: {min_pass_rate: 0.5}", "red", "blue")
	if got := e.Gate(); got.Failures != nil || !strings.Contains(got.Relaxed, "case 1") {
		t.Errorf("Gate: got %+v", got)
	}
	if got := e.All().Failures; len(got) != 1 || !strings.HasPrefix(got[0], "not every check passed (1 of 2 cases)\ncase 1") {
		t.Errorf("All: got %q", got)
	}
}

func TestBothAssertionsAgreeWithoutAGate(t *testing.T) {
	cutShort := evaluate(t, "", "red", "red")
	cutShort.Results = cutShort.Results[:1]
	for want, e := range map[string]Evaluation{
		"":                             evaluate(t, "", "red"),
		"no check applied to any case": evaluate(t, ""),
		"case 1 has no result":         cutShort,
		"and 2 more":                   evaluate(t, "", slices.Repeat([]string{"blue"}, maxReported+2)...),
	} {
		for _, finding := range []Finding{e.All(), e.Gate()} {
			got := strings.Join(finding.Failures, "\n")
			if !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAMissedGateGivesTheRateAndWhatWasExpected(t *testing.T) {
	got := strings.Join(evaluate(t, "gate: {min_pass_rate: 0.5}", "red", "blue", "blue").Gate().Failures, "\n")
	if !strings.HasPrefix(got, "1 of 3 cases passed (33.3%), and min_pass_rate is 0.5\n") || !strings.HasSuffix(got, "\n    expected: red") {
		t.Errorf("got %q", got)
	}
}
