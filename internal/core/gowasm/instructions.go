package gowasm

// The opcodes that this package looks at.
const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45
	opI32Sub       = 0x6b
	opPrefix       = 0xfc

	noResult = 0x40
)

// An instruction is an opcode with its operands.
type instruction []byte

func (in instruction) op() byte { return in[0] }

// operand returns the first, if it is a number that is not negative, and otherwise -1.
func (in instruction) operand() int {
	r := reader{rest: in[1:]}
	n := r.number()
	isNegative := in.op() == opI32Const && in[len(in)-1]&0x40 != 0
	if r.err != nil || isNegative {
		return -1
	}
	return n
}

func (in instruction) is(op byte, operand int) bool { return in.op() == op && in.operand() == operand }

func (in instruction) opens() bool { return in.op() == opBlock || in.op() == opLoop || in.op() == opIf }

// instructions splits a function's code. It returns nil if that has any which Go's compiler does not write.
func instructions(code *reader) []instruction {
	var all []instruction
	for code.hasMore() {
		start := code.rest
		numbers, known := operands(code)
		for range numbers {
			code.skipNumber()
		}
		if !known || code.err != nil {
			return nil
		}
		all = append(all, instruction(start[:len(start)-len(code.rest)]))
	}
	return all
}

// operands reads an opcode, and returns how many numbers are left of its instruction.
func operands(code *reader) (numbers int, known bool) {
	const (
		lastVariable, firstMemoryAccess, lastMemoryAccess = 0x24, 0x28, 0x3e
		memorySize, firstNumeric, lastNumeric             = 0x3f, 0x45, 0xc4
	)
	switch op := code.byte(); {
	case op == opBrTable:
		return code.count() + 1, true
	case op == opCallIndirect, op >= firstMemoryAccess && op <= lastMemoryAccess:
		return 2, true
	case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == opCall:
		return 1, true
	case op >= opLocalGet && op <= lastVariable, op >= memorySize && op <= opI64Const:
		return 1, true
	case op == opF32Const:
		return 0, code.take(4) != nil
	case op == opF64Const:
		return 0, code.take(8) != nil
	case op == opPrefix:
		return prefixedOperands(code.number())
	default:
		const opElse, opSelect = 0x05, 0x1b
		isControl := op == opUnreachable || op == opNop || op == opElse || op == opEnd || op == opReturn
		return 0, isControl || op == opDrop || op == opSelect || op >= firstNumeric && op <= lastNumeric
	}
}

func prefixedOperands(op int) (numbers int, known bool) {
	const lastTruncation, memoryCopy, memoryFill = 7, 10, 11
	switch op {
	case memoryCopy:
		return 2, true
	case memoryFill:
		return 1, true
	}
	return 0, op <= lastTruncation
}
