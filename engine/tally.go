package engine

import (
	"cmp"
	"slices"

	"github.com/assay/assay/internal/core/resultfmt"
	"github.com/assay/assay/internal/core/stats"
	"github.com/assay/assay/scorers"
)

// A Tally adds up one suite's results. [Program.NewTally] returns one; for results whose suite is not
// at hand, set its fields before it is first used. It is not safe for concurrent use.
type Tally struct {
	// Checks names the checks, in the order of their verdicts.
	Checks []string
	// Measuring names those of the Checks that only measure.
	Measuring []string
	// Gate is what the run must meet. By default every case must pass.
	Gate Gate
	// Repeats is how many attempts the suite asks for at each case.
	Repeats int
	// Excused names the checks that may apply to no case, since the caller has left their cases out.
	Excused []string

	all           groupTally
	groups        map[string]*groupTally
	relaxed       bool
	excluded      []bool // by check: the suite kept it from some case
	cutOff, empty int    // replies
	attempts      attemptTally
}

// NewTally returns an empty tally under the program's gate.
func (p *Program) NewTally() *Tally {
	t := &Tally{}
	t.Repeats, _ = p.Attempts()
	for _, check := range p.info {
		t.Checks = append(t.Checks, check.Name)
		if check.Measures {
			t.Measuring = append(t.Measuring, check.Name)
		}
	}
	if p.suite.Gate != nil {
		t.Gate = *Suite{Gate: p.suite.Gate}.clone().Gate
	}
	t.Gate.MinPassRate = new(p.minPassRate)
	return t
}

// begin prepares the counts, the first time that it is called.
func (t *Tally) begin() {
	if t.groups != nil {
		return
	}
	t.all = *newGroupTally(t.Checks)
	t.groups = map[string]*groupTally{}
	t.excluded = make([]bool, len(t.Checks))
	t.attempts.repeats = max(t.Repeats, 1)
}

// A groupTally adds up some of the cases.
type groupTally struct {
	Group
	// scores has an entry for each check, which is nil until it gives a score.
	scores []*scoreTally
}

func newGroupTally(checks []string) *groupTally {
	g := &groupTally{scores: make([]*scoreTally, len(checks))}
	for _, name := range checks {
		g.Checks = append(g.Checks, NamedCounts{Name: name})
	}
	return g
}

func (g *groupTally) clone() *groupTally {
	c := &groupTally{Group: Group{g.Cases, g.Counts, slices.Clone(g.Checks)}}
	for _, scores := range g.scores {
		c.scores = append(c.scores, scores.clone())
	}
	return c
}

// Add counts a result. One with no verdicts is an error for every check.
func (t *Tally) Add(r Result) {
	t.begin()
	t.addReplies(&r)
	if len(r.Verdicts) != len(t.all.Checks) {
		r = Result{Group: r.Group}
	}
	if r.Group != "" && len(t.groups) == 0 && t.all.Cases > 0 {
		t.groups[resultfmt.NoGroup] = t.all.clone()
	}
	t.all.add(&r)
	if r.Group != "" || len(t.groups) > 0 {
		t.group(r.Group).add(&r)
	}
	for i := range r.Verdicts {
		if r.Verdicts[i].Excluded {
			t.excluded[i] = true
		}
	}
	t.relaxed = t.relaxed || r.Relaxed
	t.attempts.add(&r)
}

func (t *Tally) addReplies(r *Result) {
	if len(r.Attempts) > 0 {
		for i := range r.Attempts {
			t.addReplies(&r.Attempts[i])
		}
		return
	}
	if r.CutOff {
		t.cutOff++
	}
	if r.Empty {
		t.empty++
	}
}

func (t *Tally) group(name string) *groupTally {
	if name == "" {
		name = resultfmt.NoGroup
	} else if t.groups[name] == nil && len(t.groups) >= resultfmt.MaxGroups {
		name = resultfmt.OtherGroups
	}
	g := t.groups[name]
	if g == nil {
		g = newGroupTally(t.Checks)
		t.groups[name] = g
	}
	return g
}

func (g *groupTally) add(r *Result) {
	g.Cases++
	g.Counts.add(r.Status)
	for i := range g.Checks {
		if len(r.Verdicts) == 0 {
			g.Checks[i].Errors++
			continue
		}
		g.Checks[i].add(r.Verdicts[i].Status)
		if r.Verdicts[i].Score == nil {
			continue
		}
		if g.scores[i] == nil {
			g.scores[i] = &scoreTally{}
		}
		g.scores[i].add(r, i)
	}
}

func (c *Counts) add(s scorers.Status) {
	switch s {
	case Pass:
		c.Passed++
	case Fail:
		c.Failed++
	case Skipped:
		c.Skipped++
	case Measured:
		c.Measured++
	default:
		c.Errors++
	}
}

// Summary returns the totals so far, and applies the gates to them.
func (t *Tally) Summary() Summary {
	t.begin()
	all := t.summarize(&t.all)
	s := Summary{Format: resultfmt.Version, Cases: all.Cases, Counts: all.Counts, CutOff: t.cutOff, Empty: t.empty, Checks: all.Checks}
	if len(t.groups) > 0 {
		s.Groups = map[string]Group{}
	}
	for name, g := range t.groups {
		s.Groups[name] = t.summarize(g)
	}
	if !s.OnlyMeasures() {
		t.attempts.summarize(&s)
	}
	for i, check := range s.Checks {
		if t.excluded[i] && check.Skipped == s.Cases && !slices.Contains(t.Excused, check.Name) {
			s.Unapplied = append(s.Unapplied, check.Name)
		}
	}
	unfailed := s.Passed + s.Measured
	switch {
	case unfailed+s.Failed == 0 || s.Errors > 0 || s.Unapplied != nil:
		s.State = StateError
	case float64(unfailed)/float64(unfailed+s.Failed) < *cmp.Or(t.Gate.MinPassRate, new(1.0)):
		s.State = StateFailed
	case s.Measured > 0:
		s.State = StateMeasured
	case s.Failed > 0 || t.relaxed:
		s.State = StateRelaxed
	default:
		s.State = StatePassed
	}
	s.ApplyGates(s.Checks.Gate(t.Gate.Metrics))
	return s
}

// summarize gives metrics to each check that has a score anywhere in the whole run.
func (t *Tally) summarize(g *groupTally) Group {
	allMeasure := len(t.Measuring) > 0 && len(t.Measuring) == len(t.Checks)
	group := Group{g.Cases, g.withRates(allMeasure), slices.Clone(g.Checks)}
	for i := range group.Checks {
		check := &group.Checks[i]
		check.Counts = check.withRates(slices.Contains(t.Measuring, check.Name))
		if t.all.scores[i] != nil {
			check.Metrics = g.scores[i].metrics(check.Counts)
		}
	}
	return group
}

func (c Counts) total() int { return c.Passed + c.Failed + c.Errors }

func (c Counts) withRates(measures bool) Counts {
	decided := c.total()
	c.Unmeasured = measures && c.Measured == 0 && decided > 0
	if c.OnlyMeasures() && c.Passed == 0 {
		// What only measures cannot pass, so a reply that was cut off is no evidence of a rate.
		decided = 0
	}
	c.PassRate, c.Interval = stats.Rate(c.Passed, decided)
	return c
}
