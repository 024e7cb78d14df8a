package scorers

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/jsonvalue"
	"github.com/assay/assay/internal/core/problem"
)

// JSONMatch scores the share of a reference's values that the output, as JSON, has in the same
// place. Other members of an object do not count, and each item too many in a list costs one value.
type JSONMatch struct {
	Values      []json.RawMessage `key:"values" doc:"the right answers, as JSON values or as text that holds them; the best counts"`
	Expectation string            `key:"expectation" doc:"the field of each case that holds the right answer; default: expected_output"`
	IgnoreOrder bool              `key:"ignore_order" doc:"the items of a list may come in any order"`
	PassIf      *PassIf           `key:"pass_if" doc:"the scores that pass, from 0 to 1; default: {min: 1}"`
	Measure     bool              `key:"measure" doc:"report the score, and decide nothing"`
}

// maxMatchedBytes bounds each value, since it takes up to 30 times as much memory once it is read.
const maxMatchedBytes = 4 << 20

var errTooLargeToMatch = errors.New("is over 4 MiB; use extract to grade a part")

func (s JSONMatch) compile(b *builder) grader {
	var written []string
	if s.Values != nil {
		written = make([]string, len(s.Values))
	}
	var fixed []any
	for i, value := range s.Values {
		written[i] = string(value)
		reference, err := parseReference(written[i])
		if err != nil {
			b.report(problem.Join("values", i), problem.BadValue, "the value "+err.Error(), "")
		}
		fixed = append(fixed, reference)
	}
	source := b.compared(written, s.Expectation)
	rule := b.scores(s.PassIf, s.Measure, scale{most: 1, passesAtMost: true})
	return func(in subject, v *Verdict) {
		references := fixed
		if source.key != "" {
			reference, err := caseReference(source, in.current)
			if err != nil {
				v.undecided(err.Error())
				return
			}
			references = []any{reference}
		}
		score, reason, err := s.score(in, references)
		if err != nil {
			v.undecided(err.Error())
			return
		}
		rule.decide(score, v)
		if !s.Measure {
			v.explain(reason)
		}
	}
}

func (s JSONMatch) score(in subject, references []any) (score float64, reason string, err error) {
	got, err := parseBounded(in.scoredText())
	if errors.Is(err, jsonvalue.ErrNotJSON) {
		return 0, "the output is not JSON", nil
	}
	if err != nil {
		return 0, "", fmt.Errorf("the output %w", err)
	}
	best, err := jsonvalue.Best(references, got, s.IgnoreOrder)
	if err != nil {
		return 0, "", err
	}
	reason = fmt.Sprintf("it matches %d of %s", best.Matched, count(best.Expected, "value"))
	if best.FirstMiss != "" {
		reason += fmt.Sprintf(", and differs at %.80q", in.censor(best.FirstMiss))
	}
	return best.Share(), reason, nil
}

func parseBounded(written string) (any, error) {
	if len(written) > maxMatchedBytes {
		return nil, errTooLargeToMatch
	}
	return jsonvalue.Parse(written)
}

// parseReference reads a JSON value, or the one that a JSON string holds.
func parseReference(raw string) (any, error) {
	if !jsonscan.Valid(raw) {
		return nil, jsonvalue.ErrNotJSON
	}
	return parseBounded(jsonscan.Text(raw))
}

// caseReference returns the value that a case expects. A list is one value: were its items
// references too, a reply with one item of several would score 1.
func caseReference(s source, c *Case) (any, error) {
	raw := jsonscan.Encode(s.value(c))
	if raw == "null" {
		return nil, errors.New("no expectation " + strconv.Quote(s.key))
	}
	reference, err := parseReference(raw)
	if err != nil {
		return nil, s.mistake(err.Error())
	}
	return reference, nil
}
