package suiterows

import (
	"encoding/json"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/yamlconf"
	"github.com/assay/assay/scorers"
)

// An Expected says where a check's values are, so that they can be shown beside a failure.
// A result does not hold them, since it would repeat much of the data.
type Expected struct {
	// Values are the suite's own, the same for every case.
	Values []string `json:"values,omitempty"`
	// Expectation is the key of each case's own.
	Expectation string `json:"expectation,omitempty"`
	// Hidden is set where they are not to be shown: what a reply must not say, and a judge's criteria.
	Hidden bool `json:"hidden,omitempty"`
	// ByCase stands for the rest where cases have checks of their own under this name. It is by their ids.
	ByCase map[string]Expected `json:"by_case,omitempty"`
	// Forbids is set where the values are what a reply must not say. They are then Hidden.
	Forbids bool `json:"-"`

	hiddenValues []string
}

// ExpectedOf describes each check that reads values, by its name.
func ExpectedOf(program *engine.Program) map[string]Expected {
	checks := program.Suite().Checks
	byName := map[string]Expected{}
	for _, outline := range program.Set().Checks() {
		expected, reads := expectedOf(checks[outline.Index], outline)
		if outline.Cases != nil {
			expected, reads = Expected{ByCase: map[string]Expected{}}, true
		}
		for id, index := range outline.Cases {
			if own, reads := expectedOf(checks[index], outline); reads {
				expected.ByCase[id] = own
			}
		}
		if reads {
			byName[outline.Name] = expected
		}
	}
	return byName
}

func expectedOf(check engine.Check, outline scorers.CheckInfo) (Expected, bool) {
	expected, reads := expectedBy(check.Scorer)
	if check.Negate || outline.Forbidding || outline.Judge && !outline.Embeds {
		forbids := reads && check.Negate != outline.Forbidding && !outline.Judge
		expected = Expected{Expectation: expected.Expectation, Hidden: true, Forbids: forbids, hiddenValues: expected.Values}
	}
	return expected, reads
}

// Of returns what holds for a case, which may be nil.
func (e Expected) Of(c *engine.Case) Expected {
	if e.ByCase == nil || c == nil {
		return e
	}
	return e.ByCase[c.ID]
}

// expectedBy reads the keys that all scorers share in a suite file, so that a new one needs no line here.
func expectedBy(scorer scorers.Scorer) (Expected, bool) {
	settings := yamlconf.Settings(scorer)
	if values, ok := settings["values"].([]string); ok {
		return Expected{Values: values}, true
	}
	if pattern, ok := settings["pattern"].(string); ok {
		return Expected{Values: []string{pattern}}, true
	}
	if key, ok := settings["expectation"].(string); ok {
		return Expected{Expectation: fieldmap.ExpectationKey(key)}, true
	}
	// A judge's criteria are under a key of its own. Where that is left out, each case has them under the same.
	for _, key := range []string{"rubric", "guidelines", "conditions"} {
		if yamlconf.HasKey(scorer, key) {
			return Expected{Expectation: key}, settings[key] == nil
		}
	}
	return Expected{Expectation: scorers.Reference}, yamlconf.HasKey(scorer, "values")
}

// LackedBy returns the key of the expectation, if the case is at hand and has no such value.
func (e Expected) LackedBy(c *engine.Case) string {
	e = e.Of(c)
	if c == nil || c.Expectations[e.Expectation] != nil {
		return ""
	}
	return e.Expectation
}

// In returns the expected value for a case, which may be nil: text as it is, and a list as JSON.
// It is empty where that is hidden or not known.
func (e Expected) In(c *engine.Case) string {
	e = e.Of(c)
	switch {
	case e.Hidden:
		return ""
	case len(e.Values) == 1:
		return e.Values[0]
	case len(e.Values) > 1:
		return jsonscan.Encode(e.Values)
	case c == nil || e.Expectation == "":
		return ""
	}
	return AsWritten(c.Expectations[e.Expectation])
}

// List returns the values for a case, which may be nil, even where they are hidden.
// A list of texts gives each, and any other value is one.
func (e Expected) List(c *engine.Case) []string {
	e = e.Of(c)
	switch {
	case e.Values != nil:
		return e.Values
	case e.hiddenValues != nil:
		return e.hiddenValues
	case c == nil || c.Expectations[e.Expectation] == nil:
		return nil
	}
	value := c.Expectations[e.Expectation]
	written := AsWritten(value)
	if _, isText := value.(string); isText || jsonscan.First(written) != '[' {
		return []string{written}
	}
	var texts []string
	for _, item := range jsonscan.Items(written) {
		if item[0] != '"' {
			return []string{written}
		}
		texts = append(texts, jsonscan.Text(item))
	}
	if texts == nil {
		return []string{written}
	}
	return texts
}

// AsWritten returns a case's value as its file had it: text as it is, and anything else as JSON.
func AsWritten(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case json.RawMessage:
		return string(value)
	default:
		return jsonscan.Encode(value)
	}
}
