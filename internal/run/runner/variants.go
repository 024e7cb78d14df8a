package runner

import (
	"fmt"
	"maps"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/stats"
	"github.com/assay/assay/internal/core/suiteconf"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/scorers"
)

// significance is the p-value below which a difference from the best variant is marked.
const significance = 0.05

var errManyVariants = fmt.Errorf("the rows are from more than %d variants; check that fields.variant names the model, or use group_by", suiteconf.MaxVariants)

// variants adds up each variant's results apart, and pairs them by case.
type variants struct {
	whole  *engine.Tally
	prices map[string]engine.Price
	byName map[string]*variantTally
	// numbers has each id's place among any variant's statuses.
	numbers *suiterows.IDs
	cases   int
	all     expenseTally
}

type variantTally struct {
	tally   *engine.Tally
	expense expenseTally
	// statuses has, for each case, its own status and then each check's. The zero value pairs with nothing.
	statuses []scorers.Status
}

func newVariants(config *Config) variants {
	v := variants{whole: config.Tally, byName: map[string]*variantTally{}}
	if config.Program != nil && config.Target == nil {
		v.prices = config.Program.Suite().Prices
	}
	return v
}

// addRow comes before addCase, and counts what each of the row's replies took.
func (v *variants) addRow(record *Record) error {
	own := v.byName[record.Variant]
	if own == nil && record.Variant != "" {
		if len(v.byName) == suiteconf.MaxVariants {
			return errManyVariants
		}
		own = &variantTally{tally: &engine.Tally{
			Checks: v.whole.Checks, Measuring: v.whole.Measuring, Gate: v.whole.Gate, Repeats: v.whole.Repeats, Excused: v.whole.Excused,
		}}
		v.byName[record.Variant] = own
	}
	for _, reply := range record.took {
		// A stored reply is priced by its variant's name.
		if price, known := v.prices[record.Variant]; known && reply.usage != nil {
			reply.cost = new(suites.Cost(price, *reply.usage))
		}
		v.all.add(reply)
		if own != nil {
			own.expense.add(reply)
		}
	}
	return nil
}

func (v *variants) addCase(r *engine.Result) {
	own := v.byName[r.Variant]
	own.tally.Add(*r)
	if len(r.Verdicts) == 0 {
		return
	}
	if v.numbers == nil {
		v.numbers = suiterows.NewIDs()
	}
	number, known := v.numbers.Add(r.ID, v.cases)
	if !known {
		number = v.cases
		v.cases++
	}
	width := 1 + len(r.Verdicts)
	if lacking := (number+1)*width - len(own.statuses); lacking > 0 {
		own.statuses = append(own.statuses, make([]scorers.Status, lacking)...)
	}
	statuses := own.statuses[number*width:]
	statuses[0] = r.Status
	for i := range r.Verdicts {
		statuses[1+i] = r.Verdicts[i].Status
	}
}

// summarize holds each variant to the gates alone, so that a good one cannot make up for a bad one.
func (v *variants) summarize(s *engine.Summary) {
	if v.all.replies > 0 {
		s.Expense = new(v.all.summarize())
	}
	if len(v.byName) == 0 {
		return
	}
	s.Variants = map[string]*engine.Variant{}
	if s.State != engine.StateError {
		s.State = engine.StatePassed
	}
	clear(s.Gates)
	names := slices.Sorted(maps.Keys(v.byName))
	for _, name := range names {
		own := v.byName[name].tally.Summary()
		s.Variants[name] = &engine.Variant{
			State:  own.State,
			Group:  engine.Group{Cases: own.Cases, Counts: own.Counts, Checks: own.Checks},
			CutOff: own.CutOff, Empty: own.Empty, Gates: own.Gates, Groups: own.Groups, PassAtK: own.PassAtK, PassHatK: own.PassHatK,
			Unapplied: own.Unapplied,
			Expense:   v.byName[name].expense.summarize(),
		}
		s.State = worse(s.State, own.State)
		for metric, gate := range own.Gates {
			if shown, has := s.Gates[metric]; !has || shown.Passed && !gate.Passed {
				s.Gates[metric] = gate
			}
		}
	}
	v.compareWithBest(s, names)
}

func worse(a, b engine.State) engine.State {
	for _, state := range []engine.State{engine.StateError, engine.StateFailed, engine.StateMeasured, engine.StateRelaxed} {
		if a == state || b == state {
			return state
		}
	}
	return engine.StatePassed
}

// compareWithBest names no best where nothing passed or failed, since only a suite's own rules say which scores are better.
func (v *variants) compareWithBest(s *engine.Summary, names []string) {
	if s.OnlyMeasures() || s.Passed+s.Failed == 0 {
		return
	}
	rate := func(name string) float64 {
		c := s.Variants[name].Counts
		return float64(c.Passed) / float64(max(c.Passed+c.Failed+c.Errors, 1))
	}
	best := names[0]
	for _, name := range names {
		if rate(name) > rate(best) {
			best = name
		}
	}
	s.Variants[best].Best = true
	width := 1 + len(s.Checks)
	for _, name := range names {
		if name == best {
			continue
		}
		ofBest, own := v.byName[best].statuses, v.byName[name].statuses
		whole := difference(ofBest, own, 0, width)
		whole.Checks = map[string]*engine.Difference{}
		for i, check := range s.Checks {
			if d := difference(ofBest, own, 1+i, width); d.Pairs > 0 {
				whole.Checks[check.Name] = d
			}
		}
		s.Variants[name].AgainstBest = whole
	}
}

// difference pairs one column of two variants' statuses, with the tests that compare two runs.
func difference(ofBest, own []scorers.Status, column, width int) *engine.Difference {
	isDecided := func(s scorers.Status) bool { return s == engine.Pass || s == engine.Fail }
	d := &engine.Difference{}
	behind, ahead := 0, 0
	for i := column; i < min(len(ofBest), len(own)); i += width {
		if !isDecided(ofBest[i]) || !isDecided(own[i]) {
			continue
		}
		d.Pairs++
		switch own[i] {
		case ofBest[i]:
		case engine.Fail:
			behind++
		default:
			ahead++
		}
	}
	d.Difference, d.Interval = stats.PairedDifference(behind, ahead, d.Pairs)
	d.PValue = stats.McNemar(behind, ahead)
	d.Significant = d.PValue < significance
	return d
}
