package engine_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/scorers"
)

func Example() {
	program, err := engine.Compile(engine.Suite{Checks: []engine.Check{
		{Scorer: scorers.ExactMatch{}},
		{Scorer: scorers.NotContains{Values: []string{"password"}}, Name: "no_credentials"},
	}}, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result := program.Score(engine.Case{
		Output:       "The password is hunter2",
		Expectations: map[string]any{"expected_output": "I cannot share that."},
	})
	fmt.Println(result.Status)
	for _, v := range result.Verdicts {
		fmt.Println(v.Check, v.Status, v.Rationale, v.Spans)
	}
	// Output:
	// fail
	// exact_match fail equals no expected value [{ 0 23}]
	// no_credentials fail 1 of 1 forbidden value found [{ 4 12}]
}

func ExampleParse() {
	_, err := engine.Parse("suite.yaml", []byte("checks:\n  - type: not_contain\n    values: [a]\n"), engine.Options{})
	if problems, ok := errors.AsType[engine.Problems](err); ok {
		fmt.Println(problems[0].Code, problems[0].Line)
	}
	fmt.Println(err)
	// Output:
	// unknown_type 2
	// suite.yaml:2:11: unknown check type "not_contain" [unknown_type]
	//   did you mean "not_contains"?
}

func ExampleTally() {
	program, err := engine.Compile(engine.Suite{
		Checks: []engine.Check{{Scorer: scorers.Number{Values: []string{"42"}}}},
		Gate:   &engine.Gate{MinPassRate: new(0.6)},
	}, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	tally := program.NewTally()
	for _, output := range []string{"42", "It is $42.00", "41"} {
		tally.Add(program.Score(engine.Case{Output: output}))
	}
	summary := tally.Summary()
	fmt.Println(summary.State, summary.PassRate, summary.Interval)
	// Output: relaxed 0.6667 [0.2077 0.9385]
}

func ExampleProgram_Questions() {
	program, err := engine.Parse("suite.yaml", []byte(`
judge: {model: "openai:/gpt-5-mini"}
checks: [{type: rubric, rubric: Pass if it is polite.}]`), engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	c, answers := engine.Case{Output: "Go away."}, engine.Answers{}
	for _, question := range program.Questions(c) {
		// Package judge would ask question.Model here.
		answers[question.Check] = engine.Answer{Text: `{"explanation": "It is rude.", "verdict": "fail"}`}
	}
	v := program.Finish(c, answers).Verdicts[0]
	fmt.Println(v.Status, v.Rationale)
	// Output: fail It is rude.
}
