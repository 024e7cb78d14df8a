// Package storedrun shows a run that is in the store as the pages show any run: as a table of
// cases, one case whole, an overview, and beside another run.
//
// It keeps an index of some tens of bytes a case, and reads all text from the store when asked.
package storedrun

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/team/store"
)

// A Run is safe for concurrent use. Its cases are known by their numbers, from 0.
type Run struct {
	Overview shown.Overview

	stored *store.Run
	store  *store.Store
	// version is nil for an inline test, and pinned where the version pins no checks.
	version  *store.Version
	pinned   *engine.Program
	expected map[string]suiterows.Expected
	index    *caseindex.Index
	cases    int
}

// Open reads all of a run's results once.
func Open(ctx context.Context, s *store.Store, stored *store.Run) (*Run, error) {
	r := &Run{stored: stored, store: s}
	if err := r.findVersion(ctx); err != nil {
		return nil, err
	}
	r.expected = r.knownExpected()
	r.index = caseindex.New(r)
	var tally shown.Tally
	checks := slices.Sorted(maps.Keys(stored.Outcome.Checks))
	err := r.eachResult(ctx, func(_ int, result *engine.Result) error {
		r.cases++
		r.index.Add(result)
		tally.Add(result)
		// A receipt does not keep the order of its checks.
		for i, v := range result.Verdicts {
			if at := slices.Index(checks, v.Check); at > i {
				checks[i], checks[at] = checks[at], checks[i]
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.Overview = tally.Overview(stored.Outcome.Name, stored.Outcome.Summary(checks))
	r.Overview.MinPassRate = &stored.Outcome.MinPassRate
	return r, nil
}

func (r *Run) findVersion(ctx context.Context) (err error) {
	outcome := &r.stored.Outcome
	if outcome.Version == "" {
		return nil
	}
	r.version, err = r.store.Version(ctx, outcome.Dataset+"@"+outcome.Version)
	if err == nil && r.version.Pinned != nil {
		// Checks that this assay cannot compile still have their verdicts to show.
		r.pinned, _ = r.version.Pinned.Compile(nil)
	}
	return err
}

// knownExpected has the pinned checks' values, forbidden ones too: whoever may read the run may read
// its version. Of a job's own checks the store has only the values that a reply should have.
func (r *Run) knownExpected() map[string]suiterows.Expected {
	known := map[string]suiterows.Expected{}
	for check, expected := range r.stored.Expected {
		maps.DeleteFunc(expected.ByCase, func(_ string, own suiterows.Expected) bool { return own.Hidden })
		if !expected.Hidden {
			known[check] = expected
		}
	}
	if r.pinned != nil {
		maps.Copy(known, suiterows.ExpectedOf(r.pinned))
	}
	return known
}

// eachResult visits the results in order. Each is valid only during its visit.
func (r *Run) eachResult(ctx context.Context, visit func(number int, result *engine.Result) error) error {
	var result engine.Result
	return eachLine(ctx, r.store, r.stored.Records, func(number int, record string) error {
		if err := r.parse(&result, number, record); err != nil {
			return err
		}
		return visit(number, &result)
	})
}

func eachLine(ctx context.Context, s *store.Store, text store.TextID, visit func(number int, line string) error) (visitErr error) {
	err := s.Lines(ctx, text, 0, false, func(line store.Line) bool {
		visitErr = visit(line.Number, line.Text)
		return visitErr == nil
	})
	if err != nil {
		return err
	}
	return visitErr
}

func (r *Run) parse(into *engine.Result, number int, record string) error {
	if err := into.Parse(record); err != nil {
		return fmt.Errorf("record %d of the run %s/%d: %w", number, r.stored.SessionID, r.stored.Test, err)
	}
	return nil
}

// Find returns the numbers of a query's cases, in its order.
func (r *Run) Find(ctx context.Context, q caseindex.Query) ([]int32, error) {
	return r.index.Find(ctx, q)
}

// Page answers a table's request.
func (r *Run) Page(ctx context.Context, request caseindex.Request) (shown.Page, error) {
	numbers, err := r.Find(ctx, request.Query)
	if err != nil {
		return shown.Page{}, err
	}
	rows, err := r.Rows(ctx, caseindex.Window(request, numbers))
	return shown.Page{Rows: rows, Total: len(numbers), Place: caseindex.Place(request, numbers, caseindex.Key)}, err
}

// Rows returns a row for each of some cases, in the same order.
func (r *Run) Rows(ctx context.Context, numbers []int32) ([]shown.Row, error) {
	byNumber := map[int32]shown.Row{}
	err := r.eachOf(ctx, numbers, withoutMarks, func(number int, c *shown.Case) { byNumber[int32(number)] = ownRow(c) })
	rows := make([]shown.Row, len(numbers))
	for i, number := range numbers {
		rows[i] = byNumber[number]
	}
	return rows, err
}

// CaseJSON returns the case that a row's key names, or nil if there is none.
func (r *Run) CaseJSON(ctx context.Context, key string) (whole []byte, err error) {
	number, notANumber := strconv.ParseUint(key, 10, 31)
	if notANumber == nil && int(number) < r.cases {
		err = r.eachOf(ctx, []int32{int32(number)}, withMarks, func(_ int, c *shown.Case) { whole = c.AppendJSON(nil) })
	}
	return whole, err
}

// Search sets found[n] for each case n that has the text. Each core reads its share of the cases.
func (r *Run) Search(ctx context.Context, search string, found []bool) error {
	workers, ctx := errgroup.WithContext(ctx)
	share := r.cases/runtime.GOMAXPROCS(0) + 1
	for from := 0; from < r.cases; from += share {
		workers.Go(func() error {
			numbers := make([]int32, min(share, r.cases-from))
			for i := range numbers {
				numbers[i] = int32(from + i)
			}
			phrase := caseindex.NewPhrase(search)
			return r.eachOf(ctx, numbers, withoutMarks, func(number int, c *shown.Case) { found[number] = c.HasText(phrase.In) })
		})
	}
	return workers.Wait()
}
