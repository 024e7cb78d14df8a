package wire

import (
	"errors"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
)

var (
	errNoInput = errors.New("there is nothing at the route's input path")
	errTokens  = errors.New("its input is token numbers; have the client send text")
)

// A requestReader gathers the sections of one request.
type requestReader struct {
	*Decoder
	sections []Section

	// newestStart is where the newest text begins: the last block of a user's
	// words, or the first of the last run of tool results.
	newestStart   int
	newestSection int
	inToolResults bool
}

// An openSection is a section being read. It joins the request with its first text.
type openSection struct {
	role, key string
	index     int
	place     int // among the request's sections; -1 until it has one
	// inHistory is set for a turn of a conversation.
	inHistory bool
}

// Request finds every string and long number in a request to any of the APIs, or in a bare
// list of messages. It leaves out ids, signatures, binary data and the protocol's own words.
func (d *Decoder) Request(document string) (Request, error) {
	request, err := d.Outline(document)
	for i := range request.Sections {
		request.Sections[i].Decode()
	}
	return request, err
}

// Outline is [Decoder.Request] for a caller that may not need every section. Each needs [Section.Decode] before it is read.
func (d *Decoder) Outline(document string) (Request, error) {
	if !d.load(document) {
		return Request{}, d.err
	}
	r := requestReader{Decoder: d, newestSection: -1}
	switch {
	case d.api == Custom:
		r.customRequest()
	case d.is(root, '{'):
		r.request(root)
	default:
		r.messages(root)
	}
	r.keepNewest()
	return Request{Model: d.model(), Sections: r.sections}, d.err
}

func (d *Decoder) model() string {
	for member := range d.children(root) {
		if d.tape[member].Key == "model" && d.is(member, '"') {
			return jsonscan.Text(d.raw(member))
		}
	}
	return ""
}

func (r *requestReader) customRequest() {
	input := r.at(r.input)
	if input == none && r.err == nil {
		r.err = errNoInput
	}
	r.messages(input)
	r.otherMembers(root)
}

func (r *requestReader) request(n node) {
	for _, key := range []string{"system", "instructions", "systemInstruction", "system_instruction"} {
		r.message(r.get(n, key), &openSection{role: RoleSystem, key: key, index: -1})
	}
	for variable := range r.children(r.get(r.get(n, "prompt"), "variables")) {
		r.message(variable, &openSection{role: RoleUser, key: "prompt", index: -1})
	}
	// A message that is added to a thread, or a text for Gemini to embed.
	r.message(r.get(n, "content"), &openSection{role: RoleUser, key: "content", index: -1})
	r.ownMembers(n)
	// The conversation is read last, so that the newest text is its own.
	for _, key := range []string{"messages", "input", "contents"} {
		r.messages(r.get(n, key))
	}
	for member := range r.children(n) {
		switch r.tape[member].Key {
		case "generateContentRequest", "generate_content_request":
			r.innerRequest(member)
		case "requests":
			for item := range r.children(member) {
				r.innerRequest(item)
			}
		}
	}
	r.otherMembers(n)
}

// ownMembers reads the members that only one API has, or that mean something else in the others.
func (r *requestReader) ownMembers(request node) {
	switch r.api {
	case Converse:
		r.converseMembers(request)
		r.innerRequest(r.countedRequest(request))
	case Completions:
		r.prompt(request)
	case Conversations:
		r.messages(r.get(request, "items"))
	case Ollama:
		r.ollamaMembers(request)
		r.prompt(request)
	default:
	}
}

func (r *requestReader) innerRequest(n node) {
	if r.is(n, '{') {
		r.request(n)
		r.claimed[n] = true
	}
}

// messages reads a list of messages, or one.
func (r *requestReader) messages(list node) {
	if list == none {
		return
	}
	key := r.tape[list].Key
	if !r.is(list, '[') {
		r.message(list, &openSection{role: r.roleOf(list, RoleUser), key: key, index: -1})
		return
	}
	if isTokenList(r.raw(list)) {
		r.err = errTokens
	}
	index := 0
	for item := range r.children(list) {
		section := &openSection{role: r.roleOf(item, RoleUser), key: key, index: index, inHistory: r.is(item, '{')}
		switch r.word(item, "type") {
		case "mcp_approval_request":
			section.role = RoleAssistant
		case "mcp_list_tools":
			section.role = RoleToolDefinition
		}
		r.message(item, section)
		index++
	}
}

// roleOf takes any role that it does not know for the user's, which is always checked.
func (d *Decoder) roleOf(n node, absent string) string {
	switch role, kind := strings.ToLower(d.word(n, "role")), d.word(n, "type"); {
	case role == "system" || role == "developer":
		return RoleSystem
	case role == "assistant" || role == "model" || role == "" && (kind == "reasoning" || strings.HasSuffix(kind, "_call")):
		return RoleAssistant
	case role == "tool" || role == "function" || strings.HasSuffix(kind, "_output"):
		return RoleTool
	}
	return absent
}

func isTokenList(list string) bool {
	first := strings.TrimLeft(list, "[ \t\r\n")
	return first != "" && '0' <= first[0] && first[0] <= '9'
}

func (r *requestReader) message(n node, section *openSection) {
	if n == none {
		return
	}
	section.place = -1
	if r.is(n, '"') {
		r.addText(section, r.textAt(n), position{words: true})
	}
	r.addLongNumbers(n, section, position{words: true})
	for child := range r.children(n) {
		r.content(child, n, section, position{words: true})
	}
	r.claimed[n] = true
}

// A position is what the path from a message to one of its values says about it.
type position struct {
	// words holds while every key on the path is one that leads to a message's words.
	words bool
	// inContent is set below the member that has what the message says.
	inContent bool
	attached  bool
	signed    bool
}

func (r *requestReader) content(n, parent node, section *openSection, at position) {
	key := r.tape[n].Key
	if r.claimed[n] || r.isProtocolWord(n) {
		return
	}
	if section.role != RoleTool && r.isToolResult(n, section.role) {
		section = &openSection{role: RoleTool, key: section.key, index: section.index, place: -1, inHistory: section.inHistory}
		at = position{words: true, inContent: isContentKey(key) && !r.is(n, '{')}
	} else {
		at.words = at.words && isContentKey(key)
		at.inContent = at.inContent || key != "" && isContentKey(key)
	}
	at.attached = at.attached || key == "source"
	// Gemini signs any part, and checks only a call's signature.
	at.signed = at.signed || key == "functionCall" && r.get(parent, "thoughtSignature") != none
	at.signed = at.signed || key == "thinking" && r.api != Ollama
	// Bedrock's reasoning, and that of gateways which pass Claude's on, has its signature beside its text.
	at.signed = at.signed || key == "text" && section.role == RoleAssistant && len(r.raw(r.get(parent, "signature"))) > len(`""`)

	if encoded, mediaType := r.converseFile(n); r.is(encoded, '"') {
		file, isBase64 := r.decodeFile(encoded, "", jsonscan.Text(r.raw(encoded)), mediaType)
		r.addText(section, file, position{words: true, attached: true})
		r.claimed[encoded] = isBase64
	}
	if attachment, isBase64 := r.attachment(n, parent); isBase64 {
		at.words, at.attached = true, true
		r.addText(section, attachment, at)
		return
	}
	if r.is(n, '"') || r.isFreeJSON(n, section.role) {
		r.addValue(section, r.textAt(n), at)
		return
	}
	r.addLongNumbers(n, section, at)
	for child := range r.children(n) {
		r.content(child, n, section, at)
	}
}

func isContentKey(key string) bool {
	switch key {
	case "", "content", "text", "parts", "output", "outputs", "response", "results", "error", "source", "data",
		"json", "document", "guardContent", "searchResult", "citationsContent":
		return true
	}
	// Ollama, like any server in Go, reads a key in any letter case.
	return strings.EqualFold(key, "content") || strings.EqualFold(key, "text")
}

// isFreeText reports whether the provider would take a sentence in place of a string in a message's content.
func isFreeText(key, role string, at position) bool {
	switch key {
	case "title", "context", "filename":
		return true
	case "name", "url", "image_url", "file_url", "fileUri", "file_uri":
		return false
	}
	return at.words || role == RoleTool
}

// isToolResult finds a tool's result inside another message, where most APIs put it.
func (r *requestReader) isToolResult(n node, role string) bool {
	switch r.tape[n].Key {
	case "toolResult", "functionResponse", "function_response", "toolResponse", "tool_response", "codeExecutionResult", "code_execution_result":
		return true
	case "output", "outputs", "results", "error":
		// A call that the provider ran is replayed with its result.
		return role == RoleAssistant
	}
	return r.is(n, '{') && strings.HasSuffix(r.word(n, "type"), "tool_result")
}

// isFreeJSON reports whether a value is a tool's own, so that it is read as it is written, keys and numbers too.
func (r *requestReader) isFreeJSON(n node, role string) bool {
	switch r.tape[n].Key {
	case "input", "args", "arguments", "response", "json":
		return !r.is(n, 'n')
	case "content", "output":
		return role == RoleTool && r.is(n, '{') && r.get(n, "type") == none
	}
	return false
}

// isProtocolWord reports whether a value in a message is an id, a signature or a word of the protocol.
func (r *requestReader) isProtocolWord(n node) bool {
	switch key := r.tape[n].Key; key {
	case "type", "role", "status", "phase", "detail", "format", "ttl", "mode", "tool_type", "mimeType", "mime_type", "media_type",
		"id", "call_id", "tool_call_id", "tool_use_id", "toolUseId", "file_id", "container_id", "approval_request_id",
		"signature", "thoughtSignature", "thought_signature", "encrypted_content", "encrypted_index", "redactedContent":
		// None of these has a space or an @, so one that does is text under a misleading name.
		return r.is(n, '"') && !strings.ContainsAny(r.raw(n), " @")
	}
	return false
}

func (r *requestReader) textAt(n node) RequestText {
	t := RequestText{Text: r.raw(n), Start: int(r.tape[n].Start), End: int(r.tape[n].End), key: r.tape[n].Key}
	switch {
	case r.is(n, '"'):
		t.Text, t.escaped = t.Text[1:len(t.Text)-1], true
	case r.is(n, '{') || r.is(n, '['):
		t.form = asObject
	}
	return t
}

// addValue adds a text whose key and position say whether a notice can stand in its place.
func (r *requestReader) addValue(section *openSection, t RequestText, at position) {
	t.Earlier = at.inContent && isFreeText(t.key, section.role, at)
	r.addText(section, t, at)
}

func (r *requestReader) addText(section *openSection, t RequestText, at position) {
	if t.Text == "" {
		return
	}
	if section.place < 0 {
		section.place = len(r.sections)
		r.sections = append(r.sections, Section{Role: section.role, Key: section.key, Index: section.index})
	}
	if at.signed {
		t.form = asFixed
	}
	fromOutside := section.role == RoleUser || section.role == RoleTool
	t.Words = at.words
	t.Earlier = t.Earlier && fromOutside && section.inHistory && t.form != asFixed
	r.sections[section.place].Texts = append(r.sections[section.place].Texts, t)
	r.trackNewest(section, t, at)
}
