// Package caseindex answers a page's query over one run's cases.
//
// It keeps about 12 bytes for each case, one more for each check and eight for each score, and no
// text. Cases are known by their numbers, from 0; whoever holds them turns those into rows.
package caseindex

import (
	"cmp"
	"context"
	"hash/maphash"
	"math"
	"strings"
	"sync"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/scorers"
)

// Texts is whatever holds the cases themselves.
type Texts interface {
	// Search sets found[n] for each case n that has the text; a [Phrase] says whether one does.
	Search(ctx context.Context, search string, found []bool) error
}

// An Index is filled by [Index.Add], from one goroutine. After that it is safe for concurrent use.
type Index struct {
	texts    Texts
	cases    []entry
	checks   map[string]*column
	causes   []cause
	groups   names
	variants names
	seed     maphash.Seed

	// A page asks for the same list again as it scrolls, and for the same search as its filters change.
	remembering sync.Mutex
	lastQuery   Query
	lastList    []int32
	lastSearch  string
	lastFound   []bool
}

type entry struct {
	group, variant int32
	status         scorers.Status
	relaxed        bool
}

// A column has one check's outcomes, by case. Either list may end before the cases do.
type column struct {
	statuses []scorers.Status
	scores   []float64 // NaN for none
}

// status counts a case that has no verdict as an error, as a summary does.
func (c *column) status(number int) scorers.Status {
	if number >= len(c.statuses) {
		return engine.Error
	}
	return c.statuses[number]
}

func (c *column) score(number int32) float64 {
	if int(number) >= len(c.scores) {
		return math.NaN()
	}
	return c.scores[number]
}

// A cause is kept as a hash of its text, since each case may have its own.
type cause struct {
	number int
	check  *column // nil where the case could not be graded at all
	text   uint64
}

// names numbers the values of a field from 1.
type names map[string]int32

func (n names) add(name string) int32 {
	if n[name] == 0 {
		n[strings.Clone(name)] = int32(len(n) + 1)
	}
	return n[name]
}

// New returns an empty index.
func New(texts Texts) *Index {
	return &Index{texts: texts, checks: map[string]*column{}, groups: names{}, variants: names{}, seed: maphash.MakeSeed()}
}

// Add takes the next case's result, and keeps nothing that points into it.
func (x *Index) Add(r *engine.Result) {
	number := len(x.cases)
	x.cases = append(x.cases, entry{x.groups.add(r.Group), x.variants.add(r.Variant), r.Status, r.Relaxed})
	for i := range r.Verdicts {
		v := &r.Verdicts[i]
		check := x.column(v.Check)
		check.statuses = put(check.statuses, number, v.Status, engine.Error)
		if v.Score != nil {
			check.scores = put(check.scores, number, *v.Score, math.NaN())
		}
	}
	shown.EachCause(r, func(check, text string) {
		x.causes = append(x.causes, cause{number, x.checks[check], maphash.String(x.seed, text)})
	})
}

func (x *Index) column(check string) *column {
	found := x.checks[check]
	if found == nil {
		found = &column{}
		x.checks[strings.Clone(check)] = found
	}
	return found
}

// put sets list[at], and fills any gap before it.
func put[T any](list []T, at int, value, filler T) []T {
	for len(list) <= at {
		list = append(list, filler)
	}
	list[at] = value
	return list
}

// compareScores puts the cases that have no score last, in either direction.
func compareScores(a, b float64, descending bool) int {
	if descending || math.IsNaN(a) || math.IsNaN(b) {
		return cmp.Compare(b, a) // to which NaN is the least
	}
	return cmp.Compare(a, b)
}
