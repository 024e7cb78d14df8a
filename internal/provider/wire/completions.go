package wire

import "strings"

// completions reads OpenAI's legacy Completions. Apart from each choice's text they are
// like Chat, whose own shape some vendors return from a path with this ending.
func (d *Decoder) completions(n node) {
	position := 0
	for choice := range d.children(d.get(n, "choices")) {
		channel := Channel{Choice: d.number(choice, "index", position)}
		d.add(d.get(choice, "text"), Field{Channel: channel})
		d.consideredTokens(d.get(choice, "logprobs"), channel)
		position++
	}
	d.chat(n)
}

// consideredTokens reports the tokens that were not chosen, which this API writes as keys.
func (d *Decoder) consideredTokens(logprobs node, channel Channel) {
	var tokens strings.Builder
	for step := range d.children(d.get(logprobs, "top_logprobs")) {
		for token := range d.children(step) {
			tokens.WriteString(d.tape[token].Key)
			tokens.WriteByte('\n')
		}
	}
	if tokens.Len() > 0 {
		channel.Kind = Logprobs
		d.addAs(logprobs, tokens.String(), Field{Channel: channel, Mode: Alone, Blank: "null"})
	}
}

// prompt reads the text that a model is to go on from, and the text that is to follow what it writes.
func (r *requestReader) prompt(request node) {
	r.messages(r.get(request, "suffix"))
	r.messages(r.get(request, "prompt"))
}
