// Package text compares and measures text as Python does, from tables pinned to
// one Unicode version so that no Go release changes a verdict.
package text

//go:generate python3 gen_tables.py

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

const foldPageBits = 6

var (
	// foldPages[foldPageOf[r>>6]][r&63] is one more than r's index in folds, or 0.
	foldPageOf [0x20000 >> foldPageBits]uint8
	foldPages  = make([][1 << foldPageBits]uint16, 1, 80)
	// foldsAfter is 1 for each byte that can begin a non-ASCII rune that folds.
	foldsAfter [256]uint8
)

func init() {
	for i, f := range folds {
		page := &foldPageOf[f.from>>foldPageBits]
		if *page == 0 {
			*page = uint8(len(foldPages))
			foldPages = append(foldPages, [1 << foldPageBits]uint16{})
		}
		foldPages[*page][f.from%(1<<foldPageBits)] = uint16(i + 1)
		if f.from >= utf8.RuneSelf {
			foldsAfter[string(f.from)[0]] = 1
		}
	}
}

// foldOf returns what r folds to, or "" if that is r itself.
func foldOf(r rune) string {
	if page := uint(r) >> foldPageBits; page < uint(len(foldPageOf)) {
		if i := foldPages[foldPageOf[page]][uint(r)%(1<<foldPageBits)]; i != 0 {
			return folds[i-1].to
		}
	}
	return ""
}

// Fold returns Python's s.casefold().
func Fold(s string) string { return View(AppendFold(nil, s)) }

// AppendFold appends s.casefold() to dst. Bytes that are not UTF-8 are kept.
func AppendFold(dst []byte, s string) []byte {
	for len(s) > 0 {
		dst = slices.Grow(dst, len(s))
		n := lowerASCII(dst[len(dst):cap(dst)], s)
		dst, s = dst[:len(dst)+n], s[n:]
		// Stay here while letters need the table: Cyrillic or Greek comes in runs.
		for len(s) > 0 && foldsAfter[s[0]] != 0 {
			r, size := utf8.DecodeRuneInString(s)
			to := foldOf(r)
			if to == "" {
				to = s[:size]
			}
			if len(to) == 2 {
				dst = append(dst, to[0], to[1])
			} else {
				dst = append(dst, to...)
			}
			s = s[size:]
		}
	}
	return dst
}

// lowerASCII copies s to dst with A to Z lowered, up to the first rune that may
// need the table, and returns how many bytes that is.
func lowerASCII(dst []byte, s string) int {
	i := 0
	for ; i+8 <= len(s); i += 8 {
		w := Word(s, i)
		if w&Highs != 0 && foldsAfter[byte(w)]|foldsAfter[byte(w>>8)]|foldsAfter[byte(w>>16)]|foldsAfter[byte(w>>24)]|
			foldsAfter[byte(w>>32)]|foldsAfter[byte(w>>40)]|foldsAfter[byte(w>>48)]|foldsAfter[byte(w>>56)] != 0 {
			break
		}
		low := w &^ Highs
		upper := (low + Ones*(0x80-'A')) &^ (low + Ones*(0x80-'Z'-1)) &^ w & Highs
		binary.LittleEndian.PutUint64(dst[i:], w|upper>>2)
	}
	for ; i < len(s) && foldsAfter[s[i]] == 0; i++ {
		c := s[i]
		if c-'A' <= 'Z'-'A' {
			c += 'a' - 'A'
		}
		dst[i] = c
	}
	return i
}

// A Range is a half-open run of byte offsets.
type Range struct{ Start, End int }

// Unfold rewrites ranges of Fold(s) as the ranges of s that they came from.
// They must be in order and must not overlap.
func Unfold(s string, ranges []Range) {
	var at, folded, size, foldedSize int
	// reach stops on the rune whose folded form holds the given offset.
	reach := func(offset int) {
		for folded+foldedSize <= offset {
			at, folded = at+size, folded+foldedSize
			var r rune
			r, size = utf8.DecodeRuneInString(s[at:])
			if foldedSize = len(foldOf(r)); foldedSize == 0 {
				foldedSize = size
			}
		}
	}
	for i, r := range ranges {
		reach(r.Start)
		ranges[i].Start = at
		reach(r.End - 1)
		ranges[i].End = at + size
	}
}
