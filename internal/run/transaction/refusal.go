package transaction

import (
	"cmp"
	"fmt"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/provider/wire"
)

// A Refusal is the gateway's own answer to a call. It never holds the call's
// text, or a check's values. It is immutable.
type Refusal struct {
	Outcome Outcome
	// Status is the HTTP status, where the reply has not begun.
	Status  int
	Code    string
	Message string
	// Check is the one that stopped the call, if one did.
	Check string
	// Reason is why a call was undecided, as Message has it within a sentence.
	Reason string
	// Passing is set where the same call may succeed later.
	Passing bool
}

const (
	// statusBlocked is the one status that no SDK, framework or coding agent tries again.
	statusBlocked     = 400
	statusServerError = 500
	statusBadGateway  = 502
)

func blocked(check string) *Refusal {
	message := fmt.Sprintf("Blocked by the check %q.", check)
	return &Refusal{Outcome: Blocked, Status: statusBlocked, Code: "assay_blocked", Message: message, Check: check}
}

func undecided(reason string) *Refusal {
	return &Refusal{Outcome: Undecided, Status: statusBadGateway, Code: "assay_undecided", Message: "Not forwarded, since " + reason + ".", Reason: reason}
}

// stoppedBy returns nil for no verdict.
func stoppedBy(v *engine.Verdict) *Refusal {
	if v == nil {
		return nil
	}
	if v.Status == engine.Fail {
		return blocked(v.Check)
	}
	reason := cmp.Or(v.Unquoted, v.Rationale)
	r := undecided(fmt.Sprintf("the check %q could not decide: %s", v.Check, reason))
	r.Check, r.Reason = v.Check, reason
	return r
}

// UpstreamFailure is the refusal for an upstream that gave no whole reply.
func UpstreamFailure(message string) *Refusal {
	return &Refusal{Outcome: UpstreamFailed, Status: statusBadGateway, Code: "assay_upstream_failed", Message: message, Passing: true}
}

var cutOff = UpstreamFailure("The upstream's stream ended before the reply did.")

// anthropicFilterWords are how Anthropic reports its own filter. Claude Code takes
// an error with them as final, and answers any other by calling again in other ways.
const anthropicFilterWords = "Output blocked by content filtering policy."

type object = map[string]any

// Body returns the refusal in the shape of the API's own errors, so that its SDK raises one.
func (r *Refusal) Body(api wire.API) string { return jsonscan.Encode(r.object(api)) }

func (r *Refusal) object(api wire.API) object {
	if api == wire.Gemini {
		info := object{
			"@type":    "type.googleapis.com/google.rpc.ErrorInfo",
			"reason":   r.Code,
			"domain":   "assay",
			"metadata": object{"check": r.Check},
		}
		return object{"error": object{"code": r.Status, "message": r.Message, "status": r.Code, "details": []object{info}}}
	}
	detail := object{"message": r.Message, "code": r.Code, "type": "invalid_request_error", "param": nil}
	if r.Status >= statusServerError {
		detail["type"] = "api_error"
	}
	if r.Check != "" {
		detail["check"] = r.Check
	}
	if (api == wire.Anthropic || api == wire.BedrockClaude) && r.Outcome == Blocked {
		detail["message"] = r.Message + " " + anthropicFilterWords
	}
	switch api {
	case wire.Anthropic:
		return object{"type": "error", "error": detail}
	case wire.Converse, wire.BedrockClaude:
		return object{"message": detail["message"], "assay_code": r.Code, "check": r.Check}
	case wire.Ollama:
		return object{"error": r.Message, "code": r.Code, "check": r.Check}
	}
	return object{"error": detail}
}

// A namedEvent is an event of the gateway's own. Its name may be empty.
type namedEvent struct{ name, json string }

// events ends a stream that has begun. The sequence number is that of the stream's next event.
func (r *Refusal) events(api wire.API, sequenceNumber int) []namedEvent {
	switch api {
	case wire.Anthropic:
		return []namedEvent{{"error", r.Body(api)}}
	case wire.Responses:
		return r.responsesEvents(sequenceNumber)
	case wire.Converse, wire.BedrockClaude:
		return []namedEvent{{r.awsStreamException(), r.Body(api)}}
	}
	return []namedEvent{{"", r.Body(api)}}
}

// responsesEvents serves three kinds of client. OpenAI's SDKs raise only on a
// nested error, Vercel's needs the sequence number, and Codex reads only response.failed.
func (r *Refusal) responsesEvents(sequenceNumber int) []namedEvent {
	failure := r.object(wire.Responses)
	failure["type"] = "error"
	failure["code"] = r.Code
	failure["message"] = r.Message
	failure["param"] = nil
	failure["sequence_number"] = sequenceNumber

	// Codex tries again after any other code.
	code := "invalid_prompt"
	if r.Passing {
		code = "server_error"
	}
	response := object{"object": "response", "status": "failed", "output": []object{}, "error": object{"code": code, "message": r.Message}}
	failed := object{"type": "response.failed", "sequence_number": sequenceNumber + 1, "response": response}
	return []namedEvent{{"error", jsonscan.Encode(failure)}, {"response.failed", jsonscan.Encode(failed)}}
}
