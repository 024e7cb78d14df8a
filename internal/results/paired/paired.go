// Package paired shows a comparison of two runs as a page does: each case of one beside the same
// case of the other, regressions first. Its JSON is described in web/src/comparison.ts.
package paired

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/compare"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/shown"
)

// A Run holds one side's cases, which it knows by their numbers.
type Run interface {
	Find(ctx context.Context, q caseindex.Query) ([]int32, error)
	// Rows returns one for each number.
	Rows(ctx context.Context, numbers []int32) ([]shown.Row, error)
}

// A View is safe for concurrent use if its runs are.
type View struct {
	comparison *compare.Comparison
	a, b       Run
}

// New takes a comparison that was made with ListCases.
func New(c *compare.Comparison, a, b Run) *View { return &View{c, a, b} }

// An Overview is a comparison as a whole.
type Overview struct {
	State  engine.State `json:"state"`
	Reason string       `json:"reason"`
	// Changes has each check's, and then that of whole cases, which has no name.
	Changes []Change             `json:"changes"`
	Kinds   map[compare.Kind]int `json:"kinds"`
	Notes   []string             `json:"notes"`
}

// A Change is a [compare.Change] with counts in place of its lists of ids.
type Change struct {
	Check string `json:"check,omitempty"`
	*compare.Change
	Regressed int `json:"regressed"`
	Improved  int `json:"improved"`
}

func changeOf(check string, c *compare.Change) Change {
	return Change{check, c, len(c.Regressed), len(c.Improved)}
}

// Overview describes the comparison.
func (v *View) Overview() Overview {
	c := v.comparison
	overview := Overview{State: c.State, Reason: c.Reason(), Kinds: map[compare.Kind]int{}, Notes: []string{}}
	for _, check := range c.CheckNames() {
		overview.Changes = append(overview.Changes, changeOf(check, c.Checks[check]))
	}
	overview.Changes = append(overview.Changes, changeOf("", &c.Change))
	for _, paired := range c.Cases {
		overview.Kinds[paired.Kind]++
	}
	list := func(title string, names []string) {
		if len(names) > 0 {
			overview.Notes = append(overview.Notes, title+": "+report.Some(names))
		}
	}
	list("checks that changed", c.ChecksChanged)
	list("checks only in A", c.ChecksOnlyInA)
	list("checks only in B", c.ChecksOnlyInB)
	list("settings that changed", c.SettingsChanged)
	list("gates no longer met", c.GatesLost)
	list("cases with a verdict that is now skipped", c.NowSkipped)
	for _, key := range slices.Sorted(maps.Keys(c.ExpectationsChanged)) {
		list(fmt.Sprintf("cases whose %q changed", key), c.ExpectationsChanged[key])
	}
	overview.Notes = append(overview.Notes, c.Notes...)
	return overview
}

// A Row is B's, or A's for a case that B lacks. Its key is those of the two sides with a colon between.
type Row struct {
	shown.Row
	Change compare.Kind `json:"change"`
	// A is nil for a case that A lacks.
	A *shown.Row `json:"a,omitempty"`
}

// A Page is some of the rows that match a query.
type Page struct {
	Rows  []Row `json:"rows"`
	Total int   `json:"total"`
	Place *int  `json:"place,omitempty"`
}

// Page lists the cases of one kind, or with "" of all. A search finds its text in either
// run. The other filters and the sort are about the run whose row is shown.
func (v *View) Page(ctx context.Context, request caseindex.Request, kind string) (Page, error) {
	cases, err := v.find(ctx, request.Query, compare.Kind(kind))
	if err != nil {
		return Page{}, err
	}
	window := caseindex.Window(request, cases)
	var numbersA, numbersB []int32
	for _, c := range window {
		if c.A != compare.Absent {
			numbersA = append(numbersA, c.A)
		}
		if c.B != compare.Absent {
			numbersB = append(numbersB, c.B)
		}
	}
	rowsA, errA := v.a.Rows(ctx, numbersA)
	rowsB, errB := v.b.Rows(ctx, numbersB)
	if err := cmp.Or(errA, errB); err != nil {
		return Page{}, err
	}
	page := Page{Rows: []Row{}, Total: len(cases), Place: caseindex.Place(request, cases, keyOf)}
	for _, c := range window {
		row := Row{Change: c.Kind}
		if c.A != compare.Absent {
			row.A, rowsA = &rowsA[0], rowsA[1:]
			row.Row = *row.A
		}
		if c.B != compare.Absent {
			row.Row, rowsB = rowsB[0], rowsB[1:]
		}
		row.Key = keyOf(c)
		page.Rows = append(page.Rows, row)
	}
	return page, nil
}

func keyOf(c compare.Case) string {
	var keyA, keyB string
	if c.A != compare.Absent {
		keyA = caseindex.Key(c.A)
	}
	if c.B != compare.Absent {
		keyB = caseindex.Key(c.B)
	}
	return keyA + ":" + keyB
}
