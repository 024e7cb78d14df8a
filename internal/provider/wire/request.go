package wire

import (
	"encoding/base64"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/scorers"
)

// A Request is all the text in a request to a model. Its strings may point into the document.
type Request struct {
	// Model is as [RequestModel] gives it.
	Model    string
	Sections []Section
}

// Messages returns the sections that are messages, as checks read them.
func (r Request) Messages() (messages []scorers.Message) {
	for i := range r.Sections {
		if IsMessageRole(r.Sections[i].Role) {
			messages = append(messages, r.Sections[i].Message())
		}
	}
	return messages
}

// IsMessageRole reports whether a section with the role is a message.
func IsMessageRole(role string) bool { return role != RoleToolDefinition && role != RoleField }

// The roles of a request's sections. The last two are no message's.
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
	// RoleToolDefinition is for the tools that the model is offered.
	RoleToolDefinition = "tool_definition"
	// RoleField is for every other member of a request, known or not.
	RoleField = "field"
)

// A Section is one message, one tool's result, or one other member of a request.
type Section struct {
	Role string
	// Key is the request's member that holds the section. Index is its place in that list, or -1.
	Key   string
	Index int
	Texts []RequestText
}

// Decode undoes the escapes that [Decoder.Outline] left in the section's texts.
func (s *Section) Decode() {
	for i := range s.Texts {
		if t := &s.Texts[i]; t.escaped {
			t.Text, t.escaped = jsonscan.Unescape(t.Text), false
		}
	}
}

// Message returns the section as checks read it.
func (s *Section) Message() scorers.Message {
	if len(s.Texts) == 1 && s.Texts[0].Words {
		return scorers.Message{Role: s.Role, Content: s.Texts[0].Text}
	}
	var words []string
	parts := make([]string, len(s.Texts))
	for i, t := range s.Texts {
		parts[i] = t.Text
		if t.Words {
			words = append(words, t.Text)
		}
	}
	return scorers.Message{Role: s.Role, Content: strings.Join(words, ""), Parts: parts}
}

// A RequestText is one string or long number of a request, and where its JSON value lies.
type RequestText struct {
	Text       string
	Start, End int
	// Words is set on a block of what a message says, rather than its name, a title or an address.
	Words bool
	// Earlier is set on a user's text or a tool's result that comes before the newest.
	// A notice can stand in its place, and the provider still accepts the history.
	Earlier bool

	form form
	// escaped is set while Text is a JSON string's content as it is written.
	escaped bool
	// key is that of the member which holds it, where it is a string or a tool's own object.
	key string
	// dataURL is what stands before the base64 of an attachment.
	dataURL string
}

// Reading returns a code for all that decides, beside its bytes, how checks come to read the text.
func (t *RequestText) Reading() (code byte) {
	if t.Words {
		code |= 1
	}
	if t.escaped {
		code |= 2
	}
	return code
}

// A form is how a text is written in the JSON.
type form uint8

const (
	// asString is a string's, and a number's, which becomes a string once it is edited.
	asString form = iota
	asObject
	asBase64
	// asFixed cannot be given other text: it is signed, or is a key.
	asFixed
)

// Edited returns the JSON that puts other text in its place, or false if nothing can.
func (t *RequestText) Edited(other string) (json string, ok bool) {
	switch t.form {
	case asFixed:
		return "", false
	case asObject:
		return other, jsonscan.Valid(other)
	case asBase64:
		other = t.dataURL + base64.StdEncoding.EncodeToString([]byte(other))
	}
	return text.View(jsonscan.AppendString(nil, other)), true
}

// Notice returns a sentence as text that [RequestText.Edited] can put in an Earlier text's place.
func (t *RequestText) Notice(sentence string) string {
	if t.form == asObject {
		return `{"output":` + string(jsonscan.AppendString(nil, sentence)) + "}"
	}
	return sentence
}

// RequestMessages returns a request's input as JSON: text, or a list of messages
// that starts with any instructions. It is empty if there is none.
func RequestMessages(body string) (input string) {
	system := ""
	if jsonscan.First(body) != '{' {
		return ""
	}
	for key, raw := range jsonscan.Items(body) {
		switch {
		case raw == "null":
		case key == "system" || key == "instructions":
			system = `{"role":"system","content":` + raw + "},"
		case key == "systemInstruction" || key == "system_instruction":
			system = `{"role":"system","content":[` + raw + "]},"
		case key == "messages" || key == "input" || key == "contents":
			input = raw
		}
	}
	switch {
	case system == "" || input == "":
		return input
	case input[0] != '[':
		return "[" + system + `{"role":"user","content":` + input + "}]"
	case jsonscan.First(input[1:]) == ']':
		return input
	}
	return "[" + system + input[1:]
}
