package transaction

import (
	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/traffic"
)

// An Observer is checks that change nothing, and are scored together after the call.
type Observer struct {
	// Sample is the share of calls that it should see.
	Sample float64
	// Judged is set where it asks a judge.
	Judged bool

	request, response *checkGroup
	searches          *searches // of the request
}

// Observers returns those that have yet to see the call.
func (d *Decision) Observers() []Observer {
	if !d.Checked {
		return nil
	}
	return d.Policy.observers
}

// Observe scores an observer's checks. Only one that is Judged needs ask.
func (d *Decision) Observe(o Observer, ask func([]engine.Question) engine.Answers) {
	score := func(checks *checkGroup, c *engine.Case, verdicts []engine.Verdict) {
		var answers engine.Answers
		if o.Judged {
			answers = ask(checks.Questions(c))
		}
		checks.Score(c, answers, verdicts)
	}
	switch {
	case isEmpty(o.request):
	case o.Judged:
		score(o.request, &engine.Case{Messages: d.shownMessages, Traffic: traffic.Partial}, d.Verdicts)
		d.noteFindings(o.request, d.Verdicts, Finding{Stage: traffic.Request})
	default:
		d.beginRequestVerdicts(o.request)
		known := d.recall(o.searches)
		var reuse []engine.Verdict
		for i := range d.sections {
			reuse = d.scoreRecalled(o.searches, known, i, reuse)
		}
	}
	for i := range d.choices {
		score(o.response, &d.choices[i].Case, d.choices[i].verdicts)
	}
}

// Skip says why an observer's checks are not applied to the call.
func (d *Decision) Skip(o Observer, reason string) {
	explain := func(checks *checkGroup, verdicts []engine.Verdict) {
		for _, i := range checks.places {
			if verdicts[i].Status == engine.Skipped {
				verdicts[i].Rationale = reason
			}
		}
	}
	explain(o.request, d.Verdicts)
	for _, c := range d.choices {
		explain(o.response, c.verdicts)
	}
}
