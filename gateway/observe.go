package gateway

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/scorers"
)

const overloaded = "dropped under overload"

// skip marks an observer's checks as not applied.
func (d *decision) skip(o observer, reason string) {
	for _, i := range slices.Concat(o.request.Indexes(), o.response.Indexes()) {
		for _, c := range d.choices {
			c.verdicts[i].Rationale = reason
		}
	}
}

// observe scores an observer's checks, with ask for those that need a judge.
func (d *decision) observe(o observer, ask func([]engine.Question) engine.Answers) {
	answers := func(checks *scorers.Subset, c *engine.Case) engine.Answers {
		if !o.judge {
			return nil
		}
		return ask(checks.Questions(c))
	}
	request := &engine.Case{Messages: d.messages, Traffic: scorers.Partial}
	if o.judge {
		request.Messages = d.shownMessages
	}
	o.request.Score(request, answers(o.request, request), d.verdicts)
	for n := range d.choices {
		c := &d.choices[n]
		for _, i := range o.request.Indexes() {
			c.verdicts[i] = d.verdicts[i]
		}
		o.response.Score(&c.Case, answers(o.response, &c.Case), c.verdicts)
	}
}

// observeNow scores the observers that need no judge, and returns those that do and are due.
func (d *decision) observeNow() (judged []observer) {
	for _, o := range d.policy.observers {
		switch {
		case !d.guarded:
		case o.sample < 1 && rand.Float64() >= o.sample:
			d.skip(o, "not sampled")
		case !o.judge:
			d.observe(o, nil)
		case d.outcome == outcomeBlocked:
			d.skip(o, "the call was blocked")
		default:
			judged = append(judged, o)
		}
	}
	return judged
}

func (d *decision) observeWithJudges(ctx context.Context, observers []observer, m *metrics) {
	judges := d.policy.judges
	judges.observing <- struct{}{}
	defer func() { <-judges.observing }()
	for _, o := range observers {
		d.observe(o, func(questions []engine.Question) engine.Answers { return judges.ask(ctx, questions, m) })
	}
}
