package engine

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/assay/assay/internal/jsonscan"
)

// State is the outcome of a whole run.
type State string

// The states. An empty run, or one with any error, is StateError.
const (
	StatePassed  State = "passed"
	StateRelaxed State = "relaxed" // passed only thanks to a Gate or a CaseGate
	StateFailed  State = "failed"
	StateError   State = "error"
)

// summaryFormat numbers the layout of summary.json and results.jsonl.
const summaryFormat = 1

// A Summary is the content of summary.json.
type Summary struct {
	Format int   `json:"format"`
	State  State `json:"state"`
	// Partial is for the caller to set, where it left cases out.
	Partial bool `json:"partial,omitempty"`
	Cases   int  `json:"cases"`
	Counts
	Checks CheckCounts `json:"checks"`
	// With repeats, these estimate the chance that at least one of k attempts passes,
	// and that all k do, for each k. A case with an error counts as never passing.
	PassAtK  map[int]float64 `json:"pass_at_k,omitempty"`
	PassHatK map[int]float64 `json:"pass_hat_k,omitempty"`
	// Spent and Reused are for the caller to set: the work that this run paid for,
	// and the work that it took from an earlier run.
	Spent  *Work `json:"spent,omitempty"`
	Reused *Work `json:"reused,omitempty"`
}

// Work counts the answered calls to a target and to judges, and the judges' tokens.
type Work struct {
	Replies      int `json:"replies"`
	Answers      int `json:"answers"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Counts are the outcomes of the cases, or of one check on them.
type Counts struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	Errors int `json:"errors"`
	// Skipped is only ever set for recorded traffic, and is outside the rate.
	Skipped int `json:"skipped,omitempty"`
	// PassRate counts errors in its denominator. It has four decimals, and is 0 or
	// 1 only where that is exact.
	PassRate float64 `json:"pass_rate"`
	// Interval is the rate's 95% Wilson interval.
	Interval [2]float64 `json:"interval"`
}

// CheckCounts are in the suite's order. In JSON they are an object, by name.
type CheckCounts []NamedCounts

// NamedCounts are one check's outcomes.
type NamedCounts struct {
	Name string
	Counts
}

// MarshalJSON keeps the suite's order, which a map would not.
func (checks CheckCounts) MarshalJSON() ([]byte, error) {
	dst := []byte{'{'}
	for i, check := range checks {
		counts, err := json.Marshal(check.Counts)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(jsonscan.AppendString(dst, check.Name), ':'), counts...)
	}
	return append(dst, '}'), nil
}

// A Tally adds up one program's results. It is not safe for concurrent use.
type Tally struct {
	minPassRate float64
	cases       Counts
	checks      CheckCounts
	relaxed     bool
	// byPasses counts the cases by how many of their attempts passed.
	byPasses []int
}

// NewTally returns an empty tally under the program's gate.
func (p *Program) NewTally() *Tally {
	t := &Tally{minPassRate: p.minPassRate, byPasses: make([]int, p.Repeats()+1)}
	for _, check := range p.outline {
		t.checks = append(t.checks, NamedCounts{Name: check.Name})
	}
	return t
}

// Add counts a result. One with no verdicts is an error for every check.
func (t *Tally) Add(r Result) {
	if len(r.Verdicts) != len(t.checks) {
		r = Result{}
	}
	t.cases.add(r.Status)
	t.relaxed = t.relaxed || r.Relaxed
	if r.Status == Error || len(r.Attempts) != len(t.byPasses)-1 {
		r.Attempts = nil
	}
	t.byPasses[countPasses(r.Attempts, func(r *Result) Status { return r.Status })]++
	for i := range t.checks {
		if r.Verdicts == nil {
			t.checks[i].Errors++
		} else {
			t.checks[i].add(r.Verdicts[i].Status)
		}
	}
}

func (c *Counts) add(s Status) {
	switch s {
	case Pass:
		c.Passed++
	case Fail:
		c.Failed++
	case Skipped:
		c.Skipped++
	default:
		c.Errors++
	}
}

// Summary returns the totals so far, and applies the gate to them.
func (t *Tally) Summary() Summary {
	s := Summary{Format: summaryFormat, Cases: t.cases.total() + t.cases.Skipped, Counts: t.cases.withRates(), Checks: slices.Clone(t.checks)}
	for i := range s.Checks {
		s.Checks[i].Counts = s.Checks[i].withRates()
	}
	s.PassAtK, s.PassHatK = passAtK(t.byPasses)
	switch {
	case s.total() == 0 || s.Errors > 0:
		s.State = StateError
	case float64(s.Passed)/float64(s.total()) < t.minPassRate:
		s.State = StateFailed
	case s.Failed > 0 || t.relaxed:
		s.State = StateRelaxed
	default:
		s.State = StatePassed
	}
	return s
}

func (c Counts) total() int { return c.Passed + c.Failed + c.Errors }

func (c Counts) withRates() Counts {
	if c.total() == 0 {
		c.Interval = [2]float64{0, 1}
		return c
	}
	const z = 1.959963984540054
	n, passed := float64(c.total()), float64(c.Passed)
	// The conversion forces rounding, which keeps arm64 from fusing the multiply and add.
	centre, margin := passed+z*z/2, float64(z*math.Sqrt(passed*(n-passed)/n+z*z/4))
	if c.PassRate = round(passed / n); c.Passed > 0 && c.Passed < c.total() {
		c.PassRate = min(max(c.PassRate, 0.0001), 0.9999)
	}
	c.Interval = [2]float64{min(round((centre-margin)/(n+z*z)), c.PassRate), max(round((centre+margin)/(n+z*z)), c.PassRate)}
	return c
}

func round(rate float64) float64 { return math.Abs(math.Round(rate*1e4)) / 1e4 }
