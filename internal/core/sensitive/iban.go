package sensitive

import (
	"strings"

	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/core/text"
)

const ibanForm = `[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?`

var ibanSketch = search.NewSketch(`[a-z]{2}[0-9]{2}(?: ?[a-z0-9]{4}){2} ?[a-z0-9]`)

var ibanShapes = []Shape{
	{Kind: "iban", Sketch: ibanSketch, Valid: startsWithIBAN, Surplus: bytesAfterIBAN, Pattern: `(?a)(` + ibanForm + `)` + valueEnd},
	// In small letters any word could begin one, so the word IBAN must come first.
	{Kind: "iban", Sketch: ibanSketch, Valid: startsWithIBAN, Surplus: bytesAfterIBAN, Pattern: `(?ai)iban[^\d\n]{0,24}?(` + ibanForm + `)` + valueEnd},
}

func startsWithIBAN(before, match string) bool {
	joined := joinedTo(before)
	return (joined == "" || strings.EqualFold(joined, "IBAN")) && ibanBytes(match) > 0
}

func bytesAfterIBAN(match, _ string) int {
	if size := ibanBytes(match); size > 0 {
		return len(match) - size
	}
	return 0
}

// ibanBytes returns the size of the IBAN that a match begins with, or 0. It tries each space as the end, since a short word may follow.
func ibanBytes(match string) int {
	const shortest = 15
	match = strings.ToUpper(match)
	for end := len(match); end >= shortest; end = strings.LastIndexByte(match[:end], ' ') {
		if hasIBANCheckDigits(match[:end]) {
			return end
		}
	}
	return 0
}

// hasIBANCheckDigits applies ISO 7064: with its first four characters moved to the end,
// and A to Z written as 10 to 35, the number leaves 1 when divided by 97.
func hasIBANCheckDigits(iban string) bool {
	remainder := 0
	for _, c := range []byte(iban[4:] + iban[:4]) {
		switch {
		case isUpper(c):
			remainder = (remainder*100 + int(c-'A') + 10) % 97
		case text.IsASCIIDigit(c):
			remainder = (remainder*10 + int(c-'0')) % 97
		}
	}
	return remainder == 1
}
