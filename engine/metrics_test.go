package engine_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/resultfmt"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/scorers"
)

func referenced(output, reference string) engine.Case {
	return engine.Case{ID: "a", Output: output, Expectations: map[string]any{scorers.Reference: reference}}
}

func summaryOf(program *engine.Program, cases ...engine.Case) engine.Summary {
	tally := program.NewTally()
	for _, c := range cases {
		tally.Add(program.Score(c))
	}
	return tally.Summary()
}

func TestStatesOfRunsWithScores(t *testing.T) {
	const measures, decides = "checks: [{type: f1, measure: true}]\n", "checks: [{type: f1, pass_if: {min: 0.6}}]\n"
	full, half, unscored, cutOff := referenced("b", "b"), referenced("b c", "b d"), engine.Case{}, referenced("b", "b")
	cutOff.FinishReason = "length"
	for _, test := range []struct {
		suite string
		third engine.Case
		want  engine.State
	}{
		{measures, full, engine.StateMeasured},
		{measures, unscored, engine.StateError},
		{measures, cutOff, engine.StateFailed},
		{measures + "gate: {min_pass_rate: 0.5}", cutOff, engine.StateMeasured},
		{measures + "gate: {min_pass_rate: 0.5, metrics: {f1.mean: {min: 0.5}}}", cutOff, engine.StateRelaxed},
		{measures + "gate: {min_pass_rate: 0.5, metrics: {f1.mean: {min: 0.6}}}", cutOff, engine.StateFailed},
		{measures + "gate: {metrics: {f1.mean: {min: 0.8}}}", full, engine.StatePassed},
		{measures + "gate: {metrics: {f1.mean: {min: 0.8}}}", half, engine.StateFailed},
		{measures + "gate: {metrics: {f1.mean: {max: 0.8}}}", full, engine.StateFailed},
		{measures + "gate: {metrics: {f1.mean: {min: 0}}}", unscored, engine.StateError},
		{decides + "gate: {metrics: {f1.mean: {min: 0}}}", full, engine.StateFailed},
		{decides + "gate: {min_pass_rate: 0, metrics: {f1.mean: {min: 0.8}}}", full, engine.StateRelaxed},
		{"checks: [{type: f1, measure: true}, {type: contains, values: [b]}]", full, engine.StatePassed},
		{"checks: [{type: f1, measure: true}, {type: exact_match}]\ncase_gate: {threshold: 0.5}", full, engine.StateFailed},
		{"checks: [{type: label, name: a.b, measure: true}]\ngate: {metrics: {a.b.recall.b: {min: 1}}}", full, engine.StatePassed},
		{"checks: [{type: label, measure: true}]\ngate: {metrics: {label.recall.absent: {max: 1}}}", full, engine.StateFailed},
	} {
		if got := summaryOf(mustParse(t, test.suite), full, half, test.third); got.State != test.want {
			t.Errorf("%s\ngot %s, want %s", test.suite, jsonscan.Encode(got), test.want)
		}
	}
}

func TestACutOffReplyGivesAMeasuringCheckNoRate(t *testing.T) {
	cutOff := referenced("b", "b")
	cutOff.FinishReason = "length"
	for _, cases := range [][]engine.Case{{referenced("b", "b"), cutOff}, {cutOff}} {
		s := summaryOf(mustParse(t, "checks: [{type: f1, measure: true}]"), cases...)
		for _, counts := range []engine.Counts{s.Counts, s.Checks[0].Counts} {
			if !counts.OnlyMeasures() || counts.Interval != [2]float64{0, 1} || counts.Failed != 1 {
				t.Errorf("got %s", jsonscan.Encode(s))
			}
		}
	}
}

func TestGatesThatCannotApplyAreMistakes(t *testing.T) {
	for suite, says := range map[string]string{
		"checks: [{type: f1, measure: true}]\ngate: {metrics: {f1.maen: {min: 1}}}":                      `did you mean "f1.mean"`,
		"checks: [{type: f1, measure: true}]\ngate: {metrics: {f1.corpus: {min: 1}}}":                    `has the metric "f1.corpus"`,
		"checks: [{type: f1, measure: true}]\ngate: {metrics: {f1.mean: {}}}":                            `needs "min" or "max"`,
		"checks: [{type: f1, measure: true}]\ngate: {metrics: {f1.mean: {min: 1, max: 0}}}":              `"min" is above "max"`,
		"checks: [{type: f1, measure: true}]\ngate: {metrics: {}}":                                       `needs "min_pass_rate"`,
		"checks: [{type: is_json}]\ngate: {metrics: {is_json.mean: {min: 1}}}":                           "no check that runs gives a score",
		"checks: [{type: label, labels: [a, b]}]\ngate: {metrics: {label.recall.c: {min: 1}}}":           "has the metric",
		"checks: [{type: f1, measure: true}, {type: is_json}]\ncase_gate: {threshold: 1, must_pass: f1}": "only measures",
	} {
		if _, err := engine.Parse("suite", []byte(suite), engine.Options{}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s\ngot %v", suite, err)
		}
	}
}

func TestACaseWithNoScoreShowsAndMeetsNoGate(t *testing.T) {
	one := scorers.Func[int]{Name: "own", PassIf: &scorers.PassIf{Max: new(1.0)}, Score: func(engine.Case) (int, string, error) { return 1, "", nil }}
	program, err := engine.Compile(engine.Suite{
		Checks: []engine.Check{{Scorer: one, Extract: &scorers.Extract{CodeBlock: true}}},
		Gate:   &engine.Gate{MinPassRate: new(0.0), Metrics: map[string]engine.Bounds{"own.mean": {Max: new(1.0)}}},
	}, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := summaryOf(program, engine.Case{Output: "```\nx\n```"}, engine.Case{Output: "x"})
	const want = `{"scored":1,"unscored":1,"mean":1,"stderr":null}`
	if got := jsonscan.Encode(s.Checks[0].Metrics); got != want || s.State != engine.StateFailed || s.Gates["own.mean"].Problem == "" {
		t.Errorf("got %s", jsonscan.Encode(s))
	}
}

func TestARepeatedCaseCountsOnce(t *testing.T) {
	program, err := engine.Parse("suite", []byte("repeats: 2\nchecks: [{type: label, measure: true}]"), engine.Options{OwnTarget: true})
	if err != nil {
		t.Fatal(err)
	}
	tally := program.NewTally()
	for _, second := range []string{"x", "y"} {
		r := outcomes.Combine(program.Suite().Combine, []engine.Result{program.Score(referenced("x", "x")), program.Score(referenced(second, "x"))})
		var read engine.Result
		if err := read.Parse(string(r.AppendJSON(nil))); err != nil {
			t.Fatal(err)
		}
		tally.Add(read)
	}
	s := tally.Summary()
	m := s.Checks[0].Metrics
	if m.Scored != 2 || *m.Mean != 0.75 || *m.Stderr != 0.25 || m.Confusion["x"]["x"] != 3 || s.State != engine.StateMeasured || s.PassAtK != nil {
		t.Errorf("got %s", jsonscan.Encode(s))
	}
}

const everyMetric = `checks: [{type: bleu, measure: true}, {type: chrf, pass_if: {min: 40}}, {type: rouge, measure: true},
  {type: f1, measure: true}, {type: label, extract: {pattern: '^\w+'}, expectation: first}]
gate: {metrics: {bleu.corpus: {min: 1}, label.macro_f1: {min: 1}}}`

func randomCases(random *rand.Rand, n int) (cases []engine.Case) {
	sentence := func() string {
		words := make([]string, 1+random.IntN(12))
		for i := range words {
			words[i] = []string{"red", "green", "blue", "big", "dog"}[random.IntN(5)]
		}
		return strings.Join(words, " ")
	}
	for i := range n {
		c := referenced(sentence(), sentence())
		c.ID, c.Group = fmt.Sprint(i), []string{"", "", "x", "y"}[random.IntN(4)]
		if i%40 != 0 {
			c.Expectations["first"] = strings.Fields(sentence())[0]
		}
		cases = append(cases, c)
	}
	return cases
}

func TestLinesInAnyOrderGiveTheRunsSummary(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	program, cases := mustParse(t, everyMetric), randomCases(random, 200)
	want := jsonscan.Encode(summaryOf(program, cases...))
	for range 10 {
		random.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
		tally := engine.Tally{Checks: suites.CheckNames(program), Gate: engine.Gate{Metrics: suites.MetricBounds(program)}}
		for _, c := range cases {
			var read engine.Result
			line := string(program.Score(c).AppendJSON(nil))
			if err := read.Parse(line); err != nil || string(read.AppendJSON(nil)) != line {
				t.Fatalf("%s: %v", line, err)
			}
			tally.Add(read)
		}
		if got := jsonscan.Encode(tally.Summary()); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	}
	var read engine.Summary
	if err := json.Unmarshal([]byte(want), &read); err != nil || jsonscan.Encode(read) != want {
		t.Errorf("the summary does not read back: %v", err)
	}
}

func TestAGroupHasTheMetricsOfItsCasesAlone(t *testing.T) {
	program, cases := mustParse(t, everyMetric), randomCases(rand.New(rand.NewPCG(9, 10)), 100)
	cases[0].Group, cases[1].Group = "", "" // those before the first group are counted in hindsight
	byGroup := map[string][]engine.Case{}
	for _, c := range cases {
		name := c.Group
		if name == "" {
			name = resultfmt.NoGroup
		}
		byGroup[name] = append(byGroup[name], c)
	}
	groups := summaryOf(program, cases...).Groups
	for name, own := range byGroup {
		if got, want := jsonscan.Encode(groups[name].Checks), jsonscan.Encode(summaryOf(program, own...).Checks); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestEditedScoresAreRefused(t *testing.T) {
	for _, verdict := range []string{
		`"passed":true,"score":"1"`, `"passed":true,"score":1e999`, `"passed":true,"bleu_counts":[1]`, `"passed":true,"measured":false`,
		`"passed":true,"bleu_counts":[1,1,1,1,1,1,1,1,1,-1]`, `"passed":null,"measured":true,"score":1`, `"passed":null,"skipped":".","score":1`,
	} {
		if line := `{"id":"a","passed":true,"checks":{"c":{` + verdict + `}}}`; new(engine.Result).Parse(line) == nil {
			t.Errorf("%s was read", line)
		}
	}
}

func TestALabelNeverRepeatsWhatIsForbidden(t *testing.T) {
	program := mustParse(t, "checks: [{type: label}, {type: not_contains, values: [hunter2]}]")
	c := referenced("It is HUNTER2. "+strings.Repeat("é", 200), "spam")
	written := string(program.Score(c).AppendJSON(nil)) + jsonscan.Encode(summaryOf(program, c))
	if strings.Contains(strings.ToLower(written), "hunter2") || strings.Contains(written, strings.Repeat("é", 60)) {
		t.Error(written)
	}
}

func TestTooManyLabelsLeaveTheMean(t *testing.T) {
	var cases []engine.Case
	for i := range resultfmt.MaxLabels {
		cases = append(cases, referenced(fmt.Sprint(i), "0"))
	}
	program := mustParse(t, "checks: [{type: label}]")
	if m := summaryOf(program, cases...).Checks[0].Metrics; len(m.Recall) != resultfmt.MaxLabels {
		t.Errorf("at the limit there are %d labels", len(m.Recall))
	}
	m := summaryOf(program, append(cases, referenced("one more", "0"))...).Checks[0].Metrics
	if m.MacroF1 != nil || m.Confusion != nil || math.Round(1 / *m.Mean) != resultfmt.MaxLabels+1 {
		t.Errorf("past the limit: %v, %v", m.MacroF1, *m.Mean)
	}
}
