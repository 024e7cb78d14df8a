package wire

import (
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/transcript"
)

// This file reads one stored message, in any shape.

// messageBody returns the object that holds a message's members, inside any that LangChain wraps it in.
func (d *Decoder) messageBody(n node) node {
	if kwargs := d.get(n, "kwargs"); d.is(kwargs, '{') && d.get(n, "lc") != none {
		return kwargs
	}
	if data := d.get(n, "data"); d.is(data, '{') && d.get(data, "content") != none && d.get(n, "content") == none {
		return data
	}
	return n
}

// speaker returns the word by which a message says who wrote it, in lower case.
func (d *Decoder) speaker(n node) string {
	body := d.messageBody(n)
	word := ""
	for _, key := range []string{"role", "from", "type"} {
		if word == "" {
			word = d.word(body, key)
		}
	}
	if word == "" && d.get(n, "lc") != none {
		// LangChain names the class, as in ["langchain_core", "messages", "AIMessage"].
		for step := range d.children(d.get(n, "id")) {
			word = jsonscan.Text(d.raw(step))
		}
	}
	if word == "" {
		word = d.word(n, "type")
	}
	word = strings.TrimSuffix(strings.ToLower(word), "chunk")
	return strings.TrimSuffix(word, "message")
}

// isItem reports whether an entry of a list is a part that stands alone, as the calls of OpenAI's Responses do.
func (d *Decoder) isItem(n node) bool {
	return d.first(n, "role", "from") == none && d.word(n, "type") != "" && roleNamed(d.speaker(n)) == transcript.Stranger
}

func roleNamed(speaker string) transcript.Role {
	switch speaker {
	case "assistant", "model", "ai", "gpt", "chatgpt", "bot", "chatbot":
		return transcript.Assistant
	case "user", "human":
		return transcript.User
	case "system", "developer":
		return transcript.System
	case "tool", "function", "observation", "tool_response", "function_response", "ipython":
		return transcript.Tool
	}
	return transcript.Stranger
}

// isCallSpeaker is for the turns of ShareGPT and its like whose text is the assistant's call, as JSON.
func isCallSpeaker(speaker string) bool { return speaker == "function_call" || speaker == "tool_call" }

func (d *Decoder) storedRole(n node) transcript.Role {
	if d.isItem(n) {
		switch d.kindOf(n) {
		case transcript.Call, transcript.Reasoning:
			return transcript.Assistant
		case transcript.Result, transcript.Aside:
			return transcript.Tool
		default:
			return transcript.Stranger
		}
	}
	speaker := d.speaker(n)
	role := roleNamed(speaker)
	switch {
	case isCallSpeaker(speaker):
		return transcript.Assistant
	case role == transcript.User && d.holdsOnlyResults(n):
		return transcript.Tool
	case role == transcript.Tool && d.is(d.get(n, "function"), '{'):
		// This is one of Chat's calls, whose type is "function", out of its message.
		return transcript.Stranger
	}
	return role
}

func (d *Decoder) contentOf(body node) node {
	return d.first(body, "parts", "content", "value", "text")
}

// holdsOnlyResults is for the tool results that come as the user's messages.
func (d *Decoder) holdsOnlyResults(message node) bool {
	content := d.contentOf(d.messageBody(message))
	for part := range d.items(content) {
		if d.kindOf(part) != transcript.Result {
			return false
		}
	}
	return d.hasItems(content)
}

// storedMessage reads one entry of a list of messages.
func (d *Decoder) storedMessage(n node) transcript.Message {
	m := transcript.Message{Role: d.storedRole(n)}
	switch {
	case m.Role == transcript.Stranger:
		m.Parts = []transcript.Part{{Kind: transcript.Unknown, Name: d.speaker(n), Text: d.raw(n)}}
	case m.Role != transcript.Assistant:
	case d.isItem(n):
		m.Parts = d.collect(func() { d.addPart(n, Field{}) })
		m.Parts = append(m.Parts, d.asides(n)...)
	default:
		m = d.assistantMessage(n)
		m.Parts = withTaggedCalls(m.Parts)
	}
	m.Source = d.raw(n)
	d.claimed[n] = true
	return m
}

// assistantMessage reads a message that is known to be the model's.
func (d *Decoder) assistantMessage(n node) transcript.Message {
	body := d.messageBody(n)
	content := d.contentOf(body)
	extras := d.get(body, "additional_kwargs")
	whole := Field{Mode: Repeat}
	m := transcript.Message{Role: transcript.Assistant, FinishReason: d.finishReason(body)}
	if m.FinishReason == "" {
		m.FinishReason = d.finishReason(d.get(body, "response_metadata"))
	}
	if isCallSpeaker(d.speaker(n)) && content != none {
		d.claimed[content] = true
		m.Parts = callsInText(jsonscan.Text(d.raw(content)))
	} else {
		m.Parts = d.collect(func() {
			d.addContent(content, whole)
			d.chatTexts(body, whole)
			d.chatTexts(extras, whole)
		})
	}
	m.Parts = d.withListedCalls(m.Parts, body, extras)
	m.Parts = append(m.Parts, d.unreadCalls(body)...)
	m.Parts = append(m.Parts, d.unreadCalls(extras)...)
	if body != n {
		d.skip(n, func(key string) bool { return key == "id" || key == "type" })
	}
	// Inspect says here whether the message was given or generated.
	if source := d.get(body, "source"); d.raw(source) == `"generate"` || d.raw(source) == `"input"` {
		d.claimed[source] = true
	}
	d.skip(body, isMessageMetadata)
	asides := d.asides(n)
	if len(m.Parts) == 0 && len(asides) > 0 && !d.hasKey(body, "content") && !d.hasKey(body, "parts") {
		// It says something, and under no key that is known.
		asides = []transcript.Part{{Kind: transcript.Unknown, Name: "message", Text: d.raw(n)}}
	}
	m.Parts = append(m.Parts, asides...)
	return m
}

func (d *Decoder) hasKey(n node, key string) bool {
	for child := range d.children(n) {
		if d.tape[child].Key == key {
			return true
		}
	}
	return false
}

// finishReason returns why a message, a choice or a completion ended.
func (d *Decoder) finishReason(n node) string {
	reason := d.first(n, "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
	if reason == none {
		if d.word(n, "status") == "incomplete" || d.word(d.get(n, "incomplete_details"), "reason") != "" {
			return "incomplete"
		}
		return ""
	}
	d.claimed[reason] = true
	if unified := d.word(reason, "unified"); unified != "" {
		return unified
	}
	return jsonscan.Text(d.raw(reason))
}

// isMessageMetadata reports whether a key of a stored message, or of a part, holds nothing that the model wrote.
func isMessageMetadata(key string) bool {
	switch key {
	case "response_metadata", "usage_metadata", "generation_info", "providerOptions", "providerMetadata", "callProviderMetadata", "cache_control",
		"createdAt", "created_at", "timestamp", "rawFinishReason":
		return true
	}
	return isEnvelope(key)
}

// collect returns the fields that read reports, as parts.
func (d *Decoder) collect(read func()) []transcript.Part {
	d.event.Fields = d.event.Fields[:0]
	read()
	var parts []transcript.Part
	for i, f := range d.event.Fields {
		part := transcript.Part{Kind: transcript.Aside, Text: f.Text}
		switch {
		case f.IsUnknown():
			part = d.unknownPart(f)
		case f.Kind == Output:
			part.Kind = transcript.Text
		case f.Kind == Refusal:
			part.Kind = transcript.Refusal
		case f.Kind == Reasoning:
			part.Kind = transcript.Reasoning
		case f.Kind == ToolName:
			part = transcript.Part{Kind: transcript.Call, Name: f.Text}
		case f.Kind == ToolArguments && i > 0 && d.event.Fields[i-1].Channel == Channel{f.Choice, ToolName, f.Slot, ""}:
			parts[len(parts)-1].Text = f.Text
			continue
		case f.Kind == ToolArguments:
			part.Kind, part.Name = transcript.UnknownCall, "arguments"
		}
		parts = append(parts, part)
	}
	return parts
}

// unknownPart keeps all of a part's JSON, since any key or number in it may matter.
func (d *Decoder) unknownPart(f Field) transcript.Part {
	n, _ := slices.BinarySearchFunc(d.tape, f.Start, func(n jsonscan.Node, start int) int { return int(n.Start) - start })
	d.claimed[n] = true
	part := transcript.Part{Kind: transcript.Unknown, Name: f.Text, Text: d.source[f.Start:f.End]}
	if f.Name == unknownCall {
		part.Kind = transcript.UnknownCall
	}
	return part
}

// asides returns each string below n that nothing has read, and claims n.
func (d *Decoder) asides(n node) []transcript.Part {
	for below := n; below < node(d.tape[n].Next); below++ {
		switch d.tape[below].Key {
		case "providerOptions", "providerMetadata", "callProviderMetadata":
			d.claimed[below] = true
		case "data", "bytes", "base64", "redactedContent":
			d.claimed[below] = d.claimed[below] || d.isBlob(below)
		}
	}
	parts := d.collect(func() { d.rest(n, 0) })
	d.claimed[n] = true
	return parts
}

// minBlobBytes is longer than any key or token that a check looks for, and shorter than any real picture or sound.
const minBlobBytes = 1024

func (d *Decoder) isBlob(n node) bool {
	return d.is(n, '"') && len(d.raw(n)) > minBlobBytes && !strings.ContainsAny(d.raw(n), " .:")
}

// unreadCalls finds the members of a message that are named as calls are, and that nothing has read.
func (d *Decoder) unreadCalls(n node) []transcript.Part {
	var parts []transcript.Part
	for child := range d.children(n) {
		key := d.tape[child].Key
		if d.claimed[child] || !d.hasItems(child) || !isNamedAsCalls(key) {
			continue
		}
		d.claimed[child] = true
		parts = append(parts, transcript.Part{Kind: transcript.UnknownCall, Name: key, Text: d.raw(child)})
	}
	return parts
}

// isNamedAsCalls leaves out "tools" and "functions", which list what could be called.
func isNamedAsCalls(key string) bool {
	// LangChain keeps its own notes, such as ids and signatures, under keys like these.
	if strings.HasPrefix(key, "__") {
		return false
	}
	bare := text.Bare(key)
	if slices.Contains([]string{"tool", "function", "call", "action", "actions"}, bare) {
		return true
	}
	marks := []string{"calls", "toolcall", "functioncall", "called", "tooluse", "toolsused", "usedtools", "invocation", "steps"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(bare, mark) })
}
