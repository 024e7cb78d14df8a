package vector

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// SieveWidth is how many bytes in a row a [Sieve] looks at.
const SieveWidth = 4

// SieveBuckets is how many windows a [Sieve] keeps apart.
const SieveBuckets = 8

// A Sieve passes over text until it meets certain bytes in a row, as Hyperscan's Teddy does. For each
// of its places, it has a bit for each bucket that accepts a low nibble, and likewise a high one.
type Sieve [SieveWidth][2][16]byte

// Accept has a bucket accept a window, and any mixture of that with its others.
func (v *Sieve) Accept(bucket int, w Window) {
	for i, place := range w {
		for half, nibbles := range [2]uint16{place.low, place.high} {
			for ; nibbles != 0; nibbles &= nibbles - 1 {
				v[i][half][bits.TrailingZeros16(nibbles)%16] |= 1 << bucket
			}
		}
	}
}

// Buckets returns those that accept the bytes which s starts with.
func (v *Sieve) Buckets(s string) byte {
	s = s[:SieveWidth]
	return v.accepting(0, s[0]) & v.accepting(1, s[1]) & v.accepting(2, s[2]) & v.accepting(3, s[3])
}

func (v *Sieve) accepting(place int, c byte) byte { return v[place][0][c%16] & v[place][1][c/16] }

// Next finds the first block, from an offset on, in which some bucket accepts a start. It returns the block's
// offset and a bit for each such start, or no bits once s lacks a block with the bytes after it. It needs [Enabled].
func (v *Sieve) Next(s string, from int) (block int, starts uint32) {
	return sift(s, from, (*[SieveWidth][2][16]byte)(v))
}

// A Window is the bytes that may stand at each of a sieve's places, and any others that mix their nibbles.
type Window [SieveWidth]struct{ low, high uint16 }

// WindowOf accepts the bytes that s starts with, and anything past its end.
func WindowOf(s string) (w Window) {
	for i := range min(len(s), SieveWidth) {
		w.Add(i, s[i])
	}
	return w.OpenFrom(len(s))
}

// Add has the window accept a byte at a place, unless that is past its end.
func (w *Window) Add(place int, c byte) {
	if place < SieveWidth {
		w[place].low |= 1 << (c % 16)
		w[place].high |= 1 << (c / 16)
	}
}

// OpenFrom returns the window with anything accepted from a place on.
func (w Window) OpenFrom(place int) Window {
	for ; place < SieveWidth; place++ {
		w[place].low, w[place].high = math.MaxUint16, math.MaxUint16
	}
	return w
}

func (w Window) union(other Window) Window {
	for i := range w {
		w[i].low |= other[i].low
		w[i].high |= other[i].high
	}
	return w
}

// Group shares windows out among buckets so that they let little through. It returns each one's
// bucket, and a guess at the share of a text's offsets that some bucket accepts.
func Group(windows []Window, buckets int) (bucketOf []int, stopRate float64) {
	order := make([]int, len(windows))
	rates := make([]float64, len(windows))
	for i, w := range windows {
		order[i], rates[i] = i, w.StopRate()
	}
	// The commonest choose first, and so get buckets to themselves.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rates[b], rates[a]) })

	bucketOf = make([]int, len(windows))
	merged := make([]Window, buckets)
	mergedRates := make([]float64, buckets)
	for _, i := range order {
		best, leastAdded := 0, math.Inf(1)
		for bucket := range merged {
			if added := merged[bucket].union(windows[i]).StopRate() - mergedRates[bucket]; added < leastAdded {
				best, leastAdded = bucket, added
			}
		}
		bucketOf[i] = best
		merged[best] = merged[best].union(windows[i])
		mergedRates[best] += leastAdded
		stopRate += leastAdded
	}
	return bucketOf, stopRate
}

// StopRate guesses the share of a text's offsets that the window accepts.
func (w Window) StopRate() float64 {
	product := int64(1)
	for _, place := range w {
		product *= int64(acceptedPerMille(place.low, place.high))
	}
	return float64(product) / 1e12
}

func acceptedPerMille(low, high uint16) (sum int) {
	for ; high != 0 && sum < 1000; high &= high - 1 {
		for rest := low; rest != 0; rest &= rest - 1 {
			sum += perMille(byte(bits.TrailingZeros16(high)*16 + bits.TrailingZeros16(rest)))
		}
	}
	return min(sum, 1000)
}

var letterPerMille = [26]int{62, 12, 26, 28, 92, 17, 16, 32, 58, 2, 6, 34, 21, 55, 56, 20, 2, 52, 53, 70, 23, 9, 13, 4, 14, 2}

// perMille is roughly how often a byte comes in text of the language that uses it most. It affects only speed.
func perMille(c byte) int {
	switch {
	case 'a' <= c && c <= 'z':
		return letterPerMille[c-'a']
	case c == ' ':
		return 140
	case c == '.' || c == ',' || c == '0' || c == '1':
		return 10
	case c < ' ' && c != '\n':
		return 0
	case c < 0x80:
		return 4
	case c == 0xd0 || c == 0xd1 || c == 0xe3:
		return 200 // Cyrillic and kana
	case 0x81 <= c && c <= 0x83:
		return 60 // the middle of kana
	case c < 0xc0 || 0xe4 <= c && c <= 0xe9:
		return 15
	}
	return 4
}
