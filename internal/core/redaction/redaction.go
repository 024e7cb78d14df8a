// Package redaction keeps the places in a growing text that must be hidden, and hides them.
package redaction

import (
	"slices"
	"sort"
	"strings"

	"github.com/assay/assay/internal/core/resultfmt"
	"github.com/assay/assay/internal/core/text"
)

// A Hit is a range of bytes that a check forbids.
type Hit struct {
	Check string
	// Kind is a detector's word for what it found. It is set only for a check that masks.
	Kind string
	// Redacts is set where the check hides what it finds, and lets the text go on.
	Redacts bool
	text.Range
}

// A List holds the places to hide. Its zero value is empty.
type List struct {
	hits []Hit // in order, and apart
}

// Add joins hits that overlap, and leaves alone the places that come before them all.
func (l *List) Add(hits []Hit) {
	if len(hits) == 0 {
		return
	}
	byStart := func(a, b Hit) int { return a.Start - b.Start }
	kept := l.firstAfter(slices.MinFunc(hits, byStart).Start)
	merging := slices.Concat(l.hits[kept:], hits)
	slices.SortStableFunc(merging, byStart)
	l.hits = append(l.hits[:kept], merging[0])
	for _, hit := range merging[1:] {
		if last := &l.hits[len(l.hits)-1]; hit.Start < last.End {
			last.End = max(last.End, hit.End)
		} else {
			l.hits = append(l.hits, hit)
		}
	}
}

// firstAfter returns the index of the first place that ends after the offset.
func (l *List) firstAfter(offset int) int {
	return sort.Search(len(l.hits), func(i int) bool { return l.hits[i].End > offset })
}

// Shows reports whether any byte of the range, before the offset released, is left unhidden.
func (l *List) Shows(r text.Range, released int) bool {
	if r.Start >= released {
		return false
	}
	i := l.firstAfter(r.Start)
	return i == len(l.hits) || r.Start < l.hits[i].Start || min(r.End, released) > l.hits[i].End
}

// Apply returns s[start:end] with its places hidden. If it has any, it names the check of the first.
// A place that began before start was marked there, so the rest of it is only dropped.
func (l *List) Apply(s string, start, end int) (shown, check string) {
	i := l.firstAfter(start)
	if i == len(l.hits) || l.hits[i].Start >= end {
		return s[start:end], ""
	}
	var out strings.Builder
	for _, hit := range l.hits[i:] {
		if hit.Start >= end {
			break
		}
		if hit.Start >= start {
			out.WriteString(s[start:hit.Start] + resultfmt.Redacted)
		}
		start = min(hit.End, end)
	}
	return out.String() + s[start:end], l.hits[i].Check
}
