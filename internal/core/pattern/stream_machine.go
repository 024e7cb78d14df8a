package pattern

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
)

// maxMachineBytes caps a machine's states. Past it they are forgotten, which changes speed and never the answer.
const maxMachineBytes = 2 << 20

// A machine remembers where each sort of character takes a stream's threads. All streams of a pattern
// share it, and only a move that none has made before takes a lock.
type machine struct {
	program  *program
	alphabet *alphabet
	inJSON   bool
	// ascii has the alphabet's classes, and one more for a quote, which in JSON can end a text.
	ascii   [utf8.RuneSelf]uint32
	classes uint32
	// idle has the state with no threads after each kind of character, once it has been asked for.
	idle          [kinds + 1]atomic.Pointer[streamState]
	hasOverflowed atomic.Bool

	mu     sync.Mutex
	states map[string]*streamState
	bytes  int
	// These are reused in working out a move.
	visited []uint32
	visit   uint32
	todo    []int32
}

// A streamState is a stream's threads, without the offsets at which they began.
type streamState struct {
	// threads are in the order of their starts.
	threads []streamThread
	starts  int32 // how many different ones they have
	last    rune  // one of the characters that can have come last, or Edge
	key     string
	moves   []atomic.Pointer[streamMove] // by class
}

// Edge stands for the character before a text.
const Edge rune = -1

// A streamThread has its start as an index among those of its state.
type streamThread struct{ pc, start int32 }

// A streamMove names starts by their indexes before the move. The one after the last is the character's own offset.
type streamMove struct {
	to *streamState
	// kept are those that still have a thread, in order.
	kept []int32
	// matched is the earliest start of a possible match that ended just before the character, or noStart.
	matched int32
}

const noStart = -1

func newMachine(root *node, inJSON bool) *machine {
	p := compile(root, forStream)
	a := newAlphabet(p)
	m := &machine{program: p, alphabet: a, inJSON: inJSON, ascii: a.ascii, states: map[string]*streamState{}, visited: make([]uint32, len(p.code))}
	m.ascii['"'] = uint32(len(a.samples))
	m.classes = m.ascii['"'] + 1
	return m
}

func (m *machine) classOf(r rune) uint32 {
	if uint32(r) < utf8.RuneSelf {
		return m.ascii[r]
	}
	return m.alphabet.classOf(r)
}

// idleAfter returns the state in which no match is under way.
func (m *machine) idleAfter(last rune) *streamState {
	idle := &m.idle[m.kindOf(last)]
	if known := idle.Load(); known != nil {
		return known
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	state := m.intern(&streamState{last: last})
	idle.Store(state)
	return state
}

func (m *machine) kindOf(last rune) kind {
	if last == Edge {
		return kindEdge
	}
	if m.inJSON && last == '"' {
		return kinds // as no other character is
	}
	return m.alphabet.kinds[m.alphabet.classOf(last)]
}

func (m *machine) move(from *streamState, r rune) *streamMove {
	if known := from.moves[m.classOf(r)].Load(); known != nil {
		return known
	}
	return m.learn(from, r)
}

func (m *machine) learn(from *streamState, r rune) *streamMove {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bytes > maxMachineBytes {
		m.forget()
	}
	move := m.workOut(from, r)
	move.to = m.intern(move.to)
	// A state that has been forgotten gets no moves, or a stream that rests in it would keep later ones alive.
	if m.states[from.key] == from {
		from.moves[m.classOf(r)].Store(move)
		m.bytes += mapEntryBytes + 4*len(move.kept)
	}
	return move
}

func (m *machine) forget() {
	for _, state := range m.states {
		for class := range state.moves {
			state.moves[class].Store(nil)
		}
	}
	for i := range m.idle {
		m.idle[i].Store(nil)
	}
	m.states, m.bytes = map[string]*streamState{}, 0
	m.hasOverflowed.Store(true)
}

// intern returns the known state that is like a new one, or else keeps that.
func (m *machine) intern(state *streamState) *streamState {
	key := []byte{byte(m.kindOf(state.last))}
	for _, t := range state.threads {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(t.pc)), uint64(t.start))
	}
	if known := m.states[string(key)]; known != nil {
		return known
	}
	state.key, state.moves = string(key), make([]atomic.Pointer[streamMove], m.classes)
	m.states[state.key] = state
	m.bytes += 3*mapEntryBytes + len(key) + 8*(cap(state.threads)+len(state.moves))
	return state
}

// canStart reports whether a match might begin with a character that follows another.
func (m *machine) canStart(last, r rune) bool {
	// The table of first bytes leaves out what must be at the start of the text.
	return m.program.canStart[leadOf(r)] || last == Edge || m.inJSON && last == '"'
}

// workOut steps each thread over the character. Where two meet, the one that began first stays.
func (m *machine) workOut(from *streamState, r rune) *streamMove {
	threads := from.threads
	if m.canStart(from.last, r) {
		threads = append(slices.Clip(threads), streamThread{m.program.start, from.starts})
	}
	m.visit++
	if m.visit == 0 {
		clear(m.visited)
		m.visit++
	}
	to := &streamState{last: r}
	move := &streamMove{to: to, matched: noStart}
	var next []int32
	for _, t := range threads {
		var accepts bool
		next, accepts = m.advance(next[:0], t.pc, from.last, r)
		if accepts && move.matched == noStart {
			move.matched = t.start
		}
		if len(next) > 0 && (to.starts == 0 || move.kept[to.starts-1] != t.start) {
			move.kept = append(move.kept, t.start)
			to.starts++
		}
		for _, pc := range next {
			to.threads = append(to.threads, streamThread{pc, to.starts - 1})
		}
	}
	return move
}

func (m *machine) holds(a assertion, last, next rune) bool {
	before := kindEdge
	if last != Edge {
		before = kindOf(last)
	}
	return a.holds(before, kindOf(next)) || a.isAnchor() && m.inJSON && (last == '"' || next == '"')
}

// advance appends the instructions that one leads to past the character, and reports whether a match can end before it.
func (m *machine) advance(next []int32, from int32, last, r rune) (_ []int32, accepts bool) {
	m.todo = append(m.todo[:0], from)
	for len(m.todo) > 0 {
		pc := m.todo[len(m.todo)-1]
		m.todo = m.todo[:len(m.todo)-1]
		if m.visited[pc] == m.visit {
			continue
		}
		m.visited[pc] = m.visit
		switch in := &m.program.code[pc]; in.op {
		case iChar:
			if text.InRanges(in.set.ranges, r) {
				next = append(next, in.next)
			}
		case iSplit:
			m.todo = append(m.todo, in.alt, in.next)
		case iAssert:
			if m.holds(in.assertion, last, r) {
				m.todo = append(m.todo, in.next)
			}
		case iAccept:
			accepts = true
		default: // iDrop
		}
	}
	return next, accepts
}
