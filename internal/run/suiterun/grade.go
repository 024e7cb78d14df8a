package suiterun

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/run/calls"
	"github.com/assay/assay/internal/run/output"
	"github.com/assay/assay/internal/run/runner"
)

var errRepeatedCase = errors.New("repeated id; give each case its own")

// A gradingPass says how to grade the cases, and where their results go.
type gradingPass struct {
	step  runner.Step
	sinks []runner.Sink
	// flush, if set, sends on what the sinks have been given.
	flush       func() error
	markPartial bool
}

func (r *run) grade(ctx context.Context, pass gradingPass) (*report.Report, error) {
	program := r.suite.Program
	graded := report.New(r.suite.Path, program.Suite().GroupBy)
	graded.StoredVariants = len(r.variants) == 0
	graded.Expected = suiterows.ExpectedOf(program)
	if r.writesFiles() {
		graded.GatherPage(report.Page{MinPassRate: suites.MinPassRate(program)})
	}
	if pass.flush == nil {
		pass.flush = func() error { return nil }
	}
	loop := runner.New(r.runnerConfig(pass, graded))
	variants := r.variants
	if len(variants) == 0 {
		variants = []string{""}
	}
	var mismatch error
	for _, variant := range variants {
		var err error
		if mismatch, err = r.read(ctx, loop, variant, pass.flush); err != nil {
			return nil, err
		}
	}
	summary, err := loop.Finish()
	if err := errors.Join(err, pass.flush()); err != nil {
		return nil, err
	}
	summary.Partial = r.Limit > 0
	// A check's command is not paid for.
	if r.session != nil && (r.hasTarget() || calls.HasJudge(r.suite.Program)) {
		spent, reused := r.session.Work()
		summary.Spent, summary.Reused = &spent, &reused
	}
	graded.Finish(summary, errors.Join(r.stopped, mismatch))
	return graded, nil
}

func (r *run) runnerConfig(pass gradingPass, graded *report.Report) runner.Config {
	config := runner.Config{
		Step:     pass.step,
		Tally:    r.suite.Program.NewTally(),
		Sinks:    append(pass.sinks, output.Report(graded)),
		Attempts: runner.AttemptsOf(r.suite.Program),
		Partial:  pass.markPartial,
	}
	for _, check := range r.suite.Program.Set().Checks() {
		if check.Cases != nil && r.Limit > 0 {
			config.Tally.Excused = append(config.Tally.Excused, check.Name)
		}
	}
	if r.Sink != nil {
		config.Sinks = append(config.Sinks, r.Sink)
	}
	if r.data == nil {
		config.Repeated = errRepeatedCase
	}
	config.Attempts.Separate = r.StoredOnly
	config.Attempts.KeepCases = true
	config.Attempts.NewStore = func() (runner.Store, error) { return r.scratch() }
	return config
}

// read gives the runner every row. The mismatch is what is wrong with the suite and the file together.
func (r *run) read(ctx context.Context, loop *runner.Runner, variant string, flush func() error) (mismatch, err error) {
	if r.data == nil {
		if len(r.Cases) == 0 {
			return nil, suiterows.ErrNoCases
		}
		return nil, loop.Read(runner.Cases(r.Cases).For(variant))
	}
	file, err := r.openFile(ctx)
	if err != nil {
		return nil, err
	}
	file.Variant = variant
	if r.writesFiles() {
		own := r.suite.CheckHashes().Own
		file.NewHasher = func() runner.Hasher { return runfolder.NewExpectationHasher(r.suite.Program, own) }
		file.AppendRowHashes = r.rowHashes(file.Reader)
	}
	if r.OneAtATime {
		err = loop.Read(file.Rows)
	} else {
		err = loop.ReadInParallel(ctx, file, func() error {
			if r.session == nil && r.Progress != nil {
				r.Progress(loop.Rows(), r.data.read.Load(), r.data.size)
			}
			return flush()
		})
	}
	switch {
	case err != nil:
		return nil, err
	case loop.Rows() == 0:
		return nil, fmt.Errorf("%s: %w", file.Name, suiterows.ErrNoCases)
	case r.replies != nil && r.Limit == 0:
		err = loop.Read(r.strayReplies)
	}
	return file.Reader.Unmatched(), err
}

// strayReplies is the source of the replies that no case has taken.
func (r *run) strayReplies(visit func(*runner.Row) error) error {
	for stray := range r.replies.Strays() {
		c := &engine.Case{ID: stray.ID, Group: stray.Group}
		if err := visit(&runner.Row{File: r.replies.Name, Line: stray.Line, Case: c, Err: stray.Cause, Unnamed: true}); err != nil {
			return err
		}
	}
	return nil
}

// await is for reading a pipe, which can stay silent for ever; Ctrl-C must not wait on it.
func await(ctx context.Context, read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
