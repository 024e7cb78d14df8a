package calls

import (
	"errors"
	"fmt"
	"sync"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/stats"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/provider/journal"
	"github.com/assay/assay/scorers"
)

// ErrMaxCost is in the error of a run that its suite's max_cost has stopped.
var ErrMaxCost = errors.New("max_cost stopped the run")

// A meter adds up what one command spends. It is safe for concurrent use.
type meter struct {
	prices map[string]engine.Price
	most   *float64

	mu    sync.Mutex
	spent float64
	// unpriced is a model that has answered at an unknown cost.
	unpriced string
}

// usageOf is nil where the provider counted nothing.
func usageOf(entry *journal.Entry) *scorers.Usage {
	if entry.InputTokens == 0 && entry.OutputTokens == 0 {
		return nil
	}
	return &scorers.Usage{InputTokens: entry.InputTokens, OutputTokens: entry.OutputTokens, CachedTokens: entry.CachedTokens}
}

// costOf is nil where that is unknown. It goes by today's prices, so correcting one needs no new call.
func (m *meter) costOf(model string, entry *journal.Entry) *float64 {
	price, isPriced := m.prices[model]
	usage := usageOf(entry)
	switch {
	case isPriced && usage != nil:
		return new(stats.Money(suites.Cost(price, *usage)))
	case isPriced && *price.Input == 0 && *price.Output == 0:
		return new(0.0)
	}
	return entry.Cost
}

// pay makes a call to a model, or with no model to an agent, unless the money has run out.
func (m *meter) pay(model string, call func() (journal.Entry, error)) (journal.Entry, error) {
	if err := m.refusal(); err != nil {
		return journal.Entry{}, err
	}
	entry, err := call()
	if err != nil {
		return entry, err
	}
	cost := m.costOf(model, &entry)
	if model == "" && entry.Reply != nil {
		cost = entry.Reply.Cost
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if cost != nil {
		m.spent += *cost
	} else if model != "" && !entry.Unanswered && !entry.Unsent {
		m.unpriced = model
	}
	return entry, nil
}

func (m *meter) refusal() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch spent := stats.Money(m.spent); {
	case m.most == nil:
	case m.unpriced != "":
		return fmt.Errorf("%w, since %s does not say how many tokens it used; remove max_cost to go on without a limit", ErrMaxCost, m.unpriced)
	case spent >= *m.most:
		return fmt.Errorf("%w: it has spent %v, and the limit for one command is %v", ErrMaxCost, spent, *m.most)
	}
	return nil
}

// total is nil if any model's cost is unknown.
func (m *meter) total() *float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unpriced != "" {
		return nil
	}
	return new(stats.Money(m.spent))
}
