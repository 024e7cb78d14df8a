package wire

import "strings"

// This file finds the numbers in a request that could be someone's data, such as a card's or an account's.

// longNumberDigits is the length of a short phone number. Nearly every setting has fewer.
const longNumberDigits = 7

// addLongNumbers adds a value that is a long number, or those among a list's own items.
func (r *requestReader) addLongNumbers(n node, section *openSection, at position) {
	key := r.tape[n].Key
	if r.is(n, '"') || r.is(n, '{') || isLongSetting(key) {
		return
	}
	add := func(start, end int32) {
		offset := int(start)
		for item := range strings.SplitSeq(r.source[start:end], ",") {
			if number := strings.Trim(item, "[] \t\r\n"); isLongNumber(number) {
				first := offset + strings.Index(item, number)
				r.addValue(section, RequestText{Text: number, Start: first, End: first + len(number), key: key}, at)
			}
			offset += len(item) + len(",")
		}
	}
	// The tape leaves out a list's numbers, so they lie between its children.
	start := r.tape[n].Start
	for child := range r.children(n) {
		add(start, r.tape[child].Start)
		start = r.tape[child].End
	}
	add(start, r.tape[n].End)
}

// isLongSetting knows the seeds that clients draw at random, and the bounds that schema generators give every integer.
func isLongSetting(key string) bool {
	switch key {
	case "seed", "random_seed", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return true
	}
	return false
}

func isLongNumber(value string) bool {
	digits := strings.TrimPrefix(value, "-")
	return len(digits) >= longNumberDigits && !strings.ContainsFunc(digits[:longNumberDigits], isNotDigit)
}

func isNotDigit(c rune) bool { return c < '0' || c > '9' }
