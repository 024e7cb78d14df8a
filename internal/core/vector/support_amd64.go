//go:build !purego

package vector

import (
	"github.com/segmentio/asm/utf8"
	"golang.org/x/sys/cpu"
)

var enabled = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// Enabled reports whether the kernels run. GODEBUG=cpu.avx2=off stops them.
func Enabled() bool { return enabled }

// Portably runs f without the kernels, for tests that compare the two. Nothing else may be running.
func Portably(f func()) {
	defer func(was bool) { enabled = was }(enabled)
	enabled = false
	f()
}

// ValidUTF8 needs [Enabled].
func ValidUTF8(s []byte) bool { return utf8.Valid(s) }

// The kernels' tables.
var (
	// rowBits is an [ASCIISet]'s bit for each high nibble.
	rowBits = [16]byte{1, 2, 4, 8, 16, 32, 64, 128} //nolint:unused // only the assembly reads it
	// packShuffles moves the chosen bytes, out of the first eight of a register or the second, to the front of those.
	packShuffles [2][256][8]byte
	// byteOfBit and bitOfByte say where each of 32 bits lies.
	byteOfBit, bitOfByte [Block]byte
	// An escape's letter has the slot of its two nibbles' exclusive or. \f would share the quote's, and is left to the caller.
	escapeLetters, escapeMeanings [16]byte
)

func init() {
	for chosen := range 256 {
		next := 0
		for i := range byte(8) {
			if chosen>>i&1 != 0 {
				packShuffles[0][chosen][next] = i
				packShuffles[1][chosen][next] = i + 8
				next++
			}
		}
	}
	for i := range byte(Block) {
		byteOfBit[i], bitOfByte[i] = i/8, 1<<(i%8)
	}
	const letters, meanings = `"\/bnrt`, "\"\\/\b\n\r\t"
	for i, letter := range []byte(letters) {
		slot := letter/16 ^ letter%16
		escapeLetters[slot], escapeMeanings[slot] = letter, meanings[i]
	}
}
