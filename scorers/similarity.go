package scorers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/embedding"
	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/text"
)

// Similarity scores the cosine of the output's embedding and a reference's, from -1 to 1.
type Similarity struct {
	Values      []string `key:"values" doc:"the right answers; the nearest counts"`
	Expectation string   `key:"expectation" doc:"the field of each case that holds them; default: expected_output"`
	Model       string   `key:"model" doc:"an embedding model, as openai:/MODEL; default: the one under the suite's embeddings"`
	PassIf      *PassIf  `key:"pass_if" doc:"the scores that pass, from -1 to 1, as in {min: 0.8}"`
	Measure     bool     `key:"measure" doc:"report the score, and decide nothing"`
}

// maxReferences keeps a question within one request to any provider.
const maxReferences = 100

var errManyReferences = fmt.Errorf("similarity takes at most %d references", maxReferences)

func (s Similarity) compile(b *builder) grader {
	source := b.compared(s.Values, s.Expectation)
	if len(s.Values) > maxReferences {
		b.report("values", problem.BadValue, errManyReferences.Error(), "")
	}
	rule := b.scores(s.PassIf, s.Measure, scale{least: -1, most: 1})
	references := func(in subject) ([]string, error) {
		values, err := source.of(in.workspace)
		if len(values) > maxReferences {
			return nil, errManyReferences
		}
		return values, err
	}
	b.Judge = true
	b.Embeds = true
	b.Model = cmp.Or(s.Model, b.DefaultEmbeddingModel)
	b.ask = func(in subject) (Question, bool) {
		values, err := references(in)
		if err != nil || in.isBlank() {
			return Question{}, false
		}
		texts := append([]string{in.node.Text}, values...)
		for i := range texts {
			texts[i] = strings.Clone(texts[i]) // a question outlives its case
		}
		return Question{Kind: ForEmbeddings, Texts: texts}, true
	}
	return func(in subject, v *Verdict) {
		values, err := references(in)
		if err != nil {
			v.undecidedBy(err)
			return
		}
		if in.isBlank() {
			// Providers refuse to embed nothing.
			rule.decideUnasked(0, v)
			return
		}
		cosines, err := cosinesSaid(in, len(values))
		if err != nil {
			v.undecidedBy(err)
			return
		}
		rule.decide(slices.Max(cosines), v)
	}
}

// isBlank reports whether there is no text to score.
func (in subject) isBlank() bool { return text.Strip(in.scoredText()) == "" }

// decideUnasked scores a reply that has no text to ask about.
func (r scoreRule) decideUnasked(score float64, v *Verdict) {
	r.decide(score, v)
	if !r.measure {
		v.explain("the reply is empty")
	}
}

var errNoEmbeddings = errors.New("the answer is not one embedding for each text")

func cosinesSaid(in subject, references int) ([]float64, error) {
	answer, err := in.said("embedding model")
	if err != nil {
		return nil, err
	}
	// Go reads a null as 0.
	if strings.Contains(answer, "null") {
		return nil, errNoEmbeddings
	}
	var vectors [][]float64
	var cosines []float64
	if json.Unmarshal([]byte(answer), &vectors) == nil {
		cosines, err = embedding.Cosines(vectors)
	} else if json.Unmarshal([]byte(answer), &cosines) != nil {
		err = errNoEmbeddings
	}
	if err == nil && (len(cosines) != references || slices.Min(cosines) < -1 || slices.Max(cosines) > 1) {
		err = errNoEmbeddings
	}
	return cosines, err
}
