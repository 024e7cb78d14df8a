package transaction

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/masking"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// A requestMask gathers a request's texts in the order in which their values are numbered.
type requestMask struct {
	transaction *Transaction
	texts       []masking.Text
	// sources has where each of the texts came from.
	sources []maskSource
	// reserved are the texts outside the messages, whose own placeholders are never given out.
	reserved []string
}

type maskSource struct {
	*wire.RequestText
	section int
}

// mask adds the edits that put placeholders in the sections, to those that have mended them.
// It takes the indexes, in order, of the sections that a masking check failed.
func (t *Transaction) mask(sections []wire.Section, failed []int, edits []edit) ([]edit, *Refusal) {
	checks := t.policy.request.masking
	if t.decoder.RefersToStoredHistory() {
		check := checks.first(engine.Fail, t.decision.Verdicts).Check
		return nil, cannotMask(check, "the request goes on from history that the provider keeps. Send the whole history instead")
	}
	var counter hitCounter
	for _, i := range failed {
		for _, own := range sections[i].Texts {
			counter.add(checks.Set, own.Text)
		}
	}
	if refusal := t.reserve(counter.cost()); refusal != nil {
		return nil, refusal
	}
	m := requestMask{transaction: t}
	if refusal := m.gather(sections, failed); refusal != nil {
		return nil, refusal
	}
	masker := masking.NewMasker(m.texts)
	if refusal := t.reserve(counter.cost() + masker.Cost()); refusal != nil {
		return nil, refusal
	}
	table := masker.Mask(m.reserved)
	return m.appendEdits(edits, table)
}

func cannotMask(check, reason string) *Refusal {
	refusal := blocked(check)
	refusal.Message += " It cannot mask what it found, since " + reason + "."
	return refusal
}

// numberingOrder returns the sections' indexes in an order that the order of the request's members does not change.
// Other fields come last, so that one that varies from call to call moves no number in the messages.
func numberingOrder(sections []wire.Section) []int {
	var definitions, messages, fields []int
	for i, section := range sections {
		switch section.Role {
		case wire.RoleToolDefinition:
			if section.Index < 0 {
				definitions = append(definitions, i)
			} else {
				messages = append(messages, i)
			}
		case wire.RoleField:
			fields = append(fields, i)
		default:
			messages = append(messages, i)
		}
	}
	byKey := func(a, b int) int { return strings.Compare(sections[a].Key, sections[b].Key) }
	slices.SortStableFunc(definitions, byKey)
	slices.SortStableFunc(fields, byKey)
	return slices.Concat(definitions, messages, fields)
}

func (m *requestMask) gather(sections []wire.Section, failed []int) *Refusal {
	turn, speaker := 0, wire.RoleUser
	for _, i := range numberingOrder(sections) {
		section := &sections[i]
		if now := speakerOf(section.Role); now != speaker {
			turn, speaker = turn+1, now
		}
		first := len(m.texts)
		// A message's words come before its calls, wherever its members stand.
		m.add(section, i, turn, true)
		words := len(m.texts) - first
		m.add(section, i, turn, false)
		if _, hasHits := slices.BinarySearch(failed, i); hasHits {
			if stop := m.find(m.texts[first:], words); stop != nil {
				return stoppedBy(stop)
			}
		}
	}
	return nil
}

// speakerOf takes all that a client adds between two of the model's turns for the user's.
func speakerOf(role string) string {
	if role == wire.RoleAssistant || role == wire.RoleField {
		return role
	}
	return wire.RoleUser
}

func (m *requestMask) add(section *wire.Section, index, turn int, words bool) {
	for i := range section.Texts {
		source := &section.Texts[i]
		if source.Words != words {
			continue
		}
		isProtocol := source.IsName() || section.Role == wire.RoleToolDefinition
		m.sources = append(m.sources, maskSource{source, index})
		m.texts = append(m.texts, masking.Text{
			Content:  source.Text,
			Turn:     turn,
			FromUser: section.Role == wire.RoleUser,
			OnlyHits: isProtocol || source.IsFixed() && !source.IsSignedCall(),
		})
		if section.Role == wire.RoleField {
			m.reserved = append(m.reserved, source.Text)
		}
	}
}

// find searches a section's texts, of which the first are its words, as the checks did: each alone, and the words joined.
func (m *requestMask) find(texts []masking.Text, words int) *engine.Verdict {
	checks := m.transaction.policy.request.masking
	part := "other_text"
	if len(texts) == 1 && words == 1 {
		part = "output"
	}
	for i := range texts {
		found, stop := checks.Find(part, texts[i].Content)
		if stop != nil {
			return stop
		}
		for _, f := range found {
			texts[i].Hits = append(texts[i].Hits, hitOf(f))
		}
	}
	if words < 2 {
		return nil
	}
	return findAcrossBlocks(checks.Set, texts[:words])
}

func hitOf(f scorers.Found) masking.Hit {
	return masking.Hit{Range: text.Range{Start: f.Start, End: f.End}, Check: f.Check, Kind: f.Kind}
}

// findAcrossBlocks adds the values that show only once the blocks are joined.
func findAcrossBlocks(checks *scorers.Set, blocks []masking.Text) *engine.Verdict {
	var joined []byte
	var starts []int
	var alone []text.Range
	for _, block := range blocks {
		for _, hit := range block.Hits {
			alone = append(alone, hit.Shifted(len(joined)))
		}
		starts = append(starts, len(joined))
		joined = append(joined, block.Content...)
	}
	starts = append(starts, len(joined))
	alone = text.Union(alone)
	found, stop := checks.Find("output", text.View(joined))
	for _, f := range found {
		// An address that ends a block would otherwise take in the next block's first word.
		next, _ := slices.BinarySearchFunc(alone, f.Start+1, func(r text.Range, offset int) int { return cmp.Compare(r.End, offset) })
		if next < len(alone) && alone[next].Start < f.End {
			continue
		}
		after, _ := slices.BinarySearch(starts, f.Start+1)
		for i := after - 1; starts[i] < f.End; i++ {
			hit := hitOf(f)
			hit.Range = text.Range{Start: max(f.Start, starts[i]), End: min(f.End, starts[i+1])}.Shifted(-starts[i])
			if f.Start < starts[i] || f.End > starts[i+1] {
				hit.Whole, hit.Continues = text.View(joined[f.Start:f.End]), f.Start < starts[i]
			}
			blocks[i].Hits = append(blocks[i].Hits, hit)
		}
	}
	return stop
}

// appendEdits also leaves in each section the texts that go upstream, and gives the reply its table.
func (m *requestMask) appendEdits(edits []edit, table *masking.Table) ([]edit, *Refusal) {
	t := m.transaction
	var masks []edit
	isMasked := map[int]bool{}
	for i, masked := range m.texts {
		if masked.MaskedBy == "" {
			continue
		}
		source := m.sources[i]
		json, ok := source.Edited(masked.Masked)
		if source.IsSignedCall() && !masked.HasNewValue {
			// The model knew these values only as placeholders, so this is what it signed.
			json, ok = masked.Masked, true
		}
		if !ok {
			t.sectionVerdicts = t.decision.scoreSection(t.policy.request.masking, source.section, t.sectionVerdicts)
			t.decision.blameSection(masked.MaskedBy, source.section, t.sectionVerdicts)
			return nil, cannotMask(masked.MaskedBy, "that is in signed text, or is part of the request's structure")
		}
		source.Text, isMasked[source.Start] = masked.Masked, true
		masks = append(masks, edit{source.Start, source.End, json})
	}
	if masks == nil {
		return edits, nil
	}
	t.decision.noteMasked()
	t.reply.masks = table
	// A masked text has in it whatever had been redacted.
	edits = slices.DeleteFunc(edits, func(e edit) bool { return isMasked[e.start] })
	return append(edits, masks...), nil
}
