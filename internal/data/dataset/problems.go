package dataset

import "fmt"

// maxProblems is how many are listed; the rest are counted.
const maxProblems = 1000

// Problems are those of some records, each with its line or its id.
type Problems struct {
	// Outcome says what did not happen because of them.
	Outcome      string
	Listed       []string
	Count, Total int
	// LacksInput is set where some record has no input, which may be in a column of another name.
	LacksInput bool
}

func (p *Problems) Error() string {
	return fmt.Sprintf("%s: %d of %d records have a problem", p.Outcome, p.Count, p.Total)
}

func (p *Problems) add(problem string) {
	p.Count++
	if p.Count <= maxProblems {
		p.Listed = append(p.Listed, problem)
	}
}

func (p *Problems) err() error {
	if p.Count == 0 {
		return nil
	}
	return p
}
