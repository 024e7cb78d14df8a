package text

import (
	"unsafe"

	"github.com/assay/assay/internal/core/vector"
)

// The states of UTF-8's automaton, each the offset of its six bits in a row.
const (
	utf8Bad = 6 * iota
	utf8Start
	utf8Needs1
	utf8Needs2
	utf8Needs3
	utf8AfterE0
	utf8AfterED
	utf8AfterF0
	utf8AfterF4
)

// utf8Rows packs, for each byte, the state that follows each state.
var utf8Rows = func() (rows [256]uint64) {
	for _, step := range [][4]uint64{
		{utf8Start, 0x00, 0x7f, utf8Start}, {utf8Start, 0xc2, 0xdf, utf8Needs1},
		{utf8Start, 0xe0, 0xe0, utf8AfterE0}, {utf8Start, 0xe1, 0xec, utf8Needs2},
		{utf8Start, 0xed, 0xed, utf8AfterED}, {utf8Start, 0xee, 0xef, utf8Needs2},
		{utf8Start, 0xf0, 0xf0, utf8AfterF0}, {utf8Start, 0xf1, 0xf3, utf8Needs3}, {utf8Start, 0xf4, 0xf4, utf8AfterF4},
		{utf8Needs1, 0x80, 0xbf, utf8Start}, {utf8Needs2, 0x80, 0xbf, utf8Needs1}, {utf8Needs3, 0x80, 0xbf, utf8Needs2},
		{utf8AfterE0, 0xa0, 0xbf, utf8Needs1}, {utf8AfterED, 0x80, 0x9f, utf8Needs1},
		{utf8AfterF0, 0x90, 0xbf, utf8Needs2}, {utf8AfterF4, 0x80, 0x8f, utf8Needs2},
	} {
		for c := step[1]; c <= step[2]; c++ {
			rows[c] |= step[3] << step[0]
		}
	}
	return rows
}()

// ValidUTF8 is utf8.ValidString with no branch for each character, which is most
// of that function's time on text that mixes scripts.
func ValidUTF8(s string) bool {
	if vector.Enabled() {
		return vector.ValidUTF8(unsafe.Slice(unsafe.StringData(s), len(s)))
	}
	state := uint64(utf8Start)
	for ; len(s) >= 16; s = s[16:] {
		if (Word(s, 0)|Word(s, 8))&Highs == 0 {
			state = utf8Rows[0] >> (state & 63)
			continue
		}
		for i := 0; i <= 12; i += 4 {
			state = utf8Rows[s[i]] >> (state & 63)
			state = utf8Rows[s[i+1]] >> (state & 63)
			state = utf8Rows[s[i+2]] >> (state & 63)
			state = utf8Rows[s[i+3]] >> (state & 63)
		}
	}
	for i := range len(s) {
		state = utf8Rows[s[i]] >> (state & 63)
	}
	return state&63 == utf8Start
}
