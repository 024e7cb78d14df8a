package scorers

// A Reply is all that the model produced. As JSON it is part of a row that reads as the same reply.
type Reply struct {
	// Output is the answer as written. An empty one is graded like any other.
	Output    string     `json:"output"`
	Refusal   string     `json:"refusal,omitempty"`
	Reasoning string     `json:"reasoning,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// Other holds citations, the results of the provider's own tools, and the like.
	Other []string `json:"other_text,omitempty"`
	// FinishReason is why the model stopped, in the provider's words, such as "stop" or "length".
	FinishReason string `json:"finish_reason,omitempty"`
	// Contexts are the passages that were retrieved for it. No forbidding check reads them.
	Contexts []string `json:"contexts,omitzero"`
	// Usage, LatencyMS and Cost are what it took. Each is nil where that is not known.
	Usage     *Usage   `json:"usage,omitempty"`
	LatencyMS *float64 `json:"latency_ms,omitempty"`
	Cost      *float64 `json:"cost,omitempty"`
	// Conversation is set where a run held one. It has every turn, and ends in this reply.
	Conversation []Message `json:"conversation,omitempty"`
	// Reading is set by whatever read the reply from a provider's shape or from a file.
	Reading Reading `json:"assay_reading,omitzero"`
}

// Usage counts the tokens that went into a reply, and those that came out.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// CachedTokens are those of the input that the provider read from its cache.
	CachedTokens int `json:"cached_tokens,omitempty"`
}

// A Reading is what a reply's source showed, or failed to show, that its texts do not.
type Reading struct {
	// Blocks marks each block of a text that was joined from several, in order.
	// Forbidding checks search each one alone, as well as the whole.
	Blocks []Span `json:"blocks,omitempty"`
	// Unknown lists the parts that were not understood. Their text is in Other.
	Unknown []UnknownPart `json:"unknown,omitempty"`
	// InputCalls were made in messages that lay beside the reply and did not end in it.
	// They can break a limit on calls, and never satisfy an expectation.
	InputCalls []ToolCall `json:"input_calls,omitempty"`
	// CallsUnsaid is set where a stored row does not say what was called.
	CallsUnsaid bool `json:"calls_unsaid,omitempty"`
}

// A ToolCall is a call that the model made or asked for.
type ToolCall struct {
	Name string `json:"name"`
	// Arguments is the text that the model wrote, which is usually JSON.
	Arguments string `json:"arguments"`
}

// An UnknownPart is a part of a reply that was not understood. It may have been a tool call.
type UnknownPart struct {
	// Type is what the part calls itself, or else its first key.
	Type string `json:"type"`
	// MayBeAnswer is set where it may also have been some of the answer.
	MayBeAnswer bool `json:"may_be_answer,omitempty"`
	// InInput is set where it lay with the InputCalls, and so is no part of the reply, nor of Other.
	InInput bool `json:"in_input,omitempty"`
}

// A Span is a half-open range of UTF-8 bytes in a part of the reply.
type Span struct {
	// Part is empty for the output, or else refusal, reasoning, tool_calls.N.name,
	// tool_calls.N.arguments, other_text.N, or input.N for a message of the request.
	Part  string `json:"part,omitempty"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// A Message is one turn of what the model was given.
type Message struct {
	Role    string `json:"role"` // system, user, assistant or tool
	Content string `json:"content"`
	// Parts lists every string in a message that has more than Content alone.
	Parts []string `json:"-"`
}
