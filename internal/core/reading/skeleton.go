package reading

import (
	"unicode/utf8"

	"github.com/assay/assay/internal/core/literal"
	"github.com/assay/assay/internal/core/text"
)

// A text's skeleton is what all of its spellings share: its plain characters, case-folded,
// with no accents. Its key is that with no marks, and one space for each run of white space.
// Where a text holds a value in any spelling, its key holds the value's key. So one quick
// pass over keys rules out nearly every value, and the careful search seldom runs.

// Squeezer takes the step from a skeleton to a key.
var Squeezer = literal.NewSqueezer(marks, asciiSpaces)

const asciiSpaces = " \t\n\v\f\r\x1c\x1d\x1e\x1f"

// Key returns a value's key, which may be empty.
func Key(value string) string { return text.View(AppendKey(nil, value)) }

// AppendKey appends a text's key.
func AppendKey(dst []byte, s string) []byte {
	from := len(dst)
	dst = AppendSkeleton(dst, s)
	return dst[:from+Squeezer.Squeeze(dst[from:])]
}

// AppendSkeleton appends a text's skeleton.
func AppendSkeleton(dst []byte, s string) []byte { return skeletons.Append(dst, s) }

// E4 to E9 begin most of Chinese.
var skeletons = text.NewCharMap(appendPaddedSkeleton, 0xe4, 0xe9)

// appendPaddedSkeleton keeps a character's size where it can, with marks that the key drops.
func appendPaddedSkeleton(dst []byte, r rune) []byte {
	end := len(dst) + utf8.RuneLen(r)
	dst = appendRuneSkeleton(dst, r)
	for len(dst) < end {
		dst = append(dst, '*')
	}
	return dst
}

func appendRuneSkeleton(dst []byte, r rune) []byte {
	r = plain(r)
	switch {
	case r == invisible:
		return dst
	case r < utf8.RuneSelf:
		return append(dst, text.Lower(byte(r)))
	case text.IsSpace(r):
		return append(dst, ' ')
	}
	var room [4]rune
	for _, piece := range appendDecomposed(room[:0], r) {
		switch folded := text.FoldOf(piece); {
		case folded != "":
			for _, each := range folded {
				dst = appendRuneSkeleton(dst, each)
			}
		case classOf(piece) == 0:
			dst = utf8.AppendRune(dst, piece)
		}
	}
	return dst
}

// NextLetter returns the first offset, from one on, of a letter or digit that nothing before it can change, or len(s).
// A text that is cut there has the keys of its two parts.
func NextLetter(s string, from int) int {
	for at := from; at < len(s); at++ {
		r, _ := utf8.DecodeRuneInString(s[at:])
		if isLetterOrDigit(r) && (r < utf8.RuneSelf || !unicode().of(r).unsettled) {
			return at
		}
	}
	return len(s)
}
