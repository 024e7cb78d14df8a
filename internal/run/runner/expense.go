package runner

import (
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/stats"
	"github.com/assay/assay/scorers"
)

// took is what one reply took. Each figure is nil where it is not known.
type took struct {
	usage     *scorers.Usage
	cost      *float64
	latencyMS *float64
}

// An expenseTally adds up replies, and counts how many had each figure.
type expenseTally struct {
	replies, counted, priced int
	usage                    scorers.Usage
	cost                     float64
	latencies                []float64
}

func (t *expenseTally) add(reply took) {
	t.replies++
	if reply.usage != nil {
		t.counted++
		t.usage.InputTokens += reply.usage.InputTokens
		t.usage.OutputTokens += reply.usage.OutputTokens
		t.usage.CachedTokens += reply.usage.CachedTokens
	}
	if reply.cost != nil {
		t.priced++
		t.cost += *reply.cost
	}
	if reply.latencyMS != nil {
		t.latencies = append(t.latencies, *reply.latencyMS)
	}
}

// summarize gives no total that leaves a reply out, since that would read as cheaper than it was.
func (t *expenseTally) summarize() (e engine.Expense) {
	if t.replies == 0 {
		return e
	}
	if t.counted == t.replies {
		e.Usage = new(t.usage)
	}
	if t.priced == t.replies {
		e.Cost = new(stats.Money(t.cost))
	}
	if len(t.latencies) == t.replies {
		slices.Sort(t.latencies)
		percentile := func(p int) float64 { return t.latencies[(p*t.replies+99)/100-1] }
		e.LatencyMS = &engine.Percentiles{P50: percentile(50), P95: percentile(95)}
	}
	return e
}
