package transaction

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// A mender makes fit to send one section of a request that did not pass. What
// it does depends on that section alone, so a history is sent the same way on
// every turn, and the provider's prompt cache holds.
type mender struct {
	transaction *Transaction
	section     *wire.Section
	// kept are the section's texts that have not been withheld.
	kept  []*wire.RequestText
	edits []edit
}

// mend takes the verdicts on the section as it came.
func (m *mender) mend(verdicts []engine.Verdict) *Refusal {
	checks := m.transaction.policy.request.plain
	for i := range m.section.Texts {
		m.kept = append(m.kept, &m.section.Texts[i])
	}
	redacts, stop := checks.enforce(verdicts)
	if stop != nil && m.transaction.route.conversation && checks.first(engine.Error, verdicts) == nil {
		redacts, stop = m.withholdEarlier(stop)
	}
	if stop != nil {
		return stoppedBy(stop)
	}
	if redacts {
		return m.redact()
	}
	return nil
}

// withholdEarlier withholds as little as will let the rest pass, and returns what the checks make of that rest.
func (m *mender) withholdEarlier(failure *engine.Verdict) (redacts bool, stop *engine.Verdict) {
	checks := m.transaction.policy.request.plain
	alone := len(m.kept) == 1
	m.kept = slices.DeleteFunc(m.kept, func(t *wire.RequestText) bool {
		if !t.Earlier {
			return false
		}
		own := failure
		if !alone {
			_, own = m.enforce(checks, []*wire.RequestText{t})
		}
		return own != nil && own.Status == engine.Fail && m.withhold(t, own.Check)
	})
	redacts, stop = m.enforceOnKept(failure)
	if stop == nil || stop.Status != engine.Fail {
		return redacts, stop
	}
	// The blocks fail only together, as when a value is split between two.
	if slices.ContainsFunc(m.kept, func(t *wire.RequestText) bool { return t.Words && !t.Earlier }) {
		return false, stop
	}
	m.kept = slices.DeleteFunc(m.kept, func(t *wire.RequestText) bool { return t.Words && m.withhold(t, stop.Check) })
	return m.enforceOnKept(stop)
}

// enforceOnKept takes the failure that stands if nothing has been withheld.
func (m *mender) enforceOnKept(failure *engine.Verdict) (redacts bool, stop *engine.Verdict) {
	if len(m.edits) == 0 {
		return false, failure
	}
	stage := m.transaction.policy.request
	// With no words left, there is nothing that a check could require something of.
	if !slices.ContainsFunc(m.kept, func(t *wire.RequestText) bool { return t.Words }) {
		return m.enforce(stage.forbidding, m.kept)
	}
	return m.enforce(stage.plain, m.kept)
}

func (m *mender) enforce(checks *checkGroup, texts []*wire.RequestText) (redacts bool, stop *engine.Verdict) {
	if len(texts) == 0 {
		return false, nil
	}
	verdicts := checks.unscored(nil)
	checks.Score(asCase(m.messageOf(texts)), nil, verdicts)
	if undecided := checks.first(engine.Error, verdicts); undecided != nil {
		return false, undecided
	}
	return checks.enforce(verdicts)
}

func (m *mender) messageOf(texts []*wire.RequestText) scorers.Message {
	section := wire.Section{Role: m.section.Role}
	for _, t := range texts {
		section.Texts = append(section.Texts, *t)
	}
	return section.Message()
}

// withhold reports whether it could put the notice in the text's place.
func (m *mender) withhold(t *wire.RequestText, check string) bool {
	notice := fmt.Sprintf("[Withheld by assay: this text failed the check %s.]", check)
	if !m.replace(t, t.Notice(notice)) {
		return false
	}
	m.transaction.decision.noteWithheld(check)
	return true
}

func (m *mender) replace(t *wire.RequestText, shown string) bool {
	json, ok := t.Edited(shown)
	if ok {
		t.Text = shown
		m.edits = append(m.edits, edit{t.Start, t.End, json})
	}
	return ok
}

// redact searches the kept texts as the checks did: the words joined, and then each text alone.
func (m *mender) redact() *Refusal {
	checks := m.redactingChecks()
	if refusal := m.reserveForHits(checks); refusal != nil {
		return refusal
	}
	message := m.messageOf(m.kept)
	joined := checks.Guard("output")
	offset := 0
	for _, t := range m.kept {
		if !t.Words {
			continue
		}
		if offset > 0 {
			joined.BeginBlock(offset)
		}
		offset += len(t.Text)
	}
	if stop := joined.Update(message.Content, true); stop != nil {
		return stoppedBy(stop)
	}
	offset = 0
	for _, t := range m.kept {
		shown, check := t.Text, ""
		if t.Words {
			shown, check = joined.Redact(message.Content, offset, offset+len(t.Text))
			offset += len(t.Text)
		}
		if message.Parts != nil {
			alone := checks.Guard("other_text")
			if stop := alone.Update(shown, true); stop != nil {
				return stoppedBy(stop)
			}
			var checkAlone string
			shown, checkAlone = alone.Redact(shown, 0, len(shown))
			check = cmp.Or(check, checkAlone)
		}
		if check != "" && !m.replace(t, shown) {
			return blocked(check)
		}
	}
	m.transaction.decision.noteRedacted()
	return nil
}

func (m *mender) reserveForHits(checks *scorers.Set) *Refusal {
	var counter hitCounter
	for _, t := range m.kept {
		counter.add(checks, t.Text)
	}
	return m.transaction.reserve(counter.cost())
}

func (m *mender) redactingChecks() *scorers.Set {
	checks := m.transaction.policy.request.redacting
	switch m.section.Role {
	case wire.RoleField:
		return checks.forRole(traffic.RoleField)
	case wire.RoleToolDefinition:
		return checks.forRole(wire.RoleSystem)
	}
	return checks.forRole(m.section.Role)
}
