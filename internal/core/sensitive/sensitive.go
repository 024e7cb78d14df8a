// Package sensitive describes what credentials and personal data look like.
//
// A shape is written for plain spelling. Its caller compiles the pattern, runs it, and
// asks [Shape.Value] about each match.
//
// Patterns run over every reply, and a stream holds back whatever could still become a
// match. So each has a literal or a rare first byte, and words that mark a value, such as
// "phone", are looked for behind a match rather than made part of it.
package sensitive

import (
	"slices"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/core/text"
)

// ContextBytes is how much of the text before a value can decide whether it is one.
const ContextBytes = 64

// A Shape is one way in which a kind of sensitive text is written.
type Shape struct {
	Kind string
	// Pattern is in Python's dialect. It is regular, so that it never runs out of steps.
	// Where its group 1 takes part in a match, that group is the value, and the rest of
	// the match is only its surroundings. Otherwise the whole match is the value.
	Pattern string
	// Sketch, if set, must fit every text that holds a value. Most texts do not, and then need no respelling.
	Sketch *search.Sketch
	// Valid, if set, weeds out look-alikes. It gets the value, and at most ContextBytes
	// before it. It gets nothing after it, which a stream has not seen.
	Valid func(before, match string) bool
	// Surplus, if set, gets the value and the rest of the match. It returns how many of the value's
	// last bytes belong to what follows. They are left out if the value is valid without them.
	Surplus func(value, after string) int
}

// Value takes a match of the shape's pattern in s, and returns where the sensitive
// value lies. It reports false for a look-alike.
func (shape Shape) Value(s string, m pattern.Match) (text.Range, bool) {
	value := m.Whole
	if m.Group.Start >= 0 {
		value = m.Group
	}
	if shape.Valid == nil {
		return value, true
	}
	before := s[max(0, value.Start-ContextBytes):value.Start]
	if shape.Surplus != nil {
		surplus := shape.Surplus(s[value.Start:value.End], s[value.End:m.Whole.End])
		if surplus > 0 && shape.Valid(before, s[value.Start:value.End-surplus]) {
			return text.Range{Start: value.Start, End: value.End - surplus}, true
		}
	}
	return value, shape.Valid(before, s[value.Start:value.End])
}

// Secrets returns the shapes of credentials. Those of one kind are next to each other.
func Secrets() []Shape {
	return slices.Concat(keyShapes, tokenShapes, passwordShapes, privateKeyShapes)
}

// PersonalData returns the shapes of personal data. Those of one kind are next to each other.
func PersonalData() []Shape {
	return slices.Concat(emailShapes, phoneShapes, cardShapes, ibanShapes, ssnShapes)
}
