package jsonscan

import (
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/vector"
)

// special takes eight bytes at once, and is non-zero if any is a quote, a backslash or a
// control character. Its lowest set bit is in the first of them.
//
// Subtracting n from every byte sets the high bit of those that were below n, and masking
// with &^ w drops the bytes whose high bit was set before.
func special(w uint64) uint64 {
	// Flipping bit 1 turns the quote, 0x22, into 0x20, just above the control characters.
	quoteOrControl := (w ^ text.Ones*2) - text.Ones*0x21
	backslash := (w ^ text.Ones*'\\') - text.Ones
	return (quoteOrControl | backslash) &^ w & text.Highs
}

// PlainEnd returns the offset of the first quote, backslash or control character from i on.
func PlainEnd(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		if m := special(text.Word(s, i)); m != 0 {
			return i + bits.TrailingZeros64(m)/8
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unitBytes is the length of \uXXXX.
const unitBytes = 6

// escape decodes the escape that starts s. Its size is 0 if there is none.
// Half of a surrogate pair reads as U+FFFD.
func escape(s string) (r rune, size int) {
	if len(s) >= 2 && s[0] == '\\' && unescaped[s[1]] != 0 {
		return rune(unescaped[s[1]]), 2
	}
	r = codeUnit(s)
	switch {
	case r < 0:
		return 0, 0
	case !utf16.IsSurrogate(r):
		return r, unitBytes
	}
	r = utf16.DecodeRune(r, codeUnit(s[unitBytes:]))
	if r == utf8.RuneError {
		return r, unitBytes
	}
	return r, 2 * unitBytes
}

// NextEscape decodes the escape that starts a text that is still growing. It reports
// whether s must be longer before that escape, if it is one, is known.
func NextEscape(s string) (r rune, size int, incomplete bool) {
	r, size = escape(s)
	awaitsSecondHalf := size == unitBytes && isFirstHalf(codeUnit(s))
	if size > 0 && !awaitsSecondHalf {
		return r, size, false
	}
	return r, size, len(s) < 2*unitBytes && beginsCodeUnits(s)
}

func isFirstHalf(unit rune) bool { return unit >= 0xd800 && unit < 0xdc00 }

// beginsCodeUnits reports whether more text could make s a run of \uXXXX.
func beginsCodeUnits(s string) bool {
	for i := range len(s) {
		var fits bool
		switch i % unitBytes {
		case 0:
			fits = s[i] == '\\'
		case 1:
			fits = s[i] == 'u'
		default:
			fits = hexValue[s[i]] >= 0
		}
		if !fits {
			return false
		}
	}
	return true
}

// hexValue is -1 for a byte that is no hexadecimal digit.
var hexValue = func() (values [256]int8) {
	for c := range values {
		values[c] = int8(strings.IndexByte("0123456789abcdef", byte(c)))
	}
	copy(values['A':], values['a':'f'+1])
	return values
}()

// codeUnit returns the value of the \uXXXX that starts s, or a negative number.
func codeUnit(s string) rune {
	if len(s) < unitBytes || s[0] != '\\' || s[1] != 'u' {
		return -1
	}
	// One digit of -1 makes the whole negative.
	return rune(hexValue[s[2]])<<12 | rune(hexValue[s[3]])<<8 | rune(hexValue[s[4]])<<4 | rune(hexValue[s[5]])
}

func stringFault(s string, i int) Fault {
	switch {
	case i >= len(s) || s[i:] == `\`:
		return CutOff
	case s[i] == '\\':
		return badEscape
	}
	return rawControl
}

// isLong reports whether a string goes on from i for long enough to be worth a kernel's start. Most keys do not.
func isLong(s string, i int) bool {
	return i+vector.Block <= len(s) && special(text.Word(s, i))|special(text.Word(s, i+8)) == 0
}

// stringEnd returns the offset after the string whose opening quote is s[i].
func stringEnd(s string, i int) (int, Fault) {
	i++
	for {
		if vector.Enabled() && isLong(s, i) {
			i += vector.SkipString(s[i:])
		}
		i = PlainEnd(s, i)
		if i < len(s) && s[i] == '"' {
			return i + 1, ""
		}
		_, size := escape(s[i:])
		if size == 0 {
			return i, stringFault(s, i)
		}
		i += size
	}
}

// appendDecoded decodes s from i on, up to the first byte that a string cannot hold.
func appendDecoded(dst []byte, s string, i int) ([]byte, int) {
	// Decoding never lengthens text, so with this much room eight bytes can be
	// copied at once, before it is known how many of them are plain.
	n := len(dst)
	dst = slices.Grow(dst, len(s)-i)
	dst = dst[:cap(dst)]
	for i < len(s) {
		if vector.Enabled() && isLong(s, i) {
			read, written := vector.DecodeString(dst[n:], s[i:])
			i += read
			n += written
			if i == len(s) {
				break
			}
		}
		if i+8 <= len(s) {
			w := text.Word(s, i)
			binary.LittleEndian.PutUint64(dst[n:], w)
			m := special(w)
			if m == 0 {
				i += 8
				n += 8
				continue
			}
			plain := bits.TrailingZeros64(m) / 8
			i += plain
			n += plain
		} else if end := PlainEnd(s, i); end > i {
			n += copy(dst[n:], s[i:end])
			i = end
			continue
		}
		if s[i] == '\\' && i+1 < len(s) && unescaped[s[i+1]] != 0 {
			dst[n] = unescaped[s[i+1]]
			i += 2
			n++
			continue
		}
		r, size := escape(s[i:])
		if size == 0 {
			break
		}
		i += size
		n += utf8.EncodeRune(dst[n:], r)
		// Python writes whole words of other scripts as runs of \uXXXX, so those get a
		// loop of their own, with UTF-8's two-byte and three-byte forms written out.
		for r = codeUnit(s[i:]); r >= utf8.RuneSelf && r < 0xd800; r = codeUnit(s[i:]) {
			i += unitBytes
			if r < 0x800 {
				dst[n] = 0xc0 | byte(r>>6)
				dst[n+1] = 0x80 | byte(r)&0x3f
				n += 2
			} else {
				dst[n] = 0xe0 | byte(r>>12)
				dst[n+1] = 0x80 | byte(r>>6)&0x3f
				dst[n+2] = 0x80 | byte(r)&0x3f
				n += 3
			}
		}
	}
	return dst[:n], i
}

// Unescape decodes the JSON escapes in any text, and keeps everything else.
func Unescape(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var decoded []byte
	for i := 0; i < len(s); i++ {
		decoded, i = appendDecoded(decoded, s, i)
		if i < len(s) {
			decoded = append(decoded, s[i])
		}
	}
	return text.View(decoded)
}

// Text returns what a valid value says: a string's content, or else the value as written.
func Text(value string) string {
	if len(value) >= 2 && value[0] == '"' {
		return Unescape(value[1 : len(value)-1])
	}
	return value
}

// Reescape rewrites ranges of Unescape(s) as the ranges of s that they came from.
// They must be in order and must not overlap.
func Reescape(s string, ranges []text.Range) {
	var at, decoded int
	reach := func(offset int) int {
		for decoded < offset {
			if r, size := escape(s[at:]); size > 0 {
				at += size
				decoded += utf8.RuneLen(r)
			} else {
				at++
				decoded++
			}
		}
		return at
	}
	for i, r := range ranges {
		ranges[i] = text.Range{Start: reach(r.Start), End: reach(r.End)}
	}
}

// AppendString appends s as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	if longer, isPlain := appendPlainASCII(dst, s); isPlain {
		return append(longer, '"')
	}
	if !text.ValidUTF8(s) {
		s = strings.ToValidUTF8(s, "\ufffd")
	}
	for {
		end := PlainEnd(s, 0)
		dst = append(dst, s[:end]...)
		if end == len(s) {
			return append(dst, '"')
		}
		switch c := s[end]; c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\t':
			dst = append(dst, `\t`...)
		default:
			const hex = "0123456789abcdef"
			dst = append(dst, '\\', 'u', '0', '0', hex[c/16], hex[c%16])
		}
		s = s[end+1:]
	}
}

// appendPlainASCII copies and tests a short string in one pass. Most names and reasons need no other.
func appendPlainASCII(dst []byte, s string) (longer []byte, isPlain bool) {
	const maxBytes = 128
	if len(s) < 8 || len(s) > maxBytes || cap(dst)-len(dst) < len(s) {
		return nil, false
	}
	room := dst[len(dst) : len(dst)+len(s)]
	// The last word may overlap the one before it.
	last := len(s) - 8
	w := text.Word(s, last)
	binary.LittleEndian.PutUint64(room[last:], w)
	found := w&text.Highs | special(w)
	for i := 0; i < last; i += 8 {
		w = text.Word(s, i)
		binary.LittleEndian.PutUint64(room[i:], w)
		found |= w&text.Highs | special(w)
	}
	return dst[:len(dst)+len(s)], found == 0
}

// Encode returns a value as JSON on one line, with < and & left as they are, or
// "" if it has no such form.
func Encode(value any) string {
	var buffer strings.Builder
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it writes nothing on an error
	return strings.TrimSuffix(buffer.String(), "\n")
}
