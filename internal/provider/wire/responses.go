package wire

import (
	"strings"

	"github.com/assay/assay/internal/core/transcript"
)

// A part of a response is numbered by its item, then by its place in that item.
const (
	partsPerItem = 1 << 16
	firstSummary = partsPerItem / 2
)

func (d *Decoder) responses(n node) {
	event, isEvent := strings.CutPrefix(d.word(n, "type"), "response.")
	if !isEvent {
		if event == "error" {
			d.event.Last, d.event.Failed, d.event.Known = true, true, true
		}
		d.response(n)
		return
	}
	d.event.Known = true
	item := d.number(n, "output_index", 0)
	part := item*partsPerItem + d.number(n, "content_index", 0)
	if summary := d.number(n, "summary_index", -1); summary >= 0 {
		part = item*partsPerItem + firstSummary + summary
	}
	subject, stage, _ := strings.Cut(event, ".")
	switch {
	case stage == "delta" && subject != "audio":
		f := responsesField(subject, item)
		f.Part = part
		d.add(d.get(n, "delta"), f)
		d.logprobs(d.get(n, "logprobs"), Field{}, "[]")
	case event == "audio.delta":
		d.word(n, "delta")
	case event == "audio.transcript.delta":
		d.add(d.get(n, "delta"), Field{Fixed: true, Part: part})
	case subject == "output_item":
		d.responsesItem(d.get(n, "item"), item)
	case strings.HasSuffix(subject, "_part"):
		d.responsesPart(d.get(n, "part"), "", item, part)
	case stage == "done":
		d.responsesPart(n, subject, item, part)
	default:
		d.response(d.get(n, "response"))
		d.event.Last = event == "completed" || event == "incomplete" || event == "failed" || event == "done"
		d.event.Failed = event == "failed"
	}
}

// responsesField says what the text is in an event, a part or an item of the given type.
func responsesField(subject string, item int) Field {
	subject = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(subject, "_arguments"), "_input"), "_code")
	switch subject {
	case "output_text", "text":
		return Field{}
	case "refusal":
		return Field{Channel: Channel{Kind: Refusal}}
	case "reasoning", "reasoning_text", "reasoning_summary_text", "summary_text":
		return Field{Channel: Channel{Kind: Reasoning}}
	case "function_call", "custom_tool_call", "mcp_call", "code_interpreter_call":
		return Field{Channel: Channel{Kind: ToolArguments, Slot: item}, Fixed: true}
	}
	return Field{Channel: Channel{Kind: Other, Slot: item, Name: subject}, Fixed: subject == "shell_call_command"}
}

func (d *Decoder) responsesPart(n node, subject string, item, part int) {
	if subject == "" {
		subject = d.word(n, "type")
	}
	f := responsesField(subject, item)
	f.Mode, f.Part = Repeat, part
	for _, key := range []string{"text", "refusal", "arguments", "input", "code"} {
		value := d.get(n, key)
		if f.Kind == ToolArguments {
			d.addValue(value, f)
		} else {
			d.add(value, f)
		}
	}
	d.logprobs(d.get(n, "logprobs"), Field{Mode: Alone}, "[]")
}

func (d *Decoder) responsesItem(n node, item int) {
	if n == none {
		return
	}
	first := item * partsPerItem
	d.responsesParts(d.get(n, "summary"), item, first+firstSummary)
	content := d.get(n, "content")
	d.responsesParts(content, item, first)
	if d.word(n, "type") == "message" {
		d.add(content, Field{Mode: Repeat, Part: first})
		d.word(n, "phase")
		return
	}
	f := Field{Channel: Channel{Slot: item}, Mode: Repeat, Part: first}
	switch kind := d.kindOf(n); {
	case kind == transcript.Unknown:
		// A client takes the answer from messages alone.
		d.addUnknown(n, 0, unknownCall)
	case kind != transcript.Call:
	case d.word(n, "status") == "in_progress" && !d.is(d.arguments(n), '"'):
		// Arguments that are not text come whole, once the item is done.
		d.addCallName(n, n, f)
	default:
		d.addWholeCall(n, f)
	}
}

func (d *Decoder) responsesParts(list node, item, part int) {
	for child := range d.children(list) {
		// A call is an item of its own, and never a part of one.
		if kind := d.kindOf(child); kind == transcript.Unknown || kind == transcript.Call {
			d.addUnknown(child, 0, unknownPart)
		}
		d.responsesPart(child, "", item, part)
		part++
	}
}

func (d *Decoder) response(n node) {
	output := d.get(n, "output")
	d.event.Known = d.event.Known || d.is(output, '[')
	item := 0
	for child := range d.children(output) {
		d.responsesItem(child, item)
		item++
	}
	status := d.word(n, "status")
	if output != none && status != "in_progress" && status != "queued" {
		d.finish(0, status)
	}
	d.usage(d.get(n, "usage"), "input_tokens", "output_tokens")
	// In anything but a response, such as an event with no type, "text" may be the model's.
	isResponse := output != none || status != ""
	d.skip(n, func(key string) bool { return isEnvelope(key) || isResponse && echoesRequest(key) })
}

// echoesRequest reports whether a response's key repeats what the client sent. A
// system prompt that names what must not be said would otherwise block every call.
func echoesRequest(key string) bool {
	switch key {
	case "instructions", "tools", "tool_choice", "text", "reasoning", "metadata", "user", "safety_identifier", "prompt",
		"prompt_cache_key", "prompt_cache_retention", "truncation", "billing":
		return true
	}
	return false
}
