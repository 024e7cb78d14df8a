package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/vector"
)

// A CharMap rewrites a text one character at a time. It folds ASCII capitals, and keeps bytes that are not UTF-8.
// It is quick where a character keeps its size, since it then mends a copy in place. It is safe for concurrent use.
type CharMap struct {
	appendRune                    func(dst []byte, r rune) []byte
	firstUnchanged, lastUnchanged byte
	// known holds what each character that has been met becomes, if it keeps its size: the bytes, with their count in the highest.
	known *[0x10000]atomic.Uint32
}

// NewCharMap takes a function that appends what a character outside ASCII becomes. It must leave
// those as they are that begin with a byte from firstUnchanged to lastUnchanged.
func NewCharMap(appendRune func(dst []byte, r rune) []byte, firstUnchanged, lastUnchanged byte) *CharMap {
	return &CharMap{appendRune, firstUnchanged, lastUnchanged, new([0x10000]atomic.Uint32)}
}

// A stretch is as many bytes as one word has bits for, and the rest of a character that begins in the last.
type stretch = [stretchBytes + utf8.UTFMax]byte

const stretchBytes = 2 * vector.Block

// Append appends s, rewritten.
func (m *CharMap) Append(dst []byte, s string) []byte {
	dst = slices.Grow(dst, len(s)+len(stretch{}))
	window := vector.MaxLowered
	for s != "" {
		part := s[:characterStart(s, min(len(s), window))]
		dst = slices.Grow(dst, len(part)+len(stretch{}))
		done := m.rewrite(dst[len(dst):cap(dst)], part)
		dst, s = dst[:len(dst)+done], s[done:]
		window = min(2*window, vector.MaxLowered)
		if done < len(part) {
			// More such characters are likely, and each wastes the rest of its window.
			window = vector.Block
			dst, s = m.appendResized(dst, s)
		}
	}
	return dst
}

// characterStart moves an offset back out of any character that it would cut.
func characterStart(s string, at int) int {
	for back := 0; at < len(s) && back < utf8.UTFMax; back++ {
		if utf8.RuneStart(s[at-back]) {
			return at - back
		}
	}
	return at
}

// rewrite writes s to dst as far as its characters keep their sizes, and returns how far that is.
func (m *CharMap) rewrite(dst []byte, s string) int {
	blocks := (len(s) + vector.Block - 1) / vector.Block
	copy(dst, s)
	*(*[vector.Block]byte)(dst[len(s):]) = [vector.Block]byte{}
	var leads vector.Leads
	vector.Lower(dst[:blocks*vector.Block], &leads, m.firstUnchanged, m.lastUnchanged)

	for block := 0; block < blocks; block += 2 {
		start := block * vector.Block
		for left := uint64(leads[block]) | uint64(leads[block+1])<<vector.Block; left != 0; left &= left - 1 {
			left = mendKnown((*stretch)(dst[start:]), left, m.known)
			if left == 0 {
				break
			}
			at := start + bits.TrailingZeros64(left)
			// One that grows overwrites the bytes after it, which are then done again.
			if mapped, read := m.appendFirst(dst[at:at], s[at:]); len(mapped) != read {
				return at
			}
		}
	}
	return len(s)
}

// mendKnown rewrites the characters that begin at some bits, until it meets one that is not known. It returns the bits that are left.
func mendKnown(s *stretch, leads uint64, known *[0x10000]atomic.Uint32) uint64 {
	for ; leads != 0; leads &= leads - 1 {
		at := bits.TrailingZeros64(leads) % stretchBytes
		w := binary.LittleEndian.Uint32(s[at : at+4])
		switch {
		case w&0xc0c0f0 == 0x8080e0:
			mapped := known[w&0x0f<<12|w>>2&0xfc0|w>>16&0x3f].Load()
			if mapped>>24 != 3 {
				return leads
			}
			binary.LittleEndian.PutUint16(s[at:at+2], uint16(mapped))
			s[at+2] = byte(mapped >> 16)
		case w&0xc0e0 == 0x80c0:
			mapped := known[w&0x1f<<6|w>>8&0x3f].Load()
			if mapped>>24 != 2 {
				return leads
			}
			binary.LittleEndian.PutUint16(s[at:at+2], uint16(mapped))
		default:
			return leads
		}
	}
	return 0
}

// appendResized rewrites the start of s, up to and including the first character that keeps its size.
func (m *CharMap) appendResized(dst []byte, s string) (_ []byte, rest string) {
	for s != "" {
		longer, read := m.appendFirst(dst, s)
		if len(longer)-len(dst) == read {
			return longer, s[read:]
		}
		dst, s = longer, s[read:]
	}
	return dst, ""
}

func (m *CharMap) appendFirst(dst []byte, s string) (_ []byte, read int) {
	r, size := utf8.DecodeRuneInString(s)
	if size == 1 {
		return append(dst, Lower(s[0])), 1
	}
	longer := m.appendRune(dst, r)
	if mapped := longer[len(dst):]; len(mapped) == size && int(r) < len(m.known) {
		packed := [4]byte{3: byte(size)}
		copy(packed[:], mapped)
		m.known[r].Store(binary.LittleEndian.Uint32(packed[:]))
	}
	return longer, size
}
