package abi

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/run/transaction"
)

// This file writes a stored case as the call to OpenAI's chat API that could have produced it.

const (
	chatPath = "/v1/chat/completions"
	// An event has a few characters, as a token does, but more where a text would take too many events.
	minEventCharacters = 3
	maxEventsForText   = 300
	// afterToolName parts a tool's name from its arguments, where the two are shown as one text.
	afterToolName = " "
)

func quoted(text string) string { return string(jsonscan.AppendString(nil, text)) }

// callField returns the values that a case has for a field that a when can read: a recorded call's, or else the row's own.
func callField(c *engine.Case, name string) []string {
	if c.Call != nil && c.Call.When[name] != nil {
		return c.Call.When[name]
	}
	if value := c.Expectations[name]; value != nil {
		return []string{suiterows.AsWritten(value)}
	}
	return nil
}

func callerOf(c *engine.Case, body string) transaction.Caller {
	header := func(name string) (lines [][]byte) {
		for _, value := range callField(c, traffic.HeaderPrefix+name) {
			lines = append(lines, []byte(value))
		}
		return lines
	}
	return transaction.Caller{Path: cmp.Or(append(callField(c, traffic.PathField), chatPath)...), Header: header, Body: body}
}

func chatRequest(c *engine.Case) string {
	var messages []string
	if c.Messages != nil {
		written := new(wire.Decoder).AsRequest(cmp.Or(string(c.InputJSON), jsonscan.Encode(c.Messages)))
		for _, message := range jsonscan.Items(written) {
			messages = append(messages, message)
		}
	}
	var newest []string
	if c.Input != "" {
		newest = append(newest, c.Input)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Inputs)) {
		newest = append(newest, jsonscan.Text(jsonscan.Encode(c.Inputs[name])))
	}
	if newest != nil {
		messages = append(messages, `{"role":"user","content":`+quoted(strings.Join(newest, "\n"))+`}`)
	}
	model := ""
	if names := callField(c, traffic.ModelField); len(names) > 0 {
		model = `"model":` + quoted(names[0]) + ","
	}
	return `{` + model + `"stream":true,"messages":[` + strings.Join(messages, ",") + `]}`
}

type chatEvent struct {
	shown replayedEvent
	bytes string
}

func chunk(choice string) string { return `data: {"choices":[{"index":0,` + choice + "}]}\n\n" }

// chatEvents returns the reply in the order in which a model writes one.
func chatEvents(c *engine.Case) (events []chatEvent) {
	add := func(kind wire.Kind, call int, text, delta string) {
		events = append(events, chatEvent{replayedEvent{kind.Part(), call, text}, chunk(`"delta":{` + delta + `}`)})
	}
	addText := func(kind wire.Kind, key, text string) {
		for _, piece := range cut(text) {
			add(kind, 0, piece, `"`+key+`":`+quoted(piece))
		}
	}
	addText(wire.Reasoning, "reasoning_content", c.Reasoning)
	addText(wire.Output, "content", c.Output)
	addText(wire.Refusal, "refusal", c.Refusal)
	for i, call := range c.ToolCalls {
		addFunction := func(text, member string) {
			add(wire.ToolArguments, i, text, `"tool_calls":[{"index":`+strconv.Itoa(i)+`,"function":{`+member+`}}]`)
		}
		addFunction(call.Name+afterToolName, `"name":`+quoted(call.Name))
		for _, piece := range cut(call.Arguments) {
			addFunction(piece, `"arguments":`+quoted(piece))
		}
	}
	for i, other := range c.Other {
		add(wire.Other, 0, other, `"other_text_`+strconv.Itoa(i)+`":`+quoted(other))
	}
	last := chunk(`"delta":{},"finish_reason":`+quoted(cmp.Or(c.FinishReason, "stop"))) + "data: [DONE]\n\n"
	return append(events, chatEvent{replayedEvent{Part: wire.Output.Part()}, last})
}

// cut parts a text between characters.
func cut(text string) (pieces []string) {
	size := max(minEventCharacters, utf8.RuneCountInString(text)/maxEventsForText+1)
	for piece := range slices.Chunk([]rune(text), size) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}
