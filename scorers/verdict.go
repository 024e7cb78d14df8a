package scorers

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/assay/assay/internal/core/quoting"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/texttree"
)

// Status is the outcome of a check or of a case.
type Status uint8

// Error comes first, so that a verdict nobody set can never pass.
const (
	Error Status = iota // could not decide
	Fail
	Pass
	// Skipped is for a check that does not apply to this case, or to this live or recorded call.
	Skipped
	// Measured is for a check that gives a score and decides nothing, and for a case that has only such checks.
	Measured
)

func (s Status) String() string {
	switch s {
	case Fail:
		return "fail"
	case Pass:
		return "pass"
	case Skipped:
		return "skipped"
	case Measured:
		return "measured"
	}
	return "error"
}

// isFault is true of a failure and of an error.
func (s Status) isFault() bool { return s == Fail || s == Error }

// A Verdict is what one check made of one case.
type Verdict struct {
	Check  string
	Status Status
	// Excluded is set where the check was Skipped since the suite does not give it to this case, and
	// not for how a call went.
	Excluded bool
	// Rationale says why, or for an error, what stopped the check. It never repeats
	// a forbidden value, and only a judge's or a [Func]'s can quote the reply.
	Rationale string
	// Unquoted is set where an error's Rationale repeats what a provider or a plug-in said, which can
	// quote the case. It is the Rationale without that. A result line leaves it out.
	Unquoted string
	// Spans are the places that made the check fail, in order, up to 100. There
	// are none where the fault is that something is missing.
	Spans []Span
	// Score is the check's number, if it gives one. For a repeated case it is the mean over the attempts.
	Score *float64
	// Label is the option or the label that the check read, if it reads one.
	Label string
	// Basis is set by the checks that have metrics beyond the mean.
	Basis *Basis
	// Findings are a judge's verdicts on each rule or question.
	Findings []Finding
	// Attempt, from 1, is the attempt of a repeated case that this verdict is on.
	Attempt int
	// Kinds are what a detector found, such as email or key. A result line leaves them out.
	Kinds []string

	everySpan bool // lifts the limit on spans
	lostSpans bool // a search for them could not finish
	// spanKinds, where it is not nil, gets a detector's kind for each span.
	spanKinds *[]string
}

const maxSpans = 100

// room returns how many more spans the verdict takes.
func (v *Verdict) room() int {
	if v.everySpan {
		return math.MaxInt
	}
	return maxSpans - len(v.Spans)
}

func (v *Verdict) pass(rationale string)      { v.Status, v.Rationale = Pass, rationale }
func (v *Verdict) fail(rationale string)      { v.Status, v.Rationale = Fail, rationale }
func (v *Verdict) skip(rationale string)      { v.Status, v.Rationale = Skipped, rationale }
func (v *Verdict) undecided(rationale string) { v.Status, v.Rationale = Error, rationale }

func (v *Verdict) exclude(rationale string) {
	v.skip(rationale)
	v.Excluded = true
}

// undecidedBy is for an error that may come from an [Answer].
func (v *Verdict) undecidedBy(err error) {
	v.undecided(err.Error())
	v.Unquoted = quoting.Unquoted(err)
}

func (v *Verdict) decide(passed bool, rationale string) {
	if passed {
		v.pass(rationale)
	} else {
		v.fail(rationale)
	}
}

// forbids concludes a search for what must not be said. If it was found the check fails, even
// where the search then broke off; the verdict may then lack some spans.
func (v *Verdict) forbids(found string, err error, clean string) {
	switch {
	case found != "":
		v.lostSpans = v.lostSpans || err != nil
		v.fail(found)
	case err != nil:
		v.undecided(err.Error())
	default:
		v.pass(clean)
	}
}

// Merge folds in the same check's verdict on another stage or choice. A failure
// outranks an error, an error a pass, a pass a measurement, and that a skip.
func (v *Verdict) Merge(other Verdict) {
	for _, status := range byRank {
		if v.Status == status {
			return
		}
		if other.Status == status {
			*v = other
			return
		}
	}
}

var byRank = []Status{Fail, Error, Pass, Measured}

// tidySpans joins spans that overlap, as when a word is found both in raw JSON
// and in its decoded string. Parts keep their order.
func (v *Verdict) tidySpans() {
	rest := v.Spans
	v.Spans = rest[:0] // writing never overtakes reading
	for len(rest) > 0 {
		inPart := 1
		for inPart < len(rest) && rest[inPart].Part == rest[0].Part {
			inPart++
		}
		v.Spans = appendJoined(v.Spans, rest[:inPart])
		rest = rest[inPart:]
	}
}

// appendJoined sorts the spans of one part, and appends them with those that overlap or repeat made one.
func appendJoined(dst, spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	dst = append(dst, spans[0])
	for _, span := range spans[1:] {
		last := &dst[len(dst)-1]
		if span.Start < last.End || span == *last {
			last.End = max(last.End, span.End)
		} else {
			dst = append(dst, span)
		}
	}
	return dst
}

// count returns "1 word" or "2 words".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// blame adds ranges of a text to a verdict, as spans of the reply. They must be
// in order and must not overlap.
func (v *Verdict) blame(in *texttree.Node, ranges ...text.Range) {
	ranges = ranges[:min(len(ranges), v.room())]
	root := in.TraceToRoot(ranges)
	for _, r := range ranges {
		v.Spans = append(v.Spans, Span{Part: root, Start: r.Start, End: r.End})
	}
}
