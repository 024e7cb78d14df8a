package transaction

import (
	"cmp"

	"github.com/assay/assay/internal/core/jsonscan"
)

// This file has the stand-ins of Bedrock's Converse, the legacy Completions and Ollama.

// converseFiltered is Converse's stop reason for a reply that a filter ended.
const converseFiltered = "content_filtered"

func converseMetadata() object {
	return object{"usage": object{"inputTokens": 0, "outputTokens": 0, "totalTokens": 0}, "metrics": object{"latencyMs": 0}}
}

func converseStandIn(r StandIn) object {
	reply := converseMetadata()
	reply["output"] = object{"message": object{"role": "assistant", "content": []object{{"text": r.text}}}}
	reply["stopReason"] = converseFiltered
	return reply
}

// followConverse goes by an event's members. A block of text or of reasoning has no event that starts it.
func followConverse(p *progress, event string) {
	p.begun = true
	if member(event, "contentBlockIndex") == "" {
		return
	}
	p.countTo(event, "contentBlockIndex")
	switch {
	case member(event, "delta", "text") != "" || member(event, "delta", "citation") != "":
		p.openBlock = "text"
	case member(event, "delta") != "" || member(event, "start") != "":
		p.openBlock = "other"
	default:
		p.openBlock = ""
	}
	// Reasoning that lacks its signature would make the provider refuse the next turn.
	p.indivisible = p.openBlock == "other"
}

func converseStandInEvents(r StandIn, sent progress) (events []namedEvent) {
	add := func(name string, members object) { events = append(events, namedEvent{name, jsonscan.Encode(members)}) }
	if !sent.begun {
		add("messageStart", object{"role": "assistant"})
	}
	index := sent.blocks
	if sent.openBlock != "" {
		index--
	}
	add("contentBlockDelta", object{"contentBlockIndex": index, "delta": object{"text": r.text}})
	add("contentBlockStop", object{"contentBlockIndex": index})
	add("messageStop", object{"stopReason": converseFiltered})
	add("metadata", converseMetadata())
	return events
}

func completionOf(r StandIn, id string, index int) object {
	return object{
		"id": cmp.Or(id, "cmpl-"+r.ID), "object": "text_completion", "created": r.Created, "model": r.model,
		"choices": []object{{"index": index, "text": r.text, "logprobs": nil, "finish_reason": "content_filter"}},
	}
}

func completionStandIn(r StandIn) object {
	completion := completionOf(r, "", 0)
	completion["usage"] = object{"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
	return completion
}

func completionStandInEvents(r StandIn, sent progress) (events []namedEvent) {
	for index := range min(max(sent.blocks, 1), maxStandInChoices) {
		events = append(events, namedEvent{json: jsonscan.Encode(completionOf(r, sent.id, index))})
	}
	return append(events, namedEvent{json: done})
}

// ollamaStandIn serves both chat and generate, whose clients each read their own
// member. Ollama has no finish reason for a refusal, so it has OpenAI's.
func ollamaStandIn(r StandIn) object {
	return object{
		"model": r.model, "message": object{"role": "assistant", "content": r.text}, "response": r.text,
		"done": true, "done_reason": "content_filter",
	}
}

func ollamaStandInEvents(r StandIn, _ progress) []namedEvent {
	return []namedEvent{{json: jsonscan.Encode(ollamaStandIn(r))}}
}
