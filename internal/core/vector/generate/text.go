package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func lower() {
	TEXT("lower", NOSPLIT, "func(blocks []byte, leads *[32]uint32, firstPassed, passedSpan uint32)")
	Pragma("noescape")
	text := Load(Param("blocks").Base(), GP64())
	size := Load(Param("blocks").Len(), GP64())
	leads := Load(Param("leads"), GP64())
	firstPassed := broadcast(Load(Param("firstPassed"), GP32()))
	passedSpan := broadcast(Load(Param("passedSpan"), GP32()))
	capitalA, letterSpan, caseBit := everyByte('A'), everyByte('Z'-'A'), everyByte('a'-'A')

	at := zero()
	eachBlock(at, size, func() {
		place := Mem{Base: text, Index: at, Scale: 1}
		bytes := YMM()
		VMOVDQU(place, bytes)
		lowered := within(bytes, capitalA, letterSpan)
		VPAND(caseBit, lowered, lowered)
		VPOR(bytes, lowered, lowered)
		VMOVDQU(lowered, place)

		Comment("A lead byte has both of its top bits set.")
		isLead := YMM()
		VPADDB(bytes, bytes, isLead)
		VPAND(bytes, isLead, isLead)
		VPANDN(isLead, within(bytes, firstPassed, passedSpan), isLead)
		MOVL(bitsOf(isLead).As32(), Mem{Base: leads})
		ADDQ(U8(4), leads)
	})
	leave()
}

// An asciiTest says which bytes are in a vector.ASCIISet.
type asciiTest struct{ rowBits, fifteens VecVirtual }

func newASCIITest() asciiTest { return asciiTest{table(global("rowBits")), everyByte(15)} }

// outside sets the bytes that are not members.
func (t asciiTest) outside(set, bytes Register) VecVirtual {
	found := lookUp(set, bytes)
	VPAND(lookUp(t.rowBits, highNibbles(bytes, t.fifteens)), found, found)
	none := YMM()
	VPXOR(found, found, none)
	return equal(found, none)
}

func squeeze() {
	TEXT("squeeze", NOSPLIT, "func(blocks []byte, dropped, spaces *[16]byte) (size, afterSpace int)")
	Pragma("noescape")
	text := Load(Param("blocks").Base(), GP64())
	size := Load(Param("blocks").Len(), GP64())
	dropped := table(Mem{Base: Load(Param("dropped"), GP64())})
	spaces := table(Mem{Base: Load(Param("spaces"), GP64())})
	test, plainSpace, shuffles := newASCIITest(), everyByte(' '), global("packShuffles")

	at, afterSpace, to := zero(), zero(), copyOf(text)
	eachBlock(at, size, func() {
		bytes := YMM()
		VMOVDQU(Mem{Base: text, Index: at, Scale: 1}, bytes)
		isNoSpace := test.outside(spaces, bytes)
		isDropped, isSpace := bitsOf(test.outside(dropped, bytes)), bitsOf(isNoSpace)
		NOTL(isDropped.As32())
		NOTL(isSpace.As32())
		VPBLENDVB(isNoSpace, bytes, plainSpace, bytes)

		Comment("The addition carries each space's bit past what is dropped, to the next byte that is not.")
		follows := GP64()
		LEAQ(Mem{Base: afterSpace, Index: isSpace, Scale: 2}, follows)
		ADDQ(isDropped, follows)
		MOVQ(follows, afterSpace)
		SHRQ(U8(block), afterSpace)
		ANDQ(isSpace, follows)
		ORQ(isDropped, follows)
		NOTQ(follows)
		pack(bytes, follows, shuffles, to)
	})
	SUBQ(text, to)
	Store(to, Return("size"))
	Store(afterSpace, Return("afterSpace"))
	leave()
}

func indexAny() {
	TEXT("indexAny", NOSPLIT, "func(s string, set *[16]byte) int")
	Pragma("noescape")
	text := Load(Param("s").Base(), GP64())
	size := Load(Param("s").Len(), GP64())
	set := table(Mem{Base: Load(Param("set"), GP64())})
	test := newASCIITest()

	at, members := zero(), GP64()
	eachBlock(at, size, func() {
		bytes := YMM()
		VMOVDQU(Mem{Base: text, Index: at, Scale: 1}, bytes)
		VPMOVMSKB(test.outside(set, bytes), members.As32())
		XORL(U32(1<<block-1), members.As32())
		JNZ(LabelRef("found"))
	})
	Store(at, ReturnIndex(0))
	leave()

	Label("found")
	TZCNTQ(members, members)
	ADDQ(members, at)
	Store(at, ReturnIndex(0))
	leave()
}

func sift() {
	const width = 4
	TEXT("sift", NOSPLIT, "func(s string, at int, nibbles *[4][2][16]byte) (block int, starts uint32)")
	Pragma("noescape")
	text := Load(Param("s").Base(), GP64())
	size := Load(Param("s").Len(), GP64())
	at := Load(Param("at"), GP64())
	nibbles := Mem{Base: Load(Param("nibbles"), GP64())}
	var low, high [width]VecVirtual
	for i := range width {
		low[i], high[i] = table(nibbles.Offset(32*i)), table(nibbles.Offset(32*i+16))
	}
	fifteens, none := everyByte(15), everyByte(0)

	starts := zero()
	SUBQ(U8(width-1), size)
	eachBlock(at, size, func() {
		var buckets VecVirtual
		for i := range width {
			bytes := YMM()
			VMOVDQU(Mem{Base: text, Index: at, Scale: 1, Disp: i}, bytes)
			accepting := lookUp(high[i], highNibbles(bytes, fifteens))
			VPAND(fifteens, bytes, bytes)
			VPAND(lookUp(low[i], bytes), accepting, accepting)
			if i > 0 {
				VPAND(buckets, accepting, accepting)
			}
			buckets = accepting
		}
		VPMOVMSKB(equal(buckets, none), starts.As32())
		XORL(U32(1<<block-1), starts.As32())
		JNZ(LabelRef("done"))
	})
	Label("done")
	Store(at, Return("block"))
	Store(starts.As32(), Return("starts"))
	leave()
}
