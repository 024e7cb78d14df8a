package shown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/replies"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// A Source is all that is at hand of one case.
type Source struct {
	Key, Where, Note string
	Result           *engine.Result
	// Case is best read by a decoder from cases.Reader.NewWholeDecoder. It is nil where it is not at hand.
	// Any reply in the Result takes the place of its own.
	Case *engine.Case
	// Attempts has the case of each of the Result's attempts, where those were rows of their own. Any may be nil.
	Attempts []*engine.Case
	// Cause, if set, is the Result's error in words that all cases with that fault share.
	Cause string
}

// A Builder makes whole cases. The zero value shows no expected values. It is not safe for concurrent use.
type Builder struct {
	// Expected is from [suiterows.ExpectedOf].
	Expected map[string]suiterows.Expected
	// Private is for a page that only the suite's author sees. It shows forbidden values, which may be
	// secrets, and the case's other fields, which may hold them too.
	Private bool

	wire wire.Decoder
	// places is memory to reuse.
	places []place
}

// Case returns the whole case. Its strings point into the source, and are valid no longer than that is.
func (b *Builder) Case(source Source) Case {
	r := source.Result
	whole := Case{Key: source.Key, ID: r.ID, Group: r.Group, Variant: r.Variant, Where: source.Where, Note: source.Note}
	if len(r.Attempts) == 0 {
		whole.Attempt = b.attempt(r, source.Case)
	} else {
		b.addAttempts(&whole, source)
	}
	if position, _ := splitError(r.Error); position != "" {
		whole.Where = position
	}
	if source.Cause != "" && source.Cause != whole.Error {
		whole.Note = cmp.Or(whole.Note, whole.Error)
		whole.Error = source.Cause
	}
	if b.Private && source.Case != nil {
		whole.Fields = b.otherFields(source.Case)
	}
	return whole
}

func (b *Builder) addAttempts(whole *Case, source Source) {
	r := source.Result
	for i := range r.Attempts {
		c := source.Case
		if i < len(source.Attempts) {
			c = source.Attempts[i]
		}
		whole.Attempts = append(whole.Attempts, b.attempt(&r.Attempts[i], c))
	}
	whole.Attempt = outcomeOf(r)
	for i := range r.Verdicts {
		v := &r.Verdicts[i]
		combined := verdictOf(v)
		if v.Attempt > 0 && v.Attempt <= len(whole.Attempts) {
			combined.takeEvidence(whole.Attempts[v.Attempt-1].Verdicts)
		}
		whole.Verdicts = append(whole.Verdicts, combined)
	}
	whole.Input = whole.Attempts[0].Input
	for i := range whole.Attempts {
		if slices.EqualFunc(whole.Attempts[i].Input, whole.Input, isSameMessage) {
			whole.Attempts[i].Input = nil
		}
	}
}

// takeEvidence copies what was expected and what was marked from the same check's verdict on one attempt.
func (v *Verdict) takeEvidence(verdicts []Verdict) {
	for _, own := range verdicts {
		if own.Check == v.Check {
			v.Expected = own.Expected
			v.Forbidden = own.Forbidden
			v.Withheld = own.Withheld
			v.Marks = own.Marks
		}
	}
}

func isSameMessage(a, b Message) bool { return a.Role == b.Role && slices.Equal(a.Parts, b.Parts) }

// Answered returns the case with the reply that a result graded, and whether that reply is at hand. The case may be nil.
func Answered(source *engine.Case, r *engine.Result) (c engine.Case, hasReply bool) {
	if source != nil {
		c = *source
	}
	if r.Reply != nil {
		replies.Set(&c, *r.Reply)
		return c, true
	}
	// A row that could not be graded may still have its reply.
	return c, source != nil && (r.Error == "" || c.Output != "")
}

func (b *Builder) attempt(r *engine.Result, source *engine.Case) Attempt {
	c, hasReply := Answered(source, r)
	attempt := outcomeOf(r)
	heldConversation := r.Reply != nil && r.Reply.Conversation != nil
	l := layout{wire: &b.wire, places: b.places[:0], repeatsTurns: heldConversation || c.StepsJSON != nil}
	attempt.Input, attempt.Reply = l.arrange(&c, hasReply)
	for i := range r.Verdicts {
		v := verdictOf(&r.Verdicts[i])
		v.Marks = l.marks(r.Verdicts[i].Spans)
		b.addValues(&v, source)
		attempt.Verdicts = append(attempt.Verdicts, v)
	}
	b.places = l.places
	return attempt
}

func outcomeOf(r *engine.Result) Attempt {
	return Attempt{
		Name:     r.Attempt,
		Status:   Status(r.Status.String()),
		Relaxed:  r.Relaxed,
		CutOff:   r.CutOff,
		Error:    CauseOf(r),
		Verdicts: make([]Verdict, 0, len(r.Verdicts)),
	}
}

func verdictOf(v *scorers.Verdict) Verdict {
	return Verdict{
		Check:    v.Check,
		Status:   Status(v.Status.String()),
		Reason:   v.Rationale,
		Score:    v.Score,
		Label:    v.Label,
		Findings: v.Findings,
		Attempt:  v.Attempt,
	}
}

func (b *Builder) addValues(v *Verdict, c *engine.Case) {
	expected := b.Expected[v.Check].Of(c)
	switch {
	case v.Status == Skipped:
	case expected.Forbids && b.Private:
		v.Forbidden = expected.List(c)
	case expected.Forbids:
		v.Withheld = true
	case !expected.Hidden || b.Private:
		v.Expected = expected.List(c)
	}
}

// otherFields returns the case's values that no verdict shows.
func (b *Builder) otherFields(c *engine.Case) (fields []Field) {
	isShown := map[string]bool{}
	for _, expected := range b.Expected {
		isShown[expected.Of(c).Expectation] = true
	}
	for _, name := range sortedKeys(c.Expectations) {
		if !isShown[name] {
			fields = append(fields, Field{Name: name, Text: suiterows.AsWritten(c.Expectations[name])})
		}
	}
	return fields
}

func sortedKeys(values map[string]any) (keys []string) {
	for key := range values {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// splitError parts an error such as "cases.csv:7: the output is null" into its position, if it has one, and its cause.
func splitError(message string) (position, cause string) {
	position, cause, found := strings.Cut(message, ": ")
	file := strings.TrimRight(position, "0123456789")
	if found && file != position && strings.HasSuffix(file, ":") {
		return position, cause
	}
	return "", message
}
