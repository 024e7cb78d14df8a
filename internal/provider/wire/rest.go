package wire

import "strings"

// rest reports each string below n that nothing has claimed, and each tool's result in JSON, as a text of its own.
func (d *Decoder) rest(n node, choice int) {
	d.unclaimed(n, none, func(n node) {
		d.addValue(n, Field{Channel: Channel{Choice: choice, Kind: Other}, Mode: Alone})
	})
}

// restAsDeltas is rest for a stream's deltas: a string that is not recognised may
// still be the next piece of a text, and is joined to the last one at its path.
func (d *Decoder) restAsDeltas(n node, channel Channel) {
	channel.Kind = Other
	for child := range d.children(n) {
		key := d.tape[child].Key
		switch {
		case d.claimed[child] || d.isOpaque(child, n):
		case d.is(child, '"'):
			d.add(child, Field{Channel: Channel{channel.Choice, Other, channel.Slot, channel.Name + "." + key}})
		case d.is(child, '{'):
			d.restAsDeltas(child, Channel{channel.Choice, Other, channel.Slot, channel.Name + "." + key})
		}
	}
}

func (d *Decoder) unclaimed(n, parent node, visit func(node)) {
	switch {
	case n == none || d.claimed[n] || d.isOpaque(n, parent):
	case d.is(n, '"') || d.isResultJSON(n, parent):
		visit(n)
	default:
		for child := range d.children(n) {
			d.unclaimed(child, n, visit)
		}
	}
}

// isResultJSON reports whether a value is what a tool returned, in Converse or in Gemini. Its keys and numbers are text, and its ids not the protocol's.
func (d *Decoder) isResultJSON(n, parent node) bool {
	switch d.tape[n].Key {
	case "json":
		return d.api == Converse && !d.is(n, 'n')
	case "response":
		return d.api == Gemini && parent != none && strings.HasSuffix(d.tape[parent].Key, "Response")
	}
	return false
}

// isOpaque reports whether a value is an id, a signature, binary data or a word of the protocol.
func (d *Decoder) isOpaque(n, parent node) bool {
	if !d.is(n, '"') {
		return false
	}
	key, value := d.tape[n].Key, strings.Trim(d.raw(n), `"`)
	switch key {
	case "type", "role", "status", "object", "mimeType", "mime_type", "media_type":
		return strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_./") == ""
	case "content", "text", "output":
		return false
	case "id", "obfuscation", "signature", "thoughtSignature", "thought_signature", "b64_json", "partial_image_b64":
	case "data", "result", "file_data":
		if !d.holdsBinary(parent) && !isDataURL(value) {
			return false
		}
	default:
		if !strings.HasSuffix(key, "_id") && !strings.HasSuffix(key, "Id") && !strings.HasPrefix(key, "encrypted_") && !isDataURL(value) {
			return false
		}
	}
	// None of these has a space or an @, so one that does is text under a misleading name.
	return strings.IndexByte(value, ' ') < 0 && strings.IndexByte(value, '@') < 0
}

func isDataURL(s string) bool {
	return strings.HasPrefix(s, "data:") && strings.Contains(s[:min(len(s), 200)], ";base64,")
}

func (d *Decoder) holdsBinary(n node) bool {
	switch strings.Trim(d.raw(d.get(n, "type")), `"`) {
	case "base64", "redacted_thinking", "reasoning.encrypted", "image_generation_call", "image", "audio":
		return true
	}
	switch d.tape[n].Key {
	case "audio", "input_audio", "inlineData", "inline_data":
		return true
	}
	return false
}

// isEnvelope reports whether a key, at the top of a reply or a choice, describes the call.
func isEnvelope(key string) bool {
	switch key {
	case "id", "object", "model", "system_fingerprint", "service_tier", "usage", "obfuscation", "provider", "p", "usage_breakdown",
		"prompt_filter_results", "content_filter_results", "content_filters", "native_finish_reason",
		"stop_sequence", "container", "modelVersion", "createTime", "usageMetadata", "safetyRatings":
		return true
	}
	return false
}
