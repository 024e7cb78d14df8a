package wire

import "strings"

// A choice's calls are told apart by their slots. Those under tool_calls count up
// from 0, and those that lie elsewhere have these.
const (
	legacyCallSlot    = -1
	firstExecutedSlot = 1 << 20
	firstContentSlot  = 2 << 20
)

func (d *Decoder) chat(n node) {
	choices := d.get(n, "choices")
	d.event.Known = d.event.Known || choices != none
	d.usage(d.get(n, "usage"), "prompt_tokens", "completion_tokens")
	d.skip(n, isEnvelope)
	position := 0
	for choice := range d.children(choices) {
		index, delta := d.number(choice, "index", position), d.get(choice, "delta")
		d.chatMessage(delta, index, Append)
		d.restAsDeltas(delta, Channel{Choice: index})
		// Perplexity sends the message so far with each delta.
		d.chatMessage(d.get(choice, "message"), index, Repeat)
		d.logprobs(d.get(choice, "logprobs"), Field{Channel: Channel{Choice: index}}, "null")
		d.tokenNumbers(d.get(choice, "token_ids"), index) // vLLM's
		d.finish(index, d.word(choice, "finish_reason"))
		d.skip(choice, isEnvelope)
		d.rest(choice, index)
		position++
	}
}

// tokenNumbers reports a list that spells the reply again, so that it is emptied where that is redacted.
func (d *Decoder) tokenNumbers(list node, choice int) {
	if d.hasItems(list) {
		d.addAs(list, "", Field{Channel: Channel{Choice: choice, Kind: Logprobs}, Blank: "[]", SpellsReply: true})
	}
}

// chatMessage reads a whole message, with mode Repeat, or a stream's delta, with Append.
func (d *Decoder) chatMessage(message node, choice int, mode Mode) {
	if message == none {
		return
	}
	f := Field{Channel: Channel{Choice: choice}, Mode: mode}
	content := d.get(message, "content")
	d.addContent(content, f)
	if node(d.tape[message].Next) == message+2 && content != none {
		return // the usual delta has nothing else
	}
	d.chatTexts(message, f)
	d.chatCalls(message, f)
}

// addContent reads a message's content: a string, one part, or a list of parts.
func (d *Decoder) addContent(content node, f Field) {
	if content == none || d.is(content, '"') {
		d.add(content, f)
		return
	}
	// In a delta, the parts go on from those before. A whole message lists each once, so none repeats another.
	isWhole := f.Mode == Repeat
	f.Mode = Append
	for part := range d.items(content) {
		d.calls++
		f.Slot = firstContentSlot + d.calls
		d.addPart(part, f)
		if isWhole {
			f.Part++
		}
	}
}

// chatTexts reads the texts that lie beside a message's content.
func (d *Decoder) chatTexts(message node, f Field) {
	as := func(kind Kind, name string) Field {
		return Field{Channel: Channel{Choice: f.Choice, Kind: kind, Name: name}, Mode: f.Mode}
	}
	d.add(d.get(message, "refusal"), as(Refusal, ""))
	for detail := range d.children(d.get(message, "reasoning_details")) {
		copied := as(Other, "reasoning_details")
		copied.Slot = d.number(detail, "index", 0)
		copied.Fixed = strings.HasPrefix(d.word(detail, "format"), "anthropic") || d.get(detail, "signature") != none
		d.add(d.get(detail, "text"), copied)
		d.add(d.get(detail, "summary"), copied)
	}
	// Some vendors send the same reasoning under several names.
	reasoning := as(Reasoning, "")
	if first := d.get(message, "reasoning_content"); len(d.raw(first)) > len(`""`) {
		d.add(first, reasoning)
		reasoning = as(Other, "reasoning")
	}
	d.add(d.first(message, "reasoning", "thinking"), reasoning)
	// The sound says what the transcript does, and cannot be edited with it.
	spoken := as(Output, "")
	spoken.Fixed = true
	d.add(d.get(d.get(message, "audio"), "transcript"), spoken)
}

// chatCalls reads the calls that lie beside a message's content.
func (d *Decoder) chatCalls(message node, f Field) {
	if legacy := d.get(message, "function_call"); legacy != none {
		f.Slot = legacyCallSlot
		d.addCall(legacy, f)
	}
	position := 0
	for item := range d.items(d.get(message, "tool_calls")) {
		if f.Mode == Append {
			f.Slot = d.deltaSlot(item)
			d.addCall(item, f)
		} else {
			f.Slot = position
			d.addWholeCall(item, f)
		}
		position++
	}
	// Groq lists the tools that it ran itself, each as it starts and again with its output.
	position = 0
	for item := range d.items(d.get(message, "executed_tools")) {
		f.Mode, f.Fixed = Repeat, true
		f.Slot = firstExecutedSlot + d.number(item, "index", position)
		f.Kind = ToolName
		d.add(d.first(item, "name", "type"), f)
		f.Kind = ToolArguments
		d.addValue(d.arguments(item), f)
		position++
	}
}

// deltaSlot says which call a stream's piece is of. With no index, a name begins the next call.
func (d *Decoder) deltaSlot(item node) int {
	if index := d.number(item, "index", -1); index >= 0 {
		return index
	}
	if d.get(d.callBody(item), "name") != none {
		d.calls++
	}
	return d.calls
}
