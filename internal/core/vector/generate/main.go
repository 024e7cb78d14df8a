// Command generate writes package vector's AVX2 kernels. It is a module of its own, so that users do not download avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// block is the bytes in a register, which a kernel takes at each step.
const block = 32

func main() {
	ConstraintExpr("!purego")
	lower()
	squeeze()
	sift()
	indexAny()
	jsonString("skipString", false)
	jsonString("decodeString", true)
	Generate()
}

// everyByte returns a register with one value in all its bytes.
func everyByte(value byte) VecVirtual {
	source := GP32()
	MOVL(U32(value), source)
	return broadcast(source)
}

func broadcast(source Register) VecVirtual {
	all := YMM()
	VMOVD(source, all.AsX())
	VPBROADCASTB(all.AsX(), all)
	return all
}

// table returns a register with 16 bytes in each half, for VPSHUFB to look up.
func table(at Mem) VecVirtual {
	loaded := YMM()
	VBROADCASTI128(at, loaded)
	return loaded
}

func global(name string) Mem {
	address := GP64()
	LEAQ(NewDataAddr(Symbol{Name: "·" + name}, 0), address)
	return Mem{Base: address}
}

func lookUp(table, indexes Register) VecVirtual {
	found := YMM()
	VPSHUFB(indexes, table, found)
	return found
}

func equal(a, b Register) VecVirtual {
	same := YMM()
	VPCMPEQB(a, b, same)
	return same
}

// within sets the bytes that lie from first to first+span.
func within(bytes, first, span Register) VecVirtual {
	distance, capped := YMM(), YMM()
	VPSUBB(first, bytes, distance)
	VPMINUB(span, distance, capped)
	return equal(distance, capped)
}

func highNibbles(bytes, fifteens Register) VecVirtual {
	high := YMM()
	VPSRLW(U8(4), bytes, high)
	VPAND(fifteens, high, high)
	return high
}

// bitsOf gathers the top bit of each byte.
func bitsOf(bytes Register) GPVirtual {
	bits := GP64()
	VPMOVMSKB(bytes, bits.As32())
	return bits
}

func copyOf(source Register) GPVirtual {
	copied := GP64()
	MOVQ(source, copied)
	return copied
}

func zero() GPVirtual {
	cleared := GP64()
	XORL(cleared.As32(), cleared.As32())
	return cleared
}

// eachBlock runs body while a whole block lies from at to size, and leaves at past the last.
func eachBlock(at, size Register, body func()) {
	SUBQ(U8(block), size)
	JMP(LabelRef("test"))
	Label("loop")
	body()
	ADDQ(U8(block), at)
	Label("test")
	CMPQ(at, size)
	JLE(LabelRef("loop"))
}

// pack stores the bytes whose bits are set at to, and moves that on. It may write a whole block, and uses up the bits.
func pack(bytes VecVirtual, bits GPVirtual, shuffles Mem, to Register) {
	upper := XMM()
	VEXTRACTI128(U8(1), bytes, upper)
	for _, half := range []Register{bytes.AsX(), upper} {
		first, second := nextEight(bits), nextEight(bits)
		packed := XMM()
		VMOVQ(shuffles.Idx(first, 8), packed)
		VMOVHPS(shuffles.Offset(256*8).Idx(second, 8), packed, packed)
		VPSHUFB(packed, half, packed)
		POPCNTQ(first, first)
		POPCNTQ(second, second)
		VMOVQ(packed, Mem{Base: to})
		ADDQ(first, to)
		VMOVHPS(packed, Mem{Base: to})
		ADDQ(second, to)
	}
}

func nextEight(bits GPVirtual) GPVirtual {
	eight := GP64()
	MOVBLZX(bits.As8(), eight.As32())
	SHRQ(U8(8), bits)
	return eight
}

func leave() {
	VZEROUPPER()
	RET()
}
