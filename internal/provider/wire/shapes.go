package wire

import (
	"cmp"
	"slices"

	"github.com/assay/assay/internal/core/transcript"
)

// This file tells the shapes of stored replies apart. A model's own
// answer can be any JSON, so a shape needs marks that an answer would not have by chance.

// A reader adds what a value holds to a transcript.
type reader func(n node, t *transcript.Transcript) error

// readerOf returns the reader of a message, a completion or a transcript, or nil for any other value.
func (d *Decoder) readerOf(n node) reader {
	switch {
	case d.isTranscript(n):
		return d.readMessages
	case d.isContent(n):
		return d.readContent
	case d.hasMoreSteps(n):
		return d.readSteps
	case d.isTranscript(d.messagesIn(n)):
		return d.readHolder
	}
	return d.completionReaderOf(n)
}

func (d *Decoder) completionReaderOf(n node) reader {
	if !d.is(n, '{') {
		return nil
	}
	object, output := d.word(n, "object"), d.get(n, "output")
	switch {
	case d.isChoice(d.firstItem(d.get(n, "choices"))) || object == "chat.completion" || object == "chat.completion.chunk":
		return d.readChoices
	case d.isCandidate(d.firstItem(d.get(n, "candidates"))) || d.blockReason(n) != "":
		return d.readCandidates
	case object == "response" || d.isResponseOutput(output) && d.get(n, "status") != none:
		return d.readResponse
	case d.isAssistantMessage(d.get(output, "message")):
		return d.readConverse
	case d.isGenerated(n):
		return d.readGenerated
	case d.isChoice(d.messageBody(d.firstGeneration(n))):
		return d.readGenerations
	case d.isAssistantMessage(n):
		return d.readMessage
	case d.isChoice(n):
		return d.readChoice
	case d.isCandidate(n):
		return d.readCandidate
	}
	return nil
}

func (d *Decoder) firstItem(list node) node {
	if d.is(list, '[') {
		for item := range d.children(list) {
			return item
		}
	}
	return none
}

func (d *Decoder) isAssistantMessage(n node) bool {
	if !d.is(n, '{') || d.isItem(n) {
		return false
	}
	body := d.messageBody(n)
	hasCalls := d.first(body, "tool_calls", "toolCalls", "function_call") != none
	if d.speaker(n) == "" {
		return d.hasKey(body, "content") && (hasCalls || d.get(body, "additional_kwargs") != none)
	}
	if d.storedRole(n) != transcript.Assistant {
		return false
	}
	hasContent := d.hasKey(body, "content") || d.get(body, "parts") != none
	return hasCalls || hasContent || d.get(body, "from") != none && d.get(body, "value") != none
}

// isTranscript reports whether a value is a list with the assistant's message or call in it.
func (d *Decoder) isTranscript(n node) bool {
	if !d.is(n, '[') || d.isContent(n) {
		return false
	}
	for item := range d.children(n) {
		if d.isAssistantMessage(item) || d.isIdentifiedCall(item) {
			return true
		}
	}
	return false
}

// isResponseOutput reports whether a value is a transcript in which all is the model's, as OpenAI's Responses type it.
func (d *Decoder) isResponseOutput(n node) bool {
	for item := range d.children(n) {
		if d.word(item, "type") != "message" && !d.isItem(item) || d.storedRole(item) == transcript.User {
			return false
		}
	}
	return d.isTranscript(n)
}

// isIdentifiedCall reports whether a value is a call as an API makes one, with an id that its result will name.
func (d *Decoder) isIdentifiedCall(n node) bool {
	return d.is(n, '{') && d.kindOf(n) == transcript.Call && d.first(n, "id", "call_id", "toolCallId", "tool_call_id", "toolUse", "functionCall", "function_call") != none
}

// isContent reports whether a value is the parts of one message, with a call among them.
func (d *Decoder) isContent(n node) bool {
	if !d.is(n, '[') {
		return false
	}
	hasCall := false
	for item := range d.children(n) {
		if d.first(item, "role", "from", "lc", "call_id") != none {
			return false
		}
		hasCall = hasCall || d.isIdentifiedCall(item)
	}
	return hasCall
}

func (d *Decoder) isChoice(n node) bool {
	if !d.is(n, '{') {
		return false
	}
	message := d.get(n, "message")
	if d.isAssistantMessage(message) {
		return true
	}
	isBare := d.is(message, '{') && d.speaker(message) == "" && (d.hasKey(message, "content") || d.get(message, "tool_calls") != none)
	// Azure leaves out the message of a choice that it filtered.
	isFiltered := d.get(n, "index") != none && d.first(n, "message", "delta") == none && d.word(n, "finish_reason") == "content_filter"
	return isBare || isFiltered || d.is(d.get(n, "text"), '"') && (d.hasKey(n, "finish_reason") || d.hasKey(n, "finishReason"))
}

func (d *Decoder) isCandidate(n node) bool {
	if !d.is(n, '{') {
		return false
	}
	content := d.get(n, "content")
	if d.is(content, '{') && (d.word(content, "role") == "model" || d.is(d.firstItem(d.get(content, "parts")), '{')) {
		return true
	}
	// A candidate that was filtered has no content, or an empty one.
	return d.tape[n].Key == "" && n != root && !d.hasItems(content) && !d.is(content, '"') && d.first(n, "finishReason", "finish_reason") != none
}

// hasMoreSteps reports whether a value is a result of the Vercel AI SDK whose messages, if it has any, leave out some of its steps.
func (d *Decoder) hasMoreSteps(n node) bool {
	steps := d.get(n, "steps")
	first := d.firstItem(steps)
	if !d.is(d.get(first, "content"), '[') || d.get(first, "finishReason") == none {
		return false
	}
	told := 0
	for message := range d.children(d.messagesIn(n)) {
		if d.isAssistantMessage(message) {
			told++
		}
	}
	return told < len(slices.Collect(d.children(steps)))
}

// messagesIn returns the list in an agent's state, or in a result of the Vercel AI SDK.
func (d *Decoder) messagesIn(n node) node {
	if list := d.first(n, "messages", "conversations"); list != none {
		return list
	}
	return d.get(d.get(n, "response"), "messages")
}

func (d *Decoder) firstGeneration(n node) node {
	return d.firstItem(d.firstItem(d.get(n, "generations")))
}

func (d *Decoder) blockReason(n node) string {
	feedback := d.first(n, "promptFeedback", "prompt_feedback")
	return cmp.Or(d.word(feedback, "blockReason"), d.word(feedback, "block_reason"))
}
