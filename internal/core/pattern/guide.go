package pattern

import (
	"math"
	"unicode/utf8"
)

const (
	// narrowAfterMisses take about as long to try as a machine takes to build.
	narrowAfterMisses = 4 << 10
	// In a window of up to narrowWindow bytes, it is as quick to try each start.
	narrowWindow = 16
)

// A guide takes the backtracker of a regular pattern past the starts that would fail, ten times as fast.
type guide struct {
	dfa *dfa // nil where there is no guide
	// until ends the window that the DFA last found a match in. isNarrowed is set once its start has been moved up.
	until      int
	isNarrowed bool
	starts     []int
}

// next returns the first offset from pos on at which a match could begin, or math.MaxInt.
func (g *guide) next(s string, pos int) int {
	if pos >= g.until {
		window, found := g.dfa.seek(s, pos)
		if !found {
			return math.MaxInt
		}
		g.until, g.isNarrowed = window.End, false
		return window.Start
	}
	if g.isNarrowed || g.until-pos <= narrowWindow {
		return pos
	}
	if g.dfa.misses < narrowAfterMisses {
		g.dfa.misses++
		return pos
	}
	g.isNarrowed = true
	return g.narrow(s, pos)
}

// narrow is for a window that begins long before its match, as in a long row of digits. The DFA
// cannot tell where its threads began, but a stream can.
func (g *guide) narrow(s string, pos int) int {
	m := g.dfa.machine()
	if m.hasOverflowed.Load() {
		return pos // most of its moves would have to be worked out
	}
	last, _ := utf8.DecodeLastRuneInString(s[:pos])
	stream := Stream{machine: m, state: m.idleAfter(last), starts: g.starts[:0]}
	earliest := len(s)
	for at, r := range s[pos:] {
		matched := stream.Step(r, pos+at)
		if matched != math.MaxInt || m.hasOverflowed.Load() {
			earliest = min(matched, pos+at)
			break
		}
	}
	g.starts = stream.starts
	return min(earliest, stream.Undecided())
}
