package literal

import (
	"math/bits"
	"strings"

	"github.com/assay/assay/internal/core/vector"
)

// Index is strings.Index, which stops at each byte that the value starts with. This stops only where its first few are.
func Index(s, value string) int {
	if !vector.Enabled() || len(value) < 2 || len(s) < 4*vector.Block {
		return strings.Index(s, value)
	}
	// This is several times as fast as a sieve, and settles a value that starts with a rare byte.
	first := strings.IndexByte(s, value[0])
	if first < 0 {
		return -1
	}
	var nibbles vector.Sieve
	nibbles.Accept(0, vector.WindowOf(value))
	block, starts := nibbles.Next(s, first)
	// A text full of near misses is left to the library, which is linear.
	for effortLeft := len(s); starts != 0 && effortLeft > 0; block, starts = nibbles.Next(s, block+vector.Block) {
		for ; starts != 0; starts &= starts - 1 {
			at := block + bits.TrailingZeros32(starts)
			if strings.HasPrefix(s[at:], value) {
				return at
			}
			effortLeft -= len(value)
		}
	}
	if at := strings.Index(s[block:], value); at >= 0 {
		return block + at
	}
	return -1
}
