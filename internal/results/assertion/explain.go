package assertion

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/shown"
)

// Headline is one line with the state, the counts, and a reason for any errors.
func (e Evaluation) Headline() string {
	line := fmt.Sprintf("%s: %s", e.Summary.State, shown.Headline(&e.Summary))
	if lacked := e.lackedExpectations(); lacked != nil {
		return line + "; " + lacked[0]
	}
	for i := range e.Results {
		if reason := firstError(&e.Results[i]); reason != "" {
			reason, _, _ = strings.Cut(reason, "\n")
			return line + report.Inert(fmt.Sprintf("; the first error is in case %s: %s", e.Results[i].ID, reason))
		}
	}
	return line
}

func firstError(r *engine.Result) string {
	if r.Error != "" {
		return r.Error
	}
	for _, v := range outcomes.Reasons(r) {
		if v.Status == engine.Error {
			return v.Check + ": " + v.Rationale
		}
	}
	return ""
}

// lackedExpectations has advice for each check that found its expectation in no case.
func (e Evaluation) lackedExpectations() (advice []string) {
	const format = "%s reads %q, which no case has; name its column with the check's expectation, or under fields"
	expected := suiterows.ExpectedOf(e.Program)
	for _, check := range e.Summary.Checks {
		if key := e.lackedByAll(check.Name, expected[check.Name]); key != "" {
			advice = append(advice, fmt.Sprintf(format, report.Inert(check.Name), key))
		}
	}
	return advice
}

func (e Evaluation) lackedByAll(check string, expected suiterows.Expected) (key string) {
	isUndecided := func(v engine.Verdict) bool { return v.Check == check && v.Status == engine.Error }
	for i := range e.Cases {
		key = expected.LackedBy(&e.Cases[i])
		if key == "" || !slices.ContainsFunc(outcomes.Reasons(&e.Results[i]), isUndecided) {
			return ""
		}
	}
	return key
}

// missedRates gives each pass rate that is below the gate's. Each variant must meet it alone.
func (e Evaluation) missedRates() (missed []string) {
	least := suites.MinPassRate(e.Program)
	note := func(whose string, counts engine.Counts) {
		decided := counts.Passed + counts.Failed
		rate := float64(counts.Passed) / float64(max(decided, 1))
		if counts.Failed > 0 && !counts.OnlyMeasures() && rate < least {
			const format = "%s%d of %d cases passed (%s), and min_pass_rate is %v"
			missed = append(missed, fmt.Sprintf(format, whose, counts.Passed, decided, report.Percent(rate), least))
		}
	}
	if len(e.Summary.Variants) == 0 {
		note("", e.Summary.Counts)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Summary.Variants)) {
		note(report.Inert(name)+": ", e.Summary.Variants[name].Counts)
	}
	return missed
}
