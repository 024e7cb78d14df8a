package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/results/assertion"
	"github.com/assay/assay/internal/run/calls"
	"github.com/assay/assay/internal/run/output"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/suitefile"
	"github.com/assay/assay/internal/run/suiterun"
	"github.com/assay/assay/internal/run/target"
	"github.com/assay/assay/internal/team/published"
	"github.com/assay/assay/internal/team/server"
	"github.com/assay/assay/internal/team/spool"
)

const progressInterval = 100 * time.Millisecond

// An outcome is all that the caller learns of an evaluation.
type outcome struct {
	// Results are the result lines, and Cases have the case of each, as a plug-in is given it.
	Results []json.RawMessage `json:"results"`
	Cases   []json.RawMessage `json:"cases"`
	Summary engine.Summary    `json:"summary"`
	Files   output.Copy       `json:"files"`
	// Headline is the outcome in one line.
	Headline string `json:"headline"`
	// Version is the hash of the dataset, if there was one.
	Version string `json:"version"`
	// All and Gate are what the two assertions find.
	All  assertion.Finding `json:"all"`
	Gate assertion.Finding `json:"gate"`
	// Record is for "end", under `assay ci`; otherwise it is 0.
	Record uint32 `json:"record"`
}

type evaluation struct {
	call
	plan      plan
	outcome   outcome
	graded    assertion.Evaluation
	dataset   *published.Dataset
	predictor target.Function
	recorder  *spool.Recorder // nil outside `assay ci`
	// inThreads is set where the user has asked for several calls at once.
	inThreads   bool
	progressDue time.Time
}

func evaluate(ctx context.Context, c call, p plan) (outcome, error) {
	if err := p.adopt(); err != nil {
		return outcome{}, err
	}
	e := &evaluation{call: c, plan: p}
	dir := p.Environment[spool.DirVariable]
	if dir == "" || p.OnlyLines {
		err := e.run(ctx)
		return e.outcome, err
	}
	var err error
	if e.recorder, err = spool.Begin(dir, p.Test); err != nil {
		return outcome{}, err
	}
	if err := e.run(ctx); err != nil {
		return outcome{}, errors.Join(err, e.recorder.End(spool.Explain(err), true))
	}
	e.recorder.SetGates(&e.outcome.Summary)
	e.outcome.Record = c.recorders.add(e.recorder)
	return e.outcome, nil
}

func (e *evaluation) run(ctx context.Context) (err error) {
	config := e.config()
	if config.Output == "" && !e.plan.OnlyLines {
		if config.Output, err = os.MkdirTemp("", "assay-"); err != nil {
			return err
		}
		defer os.RemoveAll(config.Output)
	}
	ran, err := suiterun.Run(ctx, config)
	if err != nil {
		return err
	}
	if ran.Fault != nil || e.plan.OnlyLines {
		return ran.Fault
	}
	e.graded.Program = ran.Program
	e.graded.Summary = ran.Summary
	e.outcome.Summary = ran.Summary
	e.outcome.Headline = e.graded.Headline()
	e.outcome.All = e.graded.All()
	e.outcome.Gate = e.graded.Gate()
	e.outcome.Files, err = output.ReadCopy(config.Output)
	return err
}

func (e *evaluation) config() suiterun.Config {
	config := suiterun.Config{
		Suite:       e.plan.Path,
		Amend:       e.plan.amend,
		Loaded:      e.loaded,
		Rows:        e.plan.Rows,
		Data:        e.plan.Data,
		WholeCases:  !e.plan.OnlyLines,
		OpenDataset: published.Opener(server.Connect, func(opened *published.Dataset) { e.dataset = opened }),
		Functions:   map[string]calls.Answerer{},
		Output:      e.plan.Output,
		// A gate never rests on an earlier job's answers.
		Fresh:    !e.plan.Resume || e.recorder != nil,
		Log:      e.log,
		Sink:     e.add,
		Progress: e.progress,
	}
	if e.plan.OnlyLines {
		config.StoredOnly = true
		config.Keep = suiterun.KeepNothing
	}
	if e.plan.Predicts {
		e.predictor.Ask = function{evaluation: e}.ask
		config.Target = &e.predictor
	}
	for _, check := range e.plan.Functions {
		config.Functions[check] = function{e, check}
	}
	return config
}

func (e *evaluation) loaded(suite *suitefile.File) {
	e.predictor.Reply = suiterows.ReplyNeeds(suite.Program)
	e.inThreads = suite.Program.Suite().Concurrency != nil && suites.Concurrency(suite.Program) > 1
	if e.dataset != nil {
		e.outcome.Version = e.dataset.Version.Hash
	}
	if e.recorder != nil {
		e.recorder.Describe(suite.Program, suite.ReadFile, e.dataset)
	}
}

func (e *evaluation) add(record *runner.Record) error {
	e.outcome.Results = append(e.outcome.Results, json.RawMessage(string(record.JSON)))
	if e.plan.OnlyLines {
		return nil
	}
	c := cmp.Or(record.OwnCase(), &engine.Case{})
	result := record.OwnResult()
	c.ID = result.ID
	e.graded.Results = append(e.graded.Results, result)
	e.graded.Cases = append(e.graded.Cases, *c)
	e.outcome.Cases = append(e.outcome.Cases, c.AppendJSON(nil))
	if e.recorder != nil {
		return e.recorder.Add(&record.Result, record.Case)
	}
	return nil
}

func (e *evaluation) progress(cases int, done, total int64) {
	if time.Now().Before(e.progressDue) {
		return
	}
	e.progressDue = time.Now().Add(progressInterval)
	e.send(frame{kindProgress, e.id, []byte(jsonscan.Encode([]int64{int64(cases), done, total}))})
}

// An ending is what became of the test that made a recorded evaluation.
type ending struct {
	Record  uint32 `json:"record"`
	Problem string `json:"problem"`
	Failed  bool   `json:"failed"`
}

func endRecord(_ context.Context, c call, end ending) (struct{}, error) {
	recorder, found := c.recorders.remove(end.Record)
	if !found {
		return struct{}{}, errors.New("the evaluation is not being recorded")
	}
	return struct{}{}, recorder.End(end.Problem, end.Failed)
}

type saveRequest struct {
	Dir   string      `json:"dir"`
	Files output.Copy `json:"files"`
}

func save(_ context.Context, _ call, request saveRequest) (struct{}, error) {
	return struct{}{}, request.Files.Save(request.Dir)
}
