package gowasm

import (
	"encoding/binary"
	"slices"
)

// A backward jump still goes through the function's table, and a compiler must assume that any stretch can follow it.
// This file gives each loop of the source a loop of its own, and keeps in the tables only the places where Go resumes:
//
//	loop
//	block … block  one for each part
//	br_table       only if a goroutine can resume inside, and only if local 0 is not 0
//	end  part 0
//	end  part 1 …
//
// Resuming at any other place traps.

// A step is an instruction, a jump to a stretch, or a branch that unwinds.
type step struct {
	code    instruction
	target  int
	unwinds bool
}

func (s step) isJump() bool { return s.code == nil }

// A looper writes one function anew.
type looper struct {
	stretches [][]step
	// stretchAt is by place.
	stretchAt []int
	entries   []int
	// dispatches marks the stretches that start a loop with a table.
	dispatches map[int]bool
	// labels has, for each open block, the stretch that a branch to it goes to, or else noStretch.
	labels []int
	code   []byte
	// entersALoop is set by a jump into the middle of one, which WebAssembly cannot express.
	entersALoop bool
}

const noStretch = -1

// appendLooped reports false for a function that has no backward jump, or is not of the usual form.
func (d *dispatch) appendLooped(dst []byte) (_ []byte, ok bool) {
	l := &looper{dispatches: map[int]bool{}, code: dst}
	for _, level := range d.levels {
		l.stretchAt = append(l.stretchAt, d.blocks-1-level)
	}
	l.stretches = d.stretches(l.stretchAt)
	f := l.flow()
	if !f.goesBack() {
		return nil, false
	}
	l.findEntries()
	for _, in := range d.code[:d.table-1-d.blocks] {
		l.write(in...)
	}
	parts := f.parts(l.entries)
	l.markDispatches(parts)
	l.writeParts(parts, 0, true)
	return append(l.code, opUnreachable, opEnd), !l.entersALoop
}

// stretches returns nil if any leaves by other means than a jump, a return or unwinding.
func (d *dispatch) stretches(stretchAt []int) [][]step {
	if d.loopLevel < 0 {
		return nil
	}
	var all [][]step
	var current []step
	open, own := d.blocks-1, d.blocks-1
	for i := d.table + 2; own > d.loopLevel; i++ {
		in := d.code[i]
		switch {
		case in.op() == opNop:
			// The compiler pads some calls, which would hide where they start.
		case in.op() == opEnd && open == own:
			all, current = append(all, current), nil
			own--
		case d.isJump(d.code[i:], open, own) && in.operand() >= 0 && in.operand() < len(stretchAt):
			current = append(current, step{target: stretchAt[in.operand()]})
			i += 2
		case d.unwinds && in.is(opBrIf, open-1):
			current = append(current, step{code: in, unwinds: true})
		case in.op() == opBrTable, in.is(opLocalGet, 0) && !d.hasJustSetLocal(i):
			return nil
		case (in.op() == opBr || in.op() == opBrIf) && in.operand() >= open-own:
			return nil
		default:
			current = append(current, step{code: in})
		}
		if in.opens() {
			open++
		} else if in.op() == opEnd {
			open--
		}
	}
	return all
}

func (l *looper) flow() flow {
	f := make(flow, len(l.stretches))
	for i, steps := range l.stretches {
		for _, s := range steps {
			if s.isJump() {
				f[i] = append(f[i], s.target)
			}
		}
		if l.runsOn(i) && i+1 < len(f) {
			f[i] = append(f[i], i+1)
		}
	}
	return f
}

func (f flow) goesBack() bool {
	for stretch, next := range f {
		if len(next) > 0 && slices.Min(next) <= stretch {
			return true
		}
	}
	return false
}

// runsOn reports whether the code can reach a stretch's end.
func (l *looper) runsOn(stretch int) bool {
	steps := l.stretches[stretch]
	if len(steps) == 0 {
		return true
	}
	last := steps[len(steps)-1]
	return !last.isJump() && last.code.op() != opReturn && last.code.op() != opUnreachable
}

// findEntries lists where Go resumes: at the start, after a call, and, to recover from a panic, at a call of deferreturn.
func (l *looper) findEntries() {
	for i, steps := range l.stretches {
		if i == 0 || endsInCall(l.stretches[i-1]) || startsWithCall(steps) {
			l.entries = append(l.entries, i)
		}
	}
}

func endsInCall(steps []step) bool { return len(steps) > 0 && steps[len(steps)-1].unwinds }

// startsWithCall looks for the making of room for a return address.
func startsWithCall(steps []step) bool {
	const stackPointer, addressBytes = 1, 8
	if len(steps) < 3 || slices.ContainsFunc(steps[:3], step.isJump) {
		return false
	}
	return steps[0].code.is(opLocalGet, stackPointer) && steps[1].code.is(opI32Const, addressBytes) && steps[2].code.op() == opI32Sub
}

func (l *looper) isEntry(stretch int) bool {
	_, found := slices.BinarySearch(l.entries, stretch)
	return found
}

func (l *looper) markDispatches(parts []part) {
	for _, p := range parts {
		if p.loop != nil {
			l.dispatches[p.start] = slices.ContainsFunc(p.stretches()[1:], l.isEntry)
			l.markDispatches(p.loop)
		}
	}
}

func (l *looper) write(code ...byte) { l.code = append(l.code, code...) }

func (l *looper) writeNumber(n int) { l.code = binary.AppendUvarint(l.code, uint64(n)) }

func (l *looper) open(op byte, label int) {
	l.write(op, noResult)
	l.labels = append(l.labels, label)
}

func (l *looper) close() {
	l.write(opEnd)
	l.labels = l.labels[:len(l.labels)-1]
}

func (l *looper) depthOf(label int) int {
	for i, open := range slices.Backward(l.labels) {
		if open == label {
			return len(l.labels) - 1 - i
		}
	}
	l.entersALoop = true
	return 0
}

func (l *looper) writeParts(parts []part, start int, dispatches bool) {
	for _, p := range slices.Backward(parts) {
		l.open(opBlock, p.start)
	}
	if dispatches {
		l.writeDispatch(parts, start)
	}
	for i, p := range parts {
		l.close()
		if p.loop != nil {
			l.open(opLoop, p.start)
			l.writeParts(p.loop, p.start, l.dispatches[p.start])
			l.close()
			continue
		}
		following := noStretch
		if i+1 < len(parts) {
			following = parts[i+1].start
		}
		l.writeStretch(p.start, following)
	}
}

// writeDispatch goes to the start if local 0 is 0, and otherwise to the part that holds its place.
func (l *looper) writeDispatch(parts []part, start int) {
	l.code = appendStartTest(l.code, l.depthOf(start))
	l.open(opBlock, noStretch)
	depths := map[int]int{}
	for _, p := range parts {
		for _, stretch := range p.stretches() {
			if l.isEntry(stretch) {
				depths[stretch] = l.depthOf(p.start)
			}
		}
	}
	places := l.stretchAt
	for depths[places[len(places)-1]] == 0 {
		places = places[:len(places)-1]
	}
	l.write(opLocalGet, 0, opBrTable)
	l.writeNumber(len(places))
	for _, stretch := range places {
		l.writeNumber(depths[stretch])
	}
	l.write(0)
	l.close()
	l.write(opUnreachable)
}

func (l *looper) writeStretch(stretch, following int) {
	for _, s := range l.stretches[stretch] {
		switch {
		case s.isJump():
			l.writeJump(s.target, noStretch)
		case s.unwinds:
			l.write(returnIfUnwinding...)
		case s.code.opens():
			l.write(s.code...)
			l.labels = append(l.labels, noStretch)
		case s.code.op() == opEnd:
			l.close()
		default:
			l.write(s.code...)
		}
	}
	switch {
	case !l.runsOn(stretch):
	case stretch+1 < len(l.stretches):
		l.writeJump(stretch+1, following)
	default:
		l.write(opUnreachable)
	}
}

func (l *looper) writeJump(target, following int) {
	if l.dispatches[target] {
		l.write(opI32Const, 0, opLocalSet, 0)
	}
	if target != following {
		l.write(opBr)
		l.writeNumber(l.depthOf(target))
	}
}
