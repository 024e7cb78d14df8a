package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/scorers"
)

// A partSource gives a runner the results of one part, as rows that have been graded already.
type partSource struct {
	ctx    context.Context
	part   *runfolder.Part
	checks []string
	// knowsRules is set where the suite's rules for attempts are known.
	knowsRules bool
	// partial is set once a line has said that its run left cases out.
	partial bool
}

func (s *partSource) rows(visit func(*runner.Row) error) error {
	var c engine.Case
	var row runner.Row
	return s.part.Each(func(line *runfolder.Line) error {
		if s.ctx.Err() != nil {
			return context.Cause(s.ctx)
		}
		if err := s.check(line); err != nil {
			return fmt.Errorf("%s:%d: %w", s.part.Path, line.Number, err)
		}
		s.partial = s.partial || line.Partial
		// A tally keeps the group after the line has gone.
		line.Group = strings.Clone(line.Group)
		c.ID, c.Group = line.ID, line.Group
		row = runner.Row{File: s.part.Path, Line: line.Number, Case: &c, Variant: strings.Clone(line.Variant), Hashes: row.Hashes[:0]}
		row.Hashes = append(append(append(row.Hashes, line.RowHashes...), ' '), line.Hashes...)
		attempts := s.attemptsOf(&line.Result)
		if attempts == nil {
			row.Earlier = &line.Result
			row.EarlierJSON = line.Text
			// A row that could not be read has only its number in its own part for an id.
			row.Unnamed = line.Error != ""
			return visit(&row)
		}
		for _, attempt := range attempts {
			attempt.ID, attempt.Group = line.ID, line.Group
			row.Earlier = &attempt
			row.Attempt = attempt.Attempt
			row.IsAttempt = true
			if err := visit(&row); err != nil {
				return err
			}
			row.Hashes = row.Hashes[:0] // they are the whole case's, so one attempt carries them
		}
		return nil
	})
}

func (s *partSource) check(line *runfolder.Line) error {
	hasChecks := slices.EqualFunc(line.Verdicts, s.checks, func(v scorers.Verdict, name string) bool { return v.Check == name })
	if len(line.Verdicts) > 0 && !hasChecks {
		return errors.New("the result has other checks than the rest; merge the parts of one suite's run")
	}
	if attempts := s.attemptsOf(&line.Result); attempts != nil && !s.knowsRules && outcomes.Combine("", attempts).Status != line.Status {
		return errors.New(`the case's attempts were combined by another rule than "all"; name their suite with --suite`)
	}
	return nil
}

// attemptsOf returns a result's stored attempts, which are combined afresh since other parts may have more.
func (s *partSource) attemptsOf(r *engine.Result) []engine.Result {
	switch {
	case r.Attempt != "":
		return []engine.Result{*r}
	case r.Status == engine.Error && !s.knowsRules:
		// It may be an error for lacking some, and nothing here says how many it needs.
		return nil
	case slices.ContainsFunc(r.Attempts, func(a engine.Result) bool { return a.Attempt != "" }):
		return r.Attempts
	}
	return nil
}
