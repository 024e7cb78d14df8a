// Package wire finds the text in model providers' requests, replies and stream
// events, and reads the transcripts that providers and frameworks store. It is the
// one place that knows their formats.
//
// It fails safe: after the fields that it knows, it reports every other string
// too, apart from ids, signatures, binary data and the protocol's own words.
package wire

import "github.com/assay/assay/internal/core/transcript"

// An API is a provider's format.
type API uint8

// The formats.
const (
	Chat      API = iota // OpenAI Chat Completions, and the vendors that copy it
	Responses            // OpenAI Responses
	Anthropic            // Anthropic Messages
	Gemini
	Converse      // Bedrock's own
	BedrockClaude // Anthropic Messages through Bedrock's InvokeModel, with Bedrock's errors
	Completions   // OpenAI's legacy Completions
	Conversations // OpenAI's stored conversations
	Ollama        // its own chat and generate
	Custom        // an endpoint whose text is at the paths given to [Decoder.SetPaths]
)

func (a API) String() string {
	switch a {
	case Chat:
		return "chat"
	case Responses:
		return "responses"
	case Anthropic:
		return "anthropic"
	case Gemini:
		return "gemini"
	case Converse:
		return "converse"
	case BedrockClaude:
		return "bedrock_claude"
	case Completions:
		return "completions"
	case Conversations:
		return "conversations"
	case Ollama:
		return "ollama"
	}
	return "custom"
}

// IsBedrock reports whether the API has AWS's errors and event stream.
func (a API) IsBedrock() bool { return a == Converse || a == BedrockClaude }

// A Kind is what a text is for.
type Kind uint8

// The kinds of text.
const (
	Output Kind = iota
	Refusal
	ToolName
	ToolArguments // of a call, whether the client or the provider runs it
	Reasoning
	Other    // citations, the results of the provider's own tools, errors, and whatever is not recognised
	Logprobs // the tokens, spelt out again
)

// Part returns the name that a check's scope has for the kind.
func (k Kind) Part() string {
	switch k {
	case Output:
		return "output"
	case Refusal:
		return "refusal"
	case ToolName, ToolArguments:
		return "tool_calls"
	case Reasoning:
		return "reasoning"
	}
	return "other_text"
}

// A Channel names a text that may arrive in many pieces.
type Channel struct {
	Choice int
	Kind   Kind
	Slot   int    // which tool call or message
	Name   string // which of several texts of one kind; for a message, its role
}

// A Mode says how a field relates to its channel.
type Mode uint8

// The modes.
const (
	Append Mode = iota // the next piece
	Repeat             // all of one part, which may have come in pieces before
	Alone              // a text of its own
)

// A Field is a piece of text, and where its JSON value lies in the document.
type Field struct {
	Channel
	Mode Mode
	// Part numbers the block of the channel that the text belongs to.
	Part       int
	Text       string
	Start, End int
	// Raw is set where Text is the value as written rather than a string's content.
	Raw bool
	// Fixed is set where the text must not be edited: it is signed, or will be run.
	Fixed bool
	// Blank, for logprobs, is the JSON that stands for none.
	Blank string
	// SpellsReply is set on token numbers that stand for all of the reply, and not for their own event's text.
	SpellsReply bool
}

// An Event is what one document says.
type Event struct {
	Fields   []Field
	Finished []Finish
	// Last is set on the event that ends a stream, which an error does.
	Last bool
	// Failed is set on the provider's own error.
	Failed bool
	// Known is set if the document has the shape of its API.
	Known bool
	Usage Usage
}

// A Finish is why a choice ended, in the provider's words.
type Finish struct {
	Choice int
	Reason string
}

// Usage counts tokens.
type Usage = transcript.Usage
