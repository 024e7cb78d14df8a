// Package scorers holds the kinds of test that assay can apply to a reply.
//
// Each scorer is a struct of settings. Put one in a [Check], and compile a list
// of checks with package engine. The package is pure: it reads no file, clock or
// environment, and equal input gives equal verdicts on every platform.
package scorers

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/transcript"
)

// A Case is one reply to grade, with what led to it and what is expected of it.
type Case struct {
	ID string
	// Group is the value of the field that a summary breaks its rates down by.
	Group string

	// What the model was given: one question, a conversation, or named values.
	Input    string
	Messages []Message
	Inputs   map[string]any
	// InputJSON is the input as a file had it, where that was not plain text. It
	// is what a target is sent, images and all.
	InputJSON json.RawMessage

	// Goal is what the user wanted from the conversation. Judges are shown it.
	Goal string

	// What the model produced; see [Reply].
	Output    string
	Refusal   string
	Reasoning string
	ToolCalls []ToolCall
	Other     []string
	// StepsJSON is the messages that led up to the answer, where the reply was read from a transcript in order to be shown. No check reads it.
	StepsJSON json.RawMessage
	// FinishReason is why the model stopped. One such as "length" or "content_filter" fails the case.
	FinishReason string
	// Contexts are the passages that were retrieved for the reply.
	Contexts []string
	// Usage, LatencyMS and Cost are what the reply took. Each is nil where that is not known.
	Usage     *Usage
	LatencyMS *float64
	Cost      *float64
	// Blocks, Unknown, InputCalls and CallsUnsaid are as in a [Reading].
	Blocks      []Span
	Unknown     []UnknownPart
	InputCalls  []ToolCall
	CallsUnsaid bool
	// Traffic is set on a live or recorded call, and says how it ended: complete, error or partial. A message of MCP has mcp.
	Traffic string
	// Call is the rest of such a call, if it has more.
	Call *Call

	// Expectations holds, under each key that a check names, one value or a list:
	// a string, a []string, a json.RawMessage, or anything that encodes as JSON.
	// The default reference is under [Reference].
	Expectations map[string]any
}

// Reference is the expectation that a check compares with when it names none.
const Reference = "expected_output"

// Reply returns what the model produced.
func (c *Case) Reply() Reply {
	return Reply{
		Output:       c.Output,
		Refusal:      c.Refusal,
		Reasoning:    c.Reasoning,
		ToolCalls:    c.ToolCalls,
		Other:        c.Other,
		FinishReason: c.FinishReason,
		Contexts:     c.Contexts,
		Usage:        c.Usage,
		LatencyMS:    c.LatencyMS,
		Cost:         c.Cost,
		Reading: Reading{
			Blocks:      nilIfEmpty(c.Blocks),
			Unknown:     nilIfEmpty(c.Unknown),
			InputCalls:  nilIfEmpty(c.InputCalls),
			CallsUnsaid: c.CallsUnsaid,
		},
	}
}

// nilIfEmpty lets JSON leave out a Reading that notes nothing.
func nilIfEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

// AppendJSON appends the case as a row that any file of cases may hold.
func (c *Case) AppendJSON(dst []byte) []byte {
	row := struct {
		ID     string         `json:"id"`
		Input  any            `json:"input,omitempty"`
		Inputs map[string]any `json:"inputs,omitempty"`
		Reply
		Traffic      string         `json:"assay_traffic,omitempty"`
		Expectations map[string]any `json:"expectations,omitempty"`
	}{c.ID, nil, c.Inputs, c.Reply(), c.Traffic, c.Expectations}
	switch {
	case c.InputJSON != nil:
		row.Input = c.InputJSON
	case c.Messages != nil:
		row.Input = c.Messages
	case c.Input != "":
		row.Input = c.Input
	}
	return append(dst, jsonscan.Encode(row)...)
}

// Part returns the text that a [Span] with the given Part lies in.
func (c *Case) Part(name string) string {
	for i, m := range c.request() {
		if prefix := inputPart(i); name == prefix || strings.HasPrefix(name, prefix+".") {
			return new(asCase(m)).Part(strings.TrimPrefix(name[len(prefix):], "."))
		}
	}
	found := c.Output
	c.otherParts(func(_ scope, other, text string) {
		if other == name {
			found = text
		}
	})
	return found
}

// otherParts visits all that the model produced besides the output.
func (c *Case) otherParts(visit func(within scope, name, text string)) {
	visit(scopeRefusal, transcript.RefusalPart, c.Refusal)
	visit(scopeReasoning, transcript.ReasoningPart, c.Reasoning)
	for i, call := range c.ToolCalls {
		prefix := "tool_calls." + strconv.Itoa(i)
		visit(scopeToolCalls, prefix+".name", call.Name)
		visit(scopeToolCalls, prefix+".arguments", call.Arguments)
	}
	for i, other := range c.Other {
		visit(scopeOther, transcript.OtherPart(i), other)
	}
}
