package paired

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/compare"
)

// ranks has each case's place in a list, from 1, by its number. It is 0 for a case that is not listed.
type ranks []int32

func (r ranks) of(number int32) int32 {
	if number < 0 || int(number) >= len(r) {
		return 0
	}
	return r[number]
}

// A listing is what one query found in each run.
type listing struct{ a, b ranks }

func (v *View) list(ctx context.Context, q caseindex.Query) (listing, error) {
	a, errA := rank(ctx, v.a, q)
	b, errB := rank(ctx, v.b, q)
	return listing{a, b}, cmp.Or(errA, errB)
}

func rank(ctx context.Context, run Run, q caseindex.Query) (ranks, error) {
	numbers, err := run.Find(ctx, q)
	if len(numbers) == 0 {
		return nil, err
	}
	ranked := make(ranks, slices.Max(numbers)+1)
	for i, number := range numbers {
		ranked[number] = int32(i + 1)
	}
	return ranked, err
}

func (v *View) find(ctx context.Context, q caseindex.Query, kind compare.Kind) ([]compare.Case, error) {
	if q == (caseindex.Query{}) && kind == "" {
		return v.comparison.Cases, nil
	}
	searched, err := v.list(ctx, caseindex.Query{Search: q.Search})
	if err != nil {
		return nil, err
	}
	q.Search = ""
	filtered, err := v.list(ctx, q)
	if err != nil {
		return nil, err
	}
	var found []compare.Case
	for _, c := range v.comparison.Cases {
		isAdmitted := filtered.b.of(c.B) > 0 || c.B == compare.Absent && filtered.a.of(c.A) > 0
		hasText := searched.a.of(c.A) > 0 || searched.b.of(c.B) > 0
		if isAdmitted && hasText && (kind == "" || c.Kind == kind) {
			found = append(found, c)
		}
	}
	if q.Sort != "" {
		// A case that B lacks has no score there, and so comes last.
		place := func(c compare.Case) int32 { return cmp.Or(filtered.b.of(c.B), math.MaxInt32) }
		slices.SortStableFunc(found, func(x, y compare.Case) int { return cmp.Compare(place(x), place(y)) })
	}
	return found, nil
}
