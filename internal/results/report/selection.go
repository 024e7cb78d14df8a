package report

import (
	"cmp"
	"container/heap"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/resultfmt"
)

const (
	// pageBytes is how much of the cases' JSON the page holds, to within one case.
	pageBytes = 10 << 20
	// maxCaseBytes keeps one case from taking the place of all the rest.
	maxCaseBytes = 4 << 20
	// A kind's only case makes way for another kind's only if fewer than crowdedKinds of its size would fill the page.
	crowdedKinds = 100
)

// A selection chooses the page's cases as they come, and never needs to see one twice.
//
// It sorts them into kinds: by variant and group, and then by a check that failed or had an error.
// Until the page is full it takes them all. Then a case that did not pass takes the place of one that did,
// and a case of a kind that has little takes that of one from the kind that has most.
// So a rare failure, or a late group, is not crowded out. Of each kind it keeps the first cases.
type selection struct {
	bytes            int
	passed, unpassed largestFirst
	groups           map[groupKey]*groupKinds
	// last spares most cases the map.
	last *groupKinds
	// others is for the groups past the limit.
	others groupKinds
}

type groupKey struct{ variant, group string }

type groupKinds struct {
	key groupKey
	// unexplained is for cases that did not pass, with no check to blame.
	passed, unexplained kind
	// byCheck is in the order of the verdicts.
	byCheck []*checkKinds
}

type checkKinds struct{ failed, errored kind }

// A kind holds its cases in the order of the run.
type kind struct {
	cases []keptCase
	bytes int
	// place is its index in a largestFirst, while it has cases.
	place int
}

type keptCase struct {
	number int
	json   []byte
}

func didPass(r *engine.Result) bool { return !isAgainst(r.Status) && !r.Relaxed }

// wants returns the kind to add a case to, or nil if the page has no room for it.
func (s *selection) wants(r *engine.Result) *kind {
	isFull := s.bytes >= pageBytes
	if didPass(r) {
		if isFull && len(s.passed) == 0 {
			return nil
		}
		return s.passed.admit(&s.groupOf(r).passed, isFull)
	}
	return s.unpassed.admit(s.groupOf(r).smallestOf(r), isFull && len(s.passed) == 0)
}

func (s *selection) groupOf(r *engine.Result) *groupKinds {
	key := groupKey{r.Variant, r.Group}
	if s.last != nil && s.last.key == key {
		return s.last
	}
	group := s.groups[key]
	if group == nil && len(s.groups) >= resultfmt.MaxGroups {
		return &s.others
	}
	if group == nil {
		group = &groupKinds{key: groupKey{strings.Clone(r.Variant), strings.Clone(r.Group)}}
		s.groups[group.key] = group
	}
	s.last = group
	return group
}

// smallestOf returns whichever of a case's kinds has least.
func (g *groupKinds) smallestOf(r *engine.Result) *kind {
	for len(g.byCheck) < len(r.Verdicts) {
		g.byCheck = append(g.byCheck, &checkKinds{})
	}
	var smallest *kind
	for i := range r.Verdicts {
		var k *kind
		switch r.Verdicts[i].Status {
		case engine.Fail:
			k = &g.byCheck[i].failed
		case engine.Error:
			k = &g.byCheck[i].errored
		default:
			continue
		}
		if smallest == nil || k.bytes < smallest.bytes {
			smallest = k
		}
	}
	return cmp.Or(smallest, &g.unexplained)
}

// add keeps a case of the kind that wants returned, and makes room for it.
func (s *selection) add(k *kind, r *engine.Result, c keptCase) {
	s.bytes += len(c.json)
	if didPass(r) {
		s.passed.add(k, c)
	} else {
		s.unpassed.add(k, c)
	}
	for {
		from := &s.passed
		if len(s.passed) == 0 {
			from = &s.unpassed
		}
		size := from.nextToDrop()
		if s.bytes-size < pageBytes {
			return
		}
		from.drop()
		s.bytes -= size
	}
}

// inOrder returns the cases that did not pass and then the rest, each in the order of the run.
func (s *selection) inOrder() []keptCase { return append(s.unpassed.cases(), s.passed.cases()...) }

// largestFirst is a heap of the kinds that have cases.
type largestFirst []*kind

// admit takes a kind up to half the size of the largest, rather than to the same.
// Kinds of about one size would otherwise take turns to replace each other's cases, and each costs time to write.
func (h largestFirst) admit(k *kind, isFull bool) *kind {
	if !isFull {
		return k
	}
	largest := h[0]
	if 2*k.bytes >= largest.bytes || len(largest.cases) == 1 && largest.bytes < pageBytes/crowdedKinds {
		return nil
	}
	return k
}

func (h *largestFirst) add(k *kind, c keptCase) {
	k.cases = append(k.cases, c)
	k.bytes += len(c.json)
	if len(k.cases) == 1 {
		heap.Push(h, k)
	} else {
		heap.Fix(h, k.place)
	}
}

// nextToDrop returns the size of the last case of the largest kind.
func (h largestFirst) nextToDrop() int { return len(h[0].cases[len(h[0].cases)-1].json) }

func (h *largestFirst) drop() {
	k := (*h)[0]
	k.bytes -= h.nextToDrop()
	k.cases = slices.Delete(k.cases, len(k.cases)-1, len(k.cases))
	if len(k.cases) == 0 {
		heap.Pop(h)
	} else {
		heap.Fix(h, 0)
	}
}

func (h largestFirst) cases() (all []keptCase) {
	for _, k := range h {
		all = append(all, k.cases...)
	}
	slices.SortFunc(all, func(a, b keptCase) int { return cmp.Compare(a.number, b.number) })
	return all
}

func (h largestFirst) Len() int           { return len(h) }
func (h largestFirst) Less(i, j int) bool { return h[i].bytes > h[j].bytes }

func (h largestFirst) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].place = i
	h[j].place = j
}

func (h *largestFirst) Push(item any) {
	k := item.(*kind)
	k.place = len(*h)
	*h = append(*h, k)
}

func (h *largestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
