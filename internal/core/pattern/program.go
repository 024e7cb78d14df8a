package pattern

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

type opcode uint8

const (
	iAccept    opcode = iota // the end of the pattern, or of a look-around or atomic body
	iChar                    // one character of set
	iRun                     // as many characters of set as will do, up to arg
	iSplit                   // next, or failing that alt
	iAssert                  // go on only if the assertion holds here
	iSave                    // record the position in capture slot arg
	iForget                  // clear capture slot arg
	iEnter                   // begin an optional round of a repeat that can match nothing
	iLeave                   // end it: go to alt if it did match nothing
	iLook                    // test the body at alt
	iAtomic                  // run the body at alt, and keep only its first result
	iBackref                 // the text of the group in capture slot arg, again
	iDrop                    // the end of a thread that only kept a stream waiting
	iCondition               // next if group arg has matched, or else alt
)

type instruction struct {
	op        opcode
	assertion assertion
	next, alt int32
	arg       int32
	memo      int32 // the first of its slots in the memo, or noMemo
	set       *charSet
	node      *node
	// first has each ASCII character before which the code from here on could succeed.
	first asciiBits
}

const noMemo = -1

type program struct {
	code      []instruction
	start     int32
	memoSlots int
	anchored  bool      // a match can begin only where the text does
	canStart  [256]bool // the bytes at which a match can begin
}

// A purpose is what a program is compiled for.
type purpose uint8

const (
	forBacktracker purpose = iota
	// forDFA uses only what is regular, accepting more where that is needed.
	forDFA
	// forStream also keeps a thread alive for as long as the backtracker could read on.
	forStream
)

type compiler struct {
	*program
	relaxed      bool // the program is a regular superset of the pattern
	streams      bool
	readsGroups  bool  // the pattern has a back-reference or a condition
	remembers    bool  // choices get slots in the memo
	emptyRepeats int32 // how many repeats that can match nothing enclose this point
}

func compile(root *node, purpose purpose) *program {
	relaxed := purpose != forBacktracker
	c := compiler{program: &program{}, relaxed: relaxed, streams: purpose == forStream, readsGroups: root.has(opBackref, opCondition)}
	// Where groups are read, success depends on more than the instruction and position.
	c.remembers = !relaxed && !c.readsGroups
	c.start = c.node(root, c.emit(instruction{op: iAccept}))
	c.findStarts()
	if purpose == forBacktracker {
		c.findFirsts()
	}
	return c.program
}

func (c *compiler) emit(in instruction) int32 {
	in.memo = noMemo
	if c.remembers && (in.op == iSplit || in.op == iRun) {
		in.memo = int32(c.memoSlots)
		// Each count of empty rounds around a choice is a state of its own.
		c.memoSlots += int(c.emptyRepeats) + 1
	}
	c.code = append(c.code, in)
	return int32(len(c.code) - 1)
}

// node compiles n to continue at next, and returns where it begins.
func (c *compiler) node(n *node, next int32) int32 {
	switch n.op {
	case opSet:
		return c.emit(instruction{op: iChar, set: n.set, next: next})
	case opAssert:
		if c.streams && n.assertion == atEndOrFinalNewline {
			// Whether a line break is the last character shows only after it.
			next = c.emit(instruction{op: iAssert, assertion: atLineEnd, next: next})
			return c.waitFor(&node{op: opSet, set: newSet('\n', '\n')}, next)
		}
		return c.emit(instruction{op: iAssert, assertion: n.assertion, next: next})
	case opConcat:
		for _, sub := range slices.Backward(n.subs) {
			next = c.node(sub, next)
		}
		return next
	case opAlternate:
		return c.alternatives(n.subs, next)
	case opRepeat:
		return c.repeat(n, next)
	}
	if c.relaxed {
		return c.superset(n, next)
	}
	slot := int32(2 * n.group)
	switch n.op {
	case opCapture:
		if n.group > 1 && !c.readsGroups {
			return c.node(n.subs[0], next)
		}
		body := c.node(n.subs[0], c.emit(instruction{op: iSave, arg: slot + 1, next: next}))
		return c.emit(instruction{op: iSave, arg: slot, next: body})
	case opForget:
		return c.emit(instruction{op: iForget, arg: slot + 1, next: next})
	case opLook:
		least, most := n.subs[0].width()
		look := &node{behind: n.behind, negated: n.negated, min: least, max: most}
		return c.emit(instruction{op: iLook, node: look, alt: c.body(n.subs[0]), next: next})
	case opAtomic:
		return c.emit(instruction{op: iAtomic, alt: c.body(n.subs[0]), next: next})
	case opBackref:
		return c.emit(instruction{op: iBackref, arg: slot, node: n, next: next})
	default:
		return c.emit(instruction{op: iCondition, arg: slot, next: c.node(n.subs[0], next), alt: c.node(n.subs[1], next)})
	}
}

// superset compiles what a DFA cannot run as something regular that accepts no less.
func (c *compiler) superset(n *node, next int32) int32 {
	switch n.op {
	case opLook:
		switch {
		case !c.streams:
			// Leaving the test out accepts no less.
		case !n.behind:
			return c.waitFor(n.subs[0], next)
		case n.subs[0].has(opLook):
			return c.waitFor(&node{op: opRepeat, subs: []*node{{op: opSet, set: anyChar}}, max: unbounded}, next)
		case n.subs[0].has(opAssert):
			return c.waitFor(&node{op: opAssert, assertion: atEndOrFinalNewline}, next)
		}
		return next
	case opForget:
		return next
	case opBackref:
		return c.repeat(&node{subs: []*node{{op: opSet, set: cmp.Or(n.set, anyChar)}}, max: unbounded}, next)
	default:
		return c.alternatives(n.subs, next)
	}
}

// waitFor goes on to next, and also starts a thread on n that can never match. While
// that thread lives the stream is undecided, as the backtracker would be while it reads n.
func (c *compiler) waitFor(n *node, next int32) int32 {
	return c.emit(instruction{op: iSplit, next: next, alt: c.node(n, c.emit(instruction{op: iDrop}))})
}

func (c *compiler) alternatives(subs []*node, next int32) int32 {
	start := c.node(subs[len(subs)-1], next)
	for i := len(subs) - 2; i >= 0; i-- {
		start = c.emit(instruction{op: iSplit, next: c.node(subs[i], next), alt: start})
	}
	return start
}

// body compiles a part that runs on its own. It keeps no memo: a part that
// succeeded once can be asked again.
func (c *compiler) body(n *node) int32 {
	outer := c.remembers
	c.remembers = false
	defer func() { c.remembers = outer }()
	return c.node(n, c.emit(instruction{op: iAccept}))
}

func (c *compiler) repeat(n *node, exit int32) int32 {
	sub, start := n.subs[0], exit
	choose := func(split, round int32) {
		c.code[split].next, c.code[split].alt = round, exit
		if n.lazy {
			c.code[split].next, c.code[split].alt = exit, round
		}
	}
	switch {
	case n.min == n.max:
		// No round is optional.
	case sub.op == opSet && !n.lazy && !c.relaxed:
		most := n.max
		if most != unbounded {
			most -= n.min
		}
		start = c.emit(instruction{op: iRun, set: sub.set, arg: int32(most), next: exit})
	case n.max == unbounded:
		start = c.emit(instruction{op: iSplit})
		choose(start, c.round(sub, start, exit))
	default:
		for range n.max - n.min {
			round := c.round(sub, start, exit)
			start = c.emit(instruction{op: iSplit})
			choose(start, round)
		}
	}
	for range n.min {
		start = c.node(sub, start)
	}
	return start
}

// round compiles one optional round of a repeat. As in Python, a round that
// matches nothing counts, but is the last.
func (c *compiler) round(sub *node, again, exit int32) int32 {
	if least, _ := sub.width(); least > 0 || c.relaxed {
		return c.node(sub, again)
	}
	c.emptyRepeats++
	body := c.node(sub, c.emit(instruction{op: iLeave, next: again, alt: exit}))
	c.emptyRepeats--
	return c.emit(instruction{op: iEnter, next: body})
}

// findStarts sets anchored and canStart. It follows every path from the start to the first character that it reads.
func (p *program) findStarts() {
	p.anchored = true
	seen := make([]bool, len(p.code))
	for todo := []int32{p.start}; len(todo) > 0; {
		pc := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch in := &p.code[pc]; in.op {
		case iAssert:
			if in.assertion != atStart {
				todo = append(todo, in.next)
			}
		case iDrop:
		case iChar:
			p.allowStart(in.set)
		case iRun:
			p.allowStart(in.set)
			todo = append(todo, in.next)
		case iAccept, iBackref, iAtomic:
			p.allowStart(anyChar)
		case iSplit, iLeave, iCondition:
			todo = append(todo, in.next, in.alt)
		default:
			todo = append(todo, in.next)
		}
	}
}

func (p *program) allowStart(set *charSet) {
	p.anchored = false
	for c := range byte(utf8.RuneSelf) {
		p.canStart[c] = p.canStart[c] || set.asciiBit(c) == 1
	}
	for bounds := range slices.Chunk(set.ranges, 2) {
		first, last := leadOf(max(bounds[0], utf8.RuneSelf)), leadOf(bounds[1])
		// Any byte that is not UTF-8 reads as this rune.
		if bounds[0] <= utf8.RuneError && utf8.RuneError <= bounds[1] {
			first, last = utf8.RuneSelf, 0xff
		}
		for c := int(first); c <= int(last); c++ {
			p.canStart[c] = true
		}
	}
}

// leadOf returns the first byte of a rune in UTF-8.
func leadOf(r rune) byte {
	switch {
	case r < utf8.RuneSelf:
		return byte(r)
	case r < 0x800:
		return 0xc0 | byte(r>>6)
	case r < 0x10000:
		return 0xe0 | byte(r>>12)
	}
	return 0xf0 | byte(r>>18)
}
