package sensitive

import (
	"slices"
	"testing"
)

func TestAPhoneNumberEndsBeforeTheNumberOfAListsItem(t *testing.T) {
	for s, want := range map[string]string{
		"1. Call +44 20 7946 0958 2. Wait":  "+44 20 7946 0958",
		"+1 415-555-0134 10) Wait":          "+1 415-555-0134",
		"Tel: 020 7946 0958 1. Ask for Ann": "020 7946 0958",
		"+33 1 23 45 67 89 2. Wait":         "+33 1 23 45 67 89",
		"It is +33 1 23 45 67 89. Wait":     "+33 1 23 45 67 89",
		"It is +49 30 12345 6. Wait":        "+49 30 12345 6",
		"It is +44 20 7946 0958 ext 2. So":  "+44 20 7946 0958 ext 2",
	} {
		if got := slices.Compact(find(t, s)); !slices.Equal(got, []string{"phone " + want}) {
			t.Errorf("%s: got %q", s, got)
		}
	}
}
