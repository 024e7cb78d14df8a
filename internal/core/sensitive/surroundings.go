package sensitive

import (
	"strings"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/core/text"
)

// Pieces of patterns.
const (
	// valueEnd is \b, except that an underscore also ends a value, as in _123-45-6789_.
	valueEnd = `(?:\b|_)`
	// digitEscape goes before a number, so that the 20 of %20 is not taken for its first digits.
	digitEscape = `(?:%(?:09|2\d)|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2})?`
	// wordStart is \b, except that it also holds after an underscore, after \n written out,
	// and in Chinese and Japanese, which put no space before a word.
	wordStart = `(?:\A|[^a-zA-Zà-ÿа-яА-Я]|\\[nrt])`
)

// sevenDigits is what a phone number, a card and a social security number all have.
var sevenDigits = search.NewSketch(`[0-9](?:[ ()./-]*[0-9]){6}`)

var endsInEscape = pattern.Fixed(`(?ax) (?:
	\\(?: [abefnrtv0] | [0-7]{3} | x[0-9a-fA-F]{2} | [uU][0-9a-fA-F]{4} )
	| %(?:25)?[0-9a-fA-F]{2} | =(?:3D|20|09)   # in a URL, or in mail
	| \[[0-9;]*[mK]                            # a terminal's colour code
	)\Z`)

// joinedTo returns the letters and digits that run straight into a value. It is empty
// where the value starts a word, as it does after an escape such as \n or %3D.
func joinedTo(before string) string {
	start := len(before)
	for start > 0 && (isLetter(before[start-1]) || text.IsASCIIDigit(before[start-1])) {
		start--
	}
	if start == len(before) || endsInEscape(before) {
		return ""
	}
	return before[start:]
}

// startsNumber reports whether a number can begin after this text: it is not the tail of a
// decimal, a longer number, a hash or an id. A word may run into it, as in SSN123-45-6789.
func startsNumber(before string) bool {
	if whole, ok := strings.CutSuffix(before, "."); ok {
		return whole == "" || !text.IsASCIIDigit(whole[len(whole)-1])
	}
	joined := joinedTo(before)
	if joined == "" {
		return true
	}
	const shortestWord = 3
	if len(joined) < shortestWord || hasDigit(joined) {
		return false
	}
	isHex := strings.Trim(joined, "abcdefABCDEF") == ""
	return !isHex && !insideEncodedData(before)
}

var endsInUUIDPart = pattern.Fixed(`(?a)\b[0-9a-fA-F]{8}-(?:[0-9a-fA-F]{4}-)*\Z`)

// insideEncodedData reports whether the text ends in a long random run, such as base64.
// Enough of that spells any short prefix by chance.
func insideEncodedData(before string) bool {
	const longRun = 20
	start := len(before)
	for start > 0 && isBase64(before[start-1]) {
		start--
	}
	run := before[start:]
	return len(run) >= longRun && (looksRandom(run) || strings.Contains(run, "AAAA"))
}

// looksRandom reports whether s has letters of both cases, and changes between capitals,
// small letters and digits too often to be words. Random base64 changes at three
// characters in five, and a name in camel case at about one in four.
func looksRandom(s string) bool {
	changes := 0
	for i := 1; i < len(s); i++ {
		if isUpper(s[i]) != isUpper(s[i-1]) || text.IsASCIIDigit(s[i]) != text.IsASCIIDigit(s[i-1]) {
			changes++
		}
	}
	bothCases := s != strings.ToLower(s) && s != strings.ToUpper(s)
	return bothCases && 3*changes >= len(s)
}

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }

func isBase64(c byte) bool {
	return isLetter(c) || text.IsASCIIDigit(c) || c == '+' || c == '/' || c == '-' || c == '_'
}

func hasDigit(s string) bool { return countDigits(s) > 0 }

// digitGroups returns the runs of digits in s.
func digitGroups(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

func countDigits(s string) (count int) {
	for i := range len(s) {
		if text.IsASCIIDigit(s[i]) {
			count++
		}
	}
	return count
}

func digitsOf(s string) string { return strings.Join(digitGroups(s), "") }
