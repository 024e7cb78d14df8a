package wire

import (
	"errors"
	"strings"

	"github.com/assay/assay/internal/core/transcript"
)

var errContext = errors.New("its context is token numbers; have the client send the conversation to /api/chat")

// ollama reads a reply of Ollama's chat or generate. One line of a stream has the same shape.
func (d *Decoder) ollama(n node) {
	message, done := d.get(n, "message"), d.get(n, "done")
	d.event.Known = d.event.Known || done != none
	reasoning := Field{Channel: Channel{Kind: Reasoning}}
	d.add(d.get(n, "thinking"), reasoning)
	d.add(d.get(message, "thinking"), reasoning)
	d.add(d.get(n, "response"), Field{})
	d.addContent(d.get(message, "content"), Field{})
	// A call comes whole, even in a stream.
	for _, holder := range []node{n, message} {
		for call := range d.items(d.get(holder, "tool_calls")) {
			d.calls++
			d.addWholeCall(call, Field{Channel: Channel{Slot: d.calls}})
		}
	}
	d.logprobs(d.get(n, "logprobs"), Field{}, "null")
	d.tokenNumbers(d.get(n, "context"), 0)
	d.word(n, "image")
	d.finish(0, d.word(n, "done_reason"))
	if d.is(done, 't') {
		d.event.Last = true
		d.usage(n, "prompt_eval_count", "eval_count")
	}
	d.skip(n, isOllamaEnvelope)
	d.restAsDeltas(n, Channel{})
}

func isOllamaEnvelope(key string) bool {
	return key == "model" || key == "created_at" || key == "remote_model" || key == "remote_host"
}

// isGenerated reports whether a stored value is a reply of Ollama's generate.
func (d *Decoder) isGenerated(n node) bool {
	return d.is(d.get(n, "response"), '"') && d.hasKey(n, "done") && d.hasKey(n, "model") && d.hasKey(n, "created_at")
}

var errOllamaPiece = errors.New(`it is one line of Ollama's stream, with "done": false, and not a whole reply`)

func (d *Decoder) isOllamaPiece(n node) bool {
	return d.is(d.get(n, "done"), 'f') && d.hasKey(n, "model") && d.hasKey(n, "created_at")
}

func (d *Decoder) readGenerated(n node, t *transcript.Transcript) error {
	parts := d.collect(func() {
		d.add(d.get(n, "thinking"), Field{Channel: Channel{Kind: Reasoning}})
		d.add(d.get(n, "response"), Field{})
		d.logprobs(d.get(n, "logprobs"), Field{}, "null")
	})
	t.Messages = append(t.Messages, transcript.Message{Role: transcript.Assistant, Parts: parts, FinishReason: d.finishReason(n)})
	return nil
}

// ollamaMembers reads what a request to Ollama has beside its messages and its prompt.
func (r *requestReader) ollamaMembers(request node) {
	if r.hasItems(r.get(request, "context")) {
		r.err = errContext
	}
	r.skipImages(request)
	for message := range r.children(r.get(request, "messages")) {
		r.skipImages(message)
	}
}

func (r *requestReader) skipImages(holder node) {
	for image := range r.children(r.get(holder, "images")) {
		r.claimed[image] = r.is(image, '"') && !strings.ContainsAny(r.raw(image), " @")
	}
}
