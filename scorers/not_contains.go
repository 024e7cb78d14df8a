package scorers

import "fmt"

// NotContains passes when nothing that the model produced holds any of the values.
type NotContains struct {
	Values        []string `key:"values" doc:"the forbidden text"`
	Expectation   string   `key:"expectation" doc:"the field of each case that holds the values"`
	CaseSensitive bool     `key:"case_sensitive" doc:"letter case must match"`
	Scope         []string `key:"scope" words:"output refusal reasoning tool_calls other_text" doc:"the parts to read, of output, refusal, reasoning, tool_calls and other_text; default: all"`
}

func (s NotContains) compile(b *builder) grader {
	b.forbid(s.Scope)
	needles := b.needles(s.Values, s.Expectation, s.CaseSensitive)
	b.check.needles = needles
	return func(in subject, v *Verdict) {
		search, err := needles.search(in.workspace)
		if err == nil {
			err = in.everything(func(p *part) bool {
				search.read(p, v)
				return false
			})
		}
		found := ""
		if n := search.count(); n > 0 {
			found = fmt.Sprintf("%d of %s found", n, count(len(search.values), "forbidden value"))
		}
		v.forbids(found, err, "no forbidden value found")
	}
}
