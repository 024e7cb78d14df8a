// Package batch grades a file of cases with a suite file, and writes the results.
package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/cases"
	"github.com/assay/assay/internal/grading"
	"github.com/assay/assay/internal/jsonscan"
	"github.com/assay/assay/internal/live"
	"github.com/assay/assay/internal/report"
	"github.com/assay/assay/internal/suitefile"
)

// Config says what to grade. Data, Output and Concurrency override the suite's.
type Config struct {
	Suite, Data, Output string
	Concurrency         int
	Limit               int  // grade only this many cases; 0 for all
	Fresh               bool // reuse no paid work
	// Progress is told the cases done, and how far that is out of a total, which is -1 if unknown.
	Progress func(cases int, done, total int64)
	// Log takes a command target's standard error.
	Log func(line string)
}

// A run is one grading of one file.
type run struct {
	Config
	suite    *suitefile.File
	data     *dataFile
	folder   *folder // nil where results go to standard output
	cleanups []func()

	// With a target or judges:
	session     *live.Session
	repliesName string
	stopped     error // why the calls ended early
}

// Run grades the cases and writes the result files. An error means that there is
// no verdict, and then no summary.json is left, not even an earlier run's.
func Run(ctx context.Context, config Config) (*report.Report, error) {
	suite, err := suitefile.Load(config.Suite, engine.Options{})
	if err != nil {
		return nil, errors.Join(err, withdraw(suite, config))
	}
	r := &run{Config: config, suite: suite}
	defer r.close()
	if dir := suite.Output(config.Output); dir != suitefile.Stdio {
		if r.folder, err = claimFolder(dir, inputs(suite, config)); err != nil {
			return nil, err
		}
		defer r.folder.release()
	}
	if r.data, err = openData(suite.Data(config.Data)); err != nil {
		return nil, err
	}
	if suite.Program.Suite().Target != nil || live.HasJudge(suite.Program) {
		if err := r.makeCalls(ctx); err != nil {
			return nil, err
		}
	}
	if r.folder == nil {
		return r.grade(ctx, r.score, os.Stdout, io.Discard)
	}
	result, err := r.writeFiles(ctx)
	if err != nil {
		return nil, errors.Join(err, r.folder.withdraw())
	}
	return result, nil
}

func (r *run) close() {
	if r.data != nil {
		r.data.close()
	}
	for _, cleanup := range r.cleanups {
		cleanup()
	}
	r.cleanups = nil
}

func (r *run) writeFiles(ctx context.Context) (result *report.Report, err error) {
	err = r.folder.write(resultsFile, func(results io.Writer) error {
		grade := func(traces io.Writer) (err error) {
			result, err = r.grade(ctx, r.score, results, traces)
			return err
		}
		if r.session == nil {
			return errors.Join(grade(io.Discard), r.folder.remove(traceFile))
		}
		return r.folder.write(traceFile, grade)
	})
	if err != nil {
		return nil, err
	}
	result.Folder = r.folder.dir
	if err := r.folder.write(junitFile, result.WriteJUnit); err != nil {
		return nil, err
	}
	// This comes before the summary, so that no verdict is ever left beside replies that could be reused.
	if r.close(); r.suite.Program.Suite().Target != nil && r.stopped == nil {
		if err := r.forgetReplies(); err != nil {
			return nil, err
		}
	}
	return result, r.folder.write(summaryFile, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return errors.Join(encoder.Encode(result.Summary), context.Cause(ctx))
	})
}

func (r *run) score(into *graded, row cases.Row, c *engine.Case) {
	if r.session == nil {
		r.suite.Program.FinishInto(&into.Result, c, nil)
		return
	}
	var trace live.Trace
	into.Result, trace = r.session.Result(row.Number, *c)
	into.trace = jsonscan.Encode(trace) + "\n"
}

func (r *run) grade(ctx context.Context, score scoreFunc, results, traces io.Writer) (*report.Report, error) {
	var reader *cases.Reader
	if err := await(ctx, func() (err error) {
		reader, err = r.data.rows(r.suite)
		return err
	}); err != nil {
		return nil, err
	}
	c := &collector{
		name: r.data.name, decoder: reader.NewDecoder(), results: results, traces: traces,
		ids: grading.NewIDs(), tally: r.suite.Program.NewTally(), report: report.New(r.suite.Path),
	}
	done := 0
	p := &pipeline{score: score, name: r.data.name, reader: reader, left: r.Limit, verdicts: len(r.suite.Program.Outline()) * r.suite.Program.Repeats()}
	err := p.run(ctx, func(chunk *chunk) error {
		if done += len(chunk.Rows); r.session == nil && r.Progress != nil {
			r.Progress(done, r.data.read.Load(), r.data.size)
		}
		return c.commit(chunk)
	})
	switch {
	case err != nil:
		return nil, err
	case done == 0:
		return nil, fmt.Errorf("%s: %w", r.data.name, grading.ErrNoCases)
	}
	summary := c.tally.Summary()
	if summary.Partial = r.Limit > 0; r.session != nil {
		spent, reused := r.session.Work()
		summary.Spent, summary.Reused = &spent, &reused
	}
	if c.report.Fault = errors.Join(r.stopped, reader.Unmatched()); c.report.Fault != nil {
		summary.State = engine.StateError
	}
	c.report.Summary = summary
	return c.report, nil
}

// await is for reading a pipe, which can stay silent for ever; Ctrl-C must not wait on it.
func await(ctx context.Context, read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	readErr, err := receive(ctx, done)
	return errors.Join(err, readErr)
}

// Withdraw removes the last verdict from the folder of a run that ends without one.
func Withdraw(config Config) error {
	suite, _ := suitefile.Load(config.Suite, engine.Options{})
	return withdraw(suite, config)
}

func withdraw(suite *suitefile.File, config Config) error {
	dir := suite.Output(config.Output)
	if dir == suitefile.Stdio || !holdsRun(dir) {
		return nil
	}
	return (&folder{dir: dir, inputs: inputs(suite, config)}).withdraw()
}
