// Package literal finds many fixed strings in one pass over a text.
package literal

import (
	"math/bits"
	"slices"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/vector"
)

// A Set is a list of non-empty values to look for. It is safe for concurrent use.
type Set struct {
	values    []string
	automaton *automaton // nil where each value is searched for on its own
}

// Compile prepares values for searching many texts.
func Compile(values []string) *Set { return &Set{values: values, automaton: build(values, keepsAll)} }

// For prepares values for searching one text of the given size, where building
// an automaton may cost more than it saves.
func For(values []string, textBytes int) Set {
	if len(values) <= 16 || textBytes <= 16<<10 {
		return Set{values: values}
	}
	return *Compile(values)
}

// Found is a set of indexes into a Set's values.
type Found []uint64

// Reset empties f and makes room for n values.
func (f *Found) Reset(n int) {
	words := (n + 63) / 64
	*f = slices.Grow((*f)[:0], words)[:words]
	clear(*f)
}

// Add puts value i in the set.
func (f Found) Add(i int) { f[uint(i)/64] |= 1 << (uint(i) % 64) }

// Has reports whether value i is in the set.
func (f Found) Has(i int) bool { return f[uint(i)/64]>>(uint(i)%64)&1 != 0 }

// Count returns how many values are in the set.
func (f Found) Count() (n int) {
	for _, word := range f {
		n += bits.OnesCount64(word)
	}
	return n
}

// Next returns the first value in the set from i up to end, or else end.
func (f Found) Next(i, end int) int {
	for i < end {
		if word := f[uint(i)/64] >> (uint(i) % 64); word != 0 {
			return min(i+bits.TrailingZeros64(word), end)
		}
		i = (i | 63) + 1
	}
	return end
}

// Find sets found to the values that occur in s.
func (set *Set) Find(s string, found *Found) {
	found.Reset(len(set.values))
	if set.automaton != nil {
		set.automaton.find(s, *found)
		return
	}
	for i, value := range set.values {
		if Index(s, value) >= 0 {
			found.Add(i)
		}
	}
}

// Ranges returns where values occur in s, in order, with overlapping occurrences
// joined. It stops at limit ranges.
func Ranges(values []string, s string, limit int) []text.Range {
	if len(values) == 1 && len(values[0]) <= vector.Block {
		return rangesOfOne(values[0], s, limit)
	}
	return build(values, keepsAll).ranges(s, limit)
}

// rangesOfOne needs no automaton. The value must be short, since each of its overlapping occurrences is compared whole.
func rangesOfOne(value, s string, limit int) []text.Range {
	var ranges []text.Range
	for from := 0; len(ranges) <= limit; from++ {
		skipped := Index(s[from:], value)
		if skipped < 0 {
			return ranges
		}
		from += skipped
		ranges = text.AppendRange(ranges, text.Range{Start: from, End: from + len(value)})
	}
	return ranges[:limit]
}
