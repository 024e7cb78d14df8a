// Package merge gives the parts of a run one summary and one gate.
package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/run/output"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/suitefile"
	"github.com/assay/assay/internal/system/scratch"
)

// Config says which results to join.
type Config struct {
	Parts []string
	// Suite gives the gate, where the parts do not.
	Suite string
	// Output is a folder for the result files, or empty for none.
	Output string
	// Expected is how many cases there must be, or 0.
	Expected int
}

var errRepeatedID = errors.New("repeated id; parts must not overlap, and their cases need ids of their own")

type merger struct {
	Config
	parts  []*runfolder.Part
	run    *runfolder.Run // nil where nothing says what the suite was
	checks []string
}

// Run returns an error where there is no verdict.
func Run(ctx context.Context, config Config) (*report.Report, error) {
	m := &merger{Config: config}
	folder := &output.Folder{Dir: config.Output}
	openErr := m.open(folder)
	if config.Output != "" {
		// Claiming a part's own folder would withdraw its summary.
		if folder.IsInput(runfolder.ResultsFile) {
			return nil, fmt.Errorf("%s is one of the parts, and would be overwritten; choose another folder with --output", config.Output)
		}
		if err := folder.Claim(); err != nil {
			return nil, err
		}
		defer folder.Release()
	}
	if openErr != nil {
		return nil, openErr
	}
	if err := m.findSuite(); err != nil {
		return nil, err
	}
	if config.Output == "" {
		return m.merge(ctx, nil)
	}
	sources, err := m.sources()
	if err != nil {
		return nil, err
	}
	var merged *report.Report
	err = folder.WriteLines(output.Contents{Sources: sources}, func(sinks ...runner.Sink) (err error) {
		merged, err = m.merge(ctx, sinks)
		return err
	})
	if err != nil {
		return nil, err
	}
	return merged, folder.WriteVerdict(ctx, merged, m.run, nil)
}

// open goes on past an error, so that the folder knows all the files that it must leave alone.
func (m *merger) open(folder *output.Folder) (firstErr error) {
	for _, path := range m.Parts {
		part, err := runfolder.Open(path)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		m.parts = append(m.parts, part)
		if info, err := os.Stat(part.Path); err == nil {
			folder.Inputs = append(folder.Inputs, info)
		}
	}
	return firstErr
}

// sources lists the files that the parts read, or is nil where none says.
func (m *merger) sources() (all *runfolder.Sources, _ error) {
	for _, part := range m.parts {
		if part.Run == nil {
			continue
		}
		own, err := runfolder.ReadSources(filepath.Join(filepath.Dir(part.Path), runfolder.SourcesFile))
		switch {
		case err != nil:
			return nil, err
		case all == nil:
			all = own
		case own != nil:
			all.Add(own)
		}
	}
	return all, nil
}

// findSuite finds the checks and the gate, which all the parts must share.
func (m *merger) findSuite() error {
	if m.Suite != "" {
		suite, err := suitefile.Load(m.Suite, engine.Options{})
		if err != nil {
			return err
		}
		m.run = suite.Describe()
	}
	for _, part := range m.parts {
		m.run = cmp.Or(m.run, part.Run)
		if part.Run != nil && (!part.Run.GradesLike(m.run) || m.Suite == "" && !part.Run.HasGatesOf(m.run)) {
			return fmt.Errorf("%s was graded with other checks, gates or settings than the rest; merge the parts of one suite's run", part.Path)
		}
	}
	if m.run == nil {
		return m.findChecksInLines()
	}
	for _, check := range m.run.Checks {
		m.checks = append(m.checks, check.Name)
	}
	return nil
}

func (m *merger) findChecksInLines() error {
	for _, part := range m.parts {
		err := part.Each(func(line *runfolder.Line) error {
			for _, v := range line.Verdicts {
				m.checks = append(m.checks, strings.Clone(v.Check))
			}
			if m.checks != nil {
				return runfolder.ErrStop
			}
			return nil
		})
		if err != nil || m.checks != nil {
			return err
		}
	}
	return nil
}

func (m *merger) merge(ctx context.Context, sinks []runner.Sink) (*report.Report, error) {
	run := cmp.Or(m.run, &runfolder.Run{Suite: "results", MinPassRate: 1})
	merged := report.New(run.Suite, run.GroupBy)
	merged.StoredVariants = true // results do not say
	if m.Output != "" {
		merged.GatherPage(report.Page{MinPassRate: run.MinPassRate, Merges: true})
	}
	dispose := func() {}
	defer func() { dispose() }()
	loop := runner.New(runner.Config{
		Tally:    &engine.Tally{Checks: m.checks, Measuring: run.Measuring, Gate: engine.Gate{MinPassRate: &run.MinPassRate, Metrics: run.MetricBounds}, Repeats: run.Repeats()},
		Sinks:    append(sinks, output.Report(merged)),
		Repeated: errRepeatedID,
		Attempts: runner.Attempts{
			Combine:  run.Settings[runfolder.CombineSetting],
			Required: run.Repeats(),
			NewStore: func() (runner.Store, error) {
				file, remove, err := scratch.New()
				if err == nil {
					dispose = remove
				}
				return file, err
			},
		},
	})
	var whole wholeRun
	for _, part := range m.parts {
		source := &partSource{ctx: ctx, part: part, checks: m.checks, knowsRules: m.run != nil}
		if err := loop.Read(source.rows); err != nil {
			return nil, err
		}
		whole.add(part, source.partial)
	}
	summary, err := loop.Finish()
	if err != nil {
		return nil, err
	}
	if summary.Cases == 0 {
		return nil, suiterows.ErrNoCases
	}
	if m.Expected > 0 && summary.Cases != m.Expected {
		whole.faults = append(whole.faults,
			fmt.Errorf("the parts have %d results, and %d were expected; a part is missing, cut off or from another run", summary.Cases, m.Expected))
	}
	summary.Partial = whole.partial
	summary.Spent = whole.spent
	summary.Reused = whole.reused
	merged.Finish(summary, errors.Join(whole.faults...))
	return merged, nil
}

// A wholeRun gathers what is true of the parts' runs, and shows in none of their results.
type wholeRun struct {
	faults        []error
	partial       bool
	spent, reused *engine.Work
}

func (w *wholeRun) add(part *runfolder.Part, isPartial bool) {
	w.faults = append(w.faults, part.Fault())
	if isPartial {
		w.partial = true
		w.faults = append(w.faults, fmt.Errorf("%s is from a partial run; grade it again without --limit", part.Path))
	}
	if part.Summary != nil {
		w.spent = addWork(w.spent, part.Summary.Spent)
		w.reused = addWork(w.reused, part.Summary.Reused)
	}
}

func addWork(total, more *engine.Work) *engine.Work {
	if total == nil || more == nil {
		return cmp.Or(total, more)
	}
	var cost *float64
	if total.Cost != nil && more.Cost != nil {
		cost = new(*total.Cost + *more.Cost)
	}
	return &engine.Work{
		Cost:         cost,
		UserTurns:    total.UserTurns + more.UserTurns,
		Replies:      total.Replies + more.Replies,
		Answers:      total.Answers + more.Answers,
		InputTokens:  total.InputTokens + more.InputTokens,
		OutputTokens: total.OutputTokens + more.OutputTokens,
	}
}
