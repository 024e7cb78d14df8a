package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/scorers"
)

// written holds all that a report gives.
type written struct{ terminal, page, junit, markdown string }

func reportOn(t *testing.T, checks string, cases ...engine.Case) (*Report, written) {
	t.Helper()
	program, err := engine.Parse("suite", []byte("checks: ["+checks+"]"), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, tally := New("suite", ""), program.NewTally()
	r.GatherPage(Page{MinPassRate: 1})
	r.Expected = suiterows.ExpectedOf(program)
	r.GatherPage(Page{})
	for i, c := range cases {
		c.ID = fmt.Sprint(i)
		result := program.Score(c)
		tally.Add(result)
		r.Add(Entry{Result: &result, Source: func() *engine.Case { return &c }})
	}
	r.Finish(tally.Summary(), nil)
	var terminal, page, junit, markdown strings.Builder
	for _, err := range []error{Terminal{Out: &terminal}.Write(r), r.WriteHTML(&page), r.WriteJUnit(&junit), r.WriteMarkdown(&markdown)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return r, written{terminal.String(), page.String(), junit.String(), markdown.String()}
}

func TestAFailureShowsWhatWasExpected(t *testing.T) {
	c := engine.Case{
		Output:    "Lyon",
		ToolCalls: []scorers.ToolCall{{Name: "weather", Arguments: `{"city": "Lyon"}`}},
		Expectations: map[string]any{
			"expected_output": "<Paris>", "cities": []string{"Paris", "Nice"}, "shape": "^Par", "calls": `[{"name":"weather","arguments":{"city":"Paris"}}]`,
		},
	}
	for check, want := range map[string]string{
		"{type: exact_match}": "<Paris>",
		"{type: exact_match, expectation: expected_response}":    "<Paris>",
		"{type: exact_match, values: [Paris, Nice]}":             `["Paris","Nice"]`,
		"{type: levenshtein, max_edits: 1, values: [Paris]}":     "Paris",
		"{type: levenshtein, max_edits: 1, expectation: cities}": `["Paris","Nice"]`,
		"{type: matches, pattern: 'Paris$'}":                     "Paris$",
		"{type: matches, expectation: shape}":                    "^Par",
		"{type: tool_calls, expectation: calls}":                 `[{"name":"weather","arguments":{"city":"Paris"}}]`,
	} {
		_, got := reportOn(t, check, c)
		inPage := dataOf(t, got.page).Cases[0].Verdicts[0].Expected
		if len(inPage) > 1 {
			inPage = []string{jsonscan.Encode(inPage)}
		}
		if !strings.Contains(got.terminal, "expected: "+want+"\n") || !slices.Equal(inPage, []string{want}) {
			t.Errorf("%s: no %s in the terminal or the page:\n%s", check, want, got.terminal)
		}
		if strings.Contains(got.junit+got.markdown, "Par") {
			t.Errorf("%s: what CI systems publish has the expected value", check)
		}
	}
}

func TestForbiddenValuesAreNeverShownAsExpected(t *testing.T) {
	c := engine.Case{Output: "said", Expectations: map[string]any{"banned": []string{"said", "unsaid-value"}}}
	for _, check := range []string{
		"{type: not_contains, values: [said, unsaid-value]}",
		"{type: not_contains, expectation: banned}",
		"{type: not_matches, pattern: 'said|unsaid-value'}",
		"{type: contains, any_of: true, negate: true, expectation: banned}",
		"{type: exact_match, negate: true, values: [said, unsaid-value]}",
	} {
		if r, got := reportOn(t, check, c); r.Summary.Failed != 1 || strings.Contains(fmt.Sprint(got), "unsaid-value") {
			t.Errorf("%s:\n%s", check, got.terminal)
		}
	}
}

func TestAnExpectationThatNoCaseHasGetsAdvice(t *testing.T) {
	for check, key := range map[string]string{
		"{type: number}": "expected_output", "{type: not_contains, expectation: banned}": "banned", "{type: guidelines, model: 'openai:/m'}": "guidelines",
	} {
		if _, got := reportOn(t, check, engine.Case{}, engine.Case{}); !strings.Contains(got.terminal, "fields: {"+key+": COLUMN}") {
			t.Errorf("%s:\n%s", check, got.terminal)
		}
	}
	blank := engine.Case{Expectations: map[string]any{"expected_output": " "}}
	if _, got := reportOn(t, "{type: exact_match}", blank); strings.Contains(got.terminal, "COLUMN") {
		t.Errorf("a column that is there needs no mapping:\n%s", got.terminal)
	}
}

func TestJUnitIsNeverGreenWithoutAVerdict(t *testing.T) {
	r := New("suite", "")
	r.Add(Entry{Result: &engine.Result{ID: "a", Status: engine.Skipped}})
	r.Finish(engine.Summary{State: engine.StateError, Cases: 1}, nil)
	var junit strings.Builder
	if err := r.WriteJUnit(&junit); err != nil || !strings.Contains(junit.String(), `errors="1"`) {
		t.Errorf("%v\n%s", err, &junit)
	}
}
