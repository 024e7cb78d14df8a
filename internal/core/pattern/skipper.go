package pattern

import (
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/vector"
)

// Planning a skipper looks at no more than this.
const (
	maxSplits          = 8
	maxWindows         = 256
	maxWindowSteps     = 20_000
	maxSpeltOutMembers = 8
)

// A skipper takes an idle DFA quickly to the next place where a match could begin. It splits the pattern into a head,
// which may be empty, and a tail that starts with rare bytes, as the @ of an address. A sieve looks for those.
type skipper struct {
	sieve vector.Sieve
	// inHead has the bytes that the head can match.
	inHead [256]bool
}

// newSkipper returns nil where nothing would be gained.
func newSkipper(root *node) *skipper {
	var best *skipper
	leastRate := 0.5
	sequence := root.sequence()
	for split := range min(len(sequence), maxSplits) {
		head, tail := wrap(opConcat, sequence[:split]...), wrap(opConcat, sequence[split:]...)
		windows := firstWindows(compile(tail, forDFA))
		if windows == nil || head.has(opBackref) {
			continue
		}
		bucketOf, rate := vector.Group(windows, vector.SieveBuckets)
		if split > 0 {
			rate *= 2 // going back over the head costs too
		}
		if rate >= leastRate {
			continue
		}
		best, leastRate = &skipper{inHead: bytesOf(head.chars())}, rate
		for i, bucket := range bucketOf {
			best.sieve.Accept(bucket, windows[i])
		}
	}
	return best
}

// sequence returns the pieces that n matches one after another.
func (n *node) sequence() []*node {
	if n.op != opConcat && n.op != opCapture {
		return []*node{n}
	}
	var pieces []*node
	for _, sub := range n.subs {
		pieces = append(pieces, sub.sequence()...)
	}
	return pieces
}

func bytesOf(set *charSet) (has [256]bool) {
	hasOthers := len(set.beyondASCII().ranges) > 0
	for c := range has {
		if c < utf8.RuneSelf {
			has[c] = set.asciiBit(byte(c)) == 1
		} else {
			has[c] = hasOthers
		}
	}
	return has
}

// next returns the first offset, from one on, at which a match could begin, and how far the DFA must then go before it asks again.
func (k *skipper) next(s string, from int) (start, until int) {
	stop, starts := k.sieve.Next(s, from)
	if starts != 0 {
		stop += bits.TrailingZeros32(starts)
		until = stop + 1
	} else {
		until = math.MaxInt // the sieve cannot read the last few bytes
	}
	start = stop
	for start > from && (k.inHead[s[start-1]] || !utf8.RuneStart(s[start])) {
		start--
	}
	return start, until
}

// firstWindows returns windows of which every match of a relaxed program starts with one, or nil if they are too many.
func firstWindows(p *program) []vector.Window {
	finder := windowFinder{program: p}
	finder.follow(p.start, vector.Window{}, 0)
	if finder.isSpent() {
		return nil
	}
	return finder.windows
}

type windowFinder struct {
	program *program
	windows []vector.Window
	steps   int
}

func (f *windowFinder) isSpent() bool { return f.steps > maxWindowSteps || len(f.windows) > maxWindows }

func (f *windowFinder) keep(w vector.Window) {
	if !slices.Contains(f.windows, w) {
		f.windows = append(f.windows, w)
	}
}

// follow keeps each way to fill the rest of a window from an instruction on.
func (f *windowFinder) follow(pc int32, w vector.Window, filled int) {
	if f.isSpent() {
		return
	}
	f.steps++
	if filled >= vector.SieveWidth {
		f.keep(w)
		return
	}
	takers, accepts := f.program.nextCharacters(pc)
	f.steps += len(takers)
	if accepts {
		f.keep(w.OpenFrom(filled))
		return
	}
	for _, in := range takers {
		f.followASCII(in, w, filled)
		f.followOthers(in, w, filled)
	}
}

func (f *windowFinder) followASCII(in *instruction, w vector.Window, filled int) {
	if in.set.ascii == [2]uint64{} {
		return
	}
	for c := range byte(utf8.RuneSelf) {
		if in.set.asciiBit(c) == 1 {
			w.Add(filled, c)
		}
	}
	f.follow(in.next, w, filled+1)
}

// followOthers spells out a few characters beyond ASCII, such as the long s of (?i)s. Of more, it knows only that they are not ASCII.
func (f *windowFinder) followOthers(in *instruction, w vector.Window, filled int) {
	others := in.set.beyondASCII()
	members := others.members(maxSpeltOutMembers)
	isTooMany := members == nil && len(others.ranges) > 0
	// That rune also stands for any byte that is not UTF-8.
	if isTooMany || slices.Contains(members, utf8.RuneError) {
		for c := utf8.RuneSelf; c <= math.MaxUint8; c++ {
			w.Add(filled, byte(c))
		}
		f.keep(w.OpenFrom(filled + 1))
		return
	}
	for _, r := range members {
		spelt, encoded := w, string(r)
		for i := range len(encoded) {
			spelt.Add(filled+i, encoded[i])
		}
		f.follow(in.next, spelt, filled+len(encoded))
	}
}

// nextCharacters returns the instructions that could take the next character, whatever
// is asserted on the way, and whether a match could end first.
func (p *program) nextCharacters(from int32) (takers []*instruction, accepts bool) {
	visited := map[int32]bool{}
	for todo := []int32{from}; len(todo) > 0; {
		pc := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if visited[pc] {
			continue
		}
		visited[pc] = true
		switch in := &p.code[pc]; in.op {
		case iChar:
			takers = append(takers, in)
		case iSplit:
			todo = append(todo, in.alt, in.next)
		case iAssert:
			todo = append(todo, in.next)
		case iAccept:
			accepts = true
		default: // iDrop
		}
	}
	return takers, accepts
}
