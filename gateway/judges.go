package gateway

import (
	"context"
	"sync"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/engine/judge"
	"github.com/assay/assay/scorers"
)

// judges bounds the questions in flight.
type judges struct {
	client *judge.Client
	slots  chan struct{}
	// observing keeps a quarter of the slots for the calls that a client is waiting on.
	observing chan struct{}
}

func newJudges(client *judge.Client, concurrency int) *judges {
	return &judges{client, make(chan struct{}, concurrency), make(chan struct{}, concurrency-concurrency/4)}
}

// ask returns an answer to each question, if only an error.
func (j *judges) ask(ctx context.Context, questions []engine.Question, m *metrics) engine.Answers {
	responses := make([]judge.Response, len(questions))
	var asking sync.WaitGroup
	for i, question := range questions {
		asking.Go(func() {
			select {
			case j.slots <- struct{}{}:
				defer func() { <-j.slots }()
			case <-ctx.Done():
			}
			var err error
			if responses[i], err = j.client.Ask(ctx, question); err != nil {
				responses[i].Error = "the judge did not answer: " + err.Error()
			}
		})
	}
	asking.Wait()
	answers := engine.Answers{}
	for i, r := range responses {
		answers[questions[i].Check] = engine.Answer{Text: j.client.Secrets().Mask(r.Text), Error: r.Error}
		m.judgeTokens.WithLabelValues("input").Add(float64(max(r.InputTokens, 0)))
		m.judgeTokens.WithLabelValues("output").Add(float64(max(r.OutputTokens, 0)))
	}
	return answers
}

// judge applies blocking judges, keeping the client's connection alive meanwhile.
func (c *call) judge(checks *scorers.Subset, about *engine.Case, verdicts []engine.Verdict) *refusal {
	if len(checks.Indexes()) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	answered, questions := make(chan engine.Answers, 1), checks.Questions(about)
	judges, metrics := c.policy.judges, c.gateway.ledger.metrics
	go func() { answered <- judges.ask(ctx, questions, metrics) }()
	for ticks := time.Tick(tickInterval); ; {
		select {
		case answers := <-answered:
			checks.Score(about, answers, verdicts)
			_, refusal := enforce(checks, verdicts)
			return refusal
		case <-ticks:
			if err := c.tick(); err != nil {
				return upstreamFailed(err)
			}
		}
	}
}
