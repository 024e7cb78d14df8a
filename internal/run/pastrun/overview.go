package pastrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/run/runner"
)

// A Description is a run as a whole.
type Description struct {
	Overview shown.Overview `json:"overview"`
	// Notices say why some text or value is not shown.
	Notices []string `json:"notices,omitempty"`
	// Saving is nil where no case can be saved.
	Saving *Saving `json:"saving,omitempty"`
}

// Outline is what [Run.Describe] can say at once, for a run that has a summary.
func (r *Run) Outline() Description {
	if r.folder.Summary == nil {
		r.loading.awaitEnd()
	}
	return Description{Overview: r.overview(new(shown.Tally)), Saving: r.saving()}
}

// Describe waits until all the run's files have been read.
func (r *Run) Describe() Description {
	r.loading.awaitEnd()
	overview := r.overview(&r.tally)
	if r.fault != nil {
		overview.Summary.State = engine.StateError
		overview.Fault = fmt.Sprintf("Only the first %d results are listed: %v", len(r.lines), r.fault)
	}
	return Description{overview, slices.Concat(r.rows.notices(), r.suite.notices(r.folder)), r.saving()}
}

func (r *Run) overview(tally *shown.Tally) shown.Overview {
	f := r.folder
	summary := *cmp.Or(f.Summary, &r.counted.summary)
	fault := errors.Join(f.Fault(), outcomes.UnappliedError(&summary))
	switch {
	case f.isCutShort:
		fault = errors.New("the run has not finished; these are the cases that it has graded so far")
	case f.IsUnfinished:
		fault = errors.New("the last run in this folder did not finish, so these results may be an earlier run's")
	case f.Summary == nil:
		fault = cmp.Or(r.counted.err, fault)
	}
	if fault != nil {
		summary.State = engine.StateError
	}
	overview := tally.Overview(filepath.Base(f.Path), summary)
	if fault != nil {
		overview.Fault = fault.Error()
	}
	if f.Run != nil {
		overview.Title = cmp.Or(strings.TrimPrefix(f.Run.Suite, "."), overview.Title)
		overview.GroupBy, overview.MinPassRate = f.Run.GroupBy, &f.Run.MinPassRate
	}
	return overview
}

// A counter stands in for the summary of results that have none.
type counter struct {
	summary engine.Summary
	err     error
}

func count(ctx context.Context, f *folder) (c counter) {
	var checks []string
	// The second pass meets any error again.
	_ = f.each(false, func(line *runfolder.Line) error {
		for _, v := range line.Verdicts {
			checks = append(checks, strings.Clone(v.Check))
		}
		if checks != nil {
			return runfolder.ErrStop
		}
		return nil
	})
	loop := runner.New(runner.Config{Tally: &engine.Tally{Checks: checks}})
	readErr := loop.Read(func(visit func(*runner.Row) error) error {
		return f.each(false, func(line *runfolder.Line) error {
			isNamed := func(v engine.Verdict, name string) bool { return v.Check == name }
			if len(line.Verdicts) > 0 && !slices.EqualFunc(line.Verdicts, checks, isNamed) {
				return fmt.Errorf("line %d has other checks than those before it, so the counts end there", line.Number)
			}
			// A tally keeps these after the line has gone.
			line.Group, line.Variant = strings.Clone(line.Group), strings.Clone(line.Variant)
			return cmp.Or(ctx.Err(), visit(&runner.Row{Earlier: &line.Result, EarlierJSON: line.Text, Variant: line.Variant, Unnamed: true}))
		})
	})
	c.summary, c.err = loop.Finish()
	c.err = cmp.Or(readErr, c.err)
	return c
}
