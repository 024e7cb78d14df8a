package transaction

import (
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
)

// A TextStream guards an answer that arrives as bare text, in no API's events.
type TextStream struct {
	transaction Transaction
	decision    Decision
	// wholePieces is set where a piece is released as the gateway releases an event: all of it, or none.
	wholePieces bool
	released    int
}

// NewTextStream begins a reply. With wholePieces, each piece stands for one event of a provider's stream.
func NewTextStream(policy *Policy, host Host, wholePieces bool) *TextStream {
	s := &TextStream{wholePieces: wholePieces}
	s.transaction.Begin(policy, Route{Treatment: CheckBoth}, host, &s.decision)
	s.decision.beginChecks()
	s.transaction.stage = traffic.Response
	return s
}

// A Release is text that may be shown, with any redactions made.
type Release struct {
	Text string
	// RedactedBy names a check that redacted some of it, if any did.
	RedactedBy string
}

// Feed takes the answer's next whole characters. After a refusal the stream is over.
func (s *TextStream) Feed(characters string) (Release, *Refusal) {
	t, reply := &s.transaction, &s.transaction.reply
	if characters == "" {
		return Release{}, nil
	}
	reply.add(&wire.Field{Text: characters}, 0)
	if err := reply.pastLimit(); err != nil {
		return Release{}, t.UnreadableReply(err)
	}
	if stop := reply.watch(reply.pieces[len(reply.pieces)-1:], nil); stop != nil {
		return Release{}, stoppedBy(stop)
	}
	if t.policy.holdsAll {
		return Release{}, nil
	}
	safePieces, until := 0, s.released
	for safePieces < len(reply.pieces) && reply.isSafe(reply.pieces[safePieces:safePieces+1]) {
		until = reply.pieces[safePieces].End
		safePieces++
	}
	reply.pieces = dropFront(reply.pieces, safePieces)
	if !s.wholePieces {
		until = reply.guard(reply.Texts[0]).Safe
	}
	return s.release(until), nil
}

// End decides on the whole answer, and releases the rest of it if that may be shown.
func (s *TextStream) End() (Release, *Refusal) {
	if _, refusal := s.transaction.decideReply(traffic.Complete); refusal != nil {
		return Release{}, refusal
	}
	return s.release(s.transaction.reply.Bytes), nil
}

// HeldBytes returns how much of what was fed has not been released.
func (s *TextStream) HeldBytes() int { return s.transaction.reply.Bytes - s.released }

func (s *TextStream) release(until int) Release {
	if until == s.released {
		return Release{}
	}
	reply := &s.transaction.reply
	answer := reply.Texts[0]
	shown, check := reply.guard(answer).Redact(answer.String(), s.released, until)
	s.released = until
	return Release{Text: shown, RedactedBy: check}
}

// Rationale returns why a check failed or could not decide at the end, if it did. A judge's can quote the answer.
func (s *TextStream) Rationale(check string) string {
	for _, c := range s.decision.choices {
		for i := range c.verdicts {
			if v := &c.verdicts[i]; v.Check == check && isFault(v) {
				return v.Rationale
			}
		}
	}
	return ""
}
