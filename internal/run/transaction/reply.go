package transaction

import (
	"cmp"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/masking"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// maxTexts bounds the separate strings in one reply.
const maxTexts = 200_000

// A reply gathers what the model says, and knows which of its pieces may be shown, and how.
type reply struct {
	wire.Reply
	checks, redacting *checkGroup
	// searches is how many the checks make in each text as it arrives.
	searches int
	streamed bool
	maxBytes int
	// pieces are those that have not been released, in order.
	pieces []piece
	// guards are by the index of their text. A reply that is whole and clean needs none.
	guards []textGuard
	// guardBytes is the memory of those whose texts arrive in pieces.
	guardBytes int
	hits       hitCounter
	pauses     pauses
	// redacted is set once any piece has been.
	redacted bool
	// masks is nil unless the request went upstream with placeholders.
	masks *masking.Table
	// answer is the latest answer in which values are put back.
	answer *wire.Text
}

// A piece is one JSON value's part of a text.
type piece struct {
	text *wire.Text
	// Range is where it lies in the text.
	text.Range
	// start and end are where the value lies in its event.
	start, end int32
	// These are as in a [wire.Field].
	raw, fixed, spellsReply bool
	blank                   string
	// restorer is nil unless values are put back in its text.
	restorer *masking.Restorer
}

func (p piece) isToolCall() bool {
	return p.text.Kind == wire.ToolName || p.text.Kind == wire.ToolArguments
}

func (p piece) mayBeToolCall() bool { return p.isToolCall() || p.text.IsUnknown() }

// isAnswer reports whether the piece is of what the model was asked for, rather than of what comes with it.
func (p piece) isAnswer() bool {
	return p.text.Kind == wire.Output || p.text.Kind == wire.Refusal || p.isToolCall()
}

// A textGuard is a guard, with how much it has been shown.
type textGuard struct {
	*scorers.Guard
	seenBytes int
	// ended is set while the guard has decided as if nothing could follow what it has seen.
	ended    bool
	restorer *masking.Restorer
	pauseState
}

func (r *reply) begin(policy *Policy) {
	r.checks, r.redacting = policy.response.plain, policy.response.redacting
	r.searches, r.maxBytes = policy.searches, policy.MaxBodyBytes
}

// keptPieces is as many as a reply keeps room for between calls.
const keptPieces = 256

func (r *reply) reset() {
	r.Reset()
	r.pauses.reset()
	r.checks, r.redacting = nil, nil
	r.masks, r.answer = nil, nil
	r.streamed, r.redacted, r.guardBytes, r.hits = false, false, 0, hitCounter{}
	r.guards, r.pieces = emptied(r.guards), emptied(r.pieces)
}

// emptied keeps a small list's memory for the next call, but nothing that it pointed to.
func emptied[T any](list []T) []T {
	if cap(list) > keptPieces {
		return nil
	}
	clear(list[:cap(list)])
	return list[:0]
}

func (r *reply) cost() int {
	texts := costOfTextByte*r.Bytes + costOfString*len(r.Texts)
	if r.masks != nil {
		texts += r.masks.Bytes
	}
	return texts + r.guardBytes + r.hits.cost() + costOfPiece*cap(r.pieces)
}

// pastLimit returns which limit the reply has passed, or nil.
func (r *reply) pastLimit() error {
	switch {
	case r.Bytes > r.maxBytes:
		return ErrTooLarge
	case len(r.Texts) > maxTexts:
		return errManyTexts
	}
	return nil
}

// addEvent takes what a JSON document says. The document is at the given offset in its event.
func (r *reply) addEvent(event *wire.Event, offset int) {
	for i := range event.Fields {
		r.add(&event.Fields[i], offset)
	}
	for _, f := range event.Finished {
		r.Finish(f)
	}
}

func (r *reply) add(f *wire.Field, offset int) {
	if r.pastLimit() != nil {
		return
	}
	before := r.Bytes
	t, at := r.Add(f)
	isNew := r.Bytes-before == at.End-at.Start
	if isNew && t.BeginsBlock(at.Start) {
		r.guard(t).BeginBlock(at.Start)
	}
	if isNew && r.streamed && r.Bytes > largeDocument && !isEmpty(r.redacting) {
		r.hits.add(r.redacting.Set, f.Text)
	}
	p := piece{text: t, Range: at, start: int32(f.Start + offset), end: int32(f.End + offset), raw: f.Raw, fixed: f.Fixed, blank: f.Blank}
	p.spellsReply, p.restorer = f.SpellsReply, r.followPlaceholders(t, f)
	r.pieces = append(r.pieces, p)
}

// addUnparsed takes text that is no part of the API's JSON. It can be checked, but not edited.
func (r *reply) addUnparsed(content string) {
	if content != "" {
		r.add(&wire.Field{Channel: wire.Channel{Kind: wire.Other}, Mode: wire.Alone, Text: content, Fixed: true}, 0)
	}
}

// guard returns a pointer that is valid until the next call.
func (r *reply) guard(t *wire.Text) *textGuard {
	for len(r.guards) <= t.Index {
		part := r.Texts[len(r.guards)].Kind.Part()
		r.guards = append(r.guards, textGuard{Guard: r.checks.Guard(part)})
	}
	return &r.guards[t.Index]
}

// update shows a text's guard all that has arrived. It returns the verdict that stops the reply, if one does.
func (r *reply) update(t *wire.Text, end bool) *engine.Verdict {
	g, s := r.guard(t), t.String()
	if g.seenBytes == len(s) && (g.ended || !end) {
		return nil
	}
	if g.seenBytes == 0 && !end {
		r.guardBytes += r.searches * costOfSearchIn(t)
	}
	g.seenBytes, g.ended = len(s), end
	return g.Update(s, end)
}

func costOfSearchIn(t *wire.Text) int {
	switch t.Kind {
	case wire.Output, wire.Refusal, wire.Reasoning:
		return costOfSearch
	}
	return costOfSearchWithEscapes
}

func (r *reply) endAllTexts() *engine.Verdict {
	for _, t := range r.Texts {
		if stop := r.update(t, true); stop != nil {
			return stop
		}
	}
	return nil
}

// watch shows the guards the pieces of the latest event, and the choices that it finished.
func (r *reply) watch(pieces []piece, finished []wire.Finish) (stop *engine.Verdict) {
	for _, p := range pieces {
		stop = cmp.Or(stop, r.update(p.text, p.text.Whole))
	}
	if stop != nil {
		return stop
	}
	return r.pauseLeftBehind(pieces, finished)
}

// isSafe reports whether no later text can change the fate of the pieces.
func (r *reply) isSafe(pieces []piece) bool {
	for _, p := range pieces {
		if p.End > r.guard(p.text).Safe || p.mayEndInPlaceholder() {
			return false
		}
	}
	return true
}

// appendEdits adds what must change in an event whose pieces are safe. The event begins at the offset.
func (r *reply) appendEdits(edits []edit, pieces []piece, offset int) ([]edit, *Refusal) {
	changed := false
	for _, p := range pieces {
		shown, check, restored := r.show(p)
		if check == "" && !restored {
			continue
		}
		if check != "" {
			changed, r.redacted = true, true
		}
		if p.blank != "" {
			continue
		}
		if check != "" && (p.fixed || p.raw && !jsonscan.Valid(shown)) {
			return nil, blocked(check)
		}
		if !p.raw {
			shown = text.View(jsonscan.AppendString(nil, shown))
		}
		edits = append(edits, edit{offset + int(p.start), offset + int(p.end), shown})
	}
	if !r.redacted {
		return edits, nil
	}
	// Log probabilities spell the text again, in tokens and in bytes.
	for _, p := range pieces {
		if p.blank != "" && (changed || p.spellsReply) {
			edits = append(edits, edit{offset + int(p.start), offset + int(p.end), p.blank})
		}
	}
	return edits, nil
}
