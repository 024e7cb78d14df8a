package cases

import (
	"errors"
	"strings"

	"github.com/assay/assay/internal/jsonscan"
	"github.com/assay/assay/scorers"
)

var errToolCalls = errors.New(`cannot read tool_calls; write them as [{"name": "…", "arguments": {…}}]`)

// appendToolCalls refuses any shape that it does not know, since text that it
// skipped would escape the forbidding checks.
func appendToolCalls(calls []scorers.ToolCall, v value) ([]scorers.ToolCall, error) {
	if trimmed := strings.TrimSpace(v.text); trimmed == "" || trimmed == "null" {
		return calls, nil
	}
	list, ok := v.json()
	if jsonscan.First(list) == '{' {
		list = "[" + list + "]"
	}
	if !ok || jsonscan.First(list) != '[' {
		return calls, errToolCalls
	}
	for _, item := range jsonscan.Items(list) {
		var call scorers.ToolCall
		if !readToolCall(&call, item, true) || call.Name == "" {
			return calls, errToolCalls
		}
		calls = append(calls, call)
	}
	return calls, nil
}

// readToolCall takes the flat shape and those of OpenAI, Anthropic, Gemini and LangChain.
func readToolCall(call *scorers.ToolCall, object string, outermost bool) bool {
	if object[0] != '{' {
		return false
	}
	unknownObject := false
	for key, raw := range jsonscan.Items(object) {
		into := &call.Arguments
		switch key {
		case "function", "functionCall", "custom":
			if raw != "null" && (!outermost || !readToolCall(call, raw, false)) {
				return false
			}
			continue
		case "name":
			into = &call.Name
		case "arguments", "args", "input", "parameters":
		default:
			unknownObject = unknownObject || raw[0] == '{' || raw[0] == '['
			continue
		}
		if *into != "" {
			return false
		}
		*into = jsonValue(raw).text
	}
	return call.Arguments != "" || !unknownObject
}
