package scorers

import "fmt"

// Contains passes when the output holds every value.
type Contains struct {
	Values        []string `key:"values" doc:"the text to find"`
	Expectation   string   `key:"expectation" doc:"the field of each case that holds the values"`
	AnyOf         bool     `key:"any_of" doc:"one value is enough"`
	CaseSensitive bool     `key:"case_sensitive" doc:"letter case must match"`
}

func (s Contains) compile(b *builder) grader {
	needles, negate := b.needles(s.Values, s.Expectation, s.CaseSensitive), b.negate
	describe := func(total int, missing []string) string {
		if negate {
			return fmt.Sprintf("%d of %s found", total-len(missing), count(total, "value"))
		}
		return fmt.Sprintf("%d of %s found; missing %s", total-len(missing), count(total, "value"), quoteSome(missing))
	}
	noneFound := describe(len(needles.fixed), needles.fixed)
	return func(in subject, v *Verdict) {
		search, err := needles.search(in.workspace)
		if err != nil {
			v.undecided(err.Error())
			return
		}
		if negate {
			search.read(in.part, v)
		} else {
			search.read(in.part, nil)
		}
		switch found := search.count(); {
		case found == len(search.values):
			v.pass("every value found")
		case found > 0 && s.AnyOf:
			v.pass("a value found")
		case found == 0 && needles.key == "":
			v.fail(noneFound)
		default:
			var missing []string
			for i, value := range search.values {
				if !in.seen.Has(i) {
					missing = append(missing, value)
				}
			}
			v.fail(describe(len(search.values), missing))
		}
	}
}
