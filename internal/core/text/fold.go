// Package text compares and measures text as Python does, from tables pinned to
// one Unicode version so that no Go release changes a verdict.
package text

//go:generate python3 gen_tables.py

import "unicode/utf8"

const foldPageBits = 6

var (
	// foldPages[foldPageOf[r>>6]][r&63] is one more than r's index in folds, or 0.
	foldPageOf [0x20000 >> foldPageBits]uint8
	foldPages  = make([][1 << foldPageBits]uint16, 1, 80)
)

func init() {
	for i, f := range folds {
		page := &foldPageOf[f.from>>foldPageBits]
		if *page == 0 {
			*page = uint8(len(foldPages))
			foldPages = append(foldPages, [1 << foldPageBits]uint16{})
		}
		foldPages[*page][f.from%(1<<foldPageBits)] = uint16(i + 1)
	}
}

// FoldOf returns what r folds to, or "" if that is r itself.
func FoldOf(r rune) string {
	if page := uint(r) >> foldPageBits; page < uint(len(foldPageOf)) {
		if i := foldPages[foldPageOf[page]][uint(r)%(1<<foldPageBits)]; i != 0 {
			return folds[i-1].to
		}
	}
	return ""
}

// Lower folds a byte if it is an ASCII capital.
func Lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// Fold returns Python's s.casefold().
func Fold(s string) string { return View(AppendFold(nil, s)) }

// AppendFold appends s.casefold() to dst. Bytes that are not UTF-8 are kept.
func AppendFold(dst []byte, s string) []byte { return folding.Append(dst, s) }

// Nothing folds after E3 to E9, which begin most of Chinese and Japanese.
var folding = NewCharMap(appendRuneFold, 0xe3, 0xe9)

func appendRuneFold(dst []byte, r rune) []byte {
	if folded := FoldOf(r); folded != "" {
		return append(dst, folded...)
	}
	return utf8.AppendRune(dst, r)
}

// Unfold rewrites ranges of Fold(s) as the ranges of s that they came from.
// They must be in order and must not overlap.
func Unfold(s string, ranges []Range) {
	var at, folded, size, foldedSize int
	// reach stops on the rune whose folded form holds the given offset.
	reach := func(offset int) {
		for folded+foldedSize <= offset {
			at, folded = at+size, folded+foldedSize
			for folded+8 <= offset && at+8 < len(s) && Word(s, at)&Highs == 0 {
				at, folded = at+8, folded+8
			}
			var r rune
			r, size = utf8.DecodeRuneInString(s[at:])
			foldedSize = len(FoldOf(r))
			if foldedSize == 0 {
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
