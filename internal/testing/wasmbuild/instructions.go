package wasmbuild

import (
	"encoding/binary"
	"fmt"
)

// The opcodes that this package looks at.
const (
	opBlock     = 0x02
	opLoop      = 0x03
	opIf        = 0x04
	opEnd       = 0x0b
	opBr        = 0x0c
	opBrIf      = 0x0d
	opBrTable   = 0x0e
	opReturn    = 0x0f
	opCall      = 0x10
	opCallTable = 0x11
	opLocalGet  = 0x20
	opLocalSet  = 0x21
	opI32Const  = 0x41
	opI64Const  = 0x42
	opF32Const  = 0x43
	opF64Const  = 0x44
	opPrefix    = 0xfc

	noResult = 0x40
)

// An instruction is an opcode with its operands.
type instruction []byte

func (in instruction) op() byte { return in[0] }

// operand returns the first, which must be a number that is not negative.
func (in instruction) operand() int {
	r := reader(in[1:])
	return r.number()
}

func (in instruction) is(op byte, operand int) bool { return in.op() == op && in.operand() == operand }

func (in instruction) opens() bool { return in.op() == opBlock || in.op() == opLoop || in.op() == opIf }

func appendInstruction(dst []byte, op byte, operand int) []byte {
	return binary.AppendUvarint(append(dst, op), uint64(operand))
}

// instructions splits a function's code. It knows those that Go's compiler writes.
func instructions(code reader) ([]instruction, error) {
	var all []instruction
	for len(code) > 0 {
		start := code
		numbers := 0
		switch op := code.take(1)[0]; {
		case op == opBrTable:
			numbers = code.number() + 1
		case op == opCallTable || op >= 0x28 && op <= 0x3e: // loads and stores
			numbers = 2
		case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == opCall, op >= opLocalGet && op <= 0x24, op >= 0x3f && op <= opI64Const:
			numbers = 1
		case op == opF32Const:
			code.take(4)
		case op == opF64Const:
			code.take(8)
		case op == opPrefix:
			const memoryCopy, memoryFill = 10, 11
			numbers = map[int]int{memoryCopy: 2, memoryFill: 1}[code.number()]
		case op <= 0x01, op == 0x05, op == opEnd, op == opReturn, op == 0x1a, op == 0x1b, op >= 0x45 && op <= 0xc4: // those with no operand
		default:
			return nil, fmt.Errorf("the compiler's output has the opcode %#x, which is not known here", op)
		}
		for range numbers {
			code.skipNumber()
		}
		all = append(all, instruction(start[:len(start)-len(code)]))
	}
	return all, nil
}

type reader []byte

func (r *reader) take(n int) (taken []byte) {
	taken, *r = (*r)[:n], (*r)[n:]
	return taken
}

// number reads a LEB128 that is not negative.
func (r *reader) number() int {
	n, size := binary.Uvarint(*r)
	r.take(size)
	return int(n)
}

func (r *reader) skipNumber() {
	for more := true; more; {
		more = r.take(1)[0] >= 0x80
	}
}
