package mcp

import (
	"encoding/json"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/transaction"
)

// JSON-RPC's codes, and MCP's for a header that is at odds with the body.
const (
	codeInvalidRequest = -32600
	codeInternalError  = -32603
	codeHeaderMismatch = -32020
)

type object = map[string]any

// A request is one of the client's that awaits its response.
type request struct {
	id, method, tool string
	// awaitsResult is set where the response is a tool's result, and not the task that will give one.
	awaitsResult bool
}

// answer is the response to a request that was refused, or whose own response was.
func (r request) answer(refusal *transaction.Refusal) string {
	if !r.awaitsResult {
		return errorResponse(r.id, refusal)
	}
	// A model is shown a tool's error, and can go on from it. The protocol's errors go to its host instead.
	result := object{
		"resultType": "complete",
		"isError":    true,
		"content":    []object{{"type": "text", "text": refusal.Message}},
		"_meta":      object{"assay/refusal": detailOf(refusal)},
	}
	return jsonscan.Encode(object{"jsonrpc": "2.0", "id": json.RawMessage(r.id), "result": result})
}

const noID = "null"

func errorResponse(id string, refusal *transaction.Refusal) string {
	code := codeInternalError
	if refusal == headerMismatch {
		code = codeHeaderMismatch
	} else if refusal.Outcome == transaction.Refused {
		code = codeInvalidRequest
	}
	failure := object{"code": code, "message": refusal.Message, "data": detailOf(refusal)}
	return jsonscan.Encode(object{"jsonrpc": "2.0", "id": json.RawMessage(id), "error": failure})
}

func detailOf(refusal *transaction.Refusal) object {
	detail := object{"code": refusal.Code}
	if refusal.Check != "" {
		detail["check"] = refusal.Check
	}
	return detail
}

// unanswerable takes the place of a server's request, such as for sampling. No client
// knows its method, so each answers with an error, and the server does not wait for ever.
func unanswerable(id string, refusal *transaction.Refusal) string {
	params := object{"message": refusal.Message}
	return jsonscan.Encode(object{"jsonrpc": "2.0", "id": json.RawMessage(id), "method": "assay/blocked", "params": params})
}

// join returns "" for no messages.
func join(messages []string, asBatch bool) string {
	if len(messages) == 0 || len(messages) == 1 && !asBatch {
		return strings.Join(messages, "")
	}
	return "[" + strings.Join(messages, ",") + "]"
}
