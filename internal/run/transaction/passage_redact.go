package transaction

import (
	"cmp"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/redaction"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/provider/wire"
)

// hiding returns the checks that redact a passage. A mask gives tools their values, so it lets pass what the agent sends.
// It redacts what a server sends, since the agent may give that to a model that is not behind this gateway.
func (p *Policy) hiding(passage *Passage) []*checkGroup {
	if passage.From == Client {
		return []*checkGroup{p.request.onlyRedacting, p.response.onlyRedacting}
	}
	return []*checkGroup{p.request.redacting, p.request.masking, p.response.redacting}
}

// redactPassage leaves in the passage the texts that are shown, and returns the message with them.
func (t *Transaction) redactPassage(p *Passage, failure *engine.Verdict) ([]byte, *Refusal) {
	if refusal := cmp.Or(t.reserveForPassage(p), t.blockHitsInCalls(p)); refusal != nil {
		return nil, refusal
	}
	blocks := p.words()
	words := strings.Join(blocks, "")
	inWords, refusal := t.findHidden(p, wire.Output, blocks...)
	if refusal != nil {
		return nil, refusal
	}
	var edits []edit
	offset := 0
	for i := range p.Texts {
		piece := &p.Texts[i]
		var check string
		if piece.Words {
			end := offset + len(piece.Text)
			piece.Text, check = inWords.Apply(words, offset, end)
			offset = end
		} else {
			alone, refusal := t.findHidden(p, wire.Other, piece.Text)
			if refusal != nil {
				return nil, refusal
			}
			piece.Text, check = alone.Apply(piece.Text, 0, len(piece.Text))
		}
		if check == "" {
			continue
		}
		json, ok := piece.edited()
		if !ok {
			return nil, blocked(check)
		}
		edits = append(edits, edit{piece.Start, piece.End, json})
	}
	if edits == nil {
		return nil, stoppedBy(failure)
	}
	source := []byte(p.Source)
	if refusal := t.reserve(len(source) + editedSize(source, edits)); refusal != nil {
		return nil, refusal
	}
	t.decision.noteRedacted()
	return applyEdits(source, edits), nil
}

func (t *PassageText) edited() (json string, ok bool) {
	if t.Edited == nil {
		return "", false
	}
	return t.Edited(t.Text)
}

func (t *Transaction) reserveForPassage(p *Passage) *Refusal {
	cost := 0
	for _, checks := range t.policy.hiding(p) {
		var counter hitCounter
		for _, piece := range p.Texts {
			counter.add(checks.Set, piece.Text)
		}
		for _, call := range p.ToolCalls {
			counter.add(checks.Set, call.Arguments)
		}
		cost += counter.cost()
	}
	return t.reserve(cost)
}

// blockHitsInCalls redacts nothing, since a tool would act on the mark as if it were the value.
func (t *Transaction) blockHitsInCalls(p *Passage) *Refusal {
	for _, call := range p.ToolCalls {
		for _, part := range []string{call.Name, call.Arguments} {
			hidden, refusal := t.findHidden(p, wire.ToolArguments, part)
			if refusal != nil {
				return refusal
			}
			if _, check := hidden.Apply(part, 0, len(part)); check != "" {
				return blocked(check)
			}
		}
	}
	return nil
}

// findHidden searches a text's blocks as the checks did: joined, and each alone.
func (t *Transaction) findHidden(p *Passage, kind wire.Kind, blocks ...string) (hidden redaction.List, refusal *Refusal) {
	var hits []redaction.Hit
	search := func(content string, offset int) {
		for _, checks := range t.policy.hiding(p) {
			found, stop := checks.Find(kind.Part(), content)
			refusal = cmp.Or(refusal, stoppedBy(stop))
			for _, f := range found {
				hits = append(hits, redaction.Hit{Check: f.Check, Redacts: true, Range: text.Range{Start: f.Start, End: f.End}.Shifted(offset)})
			}
		}
	}
	search(strings.Join(blocks, ""), 0)
	if len(blocks) > 1 {
		offset := 0
		for _, block := range blocks {
			search(block, offset)
			offset += len(block)
		}
	}
	hidden.Add(hits)
	return hidden, refusal
}
