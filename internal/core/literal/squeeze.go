package literal

import "github.com/assay/assay/internal/core/vector"

// A Squeezer drops some bytes from a text, and makes one space of each run of some others.
type Squeezer struct {
	kinds   [256]byteKind
	becomes [256]byte

	dropped, spaces *vector.ASCIISet
}

type byteKind uint8

// The kinds are bits, so that Squeeze needs no branch.
const (
	kept byteKind = iota
	dropped
	space
)

// NewSqueezer takes the ASCII bytes to drop, and those that count as a space.
func NewSqueezer(drop, spaces string) *Squeezer {
	q := &Squeezer{dropped: vector.NewASCIISet(drop), spaces: vector.NewASCIISet(spaces)}
	for c := range q.becomes {
		q.becomes[c] = byte(c)
	}
	for _, c := range []byte(drop) {
		q.kinds[c] = dropped
	}
	for _, c := range []byte(spaces) {
		q.kinds[c], q.becomes[c] = space, ' '
	}
	return q
}

// Squeeze rewrites s in place, and returns its new size.
func (q *Squeezer) Squeeze(s []byte) int {
	read, size, afterSpace := vector.Squeeze(s, q.dropped, q.spaces)
	// A branch here would be mispredicted at each word.
	for _, c := range s[read:] {
		isDropped, isSpace := int(q.kinds[c]&dropped), int(q.kinds[c]/space)
		s[size] = q.becomes[c]
		size += 1 - (isDropped | isSpace&afterSpace)
		afterSpace = isSpace | isDropped&afterSpace
	}
	return size
}

// keepsAll is for a text that is searched as it is.
var keepsAll = NewSqueezer("", "")
