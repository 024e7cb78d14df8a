package sensitive

import "strings"

// Identity returns what every spelling of one value of a kind has in common. Personal
// data is the same whatever its letter case and spacing. Anything else is only as it is written.
func Identity(kind, value string) string {
	switch kind {
	case "email", "phone", "card", "ssn":
		return withoutSeparators(plainly(value))
	case "iban":
		return strings.NewReplacer(" ", "", "-", "").Replace(plainly(value))
	}
	return value
}
