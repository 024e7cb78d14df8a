package transaction

import (
	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
)

// Request checks a request's body, once any content encoding is undone. It
// returns the body to send in its place, or nil to send it as it came. The
// decision may point into body, which must not be written again.
func (t *Transaction) Request(body []byte) (edited []byte, refusal *Refusal) {
	if t.route.API == wire.BedrockClaude && !wire.IsClaudeRequest(text.View(body)) {
		return nil, notClaude
	}
	t.decision.beginChecks()
	t.noteWantsStream(text.View(body))
	switch {
	case !t.policy.ReadsRequest || len(body) == 0:
	case t.route.countsTokens:
		t.noteModel(body)
		edited, refusal = t.checkCount(body)
	default:
		edited, refusal = t.checkRequest(body)
	}
	t.noteModel(body)
	return edited, refusal
}

// noteModel is a pass over the body, which most calls are spared since decoding it finds the model.
func (t *Transaction) noteModel(body []byte) {
	if t.decision.Model == "" {
		t.decision.setModel(wire.RequestModel(text.View(body)))
	}
}

// UnreadableRequest stands for [Transaction.Request] where the body could not be decoded.
// With no refusal, the body is sent as it came.
func (t *Transaction) UnreadableRequest(cause error) *Refusal {
	d, policy := t.decision, t.policy
	d.beginChecks()
	reason := "the request cannot be read: " + cause.Error()
	if policy.ReadsRequest {
		d.call.UnreadRequest = reason
		policy.request.all.Score(&engine.Case{Traffic: traffic.Partial, Call: &d.call}, nil, d.Verdicts)
	}
	// A judge of the reply is shown the request.
	if policy.request.enforces() || !isEmpty(policy.response.judged) && t.route.Treatment == CheckBoth {
		return undecided(reason)
	}
	return nil
}

// RequestSent says that the request has gone upstream, and lets go of what is no longer needed.
func (t *Transaction) RequestSent() *Refusal {
	t.stage = traffic.Response
	t.resetDecoder()
	// A passage is what the observers of both stages read.
	keepsPassage := t.route.Treatment == CheckMessages && t.policy.keepsText
	if !t.policy.keepsRequest && !keepsPassage {
		t.decision.DropText()
	}
	t.memory.request = t.decision.requestBytes
	t.memory.reserved = t.memory.request
	return t.host.Reserve(t.memory.request)
}

func (t *Transaction) checkRequest(body []byte) ([]byte, *Refusal) {
	d := t.decision
	if refusal := t.reserveToRead(text.View(body)); refusal != nil {
		return nil, refusal
	}
	request, err := t.decoder.Outline(text.View(body))
	if err != nil {
		return nil, t.UnreadableRequest(err)
	}
	if d.Model == "" {
		d.setModel(request.Model)
	}
	d.outline(request.Sections)
	t.memory.request = costOfOutline * len(request.Sections)
	known := d.recall(t.policy.requestSearches)
	isNeeded := func(i int) bool { return known == nil || !known[i].isClean || t.policy.readsCleared }
	if refusal := t.readSections(request.Sections, isNeeded); refusal != nil {
		return nil, refusal
	}
	// The texts point into the body, and so keep all of it.
	d.requestBytes = len(body) + costOfRequest(request, costOfKeptByte)
	if t.policy.keepsRequest {
		d.shownMessages = d.messages()
	}

	edits, toMask, refusal := t.checkSections(request.Sections, known)
	if refusal == nil && toMask != nil {
		// A value that was found in one section is masked in the others too.
		refusal = t.readSections(request.Sections, func(i int) bool { return !isNeeded(i) })
	}
	if refusal == nil && toMask != nil {
		edits, refusal = t.mask(request.Sections, toMask, edits)
	}
	if refusal != nil {
		return nil, refusal
	}
	if edits != nil && t.policy.keepsRequest {
		// What is kept from the provider is kept from a judge's provider too.
		d.shownMessages = request.Messages()
	}
	var edited []byte
	if edits != nil {
		if refusal := t.reserve(editedSize(body, edits)); refusal != nil {
			return nil, refusal
		}
		edited = applyEdits(body, edits)
	}
	judged := t.policy.request.judged
	refusal = t.judge(judged, &engine.Case{Messages: d.shownMessages, Traffic: traffic.Partial}, d.Verdicts)
	d.noteFindings(judged, d.Verdicts, Finding{Stage: traffic.Request})
	return edited, refusal
}

// readSections decodes those at some indexes, and makes room to search them.
func (t *Transaction) readSections(sections []wire.Section, pick func(index int) bool) *Refusal {
	for i := range sections {
		if pick(i) {
			sections[i].Decode()
			t.memory.request += costOfSection(&sections[i], costOfTextByte)
		}
	}
	if refusal := t.reserve(0); refusal != nil {
		return refusal
	}
	for i := range sections {
		if pick(i) {
			t.decision.sections[i].message = sections[i].Message()
		}
	}
	return nil
}

// checkSections needs each section to pass on its own, or to be mended. It
// leaves in each the texts that go upstream, but for the masks in those that it lists. A block outranks an error, as in a verdict.
func (t *Transaction) checkSections(sections []wire.Section, known []recollection) (edits []edit, toMask []int, refusal *Refusal) {
	d, checks := t.decision, t.policy.request.plain
	if isEmpty(checks) {
		return nil, nil, nil
	}
	d.beginRequestVerdicts(checks)
	for i := range sections {
		t.sectionVerdicts = d.scoreRecalled(t.policy.requestSearches, known, i, t.sectionVerdicts)
		if t.policy.request.masking.first(engine.Fail, t.sectionVerdicts) != nil {
			toMask = append(toMask, i)
		}
		redacts, stop := checks.enforce(t.sectionVerdicts)
		if !redacts && stop == nil || refusal != nil && refusal.Outcome == Blocked {
			continue
		}
		mender := mender{transaction: t, section: &sections[i]}
		stopped := mender.mend(t.sectionVerdicts)
		edits = append(edits, mender.edits...)
		if stopped != nil && (refusal == nil || stopped.Outcome == Blocked) {
			refusal = stopped
			d.blameSection(stopped.Check, i, t.sectionVerdicts)
		}
	}
	return edits, toMask, refusal
}
