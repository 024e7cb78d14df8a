package wire

import "strings"

// conversations reads one of OpenAI's stored conversations, a list of its items, or one item.
// The provider stores a reply even if it was blocked on its way to the client.
func (d *Decoder) conversations(n node) {
	object, items := d.word(n, "object"), d.get(n, "data")
	switch {
	case object == "conversation" || object == "conversation.deleted":
		d.event.Known = true
		d.skip(n, echoesRequest)
	case d.is(items, '['):
		d.event.Known = true
		index := 0
		for item := range d.children(items) {
			d.conversationItem(item, index)
			index++
		}
	case d.word(n, "type") != "":
		d.event.Known = true
		d.conversationItem(n, 0)
	}
}

// conversationItem skips what the client itself sent, as a response's echo of its request is skipped.
func (d *Decoder) conversationItem(n node, index int) {
	role := d.word(n, "role")
	if role == "user" || role == "system" || role == "developer" || strings.HasSuffix(d.word(n, "type"), "_call_output") {
		d.claimed[n] = true
		return
	}
	d.responsesItem(n, index)
}
