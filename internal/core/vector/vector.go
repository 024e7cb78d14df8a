// Package vector has the byte loops that take most of a run's time, as kernels that read 32 bytes at a step.
//
// They run where the processor has AVX2. Elsewhere, WebAssembly included, portable code gives the same
// results: either a function's own, or its caller's, which must be able to go on from wherever a kernel stops.
package vector

//go:generate go run -C generate . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vector

import (
	"encoding/binary"
)

// Block is how many bytes a kernel takes at a step.
const Block = 32

// MaxLowered is the most that [Lower] takes.
const MaxLowered = Block * len(Leads{})

// Leads has a bit for each byte of a text, the first byte's lowest.
type Leads = [32]uint32

// Lower folds ASCII capitals in place, and sets the bit of each byte that could begin a character
// of several, unless it lies from firstPassed to lastPassed. The text is whole blocks.
func Lower(blocks []byte, leads *Leads, firstPassed, lastPassed byte) {
	if Enabled() {
		lower(blocks, leads, uint32(firstPassed), uint32(lastPassed-firstPassed))
		return
	}
	for at := 0; at < len(blocks); at += Block {
		var bits uint32
		for i := 0; i < Block; i += 8 {
			word := blocks[at+i : at+i+8]
			w := binary.LittleEndian.Uint64(word)
			binary.LittleEndian.PutUint64(word, w|(between(w, 'A', 'Z')&^w)>>2)
			if isLead := w & (w << 1) & highs; isLead != 0 {
				bits |= topBits(isLead&^between(w, firstPassed, lastPassed)) << i
			}
		}
		leads[at/Block] = bits
	}
}

// Masks for testing eight bytes at once.
const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// between sets the top bit of each byte that lies from first to last, if the top bits of all three are left aside.
func between(w uint64, first, last byte) uint64 {
	low := w &^ highs
	fromFirst := low + ones*uint64(0x80-first&0x7f)
	pastLast := low + ones*uint64(0x7f-last&0x7f)
	return fromFirst &^ pastLast & highs
}

// topBits gathers the top bits of eight bytes that have no other.
func topBits(w uint64) uint32 { return uint32(w * 0x0002040810204081 >> 56) }

// An ASCIISet has a byte for each low nibble, with a bit for each high one.
type ASCIISet [16]byte

// NewASCIISet returns the set of some ASCII bytes.
func NewASCIISet(members string) *ASCIISet {
	var set ASCIISet
	for _, c := range []byte(members) {
		set[c%16] |= 1 << (c / 16)
	}
	return &set
}

// Index returns the offset of the first byte of s that is in the set, or len(s).
func (set *ASCIISet) Index(s string) int {
	at := 0
	if Enabled() {
		at = indexAny(s, (*[16]byte)(set))
	}
	for at < len(s) && uint16(set[s[at]%16])>>(s[at]/16)&1 == 0 {
		at++
	}
	return at
}

// Squeeze begins to rewrite s in place: it drops some bytes, and makes one space of each run of
// some others. It returns how many it has read and written, and 1 if the last that it kept is a space.
func Squeeze(s []byte, dropped, spaces *ASCIISet) (read, written, afterSpace int) {
	if !Enabled() || len(s) < Block {
		return 0, 0, 0
	}
	written, afterSpace = squeeze(s, (*[16]byte)(dropped), (*[16]byte)(spaces))
	return len(s) - len(s)%Block, written, afterSpace
}

// SkipString returns how many bytes at the start of a JSON string's content are surely plain text and whole, valid escapes. It may stop early.
func SkipString(s string) int {
	if !Enabled() {
		return 0
	}
	return skipString(s)
}

// DecodeString is [SkipString] that also writes what those bytes say. It may overwrite as much of dst as s is long.
func DecodeString(dst []byte, s string) (read, written int) {
	if !Enabled() || len(s) < Block {
		return 0, 0
	}
	return decodeString(&dst[:len(s)][0], s)
}
