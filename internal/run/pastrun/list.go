package pastrun

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/compare"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/results/shown"
)

// Case returns a whole case as JSON.
func (r *Run) Case(number int) (whole json.RawMessage, err error) {
	err = r.withReader(func(cases *reader) error {
		c, err := cases.shown(number)
		whole = c.AppendJSON(nil)
		return err
	})
	return whole, err
}

// Rows returns cases as a table has them. With [ErrNoCase], it returns those before the one that is lacking.
func (r *Run) Rows(_ context.Context, numbers []int32) ([]shown.Row, error) {
	rows := []shown.Row{}
	err := r.withReader(func(cases *reader) error {
		for _, number := range numbers {
			c, err := cases.shown(int(number))
			if err != nil {
				return err
			}
			rows = append(rows, ownRow(&c))
		}
		return nil
	})
	return rows, err
}

// ownRow returns a row that outlives its case.
func ownRow(c *shown.Case) shown.Row {
	row := c.Row()
	row.ID, row.Group, row.Variant = strings.Clone(row.ID), strings.Clone(row.Group), strings.Clone(row.Variant)
	for i, cell := range row.Cells {
		row.Cells[i].Check, row.Cells[i].Label = strings.Clone(cell.Check), strings.Clone(cell.Label)
	}
	return row
}

// Find returns the numbers of a query's cases, in its order. The caller must not change the list.
func (r *Run) Find(ctx context.Context, q caseindex.Query) ([]int32, error) {
	r.loading.awaitEnd()
	return r.index.Find(ctx, q)
}

// Page lists some of a query's cases, and of those only the ones that the filter on marks admits.
func (r *Run) Page(ctx context.Context, request caseindex.Request, marked MarkFilter) (shown.Page, error) {
	var page shown.Page
	var numbers []int32
	if request.Query == (caseindex.Query{}) && request.PlaceOf == "" && marked == AnyMark && r.isLoading() {
		// The first screen need not wait for the rest of a large run.
		page.Total = r.folder.Summary.Cases
		for number := request.Offset; number < min(request.Offset+request.Limit, page.Total); number++ {
			numbers = append(numbers, int32(number))
		}
	} else {
		all, err := r.findMarked(ctx, request.Query, marked)
		if err != nil {
			return page, err
		}
		page.Total, numbers = len(all), caseindex.Window(request, all)
		page.Place = caseindex.Place(request, all, caseindex.Key)
	}
	var err error
	page.Rows, err = r.Rows(ctx, numbers)
	if errors.Is(err, ErrNoCase) {
		page.Total = len(r.lines) // they ended before the summary's count
		return page, nil
	}
	return page, err
}

// isLoading reports whether the results are still being read, and a summary says meanwhile how many there are.
func (r *Run) isLoading() (loading bool) {
	r.loading.await(func() bool {
		loading = !r.loading.ended && r.folder.Summary != nil
		return true
	})
	return loading
}

// Search implements [caseindex.Texts]. It reads every case again, on all the cores, so that no text is kept in memory.
func (r *Run) Search(ctx context.Context, search string, found []bool) error {
	const casesAtATime = 256
	var next atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() error {
			cases, phrase := r.newReader(), caseindex.NewPhrase(search)
			cases.results.ahead = 32 << 10
			for ctx.Err() == nil {
				from := int(next.Add(casesAtATime)) - casesAtATime
				if from >= len(found) {
					return nil
				}
				for number := from; number < min(from+casesAtATime, len(found)); number++ {
					var err error
					if found[number], err = cases.hasText(number, phrase); err != nil {
						return err
					}
				}
			}
			return ctx.Err()
		})
	}
	return workers.Wait()
}

func (r *reader) hasText(number int, phrase *caseindex.Phrase) (bool, error) {
	whole, err := r.read(number)
	if err != nil {
		return false, err
	}
	// Placing them is a good part of the work, and adds no text.
	for i := range whole.Result.Verdicts {
		whole.Result.Verdicts[i].Spans = nil
	}
	c := r.builder.Case(whole.Source)
	return c.HasText(phrase.In), nil
}

// Side returns the run, or one variant of it, for a comparison.
func (r *Run) Side(variant string) compare.Side {
	return compare.Side{Part: r.folder.Part, Variant: variant, Each: func(visit func(*runfolder.Line) error) error { return r.folder.each(true, visit) }}
}
