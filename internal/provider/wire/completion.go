package wire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/transcript"
)

// This file has the reader of each shape that a stored reply can have.

// isCompletionMetadata reports whether a key, beside a stored reply, describes the call.
func isCompletionMetadata(key string) bool {
	switch key {
	case "created", "index", "time", "avgLogprobs", "avg_logprobs", "model_version", "create_time", "safety_ratings", "sdk_http_response",
		"metrics", "$metadata", "ResponseMetadata", "totalUsage", "request", "llm_output", "completed_at",
		"total_duration", "load_duration", "eval_count", "eval_duration", "prompt_eval_count", "prompt_eval_duration":
		return true
	}
	return isMessageMetadata(key)
}

func (d *Decoder) readMessages(n node, t *transcript.Transcript) error {
	t.Messages = d.storedMessages(n)
	return nil
}

func (d *Decoder) readMessage(n node, t *transcript.Transcript) error {
	t.Messages = append(t.Messages, d.assistantMessage(n))
	return nil
}

func (d *Decoder) readContent(n node, t *transcript.Transcript) error {
	parts := d.collect(func() { d.addContent(n, Field{Mode: Repeat}) })
	t.Messages = append(t.Messages, transcript.Message{Role: transcript.Assistant, Parts: append(parts, d.asides(n)...)})
	return nil
}

// readHolder reads an object that has a list of messages among its members.
func (d *Decoder) readHolder(n node, t *transcript.Transcript) error {
	t.Messages = d.storedMessages(d.messagesIn(n))
	endWith(t, d.finishReason(n))
	if d.first(n, "messages", "conversations") == none {
		// The rest of the Vercel AI SDK's result says again what its messages do.
		d.skip(n, isStepCopy)
		d.skip(d.get(n, "response"), func(key string) bool { return key == "headers" || key == "body" || isMessageMetadata(key) })
		return nil
	}
	d.addUnreadCalls(n, t)
	// An agent's state may hold anything, so its keys and numbers are text too.
	d.skip(n, isMessageMetadata)
	for member := range d.children(n) {
		if !d.claimed[member] && !d.is(member, 'n') {
			t.Other = append(t.Other, jsonscan.Text(d.raw(member)))
			d.claimed[member] = true
		}
	}
	return nil
}

// addUnreadCalls gives the last message any members beside it that may be calls.
func (d *Decoder) addUnreadCalls(n node, t *transcript.Transcript) {
	if len(t.Messages) == 0 {
		return
	}
	last := &t.Messages[len(t.Messages)-1]
	last.Parts = append(last.Parts, d.unreadCalls(n)...)
}

func isStepCopy(key string) bool {
	return slices.Contains([]string{"steps", "toolCalls", "toolResults", "staticToolCalls", "staticToolResults", "dynamicToolCalls", "dynamicToolResults"}, key)
}

func (d *Decoder) readSteps(n node, t *transcript.Transcript) error {
	for step := range d.children(d.get(n, "steps")) {
		d.skip(step, func(key string) bool { return key == "request" || key == "response" || key == "toolResults" })
		t.Messages = append(t.Messages, d.assistantMessage(step))
	}
	d.skip(n, func(key string) bool { return isStepCopy(key) || key == "response" })
	return nil
}

// endWith gives the last of the assistant's messages the reason that lay beside them.
func endWith(t *transcript.Transcript, reason string) {
	for i, m := range slices.Backward(t.Messages) {
		if m.Role == transcript.Assistant {
			t.Messages[i].FinishReason = cmp.Or(reason, m.FinishReason)
			return
		}
	}
}

// only returns the one item of a list of choices.
func (d *Decoder) only(list node) (node, error) {
	choices := slices.Collect(d.children(list))
	switch len(choices) {
	case 0:
		return none, errNoReply
	case 1:
		return choices[0], nil
	}
	return none, fmt.Errorf("it has %d choices; name one with fields: {output: PATH}", len(choices))
}

func (d *Decoder) readChoices(n node, t *transcript.Transcript) error {
	choice, err := d.only(d.get(n, "choices"))
	if err != nil {
		return err
	}
	if !d.isChoice(choice) {
		return errNoReply
	}
	err = d.readChoice(choice, t)
	// Inspect has the text again beside the choices.
	if copied := d.get(n, "completion"); copied != none && jsonscan.Text(d.raw(copied)) == t.Messages[0].Text() {
		d.claimed[copied] = true
	}
	return err
}

func (d *Decoder) readChoice(n node, t *transcript.Transcript) error {
	logprobs := d.collect(func() { d.logprobs(d.get(n, "logprobs"), Field{}, "null") })
	d.skip(n, isCompletionMetadata)
	message := d.get(n, "message")
	if !d.is(message, '{') {
		message = n // the choice has the text itself
	}
	m := d.assistantMessage(message)
	m.Parts = append(m.Parts, logprobs...)
	m.FinishReason = cmp.Or(d.finishReason(n), d.finishReason(d.get(n, "generation_info")), m.FinishReason)
	t.Messages = append(t.Messages, m)
	if d.holdsError(n) {
		return errProvider
	}
	return nil
}

var errProvider = errors.New("it holds the provider's error")

func (d *Decoder) readGenerations(n node, t *transcript.Transcript) error {
	prompt, err := d.only(d.get(n, "generations"))
	if err != nil {
		return err
	}
	generation, err := d.only(prompt)
	if err != nil {
		return err
	}
	d.skip(generation, func(key string) bool { return key == "id" })
	return d.readChoice(d.messageBody(generation), t)
}

func (d *Decoder) readCandidates(n node, t *transcript.Transcript) error {
	if reason := d.blockReason(n); reason != "" {
		t.Messages = append(t.Messages, transcript.Message{Role: transcript.Assistant, FinishReason: reason})
		return nil
	}
	candidate, err := d.only(d.get(n, "candidates"))
	if err != nil {
		return err
	}
	// Google's SDK keeps here the calls that it ran for the model.
	if history := d.first(n, "automatic_function_calling_history", "automaticFunctionCallingHistory"); d.hasItems(history) {
		t.Messages = d.storedMessages(history)
	}
	return d.readCandidate(candidate, t)
}

func (d *Decoder) readCandidate(n node, t *transcript.Transcript) error {
	m := transcript.Message{Role: transcript.Assistant}
	if content := d.get(n, "content"); d.is(content, '{') {
		m = d.assistantMessage(content)
	} else if content != none {
		return errNoReply
	}
	d.searched = slices.ContainsFunc(m.Parts, func(p transcript.Part) bool { return p.Kind == transcript.Call && isGoogleSearch(p.Name) })
	m.Parts = append(m.Parts, d.collect(func() {
		d.geminiSearch(n, 0)
		d.logprobs(d.first(n, "logprobsResult", "logprobs_result"), Field{}, "{}")
	})...)
	m.FinishReason = geminiReason(d.finishReason(n))
	t.Messages = append(t.Messages, m)
	d.skip(n, isCompletionMetadata)
	return nil
}

func (d *Decoder) readConverse(n node, t *transcript.Transcript) error {
	output := d.get(n, "output")
	t.Messages = append(t.Messages, d.assistantMessage(d.get(output, "message")))
	// A row whose output is a choice, or a reply of Ollama's or Cohere's, has this shape too, with the reason beside the message.
	endWith(t, cmp.Or(d.finishReason(output), d.finishReason(n)))
	return nil
}

// readResponse reads all the items of OpenAI's Responses as one message, as its clients do.
func (d *Decoder) readResponse(n node, t *transcript.Transcript) error {
	status := d.word(n, "status")
	if transcript.EndingOf(status) == transcript.Broken {
		return errors.New("the response's status is " + status)
	}
	reason := cmp.Or(d.finishReason(n), status)
	output := d.get(n, "output")
	if !d.is(output, '[') {
		return errNoReply
	}
	parts := d.collect(func() { d.response(n) })
	t.Messages = append(t.Messages, transcript.Message{Role: transcript.Assistant, Parts: append(parts, d.asides(output)...), FinishReason: reason})
	return nil
}
