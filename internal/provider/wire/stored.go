package wire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/transcript"
)

// This file is the way in for stored replies. A transcript's strings point into the JSON that it was read from.

// Transcript reads a list of messages, which may be of several shapes.
func (d *Decoder) Transcript(list string) (*transcript.Transcript, error) {
	if !d.load(list) {
		return nil, d.err
	}
	t := &transcript.Transcript{Messages: d.storedMessages(root)}
	return t, d.err
}

func (d *Decoder) storedMessages(list node) []transcript.Message {
	var messages []transcript.Message
	start := 0 // of the last message's source
	for n := range d.items(list) {
		m := d.storedMessage(n)
		// The calls that follow a message, in OpenAI's Responses, are of the same turn.
		last := len(messages) - 1
		if last >= 0 && m.Role == transcript.Assistant && messages[last].Role == transcript.Assistant && d.isItem(n) {
			messages[last].Parts = append(messages[last].Parts, m.Parts...)
			messages[last].Source = d.source[start:d.tape[n].End]
			continue
		}
		messages = append(messages, m)
		start = int(d.tape[n].Start)
	}
	d.claimed[list] = true
	return messages
}

// Output reads a JSON value that is plainly a message, a completion or a transcript,
// with its other members as other text. It returns nil for any other value.
func (d *Decoder) Output(value string) (*transcript.Transcript, error) {
	if !d.load(value) {
		// An answer may be JSON of any size and depth.
		if strings.Contains(value, `"role"`) {
			return nil, d.err
		}
		return nil, nil
	}
	read := d.readerOf(root)
	if read == nil {
		return nil, nil
	}
	return d.readWhole(root, read)
}

// Completion reads a provider's reply, or one of its choices or messages, with its other
// members as other text. It returns nil for any other value, a transcript among them.
func (d *Decoder) Completion(value string) (*transcript.Transcript, error) {
	if !d.load(value) {
		return nil, d.err
	}
	read := d.completionReaderOf(root)
	if read == nil {
		return nil, nil
	}
	return d.readWhole(root, read)
}

// CompletionRow is Completion for a row, whose other members are the case's own.
func (d *Decoder) CompletionRow(row string) (*transcript.Transcript, error) {
	if !d.load(row) {
		return nil, nil // a row may hold JSON of any size and depth
	}
	// Any row may have a text, a role or a finish reason for reasons of its own.
	if d.first(root, "choices", "candidates", "promptFeedback", "output", "message", "generations", "stop_reason") == none && !d.isGenerated(root) {
		return nil, nil
	}
	d.skip(root, func(key string) bool { return !slices.Contains(replyKeys, key) })
	read := d.completionReaderOf(root)
	if read == nil || d.is(d.get(root, "text"), '"') {
		return nil, nil
	}
	return d.readWhole(root, read)
}

// replyKeys are those of a row that hold its reply, where the row is a completion.
var replyKeys = []string{"choices", "candidates", "output", "message", "generations", "content"}

// readWhole reads a reply, and takes its other members as other text.
func (d *Decoder) readWhole(n node, read reader) (*transcript.Transcript, error) {
	if d.holdsError(n) {
		return nil, errProvider
	}
	if d.isOllamaPiece(n) {
		return nil, errOllamaPiece
	}
	t := &transcript.Transcript{Usage: d.storedUsage(n)}
	if err := read(n, t); err != nil {
		return nil, err
	}
	d.skip(n, isCompletionMetadata)
	d.addUnreadCalls(n, t)
	for _, aside := range d.asides(n) {
		t.Other = append(t.Other, aside.Text)
	}
	return t, d.err
}

func (d *Decoder) storedUsage(n node) transcript.Usage {
	usage := d.first(d.messageBody(n), "usage", "usageMetadata", "usage_metadata", "totalUsage")
	if usage == none && d.get(n, "eval_count") != none {
		return transcript.Usage{Input: d.number(n, "prompt_eval_count", 0), Output: d.number(n, "eval_count", 0)} // Ollama's
	}
	count := func(keys ...string) int {
		for _, key := range keys {
			if tokens := d.number(usage, key, -1); tokens >= 0 {
				return tokens
			}
		}
		return 0
	}
	counted := transcript.Usage{
		Input: count("input_tokens", "prompt_tokens", "inputTokens", "promptTokenCount", "prompt_token_count"),
		Output: count("output_tokens", "completion_tokens", "outputTokens", "candidatesTokenCount", "candidates_token_count") +
			// Other providers count thinking among the output's tokens.
			count("thoughtsTokenCount", "thoughts_token_count"),
	}
	// OpenAI's two APIs and LangChain have it among the details. The other names are Anthropic's, DeepSeek's, the AI SDK's and Gemini's.
	details := d.first(usage, "prompt_tokens_details", "input_tokens_details", "input_token_details")
	counted.Cached = max(d.number(details, "cached_tokens", 0), d.number(details, "cache_read", 0),
		count("cache_read_input_tokens", "prompt_cache_hit_tokens", "cachedInputTokens", "cachedContentTokenCount", "cached_content_token_count", "cached_tokens"))
	if d.get(usage, "input_tokens") != none {
		counted.Apart = count("cache_read_input_tokens") + count("cache_creation_input_tokens")
	}
	return counted
}

// StoredUsage reads an object that counts tokens, in any provider's words. What it lacks is 0.
func (d *Decoder) StoredUsage(object string) transcript.Usage {
	if !d.load(`{"usage":` + object + "}") {
		return transcript.Usage{}
	}
	return d.storedUsage(root)
}

var errNoReply = errors.New("it holds no reply in a format that is known; name the reply's place with fields: {output: PATH}")

// BatchItem reads a line of OpenAI's Batch results, or of Anthropic's Message Batches.
func (d *Decoder) BatchItem(line string) (*transcript.Transcript, error) {
	if !d.load(line) {
		return nil, d.err
	}
	response, result := d.get(root, "response"), d.get(root, "result")
	body, status := d.get(response, "body"), d.raw(d.get(response, "status_code"))
	failure := d.failure(root, body, d.get(result, "error"), result)
	switch outcome := d.word(result, "type"); {
	case d.err != nil:
		return nil, d.err
	case outcome == "succeeded":
		body = d.get(result, "message")
	case outcome != "":
		return nil, fmt.Errorf("the batch item failed: %.80s", strings.TrimSuffix(outcome+", "+failure, ", "))
	case failure != "" || status != "" && status != "200":
		return nil, fmt.Errorf("the batch item failed: %.80s", cmp.Or(failure, "HTTP "+status))
	case body == none:
		body = response
	}
	read := d.completionReaderOf(body)
	switch {
	case read != nil:
	case d.is(d.get(body, "output"), '['):
		read = d.readResponse
	case d.is(d.get(body, "content"), '['):
		read = d.readMessage
	default:
		return nil, fmt.Errorf("cannot read the batch item: %w", errNoReply)
	}
	t, err := d.readWhole(body, read)
	if err != nil {
		return nil, fmt.Errorf("cannot read the batch item: %w", err)
	}
	return t, nil
}

// failure returns the code of the first error that any of the objects holds. Its message could quote the case.
func (d *Decoder) failure(objects ...node) string {
	for _, object := range objects {
		if failure := d.get(object, "error"); failure != none {
			return cmp.Or(d.word(failure, "code"), d.word(failure, "type"), "an error")
		}
	}
	return ""
}

// AsRequest returns a list of messages as [Decoder.Request] can read it. It respells
// those that only a framework writes, which have no role that a provider would take.
func (d *Decoder) AsRequest(list string) string {
	if !d.load(list) {
		return list
	}
	var messages []string
	for n := range d.children(root) {
		role := d.storedRole(n)
		if role == transcript.Stranger || d.isItem(n) || d.roleOf(n, "") != "" || d.word(n, "role") == "user" {
			messages = append(messages, d.raw(n))
			continue
		}
		body := d.messageBody(n)
		content := d.contentOf(body)
		members := []string{`"role":"` + string(role) + `"`}
		for child := range d.children(body) {
			key := d.tape[child].Key
			if child == content {
				members = append(members, `"content":`+d.raw(child))
			} else if key != "role" && key != "from" && key != "type" && !isMessageMetadata(key) {
				members = append(members, jsonscan.Encode(key)+":"+d.raw(child))
			}
		}
		messages = append(messages, "{"+strings.Join(members, ",")+"}")
	}
	return "[" + strings.Join(messages, ",") + "]"
}
