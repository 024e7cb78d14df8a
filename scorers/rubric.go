package scorers

// Rubric passes when a judge says that the reply meets the rubric as a whole.
type Rubric struct {
	Rubric      string   `key:"rubric" doc:"what a passing reply is like"`
	Expectation string   `key:"expectation" doc:"the field of each case that holds the rubric; default: rubric"`
	Model       string   `key:"model" doc:"openai:/MODEL or anthropic:/MODEL; default: the suite's judge"`
	Include     []string `key:"include" words:"reference reasoning" doc:"what else the judge sees: reference, reasoning"`
}

var rubricForm = form{
	task: "Decide whether the reply meets the rubric.",
	verdicts: []verdictWord{
		{"pass", "the reply meets the rubric"}, {"fail", "it does not"},
	},
}

func (s Rubric) compile(b *builder) grader {
	var fixed []string
	if s.Rubric != "" {
		fixed = []string{s.Rubric}
	}
	return b.judge(&rubricForm, s.Model, s.Include, b.criteria("rubric", fixed, s.Expectation, "fail"))
}
