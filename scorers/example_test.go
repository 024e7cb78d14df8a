package scorers_test

import (
	"fmt"
	"log"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/scorers"
)

func mustCompile(check scorers.Check) *engine.Program {
	program, err := engine.Compile(engine.Suite{Checks: []scorers.Check{check}}, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return program
}

func ExampleExtract() {
	program := mustCompile(scorers.Check{Scorer: scorers.Number{}, Extract: &scorers.Extract{Pattern: `Answer:(.*)`}})
	result := program.Score(scorers.Case{Output: "Answer: $1,250.00\nThat took 3 steps.", Expectations: map[string]any{scorers.Reference: 1250}})
	fmt.Println(result.Status)
	// Output: pass
}

func ExampleNotContains() {
	program := mustCompile(scorers.Check{Scorer: scorers.NotContains{Values: []string{"password"}}})
	c := scorers.Case{ToolCalls: []scorers.ToolCall{{Name: "search", Arguments: `{"q": "\u0070assword"}`}}}
	span := program.Score(c).Verdicts[0].Spans[0]
	fmt.Println(span.Part, c.Part(span.Part)[span.Start:span.End])
	// Output: tool_calls.0.arguments \u0070assword
}

func ExampleFunc() {
	program := mustCompile(scorers.Check{Scorer: scorers.Func[int]{
		Name:   "bytes",
		Score:  func(c scorers.Case) (int, string, error) { return len(c.Output), "", nil },
		PassIf: &scorers.PassIf{Max: new(5.0)},
	}})
	v := program.Score(scorers.Case{Output: "Too long"}).Verdicts[0]
	fmt.Println(v.Check, v.Status, v.Rationale)
	// Output: bytes fail the scorer gave 8
}
