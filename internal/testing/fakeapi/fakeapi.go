// Package fakeapi writes requests and replies as Bedrock, Vertex, Ollama and the legacy
// Completions do. It shares no code with the decoders that it is there to test.
package fakeapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aws/smithy-go/eventstream"

	"github.com/assay/assay/bench/provider"
)

// An API is one endpoint, whole and streamed.
type API struct {
	Name             string
	Path, StreamPath string
	StreamType       string
	// HasTools is set where a reply can have a call, and HasReasoning where it can have reasoning.
	HasTools, HasReasoning bool
	// Request asks the user's text.
	Request func(text string, streamed bool) string
	Whole   func(says provider.Reply) string
	Events  func(says provider.Reply) []string
}

// AWSStream is the content type of AWS's event stream.
const AWSStream = "application/vnd.amazon.eventstream"

const vertexModel = "/v1/projects/p/locations/l/publishers/anthropic/models/claude@20250101"

// All are the APIs.
var All = []API{
	{
		Name: "converse", Path: "/model/m:0/converse", StreamPath: "/model/m:0/converse-stream", StreamType: AWSStream, HasTools: true, HasReasoning: true,
		Request: requestOf(`{"messages":[{"role":"user","content":[{"text":TEXT}]}]}`), Whole: converseWhole, Events: converseEvents,
	},
	{
		Name: "invoke", Path: "/model/m:0/invoke", StreamPath: "/model/m:0/invoke-with-response-stream", StreamType: AWSStream, HasTools: true, HasReasoning: true,
		Request: requestOf(`{"anthropic_version":"bedrock-2023-05-31","messages":[{"role":"user","content":TEXT}]}`), Whole: claudeWhole, Events: invokeEvents,
	},
	{
		Name: "vertex", Path: vertexModel + ":rawPredict", StreamPath: vertexModel + ":streamRawPredict", StreamType: "text/event-stream", HasTools: true, HasReasoning: true,
		Request: requestOf(`{"anthropic_version":"vertex-2023-10-16","stream":STREAM,"messages":[{"role":"user","content":TEXT}]}`), Whole: claudeWhole, Events: claudeEvents,
	},
	{
		Name: "completions", Path: "/v1/completions", StreamPath: "/v1/completions", StreamType: "text/event-stream",
		Request: requestOf(`{"model":"m","stream":STREAM,"prompt":TEXT}`), Whole: completionWhole, Events: completionEvents,
	},
	{
		Name: "ollama_chat", Path: "/api/chat", StreamPath: "/api/chat", StreamType: "application/x-ndjson", HasTools: true, HasReasoning: true,
		Request: requestOf(`{"model":"m","stream":STREAM,"messages":[{"role":"user","content":TEXT}]}`), Whole: ollamaChat.whole, Events: ollamaChat.events,
	},
	{
		Name: "ollama_generate", Path: "/api/generate", StreamPath: "/api/generate", StreamType: "application/x-ndjson", HasReasoning: true,
		Request: requestOf(`{"model":"m","stream":STREAM,"prompt":TEXT}`), Whole: ollamaGenerate.whole, Events: ollamaGenerate.events,
	},
}

// PathFor returns the path of a call.
func (a API) PathFor(streamed bool) string {
	if streamed {
		return a.StreamPath
	}
	return a.Path
}

// Body returns all of a reply, and its content type.
func (a API) Body(says provider.Reply, streamed bool) (body, contentType string) {
	if streamed {
		return strings.Join(a.Events(says), ""), a.StreamType
	}
	return a.Whole(says), "application/json"
}

type object = map[string]any

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func joined(pieces []string) string { return strings.Join(pieces, "") }

func requestOf(template string) func(string, bool) string {
	return func(text string, streamed bool) string {
		return strings.NewReplacer("TEXT", encode(text), "STREAM", fmt.Sprint(streamed)).Replace(template)
	}
}

// AWSMessage takes headers as names and values in turn.
func AWSMessage(payload string, headers ...string) string {
	message := eventstream.Message{Payload: []byte(payload)}
	for i := 0; i < len(headers); i += 2 {
		message.Headers.Set(headers[i], eventstream.StringValue(headers[i+1]))
	}
	var encoded bytes.Buffer
	if err := eventstream.NewEncoder().Encode(&encoded, message); err != nil {
		panic(err)
	}
	return encoded.String()
}

// AWSEvent is a message that is no error.
func AWSEvent(name, payload string) string {
	return AWSMessage(payload, ":event-type", name, ":content-type", "application/json", ":message-type", "event")
}

// AWSChunk is an event of InvokeModel's stream.
func AWSChunk(event string) string {
	return AWSEvent("chunk", encode(object{"bytes": []byte(event), "p": "abcdefgh"}))
}

// Opened returns the payloads of an AWS event stream, a line each, with any chunks decoded.
func Opened(stream string) (string, error) {
	var lines strings.Builder
	for rest := strings.NewReader(stream); rest.Len() > 0; {
		message, err := eventstream.NewDecoder().Decode(rest, nil)
		if err != nil {
			return "", err
		}
		var chunk struct{ Bytes []byte }
		if json.Unmarshal(message.Payload, &chunk) == nil && chunk.Bytes != nil {
			message.Payload = chunk.Bytes
		}
		fmt.Fprintf(&lines, "%s\n", message.Payload)
	}
	return lines.String(), nil
}

func converseStop(says provider.Reply) string {
	if says.Tool != "" {
		return "tool_use"
	}
	return "end_turn"
}

var converseUsage = object{"inputTokens": 3, "outputTokens": 5, "totalTokens": 8}

func converseWhole(says provider.Reply) string {
	var content []object
	if says.Reasoning != nil {
		content = append(content, object{"reasoningContent": object{"reasoningText": object{"text": joined(says.Reasoning), "signature": "c2ln"}}})
	}
	if says.Text != nil {
		content = append(content, object{"text": joined(says.Text)})
	}
	if says.Tool != "" {
		content = append(content, object{"toolUse": object{"toolUseId": "t1", "name": says.Tool, "input": json.RawMessage(joined(says.Arguments))}})
	}
	message := object{"role": "assistant", "content": content}
	return encode(object{"output": object{"message": message}, "stopReason": converseStop(says), "usage": converseUsage, "metrics": object{"latencyMs": 1}})
}

func converseEvents(says provider.Reply) []string {
	events, index := []string{AWSEvent("messageStart", `{"p":"abc","role":"assistant"}`)}, 0
	add := func(name string, members object) {
		members["contentBlockIndex"], members["p"] = index, "abcdef"
		events = append(events, AWSEvent(name, encode(members)))
	}
	endBlock := func() {
		add("contentBlockStop", object{})
		index++
	}
	for _, piece := range says.Reasoning {
		add("contentBlockDelta", object{"delta": object{"reasoningContent": object{"text": piece}}})
	}
	if says.Reasoning != nil {
		add("contentBlockDelta", object{"delta": object{"reasoningContent": object{"signature": "c2ln"}}})
		endBlock()
	}
	for _, piece := range says.Text {
		add("contentBlockDelta", object{"delta": object{"text": piece}})
	}
	if says.Text != nil {
		endBlock()
	}
	if says.Tool != "" {
		add("contentBlockStart", object{"start": object{"toolUse": object{"toolUseId": "t1", "name": says.Tool}}})
		for _, piece := range says.Arguments {
			add("contentBlockDelta", object{"delta": object{"toolUse": object{"input": piece}}})
		}
		endBlock()
	}
	return append(events,
		AWSEvent("messageStop", encode(object{"stopReason": converseStop(says)})),
		AWSEvent("metadata", encode(object{"usage": converseUsage, "metrics": object{"latencyMs": 1}})))
}

func claudeWhole(says provider.Reply) string    { return says.Whole(provider.Anthropic) }
func claudeEvents(says provider.Reply) []string { return says.Events(provider.Anthropic) }

func invokeEvents(says provider.Reply) (events []string) {
	for _, event := range claudeEvents(says) {
		_, data, _ := strings.Cut(event, "data: ")
		events = append(events, AWSChunk(strings.TrimSpace(data)))
	}
	return events
}

func completion(text string, finish any) string {
	choice := object{"index": 0, "text": text, "logprobs": nil, "finish_reason": finish}
	return encode(object{"id": "cmpl-1", "object": "text_completion", "created": 1, "model": "m", "choices": []object{choice}})
}

func completionWhole(says provider.Reply) string { return completion(joined(says.Text), "stop") }

func completionEvents(says provider.Reply) (events []string) {
	for _, piece := range says.Text {
		events = append(events, "data: "+completion(piece, nil)+"\n\n")
	}
	return append(events, "data: "+completion("", "stop")+"\n\n", "data: [DONE]\n\n")
}

// An ollamaShape puts what a line says where chat or generate has it.
type ollamaShape func(says provider.Reply, done bool) object

var ollamaChat ollamaShape = func(says provider.Reply, _ bool) object {
	message := object{"role": "assistant", "content": joined(says.Text), "thinking": joined(says.Reasoning)}
	if says.Tool != "" {
		message["tool_calls"] = []object{{"function": object{"name": says.Tool, "arguments": json.RawMessage(joined(says.Arguments))}}}
	}
	return object{"message": message}
}

var ollamaGenerate ollamaShape = func(says provider.Reply, done bool) object {
	line := object{"response": joined(says.Text), "thinking": joined(says.Reasoning)}
	if done {
		line["context"] = []int{101, 202, 303}
	}
	return line
}

func (shape ollamaShape) line(says provider.Reply, done bool) string {
	line := shape(says, done)
	line["model"], line["created_at"], line["done"] = "m", "2025-10-26T17:15:24.097767Z", done
	if done {
		line["done_reason"], line["prompt_eval_count"], line["eval_count"] = "stop", 3, 5
	}
	return encode(line)
}

func (shape ollamaShape) whole(says provider.Reply) string { return shape.line(says, true) }

func (shape ollamaShape) events(says provider.Reply) (events []string) {
	for _, piece := range says.Reasoning {
		events = append(events, shape.line(provider.Reply{Reasoning: []string{piece}}, false)+"\n")
	}
	for _, piece := range says.Text {
		events = append(events, shape.line(provider.Reply{Text: []string{piece}}, false)+"\n")
	}
	if says.Tool != "" {
		events = append(events, shape.line(provider.Reply{Tool: says.Tool, Arguments: says.Arguments}, false)+"\n")
	}
	return append(events, shape.line(provider.Reply{}, true)+"\n")
}
