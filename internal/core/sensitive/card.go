package sensitive

import (
	"strings"

	"github.com/assay/assay/internal/core/pattern"
)

const shortestCard, longestCard = 12, 19

var cardShapes = []Shape{
	{Kind: "card", Sketch: sevenDigits, Valid: holdsCard, Pattern: `(?a)` + digitEscape + `(\d{12,19}|\d{4}(?:[ -]\d{3,6}){2,7})` + valueEnd},
}

// mentionsCard recognises a word for a payment card shortly before a number.
var mentionsCard = pattern.Fixed(`(?ix) (?:` + wordStart + `(?:card|cc|maestro|carte|tarjeta|карт[аыуе]) | karte | 卡号 | カード番号) [^\d.!?。]{0,24}\Z`)

// holdsCard tries each run of the groups, since an expiry date or a code may stand beside the number.
func holdsCard(before, match string) bool {
	groups := digitGroups(match)
	if !startsNumber(before) {
		groups = groups[1:]
	} else if number := strings.Join(groups, ""); isCardLength(number) && passesLuhn(number) && mentionsCard(before) {
		return true
	}
	for first := range groups {
		for end := first + 1; end <= len(groups); end++ {
			number := strings.Join(groups[first:end], "")
			if isIssued(number) && passesLuhn(number) {
				return !endsInUUIDPart(before)
			}
		}
	}
	return false
}

func isCardLength(number string) bool {
	return len(number) >= shortestCard && len(number) <= longestCard
}

// isIssued checks a number's first digits and length against the large card networks'.
func isIssued(number string) bool {
	size := len(number)
	switch number[0] {
	case '2': // Mastercard and Mir
		return size == 16 && number >= "22" && number < "28"
	case '3': // American Express, Diners Club and JCB
		return size >= 14 && size <= 16
	case '4': // Visa
		return size == 13 || size == 16 || size == 19
	case '5', '6': // Mastercard, Maestro, Discover and UnionPay
		return size >= 16 && size <= longestCard
	}
	return false
}

// passesLuhn checks the last digit: with every second digit from the end doubled, the
// digits add up to a multiple of ten.
func passesLuhn(number string) bool {
	sum := 0
	for fromEnd := range len(number) {
		digit := int(number[len(number)-1-fromEnd] - '0')
		if fromEnd%2 == 1 {
			digit *= 2
		}
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}
