package sensitive

import (
	"strings"

	"github.com/assay/assay/internal/core/pattern"
)

// ssnSketch has the hyphens, or the words that [isSSN] needs without them.
var ssnSketch = sevenDigits.And(`-[0-9]{2}-[0-9]{4}|ss[n#]|secur`)

var ssnShapes = []Shape{
	{Kind: "ssn", Sketch: ssnSketch, Valid: isSSN, Pattern: `(?a)(\d{3}(?:-\d\d-| \d\d |\.\d\d\.|\d\d)\d{4})` + valueEnd},
}

// mentionsSSN recognises a name for the number shortly before it.
var mentionsSSN = pattern.Fixed(`(?ix) (?:` + wordStart + `(?:ssn|ss\#) | (?-i:[a-z]S(?:SN|sn)) | social[ _-]?security ) [^\d!?]{0,32}\Z`)

// isSSN takes a number with its hyphens as it stands, and any other only where words mark it.
func isSSN(before, match string) bool {
	if !startsNumber(before) || !strings.Contains(match, "-") && !mentionsSSN(before) {
		return false
	}
	digits := digitsOf(match)
	area, group, serial := digits[:3], digits[3:5], digits[5:]
	neverIssued := area == "000" || area == "666" || area[0] == '9' || group == "00" || serial == "0000"
	return !neverIssued
}
