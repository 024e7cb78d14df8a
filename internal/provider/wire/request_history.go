package wire

// RefersToStoredHistory reports whether the request that was last read goes on from turns that the provider keeps, or adds to them.
func (d *Decoder) RefersToStoredHistory() bool {
	if d.api == Conversations {
		return true
	}
	if !d.is(root, '{') {
		return false
	}
	for _, key := range []string{"previous_response_id", "conversation", "cachedContent", "cached_content"} {
		if reference := d.raw(d.get(root, key)); reference != "" && reference != `""` {
			return true
		}
	}
	// Ollama's context is the earlier turns as token numbers.
	if isTokenList(d.raw(d.get(root, "context"))) {
		return true
	}
	for item := range d.children(d.get(root, "input")) {
		kind := d.word(item, "type")
		isBareID := kind == "" && d.get(item, "id") != none && d.get(item, "role") == none
		if kind == "item_reference" || kind == "compaction" || isBareID {
			return true
		}
	}
	return false
}

// IsName reports whether the text is the name of a tool or a speaker.
func (t *RequestText) IsName() bool { return t.key == "name" }

// IsFixed reports whether no other text can stand in its place.
func (t *RequestText) IsFixed() bool { return t.form == asFixed }

// IsSignedCall reports whether the text is a tool's arguments that a signature covers.
// They can only be given back what the model wrote.
func (t *RequestText) IsSignedCall() bool { return t.form == asFixed && t.key == "args" }
