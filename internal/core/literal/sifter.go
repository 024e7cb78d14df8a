package literal

import (
	"math"
	"math/bits"
	"strings"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/vector"
)

// A sifter finds values by a few rare bytes of each. Only where a sieve sees such bytes is a value compared.
type sifter struct {
	values []string
	// singles are the values of one byte, which would let too much through a sieve.
	singles []int
	sieves  []sieve
}

type sieve struct {
	nibbles vector.Sieve
	buckets [vector.SieveBuckets][]member
}

// A member is a value in a bucket, which accepts its bytes from an offset on.
type member struct{ value, offset int }

const (
	// Each sieve is a pass over the text. Past maxSieves, the automaton's one pass is quicker.
	maxSieves      = 5
	valuesPerSieve = 48
	// maxStopRate is the most of a text's offsets at which a sifter may be expected to stop.
	maxStopRate = 0.02
)

// newSifter returns nil for values that are too many, or too like ordinary text.
func newSifter(values []string) *sifter {
	if len(values) > maxSieves*valuesPerSieve {
		return nil
	}
	f := &sifter{values: values}
	var members []member
	var windows []vector.Window
	for i, value := range values {
		if len(value) == 1 {
			f.singles = append(f.singles, i)
			continue
		}
		offset := rarestOffset(value)
		members = append(members, member{i, offset})
		windows = append(windows, vector.WindowOf(value[offset:]))
	}
	f.sieves = make([]sieve, (len(members)+valuesPerSieve-1)/valuesPerSieve)
	bucketOf, stopRate := vector.Group(windows, len(f.sieves)*vector.SieveBuckets)
	if stopRate > maxStopRate {
		return nil
	}
	for i, bucket := range bucketOf {
		v, own := &f.sieves[bucket/vector.SieveBuckets], bucket%vector.SieveBuckets
		v.buckets[own] = append(v.buckets[own], members[i])
		v.nibbles.Accept(own, windows[i])
	}
	return f
}

func rarestOffset(value string) (rarest int) {
	least := math.Inf(1)
	for offset := 0; offset+vector.SieveWidth <= len(value); offset++ {
		if rate := vector.WindowOf(value[offset:]).StopRate(); rate < least {
			rarest, least = offset, rate
		}
	}
	return rarest
}

// find adds the values that occur in s. It gives up, and reports false, on a text so full of
// near misses that the automaton is quicker.
func (f *sifter) find(s string, found Found) bool {
	for _, i := range f.singles {
		if strings.IndexByte(s, f.values[i][0]) >= 0 {
			found.Add(i)
		}
	}
	effortLeft := 2*len(s) + 1024
	for i := range f.sieves {
		v := &f.sieves[i]
		block, starts := v.nibbles.Next(s, 0)
		for starts != 0 {
			for ; starts != 0; starts &= starts - 1 {
				at := block + bits.TrailingZeros32(starts)
				effortLeft -= f.compare(v, v.nibbles.Buckets(s[at:]), s, at, found)
			}
			if effortLeft < 0 {
				return false
			}
			block, starts = v.nibbles.Next(s, block+vector.Block)
		}
		f.findInTail(v, s, block, found)
	}
	return true
}

// findInTail does the starts that are too near the end for the kernel, in a padded copy.
func (f *sifter) findInTail(v *sieve, s string, from int, found Found) {
	var padded [2*vector.Block + vector.SieveWidth]byte
	size := copy(padded[:], s[from:])
	tail := text.View(padded[:])
	for block := 0; block < size; block += vector.Block {
		var starts uint32
		block, starts = v.nibbles.Next(tail, block)
		for ; starts != 0; starts &= starts - 1 {
			at := block + bits.TrailingZeros32(starts)
			f.compare(v, v.nibbles.Buckets(tail[at:]), s, from+at, found)
		}
	}
}

// compare tries the members of some buckets at an offset, and returns roughly how many bytes the automaton would have read in that time.
func (f *sifter) compare(v *sieve, buckets byte, s string, at int, found Found) (effort int) {
	for ; buckets != 0; buckets &= buckets - 1 {
		effort += 8
		for _, m := range v.buckets[bits.TrailingZeros8(buckets)] {
			value, start := f.values[m.value], at-m.offset
			effort += 2 + len(value)/vector.Block
			if start >= 0 && start < len(s) && s[start] == value[0] && strings.HasPrefix(s[start:], value) {
				found.Add(m.value)
			}
		}
	}
	return effort
}
