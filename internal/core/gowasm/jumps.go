package gowasm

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

// straightenJumps has forward jumps go straight to their stretches, and unwinding return where it is. That
// saves an indirect jump for each if, a plug-in's check of the time there too, and depths that do not compress.
func straightenJumps(section *reader) ([]byte, error) { return eachFunction(section, straightened) }

// restoreLoops does that, and gives loops their own form where it can.
func restoreLoops(section *reader) ([]byte, error) { return eachFunction(section, looped) }

func eachFunction(section *reader, rewrite func([]byte) []byte) ([]byte, error) {
	count := section.count()
	rewritten := binary.AppendUvarint(nil, uint64(count))
	for range count {
		rewritten = appendSized(rewritten, rewrite(section.take(section.number())))
	}
	return append(rewritten, section.rest...), section.err
}

func straightened(function []byte) []byte {
	return rewrittenBy(function, (*dispatch).appendStraightened)
}

func looped(function []byte) []byte {
	return rewrittenBy(function, (*dispatch).appendLooped, (*dispatch).appendStraightened)
}

// rewrittenBy uses the first way that suits the function.
func rewrittenBy(function []byte, ways ...func(*dispatch, []byte) ([]byte, bool)) []byte {
	code := &reader{rest: function}
	for range code.count() {
		code.number()
		code.byte()
	}
	locals := function[:len(function)-len(code.rest)]
	d := findDispatch(instructions(code))
	if d == nil {
		return function
	}
	for _, way := range ways {
		if rewritten, ok := way(d, slices.Clone(locals)); ok {
			return rewritten
		}
	}
	return function
}

var returnIfUnwinding = []byte{opIf, noResult, opI32Const, 1, opReturn, opEnd}

// A dispatch is where the parts above lie in one function. A block's level counts the blocks around it.
type dispatch struct {
	code  []instruction
	table int // the index of the br_table
	// blocks counts all that are open there. loopLevel is -1 in a function with no jump.
	blocks, loopLevel int
	unwinds           bool
	// levels has, for each place, that of the block whose end starts its stretch.
	levels []int
}

// findDispatch returns nil for a function of any other form.
func findDispatch(code []instruction) *dispatch {
	table := slices.IndexFunc(code, func(in instruction) bool { return in.op() == opBrTable })
	first := slices.IndexFunc(code, instruction.opens)
	if first < 0 || table <= first || !code[table-1].is(opLocalGet, 0) {
		return nil
	}
	opened := code[first : table-1]
	d := &dispatch{code: code, table: table, blocks: len(opened), loopLevel: -1}
	for level, in := range opened {
		if in.is(opLoop, noResult) && d.loopLevel < 0 {
			d.loopLevel = level
		} else if !in.is(opBlock, noResult) {
			return nil
		}
	}
	last := code[len(code)-3:]
	d.unwinds = d.loopLevel != 0 && last[0].op() == opEnd && last[1].is(opI32Const, 1)
	depths := &reader{rest: code[table][1:]}
	for range depths.count() + 1 { // the default is the last place's
		level := d.blocks - 1 - depths.number()
		if level <= d.loopLevel {
			return nil
		}
		d.levels = append(d.levels, level)
	}
	return d
}

// appendStraightened reports false where the code could tell that a jump no longer sets local 0, as Go's never can.
func (d *dispatch) appendStraightened(dst []byte) (_ []byte, ok bool) {
	for _, in := range d.code[:d.table-1] {
		dst = append(dst, in...)
	}
	dst = appendStartTest(dst, d.blocks-1-d.levels[0])
	dst = append(append(dst, d.code[d.table-1]...), d.code[d.table]...)
	// open counts the blocks that are open, and own those of them that the dispatch opened.
	open, own := d.blocks, d.blocks
	for i := d.table + 1; i < len(d.code); i++ {
		in := d.code[i]
		switch {
		case d.isJump(d.code[i:], open, own):
			dst = d.appendJump(dst, d.code[i:i+3], open, own)
			i += 2
		case d.goesToLoop(in, open, own), in.op() == opBrTable, in.is(opLocalGet, 0) && !d.hasJustSetLocal(i):
			return nil, false
		case d.unwinds && own > 0 && in.is(opBrIf, open-1):
			dst = append(dst, returnIfUnwinding...)
		default:
			dst = append(dst, in...)
		}
		if in.opens() {
			open++
		} else if in.op() == opEnd {
			open--
			own = min(own, open)
		}
		if own == 0 && d.unwinds && i < len(d.code)-3 {
			return nil, false // more than "return 1" follows the first block
		}
	}
	return dst, true
}

// appendStartTest spares an ordinary call the table, whose indirect jump is slow in code that is not in the processor's cache.
func appendStartTest(dst []byte, depth int) []byte {
	return binary.AppendUvarint(append(dst, opLocalGet, 0, opI32Eqz, opBrIf), uint64(depth))
}

func (d *dispatch) goesToLoop(in instruction, open, own int) bool {
	depth := open - 1 - d.loopLevel
	return d.loopLevel >= 0 && d.loopLevel < own && (in.is(opBr, depth) || in.is(opBrIf, depth))
}

func (d *dispatch) isJump(code []instruction, open, own int) bool {
	return len(code) >= 3 && code[0].op() == opI32Const && code[1].is(opLocalSet, 0) && code[2].op() == opBr && d.goesToLoop(code[2], open, own)
}

// hasJustSetLocal allows for calls through a pointer, which borrow local 0.
func (d *dispatch) hasJustSetLocal(at int) bool {
	return d.code[at-2].is(opLocalSet, 0) && d.code[at-1].op() == opI32Const
}

func (d *dispatch) appendJump(dst []byte, jump []instruction, open, own int) []byte {
	place := jump[0].operand()
	if place >= 0 && place < len(d.levels) && d.levels[place] < own {
		return binary.AppendUvarint(append(dst, opBr), uint64(open-1-d.levels[place]))
	}
	for _, in := range jump {
		dst = append(dst, in...)
	}
	return dst
}
