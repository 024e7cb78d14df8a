package pattern

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
)

// A charSet is an immutable set of runes.
type charSet struct {
	ascii  asciiBits
	ranges []rune // the first and last rune of each run, in order
}

var (
	anyChar      = newSet(0, unicode.MaxRune)
	notNewline   = newSet('\n', '\n').complement()
	unicodeWord  = sortedSet(text.WordRanges)
	asciiWord    = newSet('0', '9', 'A', 'Z', '_', '_', 'a', 'z')
	unicodeSets  = map[rune]*charSet{'w': unicodeWord, 'd': sortedSet(text.DigitRanges), 's': sortedSet(text.SpaceRanges)}
	asciiSets    = map[rune]*charSet{'w': asciiWord, 'd': newSet('0', '9'), 's': newSet('\t', '\r', ' ', ' ')}
	caseVariants = sync.OnceValue(func() (pairs [][2]rune) {
		for _, orbit := range text.CaseOrbits {
			for _, a := range orbit {
				for _, b := range orbit {
					if a != b {
						pairs = append(pairs, [2]rune{a, b})
					}
				}
			}
		}
		slices.SortFunc(pairs, byFirst)
		return pairs
	})
)

func byFirst(a, b [2]rune) int { return cmp.Compare(a[0], b[0]) }

// newSet takes first and last runes in pairs, in any order.
func newSet(bounds ...rune) *charSet {
	runs := make([][2]rune, len(bounds)/2)
	for i := range runs {
		runs[i] = [2]rune(bounds[2*i:])
	}
	slices.SortFunc(runs, byFirst)
	var ranges []rune
	for _, run := range runs {
		last := len(ranges) - 1
		touchesPrevious := len(ranges) > 0 && run[0] <= ranges[last]+1
		if touchesPrevious {
			ranges[last] = max(ranges[last], run[1])
		} else {
			ranges = append(ranges, run[0], run[1])
		}
	}
	return sortedSet(ranges)
}

func sortedSet(ranges []rune) *charSet {
	s := &charSet{ranges: ranges}
	for i := 0; i < len(ranges) && ranges[i] < utf8.RuneSelf; i += 2 {
		for r := ranges[i]; r <= min(ranges[i+1], utf8.RuneSelf-1); r++ {
			s.ascii[r/64] |= 1 << (r % 64)
		}
	}
	return s
}

func tableSet(table *unicode.RangeTable) *charSet {
	var bounds []rune
	add := func(first, last, stride rune) {
		if stride == 1 {
			bounds = append(bounds, first, last)
			return
		}
		for r := first; r <= last; r += stride {
			bounds = append(bounds, r, r)
		}
	}
	for _, r := range table.R16 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	for _, r := range table.R32 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	return newSet(bounds...)
}

func (s *charSet) complement() *charSet {
	var ranges []rune
	next := rune(0)
	for i := 0; i < len(s.ranges); i += 2 {
		if s.ranges[i] > next {
			ranges = append(ranges, next, s.ranges[i]-1)
		}
		next = s.ranges[i+1] + 1
	}
	if next <= unicode.MaxRune {
		ranges = append(ranges, next, unicode.MaxRune)
	}
	return sortedSet(ranges)
}

func (s *charSet) beyondASCII() *charSet {
	var ranges []rune
	for bounds := range slices.Chunk(s.ranges, 2) {
		if bounds[1] >= utf8.RuneSelf {
			ranges = append(ranges, max(bounds[0], utf8.RuneSelf), bounds[1])
		}
	}
	return sortedSet(ranges)
}

// caseless adds the other cases of the set's letters, going no higher than the given rune.
func (s *charSet) caseless(highest rune) *charSet {
	bounds, pairs := slices.Clone(s.ranges), caseVariants()
	for i := 0; i < len(s.ranges); i += 2 {
		at, _ := slices.BinarySearchFunc(pairs, [2]rune{s.ranges[i]}, byFirst)
		for ; at < len(pairs) && pairs[at][0] <= min(s.ranges[i+1], highest); at++ {
			if other := pairs[at][1]; other <= highest {
				bounds = append(bounds, other, other)
			}
		}
	}
	return newSet(bounds...)
}

// members lists the set's runes, or returns nil if there are more than limit.
func (s *charSet) members(limit int) []rune {
	var runes []rune
	for i := 0; i < len(s.ranges); i += 2 {
		for r := s.ranges[i]; r <= s.ranges[i+1]; r++ {
			runes = append(runes, r)
			if len(runes) > limit {
				return nil
			}
		}
	}
	return runes
}

// asciiBit returns 1 if the set holds an ASCII character, and otherwise 0.
func (s *charSet) asciiBit(c byte) uint64 { return s.ascii[c/64] >> (c % 64) & 1 }

// sizeAt returns the size of the character at t[pos] if it is in the set, or else 0.
func (s *charSet) sizeAt(t string, pos int) int {
	if pos >= len(t) {
		return 0
	}
	if c := t[pos]; c < utf8.RuneSelf {
		return int(s.asciiBit(c)) // such a character's size is 1
	}
	if r, size := utf8.DecodeRuneInString(t[pos:]); text.InRanges(s.ranges, r) {
		return size
	}
	return 0
}
