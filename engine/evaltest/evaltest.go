// Package evaltest runs evaluations inside go test.
//
//	evaltest.Run(t, evaltest.Eval{
//		Cases: []evaltest.Case{
//			{Input: "When are you open?", Expectations: map[string]any{"expected_output": "9 to 5"}},
//		},
//		Predict: func(ctx context.Context, c evaltest.Case) (evaltest.Reply, error) {
//			answer, err := agent.Answer(ctx, c.Input)
//			return evaltest.Reply{Output: answer}, err
//		},
//		Scorers: []scorers.Scorer{scorers.ExactMatch{}},
//	}).AssertAll()
//
// An evaluation that the test never asserts on fails it.
package evaltest

import (
	"cmp"
	"context"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/suitefile"
	"github.com/assay/assay/internal/run/suiterun"
	"github.com/assay/assay/internal/team/published"
	"github.com/assay/assay/scorers"
)

type (
	// A Case is one input, with what is expected of the reply.
	Case = engine.Case
	// A Reply is all that the model produced.
	Reply = scorers.Reply
)

// An Eval says what to evaluate.
type Eval struct {
	// Cases are written inline, or Data names a file of them.
	Cases []Case
	Data  string
	// Dataset names a published dataset instead, as NAME or NAME@HASH. Its active rows and any
	// checks that it pins come from the server at ASSAY_API_URL, or from `assay ci`.
	Dataset string
	// Fields names the file's own columns, as a suite's fields do.
	Fields map[string]string

	// Predict produces each reply; without it, or a target in Suite, stored outputs
	// are graded. It is called exactly once a case, and is not given the
	// expectations. An error or a panic is an error for that case.
	Predict func(ctx context.Context, c Case) (Reply, error)

	// Scorers are applied under their default names. Checks also have a name, Negate or Extract.
	Scorers []scorers.Scorer
	Checks  []engine.Check
	// Suite names a suite file to start from. Scorers and Checks add to its checks;
	// the other fields replace its own.
	Suite string

	Judge *engine.Judge
	// Gate and CaseGate are the lower thresholds that [Evaluation.AssertGate] applies.
	Gate     *engine.Gate
	CaseGate *engine.CaseGate
	// Concurrency is how many calls are in flight. Unless it or the suite says
	// more, Predict is called for one case at a time.
	Concurrency int
}

// Run makes the calls and scores the cases. It stops the test if the evaluation
// cannot start. Follow it with [Evaluation.AssertAll] or [Evaluation.AssertGate].
func Run(t testing.TB, eval Eval) *Evaluation {
	t.Helper()
	e := &Evaluation{t: t}
	err := e.beginRecord()
	t.Cleanup(func() {
		t.Helper()
		if !e.asserted && err == nil {
			t.Error("evaltest: the evaluation was never asserted on; call AssertAll or AssertGate")
		}
		if err := e.endRecord(err); err != nil {
			t.Errorf("evaltest: cannot record the evaluation: %v", err)
		}
	})
	if err == nil {
		err = e.run(eval)
	}
	if err != nil {
		t.Fatalf("evaltest: %v", err)
	}
	return e
}

func (e *Evaluation) run(eval Eval) error {
	var dataset *published.Dataset
	config := suiterun.Config{
		Suite:       eval.Suite,
		Amend:       eval.amend,
		Data:        eval.Data,
		Cases:       eval.Cases,
		OpenDataset: published.Opener(connect, func(opened *published.Dataset) { dataset = opened }),
		Log:         func(source, line string) { e.t.Logf("%s: %q", source, line) },
		OneAtATime:  true, // so that a test's scorers may use its *testing.T
		Keep:        suiterun.KeepNothing,
		Sink:        e.add,
	}
	if eval.Predict != nil {
		config.Target = predictor(eval.Predict)
	}
	if e.recorder != nil {
		config.Loaded = func(suite *suitefile.File) { e.recorder.Describe(suite.Program, suite.ReadFile, dataset) }
	}
	outcome, err := suiterun.Run(e.t.Context(), config)
	if err != nil {
		return err
	}
	e.program = outcome.Program
	e.Summary = outcome.Summary
	e.Summary.Spent = cmp.Or(e.Summary.Spent, &engine.Work{})
	return outcome.Fault
}

func (e *Evaluation) add(record *runner.Record) error {
	result := record.OwnResult()
	e.Results = append(e.Results, result)
	e.cases = append(e.cases, *cmp.Or(record.OwnCase(), &Case{ID: result.ID}))
	if e.recorder != nil {
		return e.recorder.Add(&record.Result, record.Case)
	}
	return nil
}
