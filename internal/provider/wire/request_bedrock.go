package wire

import (
	"encoding/base64"
	"errors"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
)

// converseMembers reads what a request to Converse has beside its system text and its messages.
func (r *requestReader) converseMembers(request node) {
	for variable := range r.children(r.get(request, "promptVariables")) {
		r.message(variable, &openSection{role: RoleUser, key: "promptVariables", index: -1})
	}
	// These hold the text that Titan's and Cohere's models embed.
	for _, key := range []string{"inputText", "texts", "inputs"} {
		r.messages(r.get(request, key))
	}
	config := r.get(request, "toolConfig")
	if tools := r.get(config, "tools"); tools != none {
		r.field(tools, config, &openSection{role: RoleToolDefinition, key: "toolConfig", index: -1, place: -1}, usualValues)
		r.claimed[tools] = true
	}
}

// countedRequest returns the request that is inside one to Bedrock's CountTokens, or none.
func (d *Decoder) countedRequest(request node) node {
	input := d.get(request, "input")
	if d.api != Converse || !d.is(input, '{') {
		return none
	}
	if inner := d.get(input, "converse"); inner != none {
		return inner
	}
	return d.get(d.get(input, "invokeModel"), "body")
}

// converseFile returns the base64 of the file that a member of a block holds, or none.
func (r *requestReader) converseFile(n node) (encoded node, mediaType string) {
	switch kind := r.tape[n].Key; kind {
	case "image", "video", "audio":
		mediaType = kind + "/*"
	case "document":
		switch r.word(n, "format") {
		case "txt", "md", "csv", "html":
			mediaType = "text/plain"
		case "pdf":
			mediaType = "application/pdf"
		}
	default:
		return none, ""
	}
	return r.get(r.get(n, "source"), "bytes"), mediaType
}

var errCountedBody = errors.New("the body whose tokens are to be counted is not JSON in base64")

// OpenCount takes a request to Bedrock's CountTokens, which can hold a model's own request
// in base64. It returns the same with that request decoded in place, or "" if it holds none.
func (d *Decoder) OpenCount(document string) (string, error) {
	body := d.countedBody(document)
	if body == none {
		return "", d.err
	}
	inner, isText := decodeText(jsonscan.Text(d.raw(body)))
	if !d.is(body, '"') || !isText || jsonscan.First(inner) != '{' || !jsonscan.Valid(inner) {
		return "", errCountedBody
	}
	return d.withValue(body, inner), nil
}

// CloseCount undoes [Decoder.OpenCount], once the texts in what it returned have been edited.
func (d *Decoder) CloseCount(opened string) (string, error) {
	body := d.countedBody(opened)
	if body == none {
		return "", errCountedBody
	}
	encoded := base64.StdEncoding.AppendEncode(nil, []byte(d.raw(body)))
	return d.withValue(body, `"`+text.View(encoded)+`"`), nil
}

func (d *Decoder) countedBody(document string) node {
	if !d.load(document) {
		return none
	}
	return d.get(d.get(d.get(root, "input"), "invokeModel"), "body")
}

// withValue returns the document with other JSON in a value's place.
func (d *Decoder) withValue(n node, json string) string {
	return d.source[:d.tape[n].Start] + json + d.source[d.tape[n].End:]
}

// IsClaudeRequest reports whether a body for Bedrock's InvokeModel is in Claude's format, which must name its version.
func IsClaudeRequest(document string) bool { return member(document, "anthropic_version") != "" }
