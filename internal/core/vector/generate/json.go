package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// jsonString passes over a string's plain bytes and short escapes with no branch for either. With decodes, it also writes what they say.
func jsonString(name string, decodes bool) {
	var start, to Register
	if decodes {
		TEXT(name, NOSPLIT, "func(dst *byte, s string) (read, written int)")
		start = Load(Param("dst"), GP64())
		to = copyOf(start)
	} else {
		TEXT(name, NOSPLIT, "func(s string) (read int)")
	}
	Pragma("noescape")
	text := Load(Param("s").Base(), GP64())
	size := Load(Param("s").Len(), GP64())
	backslash, quote, lastControl, fifteens := everyByte('\\'), everyByte('"'), everyByte(' '-1), everyByte(15)
	letters := table(global("escapeLetters"))
	var meanings VecVirtual
	var shuffles Mem
	if decodes {
		meanings, shuffles = table(global("escapeMeanings")), global("packShuffles")
	}

	at, pending := zero(), zero()
	bytes, openers, stops := YMM(), GP64(), GP64()
	eachBlock(at, size, func() {
		VMOVDQU(Mem{Base: text, Index: at, Scale: 1}, bytes)
		escaped := findEscapes(bitsOf(equal(bytes, backslash)), pending, openers)

		slots := YMM()
		VPSRLW(U8(4), bytes, slots)
		VPXOR(bytes, slots, slots)
		VPAND(fifteens, slots, slots)
		unknown := bitsOf(equal(lookUp(letters, slots), bytes))
		ANDNL(escaped.As32(), unknown.As32(), unknown.As32())

		ends := YMM()
		VPMINUB(lastControl, bytes, ends)
		ends = equal(ends, bytes)
		VPOR(equal(bytes, quote), ends, ends)
		ANDNQ(bitsOf(ends), escaped, stops)
		if decodes {
			VPBLENDVB(bytesOf(escaped), lookUp(meanings, slots), bytes, bytes)
		}
		ORQ(unknown, stops)
		JNZ(LabelRef("stop"))

		if decodes {
			kept := copyOf(openers)
			NOTQ(kept)
			pack(bytes, kept, shuffles, to)
		}
		MOVQ(openers, pending)
		SHRQ(U8(block-1), pending)
	})
	JMP(LabelRef("done"))

	Label("stop")
	TZCNTQ(stops, stops)
	ADDQ(stops, at)
	if decodes {
		kept := copyOf(openers)
		NOTQ(kept)
		BZHIQ(stops, kept, kept)
		pack(bytes, kept, shuffles, to)
	}
	LEAQ(Mem{Base: pending, Index: openers, Scale: 2}, pending)
	SHRXQ(stops, pending, pending)
	ANDQ(U8(1), pending)

	Label("done")
	Comment("An escape that was begun and not ended is given back.")
	SUBQ(pending, at)
	Store(at, Return("read"))
	if decodes {
		SUBQ(start, to)
		Store(to, Return("written"))
	}
	leave()
}

// findEscapes sets openers to the backslashes that begin an escape, and returns the bytes that follow those.
// Pending is 1 if the last block ended in such a backslash.
func findEscapes(backslashes, pending, openers GPVirtual) GPVirtual {
	const oddBits = 0xaaaaaaaa
	Comment("The subtraction borrows along each run of backslashes, and so tells its odd members from its even ones.")
	ANDNQ(backslashes, pending, backslashes)
	LEAQ(Mem{Base: backslashes, Index: backslashes, Scale: 1}, openers)
	ORL(U32(oddBits), openers.As32())
	SUBL(backslashes.As32(), openers.As32())
	XORL(U32(oddBits), openers.As32())
	ANDQ(backslashes, openers)

	escaped := GP64()
	LEAQ(Mem{Base: pending, Index: openers, Scale: 2}, escaped)
	return escaped
}

// bytesOf is the reverse of bitsOf.
func bytesOf(bits GPVirtual) VecVirtual {
	spread := YMM()
	VMOVD(bits.As32(), spread.AsX())
	VPBROADCASTD(spread.AsX(), spread)
	VPSHUFB(NewDataAddr(Symbol{Name: "·byteOfBit"}, 0), spread, spread)
	own := YMM()
	VMOVDQU(NewDataAddr(Symbol{Name: "·bitOfByte"}, 0), own)
	VPAND(own, spread, spread)
	return equal(spread, own)
}
