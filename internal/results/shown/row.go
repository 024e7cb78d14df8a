package shown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/provider/wire"
)

// previewRunes is more than a table's widest column shows.
const previewRunes = 160

// Row returns the case as a table has it. Its previews are copies, and its other strings the case's own.
func (c *Case) Row() Row {
	row := Row{Key: c.Key, ID: c.ID, Group: c.Group, Variant: c.Variant, Status: c.Status, Relaxed: c.Relaxed, Cells: []Cell{}}
	for _, v := range c.Verdicts {
		row.Cells = append(row.Cells, Cell{Check: v.Check, Status: v.Status, Score: v.Score, Label: v.Label})
	}
	row.Input = Head(lastWords(c.Input), previewRunes)
	row.Reply = Head(c.typicalAttempt().Reply.preview(), previewRunes)
	row.Reason = Head(c.reason(), previewRunes)
	return row
}

// typicalAttempt returns the first attempt that went as the case did.
func (c *Case) typicalAttempt() *Attempt {
	if len(c.Attempts) == 0 {
		return &c.Attempt
	}
	return &c.Attempts[max(slices.IndexFunc(c.Attempts, func(a Attempt) bool { return a.Status == c.Status }), 0)]
}

func lastWords(input []Message) string {
	for _, m := range slices.Backward(input) {
		for _, part := range m.Parts {
			if m.Role == wire.RoleUser && part.Kind == TextPart || part.Kind == FieldPart {
				return part.Text
			}
		}
	}
	return ""
}

// preview returns the answer, or else the refusal or the first call. The reply may be nil.
func (r *Reply) preview() string {
	if r == nil {
		return ""
	}
	for _, part := range r.Messages[len(r.Messages)-1].Parts {
		switch {
		case part.Kind == CallPart:
			return part.Name + "(" + part.Text + ")"
		case part.Text != "" && (part.Kind == TextPart || part.Kind == RefusalPart):
			return part.Text
		}
	}
	return ""
}

// reason says why the case has its status, if that is a failure or an error.
func (c *Case) reason() string {
	if c.Status != Fail && c.Status != Error {
		return ""
	}
	for _, v := range c.Verdicts {
		if v.Status == c.Status {
			return v.Check + ": " + v.Reason
		}
	}
	return cmp.Or(c.Error, "the reply was cut off or filtered")
}

// Head returns a copy of the first n runes, and an ellipsis if there are more.
func Head(s string, n int) string {
	for i := range s {
		n--
		if n < 0 {
			return s[:i] + "…"
		}
	}
	return strings.Clone(s)
}

// HasText reports whether any text that a query's search reads satisfies matches.
func (c *Case) HasText(matches func(string) bool) bool {
	if matches(c.ID) || matches(c.Group) || matches(c.Variant) || c.hasText(matches) {
		return true
	}
	for i := range c.Attempts {
		if c.Attempts[i].hasText(matches) {
			return true
		}
	}
	return slices.ContainsFunc(c.Fields, func(f Field) bool { return matches(f.Text) })
}

func (a *Attempt) hasText(matches func(string) bool) bool {
	if matches(a.Error) || messagesHaveText(a.Input, matches) {
		return true
	}
	if a.Reply != nil && (messagesHaveText(a.Reply.Messages, matches) || slices.ContainsFunc(a.Reply.Contexts, matches)) {
		return true
	}
	for _, v := range a.Verdicts {
		if matches(v.Reason) || slices.ContainsFunc(v.Expected, matches) {
			return true
		}
		for _, f := range v.Findings {
			if matches(f.Criterion) || matches(f.Explanation) {
				return true
			}
		}
	}
	return false
}

func messagesHaveText(messages []Message, matches func(string) bool) bool {
	for _, m := range messages {
		for _, part := range m.Parts {
			if matches(part.Name) || matches(part.Text) {
				return true
			}
		}
	}
	return false
}
