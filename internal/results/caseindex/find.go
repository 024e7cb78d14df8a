package caseindex

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"

	"github.com/assay/assay/internal/core/resultfmt"
)

// Find returns the numbers of a query's cases, in its order. The caller must not change the list.
func (x *Index) Find(ctx context.Context, q Query) ([]int32, error) {
	x.remembering.Lock()
	defer x.remembering.Unlock()
	if x.lastList != nil && x.lastQuery == q {
		return x.lastList, nil
	}
	filters := x.filtersOf(q)
	if q.Search != "" {
		found, err := x.search(ctx, q.Search)
		if err != nil {
			return nil, err
		}
		filters = append(filters, func(number int) bool { return found[number] })
	}
	list := []int32{}
	for number := range x.cases {
		if !slices.ContainsFunc(filters, func(admits filter) bool { return !admits(number) }) {
			list = append(list, int32(number))
		}
	}
	if check := x.checks[q.Sort]; check != nil {
		slices.SortFunc(list, func(a, b int32) int {
			return cmp.Or(compareScores(check.score(a), check.score(b), q.Descending), cmp.Compare(a, b))
		})
	}
	x.lastQuery, x.lastList = q, list
	return list, nil
}

func (x *Index) search(ctx context.Context, search string) ([]bool, error) {
	if x.lastSearch != search {
		found := make([]bool, len(x.cases))
		if err := x.texts.Search(ctx, search, found); err != nil {
			return nil, err
		}
		x.lastSearch, x.lastFound = search, found
	}
	return x.lastFound, nil
}

// A filter reports whether a case belongs in the list.
type filter func(number int) bool

func (x *Index) filtersOf(q Query) (filters []filter) {
	if q.Check != "" && q.Verdict == "" && q.Cause == "" {
		q.Verdict = unpassed
	}
	if q.Verdict != "" {
		filters = append(filters, x.byVerdict(q))
	}
	if q.Cause != "" {
		filters = append(filters, x.byCause(q))
	}
	if q.Group != "" {
		filters = append(filters, x.byGroup(q.Group))
	}
	if q.Variant != "" {
		variant := x.variants[q.Variant]
		filters = append(filters, func(number int) bool { return x.cases[number].variant == variant })
	}
	return filters
}

func (x *Index) byVerdict(q Query) filter {
	wanted, check := statusesOf[q.Verdict], x.checks[q.Check]
	switch {
	case q.Verdict == relaxed:
		return func(number int) bool { return x.cases[number].relaxed }
	case q.Check == "":
		return func(number int) bool { return slices.Contains(wanted, x.cases[number].status) }
	case check == nil:
		// No case got as far as this check, or the run has no such check.
		check = &column{}
		return func(number int) bool { return len(x.checks) == 0 && slices.Contains(wanted, check.status(number)) }
	}
	return func(number int) bool { return slices.Contains(wanted, check.status(number)) }
}

func (x *Index) byCause(q Query) filter {
	has := make([]bool, len(x.cases))
	text, check := maphash.String(x.seed, q.Cause), x.checks[q.Check]
	for _, c := range x.causes {
		if c.text == text && (q.Check == "" || check != nil && c.check == check) {
			has[c.number] = true
		}
	}
	return func(number int) bool { return has[number] }
}

// byGroup also takes the two names that a summary makes up.
func (x *Index) byGroup(name string) filter {
	group, none := x.groups[name], x.groups[""]
	return func(number int) bool {
		own := x.cases[number].group
		switch name {
		case resultfmt.NoGroup:
			return own == group || own == none
		case resultfmt.OtherGroups:
			return own == group || own > resultfmt.MaxGroups
		}
		return own == group
	}
}
