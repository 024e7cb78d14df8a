package text

import (
	"slices"
	"unicode/utf8"
)

// InRanges reports whether r lies in ranges, a sorted list of first and last runes.
func InRanges(ranges []rune, r rune) bool {
	i, exact := slices.BinarySearch(ranges, r)
	return exact || i%2 == 1
}

// IsSpace is Python's str.isspace.
func IsSpace(r rune) bool {
	if r < utf8.RuneSelf {
		return uint64(0x1_f000_3e00)>>uint(r)&1 != 0
	}
	return r <= SpaceRanges[len(SpaceRanges)-1] && InRanges(SpaceRanges, r)
}

// IsWord reports whether Python's \w matches r.
func IsWord(r rune) bool {
	if r < utf8.RuneSelf {
		return uint32(r|0x20-'a') < 26 || uint32(r-'0') < 10 || r == '_'
	}
	return InRanges(WordRanges, r)
}

// IsASCIIDigit reports whether c is one of 0 to 9.
func IsASCIIDigit(c byte) bool { return '0' <= c && c <= '9' }

// Digit returns the value of a decimal digit in any script, or -1.
func Digit(r rune) int {
	if r < utf8.RuneSelf {
		if uint32(r-'0') < 10 {
			return int(r - '0')
		}
		return -1
	}
	// Latin, Greek and Cyrillic have no digits of their own; nor have the symbols, kana and Han.
	if r < 0x660 || r >= 0x2000 && r < 0xa620 {
		return -1
	}
	i, exact := slices.BinarySearch(DigitRanges, r)
	if !exact && i%2 == 0 {
		return -1
	}
	return int(r-DigitRanges[i&^1]) % 10
}

// Strip is Python's str.strip.
func Strip(s string) string {
	kept := Stripped(s)
	return s[kept.Start:kept.End]
}

// Stripped returns the range of s that [Strip] keeps.
func Stripped(s string) Range {
	start, end := 0, len(s)
	for end > 0 {
		r, size := rune(s[end-1]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeLastRuneInString(s[:end])
		}
		if !IsSpace(r) {
			break
		}
		end -= size
	}
	for start < end {
		r, size := utf8.DecodeRuneInString(s[start:])
		if !IsSpace(r) {
			break
		}
		start += size
	}
	return Range{start, end}
}

// RuneEnd returns the offset after the rune that starts at s[i].
func RuneEnd(s string, i int) int {
	_, size := utf8.DecodeRuneInString(s[i:])
	return i + size
}
