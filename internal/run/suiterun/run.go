// Package suiterun runs a suite on this machine. It loads the suite, opens its cases, makes
// its calls and claims its output folder, and with those parts sets up a [runner.Runner].
package suiterun

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/join"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/run/calls"
	"github.com/assay/assay/internal/run/output"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/suitefile"
)

// An Outcome is a run that has a summary.
type Outcome struct {
	*report.Report
	Program *engine.Program
	// Unanswered counts the calls that a run with RetryErrors would make again.
	Unanswered int
}

// A run is one grading of one suite.
type run struct {
	Config
	suite    *suitefile.File
	data     *dataFile      // nil where the cases are in memory
	dataset  *Dataset       // nil unless the cases are a dataset's
	replies  *join.Replies  // nil without outputs
	folder   *output.Folder // nil if none is used
	cleanups []func()
	// opening guards cleanups while several goroutines read the cases.
	opening sync.Mutex
	// variants names those that answer each case. It is empty where the replies are stored.
	variants []string

	// With a target or judges:
	session    *calls.Session
	replyFiles *replyFiles // nil unless a target's replies are kept
	stopped    error       // why the calls ended early
}

// Run grades the cases and writes the result files. An error means that there is
// no verdict, and then no summary.json is left, not even an earlier run's.
func Run(ctx context.Context, config Config) (*Outcome, error) {
	r := &run{Config: config}
	defer r.close()
	if err := config.check(); err != nil {
		return nil, errors.Join(err, Abandon(config))
	}
	if err := r.load(ctx); err != nil {
		return nil, errors.Join(err, abandon(r.suite, config))
	}
	if config.Loaded != nil {
		config.Loaded(r.suite)
	}
	if err := r.takeFolder(); err != nil {
		return nil, err
	}
	if r.folder != nil {
		defer r.folder.Release()
	}
	if err := r.openCases(); err != nil {
		return nil, err
	}
	step := runner.Step{Program: r.suite.Program}
	if r.makesCalls() {
		if err := r.makeCalls(ctx); err != nil {
			return nil, err
		}
		step = r.session.Step()
	}
	graded, err := r.gradeAndWrite(ctx, step)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{Report: graded, Program: r.suite.Program}
	if r.session != nil && r.folder != nil && r.stopped == nil {
		outcome.Unanswered = r.session.WorthRetrying()
	}
	return outcome, nil
}

// load sets the suite even with an error.
func (r *run) load(ctx context.Context) (err error) {
	options := engine.Options{OwnTarget: r.Target != nil, Amend: func(suite *engine.Suite) error { return r.amend(ctx, suite) }}
	if r.Suite == "" && r.Amend != nil {
		r.suite = &suitefile.File{}
		r.suite.Program, err = engine.Compile(engine.Suite{}, r.suite.Supply(options))
		return err
	}
	r.suite, err = suitefile.Load(r.Suite, options)
	return err
}

func (r *run) amend(ctx context.Context, suite *engine.Suite) error {
	if r.Amend != nil {
		if err := r.Amend(suite); err != nil {
			return err
		}
	}
	if r.Data != "" || r.Cases != nil {
		suites.DropCases(suite)
	}
	// With other data, a dataset is needed only by a suite that has no checks of its own.
	if suite.Dataset != "" && suite.Data == "" && (r.Data == "" || len(suite.Checks) == 0) {
		dataset, err := r.OpenDataset(ctx, suite, (&suitefile.File{Path: r.Suite}).ReadFile)
		if err != nil {
			return err
		}
		r.cleanups = append(r.cleanups, dataset.Close)
		if r.Data == "" {
			r.dataset = dataset
		}
	}
	if r.NoOutputs {
		suite.Outputs = ""
	}
	if r.StoredOnly {
		suite.Target, suite.Targets, suite.User = nil, nil, nil
		suite.Repeats = nil
	}
	return nil
}

func (r *run) close() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	r.cleanups = nil
}

func (r *run) hasTarget() bool {
	return r.Target != nil || len(suites.Targets(r.suite.Program.Suite())) > 0
}

func (r *run) makesCalls() bool { return r.hasTarget() || calls.Asks(r.suite.Program) }

func (r *run) writesFiles() bool { return r.folder != nil && r.Keep == KeepAll }

func (r *run) takeFolder() error {
	folder := folderOf(r.suite, r.Config)
	needed := r.Keep == KeepAll || r.Keep == KeepPaidWork && r.makesCalls()
	if folder.Dir == suitefile.Stdio || !needed {
		if r.RetryErrors {
			return errors.New("--retry-errors needs the last run's output folder, and with --output - there is none")
		}
		if r.Regrade {
			return errors.New("--regrade needs the last run's output folder, and with --output - there is none")
		}
		return nil
	}
	r.folder = folder
	if r.Keep == KeepPaidWork {
		return folder.Lock()
	}
	return folder.Claim()
}

func (r *run) gradeAndWrite(ctx context.Context, step runner.Step) (graded *report.Report, err error) {
	switch {
	case r.Keep != KeepAll:
		return r.grade(ctx, gradingPass{step: step})
	case r.folder == nil:
		return r.gradeToStream(ctx, step, os.Stdout)
	}
	err = r.folder.WriteLines(r.contents(), func(sinks ...runner.Sink) (err error) {
		graded, err = r.grade(ctx, gradingPass{step: step, sinks: sinks})
		return err
	})
	if err != nil {
		return nil, err
	}
	// No verdict is ever left beside replies that a plain run would reuse.
	return graded, r.folder.WriteVerdict(ctx, graded, r.suite.Describe(), func() error {
		r.close()
		if r.replyFiles != nil && r.stopped == nil && !r.Regrade {
			return r.replyFiles.finish()
		}
		return nil
	})
}

func (r *run) gradeToStream(ctx context.Context, step runner.Step, to io.Writer) (*report.Report, error) {
	out := bufio.NewWriterSize(to, 128<<10)
	// These lines have no summary to say that they are not all.
	return r.grade(ctx, gradingPass{step: step, sinks: []runner.Sink{output.Lines(out)}, flush: out.Flush, markPartial: r.Limit > 0})
}

// Abandon removes the last verdict from the folder of a run that ends without one.
func Abandon(config Config) error {
	suite, _ := suitefile.Load(config.Suite, engine.Options{})
	return abandon(suite, config)
}

func abandon(suite *suitefile.File, config Config) error {
	folder := folderOf(suite, config)
	if folder.Dir == suitefile.Stdio || config.Keep != KeepAll {
		return nil
	}
	return folder.Abandon()
}

func folderOf(suite *suitefile.File, config Config) *output.Folder {
	return &output.Folder{Dir: suite.Output(config.Output), Inputs: inputs(suite, config)}
}
