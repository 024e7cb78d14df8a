package gowasm

import "slices"

// A flow says, for each stretch of a function, which can run next.
type flow [][]int

// A part is one stretch, or a loop that starts at it.
type part struct {
	start int
	// loop is empty for a stretch. Its first part is the stretch that it starts at.
	loop []part
}

func (p part) stretches() []int {
	if p.loop == nil {
		return []int{p.start}
	}
	var all []int
	for _, inner := range p.loop {
		all = append(all, inner.stretches()...)
	}
	return all
}

// parts orders the stretches that the entries reach, so that a jump goes either forward or to the start of a loop that it is in.
func (f flow) parts(entries []int) []part {
	var order []int
	seen, unfinished := make([]bool, len(f)), make([]bool, len(f))
	before, repeatedFrom := make(flow, len(f)), make(flow, len(f))
	var visit func(stretch int)
	visit = func(stretch int) {
		if seen[stretch] {
			return
		}
		seen[stretch], unfinished[stretch] = true, true
		for _, next := range f[stretch] {
			before[next] = append(before[next], stretch)
			if unfinished[next] {
				repeatedFrom[next] = append(repeatedFrom[next], stretch)
			}
			visit(next)
		}
		unfinished[stretch] = false
		order = append(order, stretch)
	}
	for _, entry := range entries {
		visit(entry)
	}
	slices.Reverse(order)
	return nest(order, before, repeatedFrom)
}

// nest gathers each loop's stretches at its start.
func nest(order []int, before, repeatedFrom flow) (parts []part) {
	for len(order) > 0 {
		p := part{start: order[0]}
		order = order[1:]
		if ends := repeatedFrom[p.start]; ends != nil {
			inLoop := before.reached(ends, p.start)
			isInside := func(stretch int) bool { return inLoop[stretch] }
			isOutside := func(stretch int) bool { return !inLoop[stretch] }
			inside := slices.DeleteFunc(slices.Clone(order), isOutside)
			p.loop = append([]part{{start: p.start}}, nest(inside, before, repeatedFrom)...)
			order = slices.DeleteFunc(order, isInside)
		}
		parts = append(parts, p)
	}
	return parts
}

// reached marks what follows from some stretches, up to a last one.
func (f flow) reached(from []int, last int) []bool {
	marks := make([]bool, len(f))
	marks[last] = true
	for pending := slices.Clone(from); len(pending) > 0; {
		stretch := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !marks[stretch] {
			marks[stretch] = true
			pending = append(pending, f[stretch]...)
		}
	}
	return marks
}
