package shown

import (
	"maps"
	"math"
	"slices"
)

const (
	maxBars = 25
	// A histogram counts in steps of a power of ten, and takes the next once it has this many.
	maxFineBins = 2000
	finestPower = -9
	// maxBin keeps a bin's number exact.
	maxBin = 1e12
)

// A histogram counts scores whose range is not known beforehand. Its spread does not depend on their order.
type histogram struct {
	// bins counts the scores by how many steps of 10^power they are from 0, rounded down.
	bins  map[int64]int
	power int
}

func newHistogram() *histogram { return &histogram{bins: map[int64]int{}, power: finestPower} }

func (h *histogram) add(score float64) {
	if math.IsNaN(score) || math.IsInf(score, 0) {
		return
	}
	for math.Abs(score)/math.Pow10(h.power) > maxBin || len(h.bins) > maxFineBins {
		h.coarsen()
	}
	// A score such as 0.3 is a hair below its decimal, and must not fall in the bin before.
	steps := score / math.Pow10(h.power)
	hair := float64(math.Abs(steps) * 1e-14)
	h.bins[int64(math.Floor(steps+hair))]++
}

func (h *histogram) coarsen() {
	h.bins = merged(h.bins, 10)
	h.power++
}

func merged(bins map[int64]int, width int64) map[int64]int {
	wider := map[int64]int{}
	for bin, count := range bins {
		wider[floorDivide(bin, width)] += count
	}
	return wider
}

func floorDivide(a, b int64) int64 {
	if a < 0 {
		return (a - b + 1) / b
	}
	return a / b
}

// spread has the narrowest bars of 1, 2 or 5 times a power of ten that are few enough.
// It keeps them as wide as the scores' last digit, so that marks from 1 to 5 have five.
func (h *histogram) spread(check string) Spread {
	coarse := *h
	for coarse.power < 0 && coarse.areAllTens() {
		coarse.coarsen()
	}
	for ; ; coarse.coarsen() {
		bins := slices.Sorted(maps.Keys(coarse.bins))
		for _, width := range []int64{1, 2, 5} {
			first, last := floorDivide(bins[0], width), floorDivide(bins[len(bins)-1], width)
			if last-first >= maxBars {
				continue
			}
			counts := make([]int, last-first+1)
			for bin, count := range merged(coarse.bins, width) {
				counts[bin-first] = count
			}
			return Spread{Check: check, From: coarse.scoreAt(first * width), Step: coarse.scoreAt(width), Counts: counts}
		}
	}
}

func (h *histogram) areAllTens() bool {
	for bin := range h.bins {
		if bin%10 != 0 {
			return false
		}
	}
	return true
}

// scoreAt divides where it can, which gives 0.3 rather than 0.30000000000000004.
func (h *histogram) scoreAt(bin int64) float64 {
	if h.power < 0 {
		return float64(bin) / math.Pow10(-h.power)
	}
	return float64(bin) * math.Pow10(h.power)
}
