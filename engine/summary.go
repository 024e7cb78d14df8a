package engine

import (
	"encoding/json"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/scorers"
)

// State is the outcome of a whole run.
type State string

// The states. An empty run, or one with any error, is StateError.
const (
	StatePassed  State = "passed"
	StateRelaxed State = "relaxed" // passed only thanks to a Gate or a CaseGate
	// StateMeasured is a run whose checks only measure, with no gate on their metrics. It is no pass.
	StateMeasured State = "measured"
	StateFailed   State = "failed"
	StateError    State = "error"
)

// A Summary is the content of summary.json.
type Summary struct {
	Format int   `json:"format"`
	State  State `json:"state"`
	// Partial is for the caller to set, where it left cases out.
	Partial bool `json:"partial,omitempty"`
	Cases   int  `json:"cases"`
	Counts
	// CutOff and Empty count the replies that a [Result] marks so. Each attempt at a case has its own.
	CutOff int         `json:"cut_off"`
	Empty  int         `json:"empty"`
	Checks CheckCounts `json:"checks"`
	// Unapplied names the checks that the suite gave to no case, which makes the State an error.
	Unapplied []string `json:"unapplied,omitempty"`
	// Gates are those that the suite has on metrics, by CHECK.METRIC.
	Gates map[string]MetricGate `json:"gates,omitempty"`
	// Groups are by each value of the suite's GroupBy.
	Groups map[string]Group `json:"groups,omitempty"`
	// With several attempts a case, these estimate the chance that at least one of k attempts passes,
	// and that all k do, for each k. A case with an error counts as never passing.
	PassAtK  map[int]float64 `json:"pass_at_k,omitempty"`
	PassHatK map[int]float64 `json:"pass_hat_k,omitempty"`
	// Attempts is set where cases differ in how many they had: the fewest, which k goes up to, and the most.
	Attempts *[2]int `json:"attempts,omitempty"`
	// Variants are by name, where a run compares several. The State is then the worst of theirs,
	// and each of the Gates is that of the first variant that misses it.
	Variants map[string]*Variant `json:"variants,omitempty"`
	// Expense is set where a model is the target, or there are variants.
	*Expense
	// Spent and Reused are for the caller to set: the work that this run paid for,
	// and the work that it took from an earlier run.
	Spent  *Work `json:"spent,omitempty"`
	Reused *Work `json:"reused,omitempty"`
}

// A Variant is the outcomes of one model with one prompt, or of one named target.
type Variant struct {
	State State `json:"state"`
	Group
	CutOff   int                   `json:"cut_off"`
	Empty    int                   `json:"empty"`
	Gates    map[string]MetricGate `json:"gates,omitempty"`
	Groups   map[string]Group      `json:"groups,omitempty"`
	PassAtK  map[int]float64       `json:"pass_at_k,omitempty"`
	PassHatK map[int]float64       `json:"pass_hat_k,omitempty"`
	// Unapplied names the checks that applied to none of this variant's cases, which makes its State an error.
	Unapplied []string `json:"unapplied,omitempty"`
	Expense
	// Best is set on the variant with the highest pass rate, the first by name of any that tie. The others have AgainstBest.
	Best        bool        `json:"best,omitempty"`
	AgainstBest *Difference `json:"against_best,omitempty"`
}

// A Difference is a variant's pass rate less the best one's, over the cases that both decided.
type Difference struct {
	Pairs      int        `json:"pairs"`
	Difference float64    `json:"difference"`
	Interval   [2]float64 `json:"interval"`
	// PValue is from the exact McNemar test, and is Significant below 0.05.
	PValue      float64 `json:"p_value"`
	Significant bool    `json:"significant"`
	// Checks has the same for each check alone.
	Checks map[string]*Difference `json:"checks,omitempty"`
}

// An Expense is what some replies took, with their judges and any simulated user left out.
// A figure is nil unless it is known for every reply.
type Expense struct {
	Usage     *scorers.Usage `json:"usage"`
	Cost      *float64       `json:"cost"`
	LatencyMS *Percentiles   `json:"latency_ms"`
}

// Percentiles are by nearest rank.
type Percentiles struct {
	P50 float64 `json:"p50"`
	P95 float64 `json:"p95"`
}

// A Group is the outcomes of some of the cases.
type Group struct {
	Cases int `json:"cases"`
	Counts
	Checks CheckCounts `json:"checks"`
}

// Work counts the answered calls to a target and to judges, and the tokens of every model that was called.
type Work struct {
	Replies      int `json:"replies"`
	Answers      int `json:"answers"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// UserTurns counts the calls to the model that plays the user.
	UserTurns int `json:"user_turns,omitempty"`
	// Cost is that of all the calls to models. It is nil unless each one's is known.
	Cost *float64 `json:"cost,omitempty"`
}

// Counts are the outcomes of the cases, or of one check on them.
type Counts struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	Errors int `json:"errors"`
	// Skipped counts where a check did not apply. It is outside the rate.
	Skipped int `json:"skipped,omitempty"`
	// Measured counts what has a score and no verdict. It is outside the rate too.
	Measured int `json:"measured,omitempty"`
	// Unmeasured is set where there could only be scores, and every case was cut off or an error.
	Unmeasured bool `json:"unmeasured,omitempty"`
	// PassRate counts errors in its denominator. It has four decimals, and is 0 or
	// 1 only where that is exact.
	PassRate float64 `json:"pass_rate"`
	// Interval is the rate's 95% Wilson interval.
	Interval [2]float64 `json:"interval"`
	// Metrics are set for a check that gave any case a score.
	Metrics *Metrics `json:"metrics,omitempty"`
}

// OnlyMeasures reports whether nothing could pass, so that there is no pass rate.
func (c Counts) OnlyMeasures() bool { return c.Measured > 0 || c.Unmeasured }

// CheckCounts are in the suite's order. In JSON they are an object, by name.
type CheckCounts []NamedCounts

func (checks CheckCounts) names() (names []string) {
	for _, check := range checks {
		names = append(names, check.Name)
	}
	return names
}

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
		dst = jsonscan.AppendString(dst, check.Name)
		dst = append(dst, ':')
		dst = append(dst, counts...)
	}
	return append(dst, '}'), nil
}

// UnmarshalJSON keeps the order too.
func (checks *CheckCounts) UnmarshalJSON(object []byte) error {
	*checks = nil
	if jsonscan.First(string(object)) != '{' {
		return json.Unmarshal(object, new(struct{}))
	}
	for name, raw := range jsonscan.Items(string(object)) {
		*checks = append(*checks, NamedCounts{Name: name})
		if err := json.Unmarshal([]byte(raw), &(*checks)[len(*checks)-1].Counts); err != nil {
			return err
		}
	}
	return nil
}
