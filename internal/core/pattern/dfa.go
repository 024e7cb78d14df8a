package pattern

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/vector"
)

// maxDFABytes caps a DFA's cache. A full cache is emptied and the walk goes on,
// so its size changes speed and never the answer.
const maxDFABytes = 4 << 20

// mapEntryBytes is roughly what an entry costs a map, beside its key and value.
const mapEntryBytes = 64

// A state is the offset of its row in the table, or one of these.
const (
	stateUnknown = iota
	stateMatched
	stateDead
	firstState
)

// A dfa builds the states that a text leads to, as it leads to them. It is not
// safe for concurrent use.
type dfa struct {
	program  *program
	alphabet *alphabet
	// busy is the first state in which a match is under way. Those before it are the idle
	// states, one for each kind of character that can have come last.
	busy uint32
	// canStart, if set, has the bytes that a match after offset 0 can begin with, which are rare enough to look for.
	canStart *[256]bool
	// skipper takes the place of canStart where there are vector kernels, once enough text has been walked to repay planSkipper.
	skipper     *skipper
	planSkipper func() *skipper
	walked      int
	// machine helps a guide, once enough of the starts in its windows have been misses.
	machine  func() *machine
	misses   int
	backward *dfa
	pages    [0x10000 >> 6]*[64]uint32 // the classes of non-ASCII runes met so far

	table []uint32
	keys  []string // for each row: the kind of the last character, then the live instructions
	rows  map[string]uint32
	bytes int
	// starts holds the threads that begin with a character, which every state shares.
	starts map[startKey][]int32

	visited    []uint32
	visit      uint32
	todo, live []int32
	key        []byte
}

type startKey struct {
	before kind
	class  uint32
}

func newDFA(p *program, a *alphabet) *dfa {
	d := &dfa{program: p, alphabet: a, visited: make([]uint32, len(p.code))}
	d.reset()
	return d
}

func (d *dfa) reset() {
	d.table = append(d.table[:0], make([]uint32, firstState)...)
	d.keys = d.keys[:0]
	d.bytes = 0
	d.rows = map[string]uint32{}
	d.starts = map[startKey][]int32{}
	for k := range kinds {
		d.add(string(rune(k)))
	}
	d.busy = uint32(len(d.table))
}

func (d *dfa) add(key string) uint32 {
	row := uint32(len(d.table))
	d.table = append(d.table, make([]uint32, len(d.alphabet.samples))...)
	d.keys = append(d.keys, key)
	d.rows[key] = row
	d.bytes += 4*len(d.alphabet.samples) + len(key) + mapEntryBytes
	return row
}

// seek looks for a match that begins at from or later. If there is one, the first begins in the range that it returns.
func (d *dfa) seek(s string, from int) (window text.Range, found bool) {
	body, finalNewline := strings.CutSuffix(s, "\n")
	if from > len(body) {
		return text.Range{Start: from, End: from + 1}, true
	}
	state, window := d.walk(d.idleAt(s, from), body, from)
	if vector.Enabled() && d.planSkipper != nil {
		d.countWalked(window.End - from)
	}
	if finalNewline && state >= firstState {
		state, window.End = d.step(state, classFinalNewline), len(s)+1
	}
	if state >= firstState {
		state, window.End = d.step(state, classEnd), len(s)+1
	}
	return window, state == stateMatched
}

// planAfterBytes takes about as long to walk as a skipper takes to plan.
const planAfterBytes = 64 << 10

func (d *dfa) countWalked(bytes int) {
	d.walked += bytes
	if d.walked >= planAfterBytes {
		d.skipper, d.planSkipper = d.planSkipper(), nil
	}
}

// idleAt returns the state at an offset where no match is under way.
func (d *dfa) idleAt(s string, i int) uint32 {
	if i == 0 {
		return firstState
	}
	var class uint32
	if c := s[i-1]; c < utf8.RuneSelf {
		class = d.alphabet.ascii[c]
	} else {
		r, _ := utf8.DecodeLastRuneInString(s[:i])
		class = d.classOf(r)
	}
	return firstState + uint32(d.alphabet.kinds[class])*uint32(len(d.alphabet.samples))
}

// walk returns the state after s, stopping early once that is settled, and the
// range from the last offset where it was idle to where it stopped.
func (d *dfa) walk(state uint32, s string, i int) (uint32, text.Range) {
	// As locals these stay in registers.
	table, ascii := d.table, &d.alphabet.ascii
	busy := d.busy
	idle := i
	// Skipping is not tried before skipFrom, which falls further behind each time that it gains little.
	skipFrom, patience := max(i, 1), 0
	for i < len(s) {
		if state < busy && i >= skipFrom {
			start, until := d.skip(s, i)
			patience = min(2*patience+1, maxPatience)
			if start-i > minWorthSkipping {
				patience = 0
			}
			i, state, skipFrom = start, d.idleAt(s, start), max(until, start+patience)
			if i == len(s) {
				return state, text.Range{Start: i, End: i}
			}
		}
		if state < busy {
			idle = i
		}
		var class uint32
		if c := s[i]; c < utf8.RuneSelf {
			class = ascii[c]
			i++
		} else {
			r, size := utf8.DecodeRuneInString(s[i:])
			class = d.classOf(r)
			i += size
		}
		next := table[state+class]
		if next < firstState {
			next = d.step(state, class)
			if next < firstState {
				return next, text.Range{Start: idle, End: i}
			}
			table = d.table
		}
		state = next
	}
	return state, text.Range{Start: idle, End: i}
}

const (
	minWorthSkipping = 8
	maxPatience      = 256
)

// skip returns the first offset from i on at which a match could begin, and how far to walk before asking again.
func (d *dfa) skip(s string, i int) (start, until int) {
	switch {
	case vector.Enabled() && d.skipper != nil:
		return d.skipper.next(s, i)
	case d.canStart != nil:
		start = skipTo(d.canStart, s, i)
		return start, start + 1
	}
	return i, math.MaxInt
}

// skipTo returns the offset of the first wanted byte from i on. It is several times
// as fast as walk, in which each lookup needs the result of the one before.
func skipTo(wanted *[256]bool, s string, i int) int {
	for ; i+4 <= len(s); i += 4 {
		if w := s[i : i+4]; wanted[w[0]] || wanted[w[1]] || wanted[w[2]] || wanted[w[3]] {
			break
		}
	}
	for i < len(s) && !wanted[s[i]] {
		i++
	}
	return i
}

// classOf looks a rune up in the alphabet, and remembers the answer in a page of 64 runes.
func (d *dfa) classOf(r rune) uint32 {
	if uint(r>>6) >= uint(len(d.pages)) {
		return d.alphabet.classOf(r)
	}
	page := d.pages[r>>6]
	if page == nil {
		page = new([64]uint32)
		d.pages[r>>6] = page
	}
	if page[r&63] == 0 {
		page[r&63] = d.alphabet.classOf(r)
	}
	return page[r&63]
}

// step returns the state after one more character, building it if it is new.
func (d *dfa) step(state, class uint32) uint32 {
	if next := d.table[state+class]; next != stateUnknown {
		return next
	}
	key := d.keys[(state-firstState)/uint32(len(d.alphabet.samples))]
	if d.bytes > maxDFABytes {
		d.reset()
		state = d.add(key)
	}
	next := d.successor(key, class)
	d.table[state+class] = next
	return next
}

// successor works out the state that follows the one with this key. A match may also begin at any character.
func (d *dfa) successor(key string, class uint32) uint32 {
	before := kind(key[0])
	started, known := d.starts[startKey{before, class}]
	if !known {
		d.todo = append(d.todo[:0], d.program.start)
		d.live = d.live[:0]
		if d.advance(before, class) {
			return stateMatched
		}
		started = slices.Clone(d.live)
		d.starts[startKey{before, class}] = started
		d.bytes += 4*len(started) + mapEntryBytes
	}
	d.todo = d.todo[:0]
	d.live = append(d.live[:0], started...)
	// Each instruction takes four bytes of the key, the lowest first. No program needs the fourth.
	for i := 1; i < len(key); i += 4 {
		d.todo = append(d.todo, int32(key[i])|int32(key[i+1])<<8|int32(key[i+2])<<16)
	}
	if d.advance(before, class) {
		return stateMatched
	}
	if class == classEnd || len(d.live) == 0 && d.program.anchored {
		return stateDead
	}
	slices.Sort(d.live)
	d.key = append(d.key[:0], byte(d.alphabet.kinds[class]))
	for _, pc := range slices.Compact(d.live) {
		d.key = binary.LittleEndian.AppendUint32(d.key, uint32(pc))
	}
	if row, ok := d.rows[string(d.key)]; ok {
		return row
	}
	return d.add(string(d.key))
}

// advance moves the threads in todo over one character, and adds those that
// survive to live. It reports whether one matched before that character.
func (d *dfa) advance(before kind, class uint32) (matched bool) {
	d.visit++
	if d.visit == 0 {
		clear(d.visited)
		d.visit++
	}
	for len(d.todo) > 0 {
		pc := d.todo[len(d.todo)-1]
		d.todo = d.todo[:len(d.todo)-1]
		if d.visited[pc] == d.visit {
			continue
		}
		d.visited[pc] = d.visit
		switch in := &d.program.code[pc]; in.op {
		case iChar:
			if d.alphabet.within(class, in.set) {
				d.live = append(d.live, in.next)
			}
		case iSplit:
			d.todo = append(d.todo, in.alt, in.next)
		case iAssert:
			if in.assertion.holds(before, d.alphabet.kinds[class]) {
				d.todo = append(d.todo, in.next)
			}
		default:
			return true
		}
	}
	return false
}
