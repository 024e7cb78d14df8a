package reading

import (
	"unicode/utf8"

	"github.com/assay/assay/internal/core/literal"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/vector"
)

var (
	markSet       = vector.NewASCIISet(marks)
	spaceSqueezer = literal.NewSqueezer("", asciiSpaces)
)

// unmarked returns a whole text of valid UTF-8 in the form Unmarked, in a buffer's memory. It gives what a [Filter]
// does, several times as fast, since it takes the filter's steps as passes and keeps no record of places.
func unmarked(buffer []byte, s string) []byte {
	respelt := withoutHiddenMarks(appendPlainCharacters(buffer[:0], s))
	return respelt[:spaceSqueezer.Squeeze(respelt)]
}

func appendPlainCharacters(dst []byte, s string) []byte {
	for {
		settled := settledPrefix(s, Plain)
		dst = append(dst, s[:settled]...)
		if settled == len(s) {
			return dst
		}
		r, size := utf8.DecodeRuneInString(s[settled:])
		s = s[settled+size:]
		r = plain(r)
		switch {
		case r == invisible:
		case text.IsSpace(r):
			dst = append(dst, ' ')
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
}

// withoutHiddenMarks works in place. It reads each run's neighbours before it moves anything over them.
func withoutHiddenMarks(s []byte) []byte {
	var size, copied int
	before := textEdge
	for at := 0; ; {
		start := at + markSet.Index(text.View(s[at:]))
		if start == len(s) {
			return append(s[:size], s[copied:]...)
		}
		if start > at {
			before, _ = utf8.DecodeLastRune(s[at:start])
		}
		mark, end := s[start], start+1
		for mark != '\\' && end < len(s) && s[end] == mark && end-start < maxRun {
			end++
		}
		after := textEdge
		if end < len(s) {
			after, _ = utf8.DecodeRune(s[end:])
		}
		if hides(rune(mark), end-start, before, after) {
			size += copy(s[size:], s[copied:start])
			copied = end
		}
		before, at = rune(mark), end
		if mark == '\\' && isMark(after) {
			before, at = after, end+1 // it is escaped, and so is no mark
		}
	}
}
