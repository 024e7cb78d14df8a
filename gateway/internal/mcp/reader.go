package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/run/transaction"
	"github.com/assay/assay/scorers"
)

const (
	// maxDepth is past the protocol's own. What lies deeper is read whole, as JSON.
	maxDepth = 16
	// maxTexts bounds the separate strings in one message.
	maxTexts = 200_000
)

var (
	errNoToolName = errors.New("it calls a tool, and has no name for it")
	errManyTexts  = fmt.Errorf("it has more than %d texts", maxTexts)
)

// A reader gathers all that a message says. It fails safe: a member that is not
// known to be the protocol's own is read whole, with its key.
type reader struct{ transaction.Passage }

func newReader(from string, source string) *reader {
	return &reader{transaction.Passage{Label: transaction.Label{From: from}, Source: source}}
}

func (r *reader) fail(err error) { r.Unread = cmp.Or(r.Unread, err) }

func (r *reader) message(m *message) {
	r.Method = cmp.Or(r.Method, m.method.text())
	for field := range m.members() {
		switch {
		case field.key == "id" && isID(field.value):
		case field.key == "params" && m.callsTool():
			r.toolCall(field.value, "arguments", 1)
		default:
			r.member(field, place{})
		}
	}
	if m.callsTool() && m.params.json == "" {
		r.fail(errNoToolName)
	}
}

// toolCall reads an object that has a tool's name, and its arguments under the key.
func (r *reader) toolCall(call value, argumentsKey string, depth int) {
	var name, arguments value
	r.fail(call.pick(map[string]*value{"name": &name, argumentsKey: &arguments}))
	if !name.is('"') {
		r.fail(errNoToolName)
		return
	}
	r.Tool = cmp.Or(r.Tool, name.text())
	r.ToolCalls = append(r.ToolCalls, scorers.ToolCall{Name: name.text(), Arguments: cmp.Or(arguments.json, "{}")})
	for field := range call.members() {
		if field.key != "name" && field.key != argumentsKey {
			r.member(field, place{depth: depth})
		}
	}
}

// container reads one of the protocol's objects, or a list of them.
func (r *reader) container(v value, depth int) {
	if depth > maxDepth || !v.is('{') && !v.is('[') {
		r.whole(v, false)
		return
	}
	contentType := v.get("type").text()
	// The client's model can ask for a tool in its answer to sampling, which the server then runs.
	if r.From == client && contentType == "tool_use" {
		r.toolCall(v, "input", depth)
		return
	}
	in := place{depth: depth, isMedia: contentType == "image" || contentType == "audio", mediaType: v.get("mimeType").text()}
	for item := range v.members() {
		if v.is('[') {
			r.container(item.value, depth+1)
		} else {
			r.member(item, in)
		}
	}
}

// A place is the object that a member is in.
type place struct {
	depth     int
	isMedia   bool
	mediaType string
}

func (r *reader) member(m member, in place) {
	switch use := useOf(m, in.isMedia); use {
	case unread:
	case nested:
		r.container(m.value, in.depth+1)
	case keyed:
		for item := range m.members() {
			r.fixed(item.key)
			r.container(item.value, in.depth+1)
		}
	case meta:
		for item := range m.members() {
			if isProtocolsMeta(item.key) {
				r.member(item, place{})
			} else {
				r.withKey(item)
			}
		}
	case structured:
		if !m.is('n') {
			r.add(transaction.PassageText{Text: m.json, Structured: true, Edited: asJSON}, m.value)
		}
	case words, detail:
		r.whole(m.value, use == words)
	case name:
		r.fixed(jsonscan.Text(m.json))
	case file:
		r.file(m, in.mediaType)
	default:
		r.withKey(m)
	}
}

func (r *reader) withKey(m member) {
	r.add(transaction.PassageText{Text: "{" + m.whole.json + "}", Edited: asMember}, m.whole)
}

// whole reads a string's content, and any other value as JSON.
func (r *reader) whole(v value, isWords bool) {
	switch {
	case v.is('"'):
		r.add(transaction.PassageText{Text: v.text(), Words: isWords, Edited: asString}, v)
	case v.json != "null":
		r.add(transaction.PassageText{Text: v.json, Edited: asJSON}, v)
	}
}

// fixed adds text that cannot be redacted.
func (r *reader) fixed(text string) { r.add(transaction.PassageText{Text: text}, value{}) }

// file reads base64 that holds text. Images, audio and other binary files are not read.
func (r *reader) file(m member, mediaType string) {
	attached, isBase64, err := wire.ReadAttachment(m.text(), mediaType)
	r.fail(err)
	if !isBase64 {
		r.whole(m.value, false)
		return
	}
	r.add(transaction.PassageText{Text: attached.Text, Words: m.key != "src", Edited: attached.Edited}, m.value)
}

func (r *reader) add(text transaction.PassageText, at value) {
	if r.From == client {
		// A server would act on the mark as if it were the value.
		text.Edited = nil
	}
	text.Start, text.End = at.start, at.end()
	switch {
	case len(r.Texts) == maxTexts:
		r.fail(errManyTexts)
	case text.Text != "":
		r.Texts = append(r.Texts, text)
	}
}

func asString(other string) (string, bool) { return string(jsonscan.AppendString(nil, other)), true }

func asJSON(other string) (string, bool) { return other, jsonscan.Valid(other) }

// asMember takes off the braces that a member was read in.
func asMember(other string) (string, bool) {
	inner, opens := strings.CutPrefix(other, "{")
	return strings.TrimSuffix(inner, "}"), opens && jsonscan.Valid(other)
}
