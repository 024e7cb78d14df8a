package shown

import (
	"fmt"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/engine/outcomes"
)

// A Tally gathers what an overview has and a summary lacks, in bounded memory. The zero value is ready.
type Tally struct {
	Causes Causes
	scores map[string]*histogram
}

// Add takes a result's errors and scores.
func (t *Tally) Add(r *engine.Result) {
	EachCause(r, func(check, text string) { t.Causes.Add(check, text) })
	t.AddScores(r)
}

// AddScores is for a caller that counts the Causes itself.
func (t *Tally) AddScores(r *engine.Result) {
	for i := range r.Verdicts {
		if v := &r.Verdicts[i]; v.Score != nil {
			t.histogramOf(v.Check).add(*v.Score)
		}
	}
}

func (t *Tally) histogramOf(check string) *histogram {
	if t.scores == nil {
		t.scores = map[string]*histogram{}
	}
	h := t.scores[check]
	if h == nil {
		h = newHistogram()
		t.scores[strings.Clone(check)] = h
	}
	return h
}

// Overview describes the run. Its Fault, GroupBy and MinPassRate are for the caller to set.
func (t *Tally) Overview(title string, summary engine.Summary) Overview {
	overview := Overview{Title: title, Headline: Headline(&summary), Summary: summary, Checks: []string{}}
	for _, check := range summary.Checks {
		overview.Checks = append(overview.Checks, check.Name)
		if h := t.scores[check.Name]; h != nil && len(h.bins) > 0 {
			overview.Spreads = append(overview.Spreads, h.spread(check.Name))
		}
	}
	causes, others := t.Causes.Listed()
	for _, cause := range causes {
		overview.Causes = append(overview.Causes, cause.Cause)
	}
	overview.OtherErrors = others
	return overview
}

// Headline returns the text after the state, as in "failed: 1 of 2 cases passed".
func Headline(s *engine.Summary) string {
	line := fmt.Sprintf("%d of %d cases passed", s.Passed, s.Cases)
	if s.Measured > 0 {
		line = fmt.Sprintf("%d of %d cases were measured", s.Measured, s.Cases)
	}
	if s.Measured > 0 && s.Failed > 0 {
		line += fmt.Sprintf(", and %d failed", s.Failed)
	}
	if s.Errors > 0 {
		line += fmt.Sprintf(", and %d could not be decided", s.Errors)
	}
	if s.Skipped > 0 {
		line += fmt.Sprintf(", and no check applied to %d", s.Skipped)
	}
	if s.State == engine.StateRelaxed {
		line += ", with failures that the suite's gate allows"
	}
	if s.State == engine.StateMeasured {
		line += "; no check or gate decides anything"
	}
	switch unmet := len(outcomes.FailedGates(s.Gates)); {
	case unmet > 0:
		line += fmt.Sprintf("; %d of %d gates on metrics not met", unmet, len(s.Gates))
	case len(s.Gates) > 0 && s.State == engine.StateFailed:
		line += "; the gates on metrics are met, and only min_pass_rate excuses failed cases"
	case len(s.Gates) > 0 && s.State != engine.StateError:
		line += "; the gates on metrics are met"
	}
	line += variantsVerdict(s)
	if s.Partial {
		line += " (partial: --limit was set)"
	}
	return line
}

// variantsVerdict explains a run that fails though its cases, taken together, meet the gate.
func variantsVerdict(s *engine.Summary) string {
	if len(s.Variants) == 0 || s.State == engine.StateMeasured {
		return ""
	}
	passing := 0
	for _, v := range s.Variants {
		if v.State == engine.StatePassed || v.State == engine.StateRelaxed {
			passing++
		}
	}
	return fmt.Sprintf("; %d of %d variants pass the gate", passing, len(s.Variants))
}
