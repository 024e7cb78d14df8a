package transaction

import (
	"cmp"
	"errors"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/engine/replies"
	"github.com/assay/assay/internal/provider/wire"
)

var (
	// ErrTooLarge is why a body past the policy's limit cannot be read.
	ErrTooLarge = errors.New("it is larger than gateway.max_body_mb")
	// ErrRedirect is why a redirect is not passed on.
	ErrRedirect     = errors.New("the upstream redirects, and the client would follow it past the checks; set upstream to the final address")
	errManyTexts    = errors.New("it has more than 200,000 separate strings")
	errUnknownShape = errors.New("it does not have the API's shape")
)

func isRedirect(status int) bool { return status/100 == 3 }
func isSuccess(status int) bool  { return status/100 == 2 }

// ReplyStatus takes the upstream's HTTP status, before any of the reply's body.
func (t *Transaction) ReplyStatus(status int) *Refusal {
	// A client that follows a redirect also sends its request again, as it was before any edit.
	enforces := t.policy.request.enforces() || t.policy.response.enforces() && t.route.Treatment == CheckBoth
	if !isRedirect(status) || !t.decision.Checked || !enforces {
		return nil
	}
	return t.UnreadableReply(ErrRedirect)
}

// UnreadableReply makes the reply's checks errors, and returns the refusal that says why.
func (t *Transaction) UnreadableReply(cause error) *Refusal {
	reason := "the reply cannot be read: " + cause.Error()
	t.decision.call.UnreadReply = reason
	t.scoredBytes = notScored
	return undecided(reason)
}

// UnreadableButSendable is UnreadableReply for bytes that could still be passed on
// as they came. It returns no refusal where every check only observes.
func (t *Transaction) UnreadableButSendable(cause error) *Refusal {
	refusal := t.UnreadableReply(cause)
	if !t.policy.response.enforces() {
		return nil
	}
	return refusal
}

// WholeReply checks a reply that is not streamed, once any content encoding is
// undone. It returns the body to send in its place, or nil to send it as it came.
func (t *Transaction) WholeReply(status int, body []byte) (edited []byte, refusal *Refusal) {
	if refusal := t.reserveToRead(text.View(body)); refusal != nil {
		return nil, refusal
	}
	ending, err := t.readWhole(text.View(body), !isSuccess(status))
	if err != nil {
		return nil, t.UnreadableButSendable(err)
	}
	redacts, refusal := t.decideReply(ending)
	if refusal != nil || !redacts && t.reply.masks == nil {
		return nil, refusal
	}
	edits, refusal := t.reply.appendEdits(nil, t.reply.pieces, 0)
	if refusal != nil || edits == nil {
		return nil, refusal
	}
	if refusal := t.reserve(editedSize(body, edits)); refusal != nil {
		return nil, refusal
	}
	if t.reply.redacted {
		t.decision.noteRedacted()
	}
	return applyEdits(body, edits), nil
}

// readWhole takes a whole reply as a stream of one event, so that the two cannot disagree.
func (t *Transaction) readWhole(body string, failed bool) (string, error) {
	event, err := t.decoder.Reply(body)
	if err == nil {
		t.reply.addEvent(event, 0)
	} else if failed {
		// An error page need not be JSON.
		t.reply.addUnparsed(body)
	}
	if err := t.reply.pastLimit(); err != nil {
		return "", err
	}
	switch {
	case err != nil && failed:
		return traffic.Errored, nil
	case err != nil:
		return "", err
	case !event.Known && !failed:
		return "", errUnknownShape
	case t.route.API == wire.Conversations && !failed:
		return traffic.Partial, nil // a history is not one answer
	case slices.ContainsFunc(t.reply.pieces, piece.isAnswer):
		return traffic.Complete, nil
	case failed || event.Failed:
		return traffic.Errored, nil
	case t.route.API == wire.Responses && len(event.Finished) == 0:
		return traffic.Partial, nil // a background response that is still queued
	}
	return traffic.Complete, nil
}

// decideReply scores the reply as it stands, and says whether it may be shown, and whether only once it is redacted.
func (t *Transaction) decideReply(ending string) (redacts bool, refusal *Refusal) {
	if refusal := t.reserve(0); refusal != nil {
		return false, refusal
	}
	t.scoreReply(ending)
	choices, stage := t.decision.choices, t.policy.response
	var stop *engine.Verdict
	for _, c := range choices {
		choiceRedacts, choiceStop := stage.plain.enforce(c.verdicts)
		redacts, stop = redacts || choiceRedacts, cmp.Or(stop, choiceStop)
	}
	if stop == nil && redacts {
		if refusal := t.reserveForHits(); refusal != nil {
			return false, refusal
		}
		stop = t.reply.endAllTexts()
	}
	if stop != nil {
		return false, stoppedBy(stop)
	}
	if isEmpty(stage.judged) {
		return redacts, nil
	}
	// A judge is not paid for a reply that cannot be shown anyway.
	if redacts {
		_, refusal = t.reply.appendEdits(nil, t.reply.pieces, 0)
	}
	for i := 0; i < len(choices) && refusal == nil; i++ {
		refusal = t.judge(stage.judged, &choices[i].Case, choices[i].verdicts)
	}
	return redacts, refusal
}

// reserveForHits is for a reply that was not counted as it arrived.
func (t *Transaction) reserveForHits() *Refusal {
	reply := &t.reply
	if reply.streamed || reply.Bytes < largeDocument || isEmpty(reply.redacting) {
		return nil
	}
	for _, whole := range reply.Texts {
		reply.hits.add(reply.redacting.Set, whole.String())
	}
	return t.reserve(0)
}

func (t *Transaction) scoreReply(ending string) {
	d, checks := t.decision, t.policy.scoredLive
	if d.call.UnreadReply != "" {
		// Every check is an error then, and none needs a judge for that.
		checks, ending = t.policy.response.all, traffic.Partial
	}
	read := t.reply.Choices()
	d.choices = slices.Grow(d.choices[:0], len(read))[:len(read)]
	for i := range read {
		c := &d.choices[i]
		c.index = read[i].Index
		c.Case = engine.Case{Messages: d.shownMessages, Traffic: ending, Call: t.reply.withRestored(&d.call, &read[i].Reply)}
		replies.Set(&c.Case, read[i].Reply)
		c.verdicts = checks.unscored(c.verdicts)
		checks.Score(&c.Case, nil, c.verdicts)
	}
	t.scoredBytes, d.replyBytes = t.reply.Bytes, costOfKeptByte*t.reply.Bytes+costOfChoice*len(read)
}
