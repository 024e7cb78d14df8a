package shown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/resultfmt"
)

// CauseOf returns why a case could not be graded at all, without its position, or "".
func CauseOf(r *engine.Result) string {
	if r.IsUnchecked() {
		return resultfmt.Unchecked
	}
	_, cause := splitError(r.Error)
	return cause
}

// EachCause visits the causes of a result's errors, as a query's cause names them. The check is "" for the case's own.
func EachCause(r *engine.Result, visit func(check, text string)) {
	if cause := CauseOf(r); cause != "" {
		visit("", cause)
	}
	for i := range r.Verdicts {
		if v := &r.Verdicts[i]; v.Status == engine.Error {
			visit(v.Check, v.Rationale)
		}
	}
}

const (
	listedCauses = 20
	// A tally forgets its rarer causes once they take this much memory.
	maxCauseBytes = 1 << 20
	bytesOfEntry  = 200
)

// Causes counts errors by cause, in bounded memory. The counts are exact for thousands of distinct causes.
// Past that, a cause that is common is still listed, though its first few errors may be among the others.
type Causes struct {
	byText map[causeKey]*TalliedCause
	// inOrder has them as they first came.
	inOrder       []*TalliedCause
	bytes, errors int
}

type causeKey struct{ check, text string }

// A TalliedCause is a cause, with whatever its caller noted of its first case.
type TalliedCause struct {
	Cause
	Example string
	// Lacking is the expectation that the check reads, if that case has none.
	Lacking string
}

// Add counts one error. It keeps only copies.
func (c *Causes) Add(check, text string) *TalliedCause {
	c.errors++
	cause := c.byText[causeKey{check, text}]
	if cause == nil {
		cause = c.addNew(strings.Clone(check), strings.Clone(text))
	}
	cause.Count++
	return cause
}

func (c *Causes) addNew(check, text string) *TalliedCause {
	if c.bytes > maxCauseBytes {
		kept, _ := c.commonest(len(c.inOrder) / 2)
		*c = Causes{errors: c.errors}
		for _, cause := range kept {
			c.keep(cause)
		}
	}
	cause := &TalliedCause{Cause: Cause{Check: check, Text: text}}
	c.keep(cause)
	return cause
}

func (c *Causes) keep(cause *TalliedCause) {
	if c.byText == nil {
		c.byText = map[causeKey]*TalliedCause{}
	}
	c.byText[causeKey{cause.Check, cause.Text}] = cause
	c.inOrder = append(c.inOrder, cause)
	c.bytes += bytesOfEntry + len(cause.Text)
}

// Listed returns the commonest causes in order, and how many errors have another.
func (c *Causes) Listed() (causes []*TalliedCause, others int) { return c.commonest(listedCauses) }

func (c *Causes) commonest(most int) (causes []*TalliedCause, others int) {
	causes = slices.Clone(c.inOrder)
	slices.SortStableFunc(causes, func(a, b *TalliedCause) int { return cmp.Compare(b.Count, a.Count) })
	causes = causes[:min(len(causes), most)]
	others = c.errors
	for _, cause := range causes {
		others -= cause.Count
	}
	return causes, others
}
