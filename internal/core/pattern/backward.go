package pattern

import (
	"slices"
	"unicode/utf8"
)

// backwardProgram reads a regular pattern that ends in $ or \Z from the end of a text. It never accepts, and only lives
// for as long as what it has read could be the end of a match. It is nil for any other pattern.
func backwardProgram(root *node) *program {
	sequence := root.sequence()
	if len(sequence) == 0 {
		return nil
	}
	last := sequence[len(sequence)-1]
	if last.op != opAssert || last.assertion != atEnd && last.assertion != atEndOrFinalNewline {
		return nil
	}
	start := &node{op: opAssert, assertion: atStart}
	finalNewline := &node{op: opRepeat, subs: []*node{{op: opSet, set: newSet('\n', '\n')}}, max: 1}
	nothing := &node{op: opSet, set: newSet()}
	return compile(wrap(opConcat, start, finalNewline, root.reversed(), nothing), forDFA)
}

// reversed leaves out assertions, and so accepts no less.
func (n *node) reversed() *node {
	if n.op == opAssert {
		return wrap(opConcat)
	}
	turned := *n
	turned.subs = nil
	for _, sub := range slices.Backward(n.subs) {
		turned.subs = append(turned.subs, sub.reversed())
	}
	return &turned
}

// earliestStart returns an offset before which no match begins. Without it, (\d+)\D*$ would be tried from every number.
func (d *dfa) earliestStart(s string) int {
	if d.backward == nil {
		return 0
	}
	at := len(s)
	for state := uint32(firstState); at > 0 && state != stateDead; {
		r, size := utf8.DecodeLastRuneInString(s[:at])
		state = d.backward.step(state, d.backward.classOf(r))
		at -= size
	}
	return at
}
