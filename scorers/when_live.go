package scorers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/traffic"
)

// keepForCalls takes the conditions of a check that a gateway would run.
func (b *builder) keepForCalls(conditions []condition) {
	b.callConditions = conditions
	for i, c := range conditions {
		b.CallFields = append(b.CallFields, c.callField)
		header, isHeader := strings.CutPrefix(c.callField, traffic.HeaderPrefix)
		if b.Gateway && isHeader && holdsCredentials(header) {
			message := fmt.Sprintf("the header %q holds credentials, which the gateway does not read or record", header)
			b.report(problem.Join("when", i)+".field", problem.Conflict, message, "choose by another header, such as header.x-team, or by path")
		}
	}
}

var credentialWords = []string{
	"authorization", "authentication", "cookie", "key", "token", "secret", "password", "credential", "credentials",
	"signature", "jwt", "assertion", "session", "oidc",
}

// holdsCredentials goes by the words of a header's name. One such as x-auth-request-groups only tells of a sign-in.
func holdsCredentials(header string) bool {
	words := strings.FieldsFunc(header, func(r rune) bool { return r == '-' || r == '_' })
	return strings.HasSuffix(header, "auth") || slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(credentialWords, func(ending string) bool { return strings.HasSuffix(word, ending) })
	})
}

// AppliesToCall reports whether a live call, with the fields of a [Call.When], gets the check at a place.
func (s *Set) AppliesToCall(place int, fields map[string][]string) bool {
	return s.compiled.checks[place].appliesToCall(fields)
}

// appliesToCall leaves a check out only where every value that the call gives a field says so.
func (c *check) appliesToCall(fields map[string][]string) bool {
	for i := range c.callConditions {
		condition := &c.callConditions[i]
		admits := func(value string) bool {
			return text.Strip(value) == "" || text.MatchesAny(condition.in, plainValue(value))
		}
		values := fields[condition.callField]
		if condition.in != nil && len(values) > 0 && !slices.ContainsFunc(values, admits) {
			return false
		}
	}
	return true
}
