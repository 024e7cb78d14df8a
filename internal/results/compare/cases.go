package compare

import (
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/runfolder"
)

// A pairing goes through the cases of two runs.
type pairing struct {
	*Comparison
	a, b         *run
	expectations []pair

	// The counts of cases that need a note.
	oneSidedInputs, otherFieldsChanged, addedChecks int
}

func (c *Comparison) compareCases(a, b *run) {
	p := &pairing{Comparison: c, a: a, b: b, expectations: pairsOf(a.expectations(), b.expectations())}
	for _, before := range a.outcomes {
		after := b.byID[before.id]
		if before.status == engine.Error || after != nil && after.status == engine.Error {
			c.Errors = append(c.Errors, before.id)
		}
		if after == nil {
			c.OnlyInA = append(c.OnlyInA, before.id)
			c.list(Case{before.number, Absent, Removed})
		} else {
			c.list(Case{before.number, after.number, p.addPair(before, after)})
		}
	}
	for _, after := range b.outcomes {
		if a.byID[after.id] == nil {
			c.addNew(after)
		}
	}
	if p.oneSidedInputs > 0 && a.Run != nil && b.Run != nil {
		c.note("only one run knows the input of %d cases, so a change in it would not show", p.oneSidedInputs)
	}
	if p.addedChecks > 0 {
		c.note("cases have gained checks of their own: %d", p.addedChecks)
	}
	if p.otherFieldsChanged > 0 {
		c.note("%d cases that did not improve have other values in fields that a plug-in is given", p.otherFieldsChanged)
	}
}

func (c *Comparison) addNew(after *outcome) {
	c.OnlyInB = append(c.OnlyInB, after.id)
	kind := Added
	switch after.status {
	case engine.Error:
		c.Errors = append(c.Errors, after.id)
		kind = Undecided
	case engine.Fail:
		c.NewFailures = append(c.NewFailures, after.id)
		kind = NewFailure
	}
	c.list(Case{Absent, after.number, kind})
}

func (p *pairing) addPair(before, after *outcome) Kind {
	inputA, expectedA := p.a.hashesOf(before)
	inputB, expectedB := p.b.hashesOf(after)
	if inputA != inputB && inputA != "" && inputB != "" {
		p.InputChanged = append(p.InputChanged, before.id)
		return OtherInput
	}
	if before.verdicts == nil || after.verdicts == nil {
		return Undecided
	}
	if inputA != inputB {
		p.oneSidedInputs++
	}
	p.add(before.id, before.status, after.status)
	if before.variant != "" {
		p.addToVariant(before, after)
	}
	isNewFailure := (before.status == engine.Skipped || before.status == engine.Measured) && after.status == engine.Fail
	if isNewFailure {
		p.NewFailures = append(p.NewFailures, before.id)
	}
	improved, regressed := p.addVerdicts(before, after)
	if len(expectedA) > 0 && len(expectedB) > 0 {
		p.addExpectations(before.id, expectedA, expectedB, improved)
	}
	// Only a looser case_gate passes a case with the verdicts that failed it. This shows even without run.json.
	if hasImproved(before.status, after.status) && slices.Equal(p.a.checks, p.b.checks) && slices.Equal(before.verdicts, after.verdicts) {
		p.settingChanged(runfolder.CaseGateSetting)
	}
	switch {
	case regressed || hasImproved(after.status, before.status):
		return Regressed
	case isNewFailure:
		return NewFailure
	case before.status == engine.Error || after.status == engine.Error:
		return Undecided
	case improved || hasImproved(before.status, after.status):
		return Improved
	}
	return Unchanged
}

// addVerdicts reports whether any check improved, and whether any regressed.
func (p *pairing) addVerdicts(before, after *outcome) (improved, regressed bool) {
	nowSkipped := false
	for _, check := range p.checks {
		a, b := before.verdicts[check.inA], after.verdicts[check.inB]
		p.Checks[check.name].add(before.id, a, b)
		p.Checks[check.name].addScores(before.score(check.inA), after.score(check.inB))
		improved = improved || hasImproved(a, b)
		regressed = regressed || hasImproved(b, a)
		nowSkipped = nowSkipped || (isDecided(a) || a == engine.Measured) && b == engine.Skipped
	}
	if nowSkipped {
		p.NowSkipped = append(p.NowSkipped, before.id)
	}
	return improved, regressed
}

func (p *pairing) addExpectations(id string, a, b []string, improved bool) {
	for _, key := range p.expectations {
		switch {
		case a[key.inA] == b[key.inB]:
		case runfolder.IsAddedCheck(key.name, a[key.inA]):
			p.addedChecks++
		case key.name == runfolder.OtherFields && !improved:
			// They may be a reply's latency or its time, which differ in every run.
			p.otherFieldsChanged++
		default:
			p.ExpectationsChanged[key.name] = append(p.ExpectationsChanged[key.name], id)
		}
	}
}
