// Package transcript holds what a model said, in a form that owes nothing to any
// provider: typed messages, and how a reply ended.
//
// Package wire reads providers' and frameworks' shapes into these types, and package
// replies flattens them into the reply that checks read.
package transcript

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A Transcript is a conversation, or the one message of a completion.
type Transcript struct {
	Messages []Message
	// Other holds the texts that lay beside the messages.
	Other []string
	Usage Usage
}

// Usage counts tokens.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
	// Cached are those of the input that the provider read from its cache.
	Cached int `json:"cached,omitempty"`
	// Apart are tokens in that Input leaves out: Anthropic's does not count what its cache read or wrote.
	Apart int `json:"apart,omitempty"`
}

// A Role says who wrote a message.
type Role string

// The roles.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
	// Stranger is any other. It may be the assistant under another name.
	Stranger Role = ""
)

// A Message is one turn.
type Message struct {
	Role Role
	// Parts are read only where the assistant wrote the message, or may have.
	Parts []Part
	// FinishReason is in the provider's own words.
	FinishReason string
	// Source is the message as it was written: one JSON value, or several with commas between.
	Source string
}

// A Kind says what a part is.
type Kind uint8

// The kinds of part.
const (
	// Unknown is a part that was not understood. It may be text, or a call.
	Unknown Kind = iota
	// UnknownCall was not understood either, and may be a call but not text.
	UnknownCall
	Text
	Refusal
	Reasoning
	Call
	// Result is what a tool returned.
	Result
	// Aside is a citation, an attachment, or any other string that came with the message.
	Aside
)

// A Part is one block of a message.
type Part struct {
	Kind Kind
	// Name is a call's tool, or an unknown part's type.
	Name string
	// Text is a call's arguments, an unknown part's JSON, or else what the part says.
	Text string
}

// Text returns the message's blocks of text, joined.
func (m *Message) Text() string {
	var blocks []string
	for _, part := range m.Parts {
		if part.Kind == Text {
			blocks = append(blocks, part.Text)
		}
	}
	return strings.Join(blocks, "")
}

// ErrUnanswered is the error for a transcript that has no reply at its end.
var ErrUnanswered = errors.New("the messages do not end with the assistant's reply")

// Answer returns the index of the message that holds the answer, or -1. That is
// the last one, if the assistant wrote it. Where anyone may have the last word, it
// is the assistant's last message with text, or failing that its last.
func (t *Transcript) Answer(anyLastWord bool) int {
	last := len(t.Messages) - 1
	if !anyLastWord {
		if last < 0 || t.Messages[last].Role != Assistant {
			return -1
		}
		return last
	}
	silent := -1
	for i, m := range slices.Backward(t.Messages) {
		if m.Role != Assistant {
			continue
		}
		if m.Text() != "" {
			return i
		}
		silent = max(silent, i)
	}
	return silent
}

// Before returns the messages that come before the given one, as a JSON list.
func (t *Transcript) Before(message int) string {
	var sources []string
	for _, m := range t.Messages[:message] {
		sources = append(sources, m.Source)
	}
	return "[" + strings.Join(sources, ",") + "]"
}

// Prompts returns the messages that neither the assistant nor a tool wrote, as a JSON list.
func (t *Transcript) Prompts() string {
	var sources []string
	for _, m := range t.Messages {
		if m.Role != Assistant && m.Role != Tool {
			sources = append(sources, m.Source)
		}
	}
	return "[" + strings.Join(sources, ",") + "]"
}

// The names that a span has for the texts of a reply. The output's is empty.
const (
	RefusalPart   = "refusal"
	ReasoningPart = "reasoning"
)

// OtherPart returns the name of one of a reply's Other texts.
func OtherPart(i int) string { return "other_text." + strconv.Itoa(i) }
