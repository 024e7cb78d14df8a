package pattern

import (
	"math"
	"slices"
	"sync"
)

// A Stream reads a text as it arrives, and knows from where a match could still
// form. It follows the regular superset, one thread for each instruction, so it costs linear time.
type Stream struct {
	machine *machine
	state   *streamState
	// starts are the offsets at which the state's threads began, in order.
	starts []int
}

// machines are a pattern's two, each built on first use.
type machines struct{ inText, inJSON func() *machine }

func newMachines(root *node) machines {
	return machines{
		inText: sync.OnceValue(func() *machine { return newMachine(root, false) }),
		inJSON: sync.OnceValue(func() *machine { return newMachine(root, true) }),
	}
}

// Union returns a pattern whose streams are under way, or may have matched, wherever one of the patterns' are. It is for streams alone.
func Union(patterns []*Pattern) *Pattern {
	var roots []*node
	for _, p := range patterns {
		roots = append(roots, p.root)
	}
	return &Pattern{machines: newMachines(wrap(opAlternate, roots...))}
}

// Stream begins a text. With inJSON it also accepts what would match if the text
// began or ended at any quote, as each string of a JSON reply does.
func (p *Pattern) Stream(inJSON bool) *Stream { return p.StreamAfter(Edge, inJSON) }

// StreamAfter takes up a text after a character, at which no match was under way.
func (p *Pattern) StreamAfter(last rune, inJSON bool) *Stream {
	build := p.machines.inText
	if inJSON {
		build = p.machines.inJSON
	}
	m := build()
	return &Stream{machine: m, state: m.idleAfter(last)}
}

// Clone returns a stream that goes on separately from the same state.
func (s *Stream) Clone() *Stream { return &Stream{s.machine, s.state, slices.Clone(s.starts)} }

// Undecided returns the earliest offset from which a match could still form, or math.MaxInt.
func (s *Stream) Undecided() int {
	if len(s.starts) == 0 {
		return math.MaxInt
	}
	return s.starts[0]
}

// UndecidedBefore is what Undecided would be, at worst, after any one of the characters.
// A match that ends just before it counts as undecided.
func (s *Stream) UndecidedBefore(next []rune, offset int) int {
	s.starts = slices.Grow(s.starts, 1)
	starts := s.starts[:len(s.starts)+1]
	starts[len(s.starts)] = offset
	earliest := math.MaxInt
	for _, r := range next {
		move := s.machine.move(s.state, r)
		if move.matched != noStart {
			earliest = min(earliest, starts[move.matched])
		}
		if len(move.kept) > 0 {
			earliest = min(earliest, starts[move.kept[0]])
		}
		if earliest == starts[0] {
			break
		}
	}
	return earliest
}

// Distinct keeps one of each sort of character that a stream of the pattern can tell apart, in each list.
func (p *Pattern) Distinct(lists [][]rune) [][]rune {
	alphabet := p.machines.inText().alphabet
	distinct := make([][]rune, len(lists))
	for i, list := range lists {
		for _, r := range list {
			if !slices.ContainsFunc(distinct[i], func(kept rune) bool { return alphabet.classOf(kept) == alphabet.classOf(r) }) {
				distinct[i] = append(distinct[i], r)
			}
		}
	}
	return distinct
}

// CanStart reports whether a match might begin with the character, were it next.
func (s *Stream) CanStart(r rune) bool { return s.machine.canStart(s.state.last, r) }

// Read steps over a text from an offset on. It returns the offset of the last character
// before which a match may have ended, or -1.
func (s *Stream) Read(whole string, from int) (lastEnd int) {
	lastEnd = -1
	for at, r := range whole[from:] {
		if s.take(s.machine.move(s.state, r), from+at) != math.MaxInt {
			lastEnd = from + at
		}
	}
	return lastEnd
}

// Step reads the character at the given offset. It returns the earliest start of
// a possible match that ended just before it, or math.MaxInt.
func (s *Stream) Step(r rune, offset int) (matched int) {
	return s.take(s.machine.move(s.state, r), offset)
}

func (s *Stream) take(move *streamMove, offset int) (matched int) {
	s.starts = append(s.starts, offset)
	matched = math.MaxInt
	if move.matched != noStart {
		matched = s.starts[move.matched]
	}
	for i, kept := range move.kept {
		s.starts[i] = s.starts[kept]
	}
	s.state, s.starts = move.to, s.starts[:len(move.kept)]
	return matched
}

// EachSettled is Each for the start of a text that is still growing. It yields the
// matches that begin from one offset up to another, which must be at or before
// [Stream.Undecided], and returns where the next search should begin.
func (p *Pattern) EachSettled(s string, from, until int, yield func(Match) bool) (next int, err error) {
	next = max(from, until)
	err = p.search(s, from, until, func(m Match) bool {
		next = max(next, m.Whole.End)
		return yield(m)
	})
	return next, err
}

// MatchesNothing reports whether a match can be empty.
func (p *Pattern) MatchesNothing() bool {
	least, _ := p.root.width()
	return least == 0
}
