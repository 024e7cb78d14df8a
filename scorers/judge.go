package scorers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/problem"
)

// maxCriteria keeps a judge's schema within what providers accept.
const maxCriteria = 100

// A Question is what one check needs a judge to answer about one case.
type Question struct {
	Check string `json:"check"`
	// Model is the check's own, or else empty for the suite's.
	Model  string `json:"model,omitempty"`
	System string `json:"system"`
	Prompt string `json:"prompt"`
	// Schema is a JSON Schema of the answer. The system prompt describes it too.
	Schema json.RawMessage `json:"schema"`
}

// An Answer is what a judge said, or why there is nothing usable.
type Answer struct {
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
}

// Answers are by the name of the check that asked.
type Answers map[string]Answer

// A Finding is a judge's verdict on one criterion.
type Finding struct {
	Criterion   string `json:"criterion"`
	Verdict     string `json:"verdict"`
	Explanation string `json:"explanation"`
}

// A form is how one kind of judge is asked.
type form struct {
	task     string
	item     string // what each criterion is called; empty where they are judged as one
	verdicts []verdictWord
}

type verdictWord struct{ word, meaning string }

const uncertain = "uncertain"

type criterion struct{ text, failing string }

type judge struct {
	*form
	criteria  func(*workspace) ([]criterion, error)
	model     string
	reference *source
	reasoning bool
}

// criteria come from the suite, or else from the expectation of the setting's own name.
func (b *builder) criteria(setting string, fixed []string, key, failing string) func(*workspace) ([]criterion, error) {
	if fixed == nil {
		key = cmp.Or(key, setting)
	}
	from := b.source(setting, source{fixed: fixed, key: key})
	b.limitCriteria(setting, len(fixed))
	return func(w *workspace) ([]criterion, error) {
		values, err := from.of(w)
		var criteria []criterion
		for _, value := range values {
			criteria = append(criteria, criterion{strings.Clone(value), failing})
		}
		return criteria, err
	}
}

var errManyCriteria = fmt.Errorf("a judge takes at most %d criteria", maxCriteria)

func (b *builder) limitCriteria(setting string, n int) {
	if n > maxCriteria {
		b.report(setting, problem.BadValue, errManyCriteria.Error(), "split them over several checks")
	}
}

func (b *builder) judge(f *form, model string, include []string, criteria func(*workspace) ([]criterion, error)) grader {
	j := &judge{form: f, criteria: criteria, model: model}
	for i, what := range include {
		switch what {
		case "reference":
			j.reference = new(b.compared(nil, ""))
		case "reasoning":
			j.reasoning = true
		default:
			b.report(problem.Join("include", i), problem.BadValue, fmt.Sprintf("cannot include %q", what), problem.Suggest(what, []string{"reference", "reasoning"}))
		}
	}
	b.Judge, b.Model, b.check.judge = true, model, j
	return j.grade
}

// prepare gathers what the case must supply.
func (j *judge) prepare(w *workspace) (criteria []criterion, reference []string, err error) {
	if criteria, err = j.criteria(w); err != nil {
		return nil, nil, err
	}
	if len(criteria) > maxCriteria {
		return nil, nil, errManyCriteria
	}
	if j.item == "" {
		for _, more := range criteria[1:] {
			criteria[0].text += "\n" + more.text
		}
		criteria = criteria[:1]
	}
	if j.reference != nil {
		reference, err = j.reference.of(w)
	}
	return criteria, reference, err
}

// Questions returns what judges must be asked before the case can be scored. A
// check that can only be an error or a failure asks nothing.
func (s *Set) Questions(c *Case) []Question {
	w := s.workspace(c, nil)
	defer s.release(w)
	var questions []Question
	for _, check := range s.checks {
		if check.judge == nil {
			continue
		}
		in, err := check.subject(w)
		if err != nil || in.isMissing() {
			continue
		}
		if criteria, reference, err := check.judge.prepare(w); err == nil {
			questions = append(questions, check.judge.question(in, criteria, reference))
		}
	}
	return questions
}

var errUnasked = errors.New("no judge was asked")

func (j *judge) grade(in subject, v *Verdict) {
	criteria, _, err := j.prepare(in.workspace)
	answer, asked := in.answers[in.check.Name]
	switch {
	case err != nil:
	case in.isMissing():
		v.Status = Fail
		return
	case !asked:
		err = errUnasked
	case answer.Error != "":
		err = errors.New(answer.Error)
	default:
		v.Findings, err = j.read(answer.Text, criteria)
	}
	if err != nil {
		v.undecided(err.Error())
		return
	}
	for i := range v.Findings {
		v.Findings[i].Explanation = in.censor(v.Findings[i].Explanation)
	}
	j.conclude(v, criteria)
}

func (j *judge) conclude(v *Verdict, criteria []criterion) {
	var failures []string
	for i, f := range v.Findings {
		if f.Verdict == criteria[i].failing {
			failures = append(failures, fmt.Sprintf("%s %d, %s: %s", j.item, i+1, f.Verdict, f.Explanation))
		}
	}
	switch first := v.Findings[0]; {
	case failures == nil && slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Verdict == uncertain }):
		v.undecided("the judge was uncertain")
	case j.item == "":
		if v.pass(cmp.Or(first.Explanation, "the judge gave no reason")); failures != nil {
			v.Status = Fail
		}
		v.Findings = nil
	case failures != nil:
		v.fail(strings.Join(failures, "; "))
	default:
		v.pass("no " + j.item + " failed, of " + strconv.Itoa(len(criteria)))
	}
}

// Redacted stands in for text that a forbidding check found.
const Redacted = "[REDACTED]"

// censor keeps a judge's explanation from repeating what the suite forbids.
func (w *workspace) censor(explanation string) string {
	inner := w.set.workspace(&Case{Output: explanation, Expectations: w.current.Expectations}, nil)
	defer w.set.release(inner)
	found := Verdict{everySpan: true}
	for _, check := range w.set.checks {
		if check.Forbidding && !check.negate {
			plain := *check
			plain.extract, plain.scope = extractor{}, scopeOutput
			check.grade(subject{inner, &plain, &inner.output}, &found)
		}
	}
	found.tidySpans()
	var out strings.Builder
	at := 0
	for _, span := range found.Spans {
		out.WriteString(explanation[at:span.Start] + Redacted)
		at = span.End
	}
	return out.String() + explanation[at:]
}
