package wire

import (
	"errors"

	"github.com/assay/assay/internal/core/transcript"
)

// converse reads a whole reply of Bedrock's Converse, or the payload of one event. An
// event's name is in its frame, but its members are enough to tell what it is.
func (d *Decoder) converse(n node) {
	message := d.get(d.get(n, "output"), "message")
	index := 0
	for block := range d.items(d.get(message, "content")) {
		d.converseBlock(block, index)
		index++
	}
	index = d.number(n, "contentBlockIndex", 0)
	d.converseStart(d.get(n, "start"), index)
	d.converseDelta(d.get(n, "delta"), index)

	reason := d.word(n, "stopReason")
	d.finish(0, reason)
	d.event.Last = d.event.Last || reason != ""
	d.event.Known = d.event.Known || message != none
	d.usage(d.get(n, "usage"), "inputTokens", "outputTokens")
	d.skip(n, func(key string) bool { return isEnvelope(key) || key == "performanceConfig" || key == "serviceTier" })
}

func (d *Decoder) converseBlock(n node, index int) {
	kind := d.kindOf(n)
	f := Field{Channel: Channel{Slot: index}}
	if kind != transcript.Call {
		f.Part = index
	}
	// A stream's signature comes after the reasoning that it signs, so all reasoning is taken as signed.
	f.Fixed = kind == transcript.Reasoning
	d.addPart(n, f)
	d.skipConverseBinary(n)
}

func (d *Decoder) converseStart(start node, index int) {
	if call := d.get(start, "toolUse"); call != none {
		if !d.addCall(call, toolInput(index)) {
			d.addUnknown(start, 0, unknownCall)
		}
	} else if d.kindOf(start) == transcript.Unknown {
		d.addUnknown(start, 0, unknownPart)
	}
}

func (d *Decoder) converseDelta(delta node, index int) {
	d.add(d.get(delta, "text"), Field{Part: index})
	d.add(d.get(d.get(delta, "reasoningContent"), "text"), Field{Channel: Channel{Kind: Reasoning}, Part: index, Fixed: true})
	d.addValue(d.get(d.get(delta, "toolUse"), "input"), toolInput(index))
	for result := range d.children(d.get(delta, "toolResult")) {
		d.add(d.get(result, "text"), Field{Channel: Channel{Kind: Other, Slot: index, Name: "toolResult"}})
	}
	d.rest(d.get(delta, "citation"), 0)
	d.skipConverseBinary(delta)
	d.restAsDeltas(delta, Channel{Slot: index})
}

// skipConverseBinary claims the encrypted reasoning or the media in a block, or in a piece of one.
func (d *Decoder) skipConverseBinary(block node) {
	d.word(d.get(block, "reasoningContent"), "redactedContent")
	d.word(d.get(d.first(block, "image", "video", "audio"), "source"), "bytes")
}

var errNotClaude = errors.New("it is not in the format of Claude's Messages")

// bedrockClaude reads what Claude returns through Bedrock's InvokeModel. Another model's
// stream is an error, since nothing says which of its strings go on from which.
func (d *Decoder) bedrockClaude(n node) {
	d.anthropic(n)
	isBedrocksError := d.is(d.get(n, "message"), '"')
	isTextCompletion := d.get(n, "completion") != none
	if !d.event.Known && !isBedrocksError || isTextCompletion {
		d.err = errNotClaude
	}
}
