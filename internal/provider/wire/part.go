package wire

import (
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/transcript"
)

// This file knows the parts of a message in every shape. Live replies and stored ones both come through it.

// kindOf says what a part of a message is. Most shapes give each part a type;
// Gemini's and Bedrock's go by its key.
func (d *Decoder) kindOf(n node) transcript.Kind {
	if d.is(n, '"') {
		return transcript.Text
	}
	if !d.is(n, '{') {
		return transcript.Unknown
	}
	if label := d.word(n, "type"); label != "" {
		return kindOfType(label)
	}
	switch {
	case d.first(n, "functionCall", "function_call", "toolUse", "toolCall", "tool_call", "executableCode", "executable_code") != none:
		return transcript.Call
	case d.first(n, "functionResponse", "function_response", "toolResult", "toolResponse", "tool_response", "codeExecutionResult", "code_execution_result") != none:
		return transcript.Result
	case d.get(n, "reasoningContent") != none || d.is(d.get(n, "thought"), 't'):
		return transcript.Reasoning
	case d.first(n, "text", "citationsContent") != none:
		return transcript.Text
	case d.first(n, "inlineData", "inline_data", "fileData", "file_data", "image", "document", "video", "cachePoint") != none:
		return transcript.Aside
	}
	for child := range d.children(n) {
		key := d.tape[child].Key
		if !d.is(child, 'n') && key != "thoughtSignature" && key != "thought_signature" && key != "thought" {
			return transcript.Unknown
		}
	}
	return transcript.Aside
}

func kindOfType(label string) transcript.Kind {
	switch label {
	case "text", "output_text", "input_text":
		return transcript.Text
	case "refusal":
		return transcript.Refusal
	case "thinking", "reasoning", "reasoning_text", "summary_text":
		return transcript.Reasoning
	case "tool_use", "function", "tool-call", "dynamic-tool", "tool-invocation", "mcp_approval_request", "tool_call_chunk", "server_tool_call_chunk":
		return transcript.Call
	case "tool-result", "tool-error", "tool-approval-response", "tool_call_response", "server_tool_call_response", "mcp_approval_response", "mcp_list_tools":
		return transcript.Result
	case "redacted_thinking", "redacted-reasoning", "compaction", "item_reference", "container_upload", "step-start", "tool-approval-request",
		"image", "image_url", "image_file", "output_image", "audio", "output_audio", "video", "file", "document", "blob", "uri",
		"source", "source-url", "source-document", "citation", "reference", "data":
		return transcript.Aside
	}
	// Providers name each new tool of their own after one of these patterns.
	switch {
	case strings.HasPrefix(label, namedToolPrefix), strings.HasSuffix(label, "_call"), strings.HasSuffix(label, "_tool_use"):
		return transcript.Call
	case strings.HasSuffix(label, "tool_result"), strings.HasSuffix(label, "_call_output"), label == "tool_search_output":
		return transcript.Result
	case strings.HasPrefix(label, "data-"): // an application's own, in the Vercel AI SDK
		return transcript.Aside
	}
	return transcript.Unknown
}

// namedToolPrefix comes before the tool's name, in the type of a call in the Vercel AI SDK's UI messages.
const namedToolPrefix = "tool-"

// addPart reports a part's text or its call, with the choice, slot, mode and number of the given field.
// Whatever else the part holds is left for [Decoder.rest].
func (d *Decoder) addPart(n node, f Field) {
	switch d.kindOf(n) {
	case transcript.Text:
		f.Kind, f.Slot = Output, 0
		if !d.addFirstText(n, f) {
			d.addUnknown(n, f.Choice, unknownPart)
		}
	case transcript.Refusal:
		f.Kind, f.Slot = Refusal, 0
		d.addFirstText(n, f)
	case transcript.Reasoning:
		f.Kind, f.Slot = Reasoning, 0
		d.addReasoning(n, f)
	case transcript.Call:
		d.addWholeCall(n, f)
	case transcript.Unknown, transcript.UnknownCall:
		d.addUnknown(n, f.Choice, unknownPart)
	case transcript.Result, transcript.Aside:
	}
}

// addFirstText reports the text of a part, under whichever key it has. It returns false if there is none.
func (d *Decoder) addFirstText(n node, f Field) bool {
	switch {
	case d.is(n, '"'):
		d.add(n, f)
		return true
	case d.is(n, '['):
		for item := range d.children(n) {
			if !d.addFirstText(item, f) {
				return false
			}
		}
		return true
	case d.is(n, '{'):
		return d.addFirstText(d.first(n, "text", "content", "value", "refusal", "citationsContent"), f)
	}
	return false
}

// addReasoning reports every text of a part, since one may have both its reasoning and a summary of that.
func (d *Decoder) addReasoning(n node, f Field) {
	switch {
	case d.is(n, '"'):
		d.add(n, f)
	case d.is(n, '['):
		for item := range d.children(n) {
			d.addReasoning(item, f)
		}
	case d.is(n, '{'):
		// Inspect keeps encrypted reasoning where the plain text would be.
		if d.is(d.get(n, "redacted"), 't') {
			d.word(n, "reasoning")
		}
		for _, key := range []string{"summary", "thinking", "reasoning", "text", "content", "reasoningContent", "reasoningText"} {
			if child := d.get(n, key); child != none && !d.claimed[child] {
				d.addReasoning(child, f)
			}
		}
	}
}

// The names of the channels that list what was not understood, as [transcript.Unknown] and [transcript.UnknownCall].
const (
	unknownPart = "(unknown part)"
	unknownCall = "(unknown call)"
)

// addUnknown reports what a part calls itself. Its strings are left for [Decoder.rest].
func (d *Decoder) addUnknown(n node, choice int, channel string) {
	label := d.word(n, "type")
	for child := range d.children(n) {
		if label == "" && !d.is(child, 'n') {
			label = d.tape[child].Key
		}
	}
	if label == "" {
		label = "untyped"
	}
	d.addAs(n, label, Field{Channel: Channel{Choice: choice, Kind: Other, Name: channel}, Mode: Alone})
}

// addAs reports a text that stands for a value, and is not written in it. A value that is missing has none.
func (d *Decoder) addAs(n node, text string, f Field) {
	if n == none {
		return
	}
	f.Text, f.Fixed = text, true
	f.Start, f.End = int(d.tape[n].Start), int(d.tape[n].End)
	d.event.Fields = append(d.event.Fields, f)
}

// addWholeCall is addCall where no more of the call is to come, so that one with no name is not understood.
func (d *Decoder) addWholeCall(n node, f Field) {
	if !d.addCall(n, f) {
		d.addUnknown(n, f.Choice, unknownCall)
	}
}

// addCall reports a call's name and arguments, or the pieces of them that a stream's event has.
// It returns whether there was a name.
func (d *Decoder) addCall(n node, f Field) bool {
	body := d.callBody(n)
	named := d.addCallName(n, body, f)
	f.Kind, f.Fixed = ToolArguments, true
	d.addValue(d.arguments(body), f)
	return named
}

// callBody returns the object that holds a call's name, inside any that wrap it.
func (d *Decoder) callBody(n node) node {
	for {
		inner := d.first(n, "function", "custom", "functionCall", "function_call", "toolUse", "toolCall", "tool_call", "toolInvocation", "executableCode", "executable_code")
		if !d.is(inner, '{') {
			return n
		}
		n = inner
	}
}

func (d *Decoder) arguments(body node) node {
	return d.first(body, "arguments", "args", "input", "parameters", "code", "action", "actions", "operation", "queries")
}

func (d *Decoder) addCallName(n, body node, f Field) bool {
	f.Kind, f.Fixed = ToolName, true
	// Inspect has the name itself under "function".
	name := d.first(body, "name", "toolName", "tool_name", "function", "toolType", "tool_type")
	if d.is(name, '"') {
		d.add(name, f)
		return strings.TrimSpace(jsonscan.Text(d.raw(name))) != ""
	}
	implied := d.impliedName(n, body)
	if implied != "" {
		d.addAs(n, implied, f)
	}
	return implied != ""
}

// impliedName is for the calls whose type, or key, is all the name that they have.
func (d *Decoder) impliedName(n, body node) string {
	if key := d.tape[body].Key; key == "executableCode" || key == "executable_code" {
		return "code_execution"
	}
	switch label := d.word(n, "type"); label {
	case "function_call", "custom_tool_call", "mcp_call", "tool_call", "server_tool_call", "invalid_tool_call", "tool-call", "tool-invocation":
		return ""
	default:
		if name, named := strings.CutPrefix(label, namedToolPrefix); named {
			return name
		}
		if strings.HasSuffix(label, "_call") {
			return label
		}
		return ""
	}
}
