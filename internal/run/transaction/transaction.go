// Package transaction is the gateway's policy for one call to a model. Fed the
// call's bytes, it returns the bytes that may pass, or a refusal.
//
// It knows no socket, clock or file, so the proxy and the WebAssembly module run
// the same code. It fails closed: what an enforcing check could not read does not pass.
package transaction

import (
	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
)

// A Host gives a transaction what it cannot do by itself. A refusal from either method ends the call.
type Host interface {
	// Ask has judges answer, and waits for them.
	Ask(questions []engine.Question) (engine.Answers, *Refusal)
	// Reserve sets how much memory the transaction may use, beside the bodies that it was handed.
	Reserve(bytes int) *Refusal
}

// A Transaction takes one call through its checks. Call [Transaction.Begin] and
// [Transaction.Request]; then [Transaction.WholeReply], or [Transaction.OpenStream] and
// its methods; and always [Transaction.Close], after which it can begin again.
// It is not safe for concurrent use.
type Transaction struct {
	policy   *Policy
	route    Route
	host     Host
	decision *Decision

	decoder wire.Decoder
	reply   reply
	stream  Stream
	memory  memoryUse
	// stage is the side of the call that is being checked.
	stage string
	// wantsStream is set where the request's body asks for a stream, and a stand-in may have to answer.
	wantsStream bool
	// scoredBytes is how much of the reply the verdicts are on, or notScored.
	scoredBytes int
	// sectionVerdicts is reused for each section of the request.
	sectionVerdicts []engine.Verdict
}

const notScored = -1

// Begin starts a call. What becomes of it is written to the decision.
func (t *Transaction) Begin(policy *Policy, route Route, host Host, decision *Decision) {
	t.policy, t.route, t.host, t.decision = policy, route, host, decision
	t.stage, t.scoredBytes = traffic.Request, notScored
	t.wantsStream = false
	t.reply.begin(policy)
	t.resetDecoder()
	decision.begin(policy, route)
}

func (t *Transaction) resetDecoder() {
	if t.memory.readLargeDocument {
		// A decoder points into the last document that it read.
		t.decoder, t.memory.readLargeDocument = wire.Decoder{}, false
	}
	t.decoder.Reset(t.route.API)
	t.decoder.SetPaths(t.route.input, t.route.output)
}

// Close completes the decision, with the refusal that ended the call if one did.
func (t *Transaction) Close(refusal *Refusal) {
	d := t.decision
	if refusal != nil && refusal.Outcome == Overloaded {
		// Scoring what there is would take more of the memory that others are waiting for.
		t.reply.reset()
		t.scoredBytes = notScored
	}
	if d.Checked && t.scoredBytes != t.reply.Bytes {
		t.scoreReply(traffic.Partial)
	}
	if refusal != nil {
		t.noteRefusal(refusal)
	}
	if !t.policy.keepsText {
		d.DropText()
	}
	t.resetDecoder()
	t.reply.reset()
	t.stream.reset()
	t.memory = memoryUse{}
	t.policy, t.host, t.decision = nil, nil, nil
}

func (t *Transaction) noteRefusal(refusal *Refusal) {
	d := t.decision
	d.Outcome, d.Refusal = refusal.Outcome, refusal
	if t.route.Treatment == CheckMessages {
		return // a passage meets both stages at once, and whole
	}
	if refusal.Outcome == Blocked || refusal.Outcome == Undecided {
		d.Stage = t.stage
	}
	// A guard can be unable to decide on a stream, where a search of what had
	// arrived can. The call's verdicts, and its record's, must still show an error.
	if refusal.Check != "" && t.stage == traffic.Response && !d.faults(refusal.Check) {
		d.call.UnreadReply = refusal.Message
		t.scoreReply(traffic.Partial)
	}
}

// judge applies the blocking judges of one stage.
func (t *Transaction) judge(checks *checkGroup, about *engine.Case, verdicts []engine.Verdict) *Refusal {
	if isEmpty(checks) {
		return nil
	}
	answers, refusal := t.host.Ask(checks.Questions(about))
	if refusal != nil {
		return refusal
	}
	checks.Score(about, answers, verdicts)
	_, stop := checks.enforce(verdicts)
	return stoppedBy(stop)
}
