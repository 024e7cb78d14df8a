package transaction

import (
	"cmp"
	"strings"

	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// redactPassage leaves in the passage the texts that are shown, and returns the message with them.
func (t *Transaction) redactPassage(p *Passage) ([]byte, *Refusal) {
	// redactedBy names, for each text, a check that changed it.
	redactedBy := make([]string, len(p.Texts))
	for _, stage := range []struct {
		name   string
		checks *checkGroup
	}{{traffic.Request, t.policy.request.redacting}, {traffic.Response, t.policy.response.redacting}} {
		if isEmpty(stage.checks) {
			continue
		}
		t.stage = stage.name
		if refusal := t.redactTexts(stage.checks.Set, p, redactedBy); refusal != nil {
			return nil, refusal
		}
	}
	var edits []edit
	for i, text := range p.Texts {
		if redactedBy[i] == "" {
			continue
		}
		json, ok := "", false
		if text.Edited != nil {
			json, ok = text.Edited(text.Text)
		}
		if !ok {
			t.stage = t.decision.stageOfFault(redactedBy[i])
			return nil, blocked(redactedBy[i])
		}
		edits = append(edits, edit{text.Start, text.End, json})
	}
	source := []byte(p.Source)
	if refusal := t.reserve(len(source) + editedSize(source, edits)); refusal != nil {
		return nil, refusal
	}
	t.decision.noteRedacted()
	return applyEdits(source, edits), nil
}

func (d *Decision) stageOfFault(check string) string {
	if d.faults(check) {
		return traffic.Response
	}
	return traffic.Request
}

// redactTexts searches as the checks did: the words joined, and each other text alone.
func (t *Transaction) redactTexts(checks *scorers.Set, p *Passage, redactedBy []string) *Refusal {
	for _, call := range p.ToolCalls {
		// A tool would act on the mark as if it were the value.
		if refusal := cmp.Or(blockIfHit(checks, call.Name), blockIfHit(checks, call.Arguments)); refusal != nil {
			return refusal
		}
	}
	var counter hitCounter
	for _, text := range p.Texts {
		counter.add(checks, text.Text)
	}
	if refusal := t.reserve(counter.cost()); refusal != nil {
		return refusal
	}

	blocks := p.words()
	joined, words := checks.Guard(wire.Output.Part()), strings.Join(blocks, "")
	offset := 0
	for _, block := range blocks {
		if offset > 0 && block != "" {
			joined.BeginBlock(offset)
		}
		offset += len(block)
	}
	if stop := joined.Update(words, true); stop != nil {
		return stoppedBy(stop)
	}
	offset = 0
	for i := range p.Texts {
		text, check := &p.Texts[i], ""
		if text.Words {
			end := offset + len(text.Text)
			text.Text, check = joined.Redact(words, offset, end)
			offset = end
		} else {
			alone := checks.Guard(wire.Other.Part())
			if stop := alone.Update(text.Text, true); stop != nil {
				return stoppedBy(stop)
			}
			text.Text, check = alone.Redact(text.Text, 0, len(text.Text))
		}
		redactedBy[i] = cmp.Or(redactedBy[i], check)
	}
	return nil
}

func blockIfHit(checks *scorers.Set, partOfCall string) *Refusal {
	guard := checks.Guard(wire.ToolArguments.Part())
	if stop := guard.Update(partOfCall, true); stop != nil {
		return stoppedBy(stop)
	}
	if _, check := guard.Redact(partOfCall, 0, len(partOfCall)); check != "" {
		return blocked(check)
	}
	return nil
}
