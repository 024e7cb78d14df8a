package search

import (
	"math"
	"slices"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/reading"
)

// maxBehind is how many characters a group's patterns may lag behind their union.
const maxBehind = 32

// A scannerGroup follows some patterns as one. Each is followed by itself only around a place where a match may have ended.
type scannerGroup struct {
	union    *Pattern
	stream   *pattern.Stream
	scanners []patternScanner
	// behind are the characters that the scanners have yet to read, and last is the one before those.
	behind []reading.Char
	last   rune
	// doubt is where the earliest of the scanners' doubts begins, or math.MaxInt.
	doubt int
}

func newScannerGroup(union *Pattern, patterns []*Pattern) scannerGroup {
	g := scannerGroup{union: union, stream: union.Compiled.Stream(true), last: pattern.Edge, doubt: math.MaxInt}
	for _, p := range patterns {
		g.scanners = append(g.scanners, patternScanner{Pattern: p})
	}
	return g
}

func (g scannerGroup) clone() scannerGroup {
	g.stream = g.stream.Clone()
	g.behind = slices.Clone(g.behind)
	g.scanners = slices.Clone(g.scanners)
	for i, k := range g.scanners {
		if k.stream != nil {
			g.scanners[i].stream = k.stream.Clone()
		}
	}
	return g
}

// step is [patternScanner.step] for all of the patterns.
func (g *scannerGroup) step(c reading.Char, recent *recent) int {
	undecided := g.stream.Undecided()
	isQuiet := g.stream.Step(c.Rune, c.Start) == math.MaxInt && g.doubt == math.MaxInt
	if !isQuiet || len(g.behind) == maxBehind {
		g.dropBefore(undecided)
	}
	if isQuiet && len(g.behind) < maxBehind {
		g.behind = append(g.behind, c)
		return math.MaxInt
	}
	g.catchUp()
	suspected := math.MaxInt
	g.doubt = math.MaxInt
	for i := range g.scanners {
		k := &g.scanners[i]
		suspected = min(suspected, k.step(c, recent))
		if k.doubting {
			g.doubt = min(g.doubt, k.doubt.Start)
		}
	}
	return suspected
}

// dropBefore spares the scanners what comes before an offset. No match that began there is still under way.
func (g *scannerGroup) dropBefore(offset int) {
	dead := 0
	for dead < len(g.behind) && g.behind[dead].Start < offset {
		dead++
	}
	if dead == 0 {
		return
	}
	g.last = g.behind[dead-1].Rune
	g.behind = slices.Delete(g.behind, 0, dead)
	for i := range g.scanners {
		g.scanners[i].stream = nil
	}
}

// catchUp takes the scanners over characters at which the union has shown that no match ends.
func (g *scannerGroup) catchUp() {
	for i := range g.scanners {
		k := &g.scanners[i]
		if k.stream == nil {
			k.stream = k.Compiled.StreamAfter(g.last, true)
		}
		for _, c := range g.behind {
			k.stream.Step(c.Rune, c.Start)
		}
	}
	g.behind = g.behind[:0]
}

func (g *scannerGroup) undecided(waiting reading.Waiting) int {
	return min(g.union.undecided(g.stream, waiting), g.doubt)
}
