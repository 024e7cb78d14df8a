package wasmbuild

import (
	"encoding/binary"
	"slices"
)

// Go compiles a function as numbered stretches of code, so that a goroutine can resume at any of them:
//
//	block          left to unwind the stack, and followed by "return 1"
//	loop
//	block … block  one for each stretch
//	br_table       on local 0, the place to go to
//	end  stretch 0
//	end  stretch 1 …
//
// Every jump sets local 0 and goes round the loop, and every call is followed by a branch out of the first block.

// straightenJumps has forward jumps go straight to their stretches, and unwinding return where it is.
// That saves an indirect jump for each if, and the branches' depths, which do not compress.
func straightenJumps(section reader) ([]byte, error) {
	count := section.number()
	rewritten := binary.AppendUvarint(nil, uint64(count))
	for range count {
		body := reader(section.take(section.number()))
		code := body
		for range code.number() {
			code.number()
			code.take(1)
		}
		all, err := instructions(code)
		if err != nil {
			return nil, err
		}
		locals := slices.Clone(body[:len(body)-len(code)])
		function := appendStraightened(locals, all)
		rewritten = append(binary.AppendUvarint(rewritten, uint64(len(function))), function...)
	}
	return rewritten, nil
}

// A dispatch is where the parts above lie in one function. A level counts the blocks that are open around one.
type dispatch struct {
	table     int // the index of the br_table
	loopLevel int
	unwinds   bool
	// levels has, for each place, the level of the block whose end starts its stretch.
	levels []int
}

func findDispatch(all []instruction) (d dispatch, found bool) {
	d.table = slices.IndexFunc(all, func(in instruction) bool { return in.op() == opBrTable })
	if d.table < 1 || !all[d.table-1].is(opLocalGet, 0) {
		return d, false
	}
	first := d.table - 1
	for first > 0 && all[first-1].opens() {
		first--
	}
	opened := all[first : d.table-1]
	if len(opened) == 0 || slices.ContainsFunc(all[:first], instruction.opens) {
		return d, false
	}
	d.loopLevel = slices.IndexFunc(opened, func(in instruction) bool { return in.op() == opLoop })
	tail := all[len(all)-3:]
	d.unwinds = tail[0].op() == opEnd && tail[1].is(opI32Const, 1)
	depths := reader(all[d.table][1:])
	for range depths.number() {
		d.levels = append(d.levels, len(opened)-1-depths.number())
	}
	return d, true
}

func appendStraightened(dst []byte, all []instruction) []byte {
	d, found := findDispatch(all)
	// stretches counts the function's own blocks that are still open, and open all that are.
	open, stretches := 0, 0
	for i := 0; i < len(all); i++ {
		in := all[i]
		switch {
		case in.opens():
			open++
		case in.op() == opEnd:
			open--
			stretches = min(stretches, open)
		case !found || i < d.table:
		case i == d.table:
			stretches = open
		case d.unwinds && in.is(opBrIf, open-1):
			dst = append(dst, opIf, noResult, opI32Const, 1, opReturn, opEnd)
			continue
		case d.isJump(all[i:], open) && d.levels[in.operand()] < stretches:
			dst = appendInstruction(dst, opBr, open-1-d.levels[in.operand()])
			i += 2
			continue
		}
		dst = append(dst, in...)
	}
	return dst
}

func (d dispatch) isJump(from []instruction, open int) bool {
	return d.loopLevel >= 0 && len(from) >= 3 &&
		from[0].op() == opI32Const && from[1].is(opLocalSet, 0) && from[2].is(opBr, open-1-d.loopLevel)
}
