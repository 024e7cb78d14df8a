package engine

import (
	"strconv"

	"github.com/assay/assay/internal/jsonscan"
)

// A Result is the outcome of one case. Its zero value is an error.
type Result struct {
	ID string
	// Status is Error if any check could not decide.
	Status Status
	// Relaxed is set where the case passed only thanks to the suite's CaseGate.
	Relaxed bool
	// Error says why the case could not be graded at all; it then has no Verdicts.
	Error    string
	Verdicts []Verdict
}

var passedJSON = [...]string{Error: `"passed":null`, Fail: `"passed":false`, Pass: `"passed":true`}

// MarshalJSON returns the case's line of results.jsonl.
func (r Result) MarshalJSON() ([]byte, error) { return r.AppendJSON(nil), nil }

// AppendJSON appends the case's line of results.jsonl, without the line break.
func (r Result) AppendJSON(dst []byte) []byte {
	dst = jsonscan.AppendString(append(dst, `{"id":`...), r.ID)
	dst = append(append(dst, ','), passedJSON[r.Status]...)
	if r.Relaxed {
		dst = append(dst, `,"relaxed":true`...)
	}
	if len(r.Verdicts) == 0 {
		return append(jsonscan.AppendString(append(dst, `,"error":`...), r.Error), '}')
	}
	dst = append(dst, `,"checks":{`...)
	for i := range r.Verdicts {
		dst = append(appendVerdict(dst, &r.Verdicts[i]), ',')
	}
	return append(dst[:len(dst)-1], "}}"...)
}

func appendVerdict(dst []byte, v *Verdict) []byte {
	dst = append(append(jsonscan.AppendString(dst, v.Check), ":{"...), passedJSON[v.Status]...)
	if v.Status == Error {
		return append(jsonscan.AppendString(append(dst, `,"error":`...), v.Rationale), '}')
	}
	dst = jsonscan.AppendString(append(dst, `,"rationale":`...), v.Rationale)
	if v.Status == Pass {
		return append(dst, '}')
	}
	dst = append(dst, `,"spans":[`...)
	for i, span := range v.Spans {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendInt(append(dst, `{"start":`...), int64(span.Start), 10)
		dst = strconv.AppendInt(append(dst, `,"end":`...), int64(span.End), 10)
		if span.Part != "" {
			dst = jsonscan.AppendString(append(dst, `,"part":`...), span.Part)
		}
		dst = append(dst, '}')
	}
	return append(dst, "]}"...)
}
