package transaction

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
)

// maxStandInChoices is as many as OpenAI gives. It bounds what an upstream's index can make the gateway write.
const maxStandInChoices = 128

// wordAt returns a string of an event, in memory of its own.
func wordAt(event string, keys ...string) string {
	return strings.Clone(jsonscan.Text(member(event, keys...)))
}

// countTo makes the block that an object numbers under the key one of those that have begun.
func (p *progress) countTo(object, key string) {
	index, _ := strconv.Atoi(member(object, key)) // one with no number is the first
	p.blocks = max(p.blocks, index+1)
}

// typedEvent has its name as its type too, as Anthropic's and the Responses API's do.
func typedEvent(name string, members object) namedEvent {
	members["type"] = name
	return namedEvent{name, jsonscan.Encode(members)}
}

func chatStandIn(r StandIn) object {
	message := object{"role": "assistant", "content": r.text, "refusal": nil}
	return object{
		"id": "chatcmpl-" + r.ID, "object": "chat.completion", "created": r.Created, "model": r.model,
		"choices": []object{{"index": 0, "message": message, "logprobs": nil, "finish_reason": "content_filter"}},
		"usage":   object{"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
	}
}

func followChat(p *progress, event string) {
	if p.id == "" {
		p.id = wordAt(event, "id")
	}
	if choices := member(event, "choices"); jsonscan.First(choices) == '[' {
		for _, choice := range jsonscan.Items(choices) {
			p.countTo(choice, "index")
		}
	}
}

// chatStandInEvents ends every choice that has begun, since an SDK raises on one with no finish reason.
func chatStandInEvents(r StandIn, sent progress) (events []namedEvent) {
	add := func(index int, delta object, finish any) {
		chunk := object{
			"id": cmp.Or(sent.id, "chatcmpl-"+r.ID), "object": "chat.completion.chunk", "created": r.Created, "model": r.model,
			"choices": []object{{"index": index, "delta": delta, "logprobs": nil, "finish_reason": finish}},
		}
		events = append(events, namedEvent{json: jsonscan.Encode(chunk)})
	}
	for index := range min(max(sent.blocks, 1), maxStandInChoices) {
		delta := object{"content": r.text}
		// Python's SDK would join a second role to the first.
		if sent.blocks == 0 {
			delta["role"] = "assistant"
		}
		add(index, delta, nil)
		add(index, object{}, "content_filter")
	}
	return append(events, namedEvent{json: done})
}

func responsesStandIn(r StandIn) object { return finishedResponse(r, "resp_"+r.ID) }

func outputText(text string) object {
	return object{"type": "output_text", "text": text, "annotations": []object{}}
}

func outputMessage(r StandIn, status string, content []object) object {
	return object{"id": "msg_" + r.ID, "type": "message", "role": "assistant", "status": status, "content": content}
}

func begunResponse(r StandIn, id string) object {
	return object{
		"id": id, "object": "response", "created_at": r.Created, "model": r.model, "status": "in_progress", "error": nil,
		"output": []object{}, "tools": []object{}, "tool_choice": "auto", "parallel_tool_calls": true,
	}
}

func finishedResponse(r StandIn, id string) object {
	response := begunResponse(r, id)
	// The Agents SDK raises on the status "incomplete", so the details alone mark it.
	response["status"] = "completed"
	response["incomplete_details"] = object{"reason": "content_filter"}
	response["output"] = []object{outputMessage(r, "completed", []object{outputText(r.text)})}
	response["usage"] = object{
		"input_tokens": 0, "input_tokens_details": object{"cached_tokens": 0},
		"output_tokens": 0, "output_tokens_details": object{"reasoning_tokens": 0}, "total_tokens": 0,
	}
	return response
}

func followResponses(p *progress, event string) {
	p.begun = true
	if p.id == "" {
		p.id = wordAt(event, "response", "id")
	}
	if member(event, "output_index") != "" {
		p.countTo(event, "output_index")
	}
}

// responsesStandInEvents adds a message of its own, which is all that the final response holds.
func responsesStandInEvents(r StandIn, sent progress) (events []namedEvent) {
	add := func(name string, members object) {
		members["sequence_number"] = sent.sequenceNumber + len(events)
		events = append(events, typedEvent("response."+name, members))
	}
	inPart := func(members object) object {
		members["item_id"], members["output_index"], members["content_index"] = "msg_"+r.ID, sent.blocks, 0
		return members
	}
	id := cmp.Or(sent.id, "resp_"+r.ID)
	if !sent.begun {
		add("created", object{"response": begunResponse(r, id)})
	}
	part := outputText(r.text)
	add("output_item.added", object{"output_index": sent.blocks, "item": outputMessage(r, "in_progress", []object{})})
	add("content_part.added", inPart(object{"part": outputText("")}))
	add("output_text.delta", inPart(object{"delta": r.text, "logprobs": []object{}}))
	add("output_text.done", inPart(object{"text": r.text, "logprobs": []object{}}))
	add("content_part.done", inPart(object{"part": part}))
	add("output_item.done", object{"output_index": sent.blocks, "item": outputMessage(r, "completed", []object{part})})
	r.text = strings.TrimPrefix(r.text, paragraphBreak)
	add("completed", object{"response": finishedResponse(r, id)})
	return events
}

func anthropicMessage(r StandIn, content []object, stopReason any) object {
	return object{
		"id": "msg_" + r.ID, "type": "message", "role": "assistant", "model": r.model, "content": content,
		"stop_reason": stopReason, "stop_sequence": nil, "usage": object{"input_tokens": 0, "output_tokens": 0},
	}
}

func anthropicStandIn(r StandIn) object {
	return anthropicMessage(r, []object{{"type": "text", "text": r.text}}, "refusal")
}

func followAnthropic(p *progress, event string) {
	switch wordAt(event, "type") {
	case "message_start":
		p.begun = true
	case "content_block_start":
		p.countTo(event, "index")
		p.openBlock = wordAt(event, "content_block", "type")
	case "content_block_stop":
		p.openBlock = ""
	}
	// Thinking that lacks its signature would make the provider refuse the next turn.
	p.indivisible = p.openBlock != "" && p.openBlock != "text"
}

// anthropicStandInEvents goes on with a block of text that is open, since an empty one could not be replayed.
func anthropicStandInEvents(r StandIn, sent progress) (events []namedEvent) {
	add := func(name string, members object) { events = append(events, typedEvent(name, members)) }
	if !sent.begun {
		add("message_start", object{"message": anthropicMessage(r, []object{}, nil)})
	}
	index := sent.blocks - 1
	if sent.openBlock == "" {
		index = sent.blocks
		add("content_block_start", object{"index": index, "content_block": object{"type": "text", "text": ""}})
	}
	add("content_block_delta", object{"index": index, "delta": object{"type": "text_delta", "text": r.text}})
	add("content_block_stop", object{"index": index})
	add("message_delta", object{"delta": object{"stop_reason": "refusal", "stop_sequence": nil}, "usage": object{"output_tokens": 0}})
	add("message_stop", object{})
	return events
}

func geminiStandIn(r StandIn) object {
	content := object{"role": "model", "parts": []object{{"text": r.text}}}
	return object{
		"candidates":    []object{{"index": 0, "content": content, "finishReason": "SAFETY"}},
		"usageMetadata": object{"promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0},
		"modelVersion":  r.model, "responseId": r.ID,
	}
}

func geminiStandInEvents(r StandIn, _ progress) []namedEvent {
	return []namedEvent{{json: jsonscan.Encode(geminiStandIn(r))}}
}
