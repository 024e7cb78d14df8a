package transaction

import (
	"strings"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/provider/wire"
)

const (
	statusForbidden = 403
	// statusModelError is Bedrock's for a model's reply that is of no use.
	statusModelError  = 424
	statusUnavailable = 503
)

// bedrockRoute returns false for a path that is not one of a model's on Bedrock.
// A model's id can be an ARN, whose slash has been decoded.
func (p *Policy) bedrockRoute(path string) (Route, bool) {
	_, rest, found := strings.Cut(path, "/model/")
	slash := strings.LastIndexByte(rest, '/')
	if !found || slash < 0 || p.AWS == nil {
		return Route{}, false
	}
	r := Route{Treatment: CheckBoth, API: wire.Converse, Model: rest[:slash], conversation: true}
	r.awsStream = strings.HasSuffix(rest, "-stream")
	switch rest[slash+1:] {
	case "converse", "converse-stream":
	case "count-tokens":
		r.Treatment, r.countsTokens = p.requestTreatment(path), true
	case "invoke", "invoke-with-response-stream":
		switch {
		case isBedrockEmbedder(r.Model):
			r.Treatment, r.conversation = p.requestTreatment(path), false
		case !strings.Contains(r.Model, "anthropic.") && text.MatchesAny(p.allowPaths, path):
			r.Treatment = CheckNothing
		default:
			// The ARN of a profile does not say which model it stands for, so the body decides.
			r.API = wire.BedrockClaude
		}
	default:
		return Route{}, false
	}
	return r, true
}

func isBedrockEmbedder(model string) bool {
	isFoundationModel := !strings.Contains(model, "/")
	return isFoundationModel && (strings.Contains(model, "amazon.titan-embed") || strings.Contains(model, "cohere.embed"))
}

var notClaude = &Refusal{
	Outcome: Refused, Status: statusForbidden, Code: "assay_unguarded",
	Message: "assay checks InvokeModel only in Claude's format, which has anthropic_version. " +
		"Call this model through Converse, or list its path under gateway.allow_paths to forward it unchecked.",
}

// checkCount is checkRequest for Bedrock's CountTokens, which can hold the request in base64.
func (t *Transaction) checkCount(body []byte) ([]byte, *Refusal) {
	if refusal := t.reserveToRead(text.View(body)); refusal != nil {
		return nil, refusal
	}
	opened, err := t.decoder.OpenCount(text.View(body))
	if err != nil {
		return nil, t.UnreadableRequest(err)
	}
	if opened == "" {
		return t.checkRequest(body)
	}
	edited, refusal := t.checkRequest([]byte(opened))
	if edited == nil || refusal != nil {
		return nil, refusal
	}
	closed, err := t.decoder.CloseCount(text.View(edited))
	if err != nil {
		return nil, undecided("the request cannot be edited: " + err.Error())
	}
	return []byte(closed), nil
}

// StatusFor returns the HTTP status that the API's clients are to get. AWS's SDKs know
// no header against trying again, and would pay for an undecided call several times after a 502.
func (r *Refusal) StatusFor(api wire.API) int {
	if api.IsBedrock() && r.Outcome == Undecided {
		return statusModelError
	}
	return r.Status
}

// AWSErrorType names the exception that AWS's SDKs raise, where the reply has not begun.
func (r *Refusal) AWSErrorType() string {
	switch {
	case r.Outcome == Undecided:
		return "ModelErrorException"
	case r.Status == statusForbidden:
		return "AccessDeniedException"
	case r.Status == statusUnavailable:
		return "ServiceUnavailableException"
	case r.Status >= statusServerError:
		return "InternalServerException"
	}
	return "ValidationException"
}

// awsStreamException is AWSErrorType for a stream, whose exceptions are fewer.
func (r *Refusal) awsStreamException() string {
	switch r.Outcome {
	case Blocked:
		return "validationException"
	case Overloaded:
		return "serviceUnavailableException"
	default:
		return "modelStreamErrorException"
	}
}
