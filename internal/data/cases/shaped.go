package cases

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/transcript"
	"github.com/assay/assay/internal/engine/replies"
	"github.com/assay/assay/scorers"
)

// This file is for rows that have an output, and more of the reply in it or around it.

var errUnanswered = fmt.Errorf("%w; to grade its last text all the same, add read: {last_word: any} to the suite", transcript.ErrUnanswered)

// readShapedOutput reads an output that is a message, a completion or a transcript, or
// that a path picked out of one. It leaves any other as it is.
func (d *Decoder) readShapedOutput(output value, reply *rowReply) error {
	if d.mapping.needs.OutputAsWritten {
		return nil
	}
	if first := jsonscan.First(output.text); output.kind != isJSON || first != '{' && first != '[' {
		return d.readHolder(output, reply)
	}
	t, err := d.outputTranscript(output.text)
	if err != nil {
		return fmt.Errorf("cannot read the output as a message: %w; to grade its JSON, add read: {output: as_written} to the suite", err)
	}
	if t == nil {
		return nil
	}
	answer := t.Answer(d.mapping.needs.AnyLastWord)
	if answer < 0 && d.mapping.isWhole {
		d.steps = t.Before(len(t.Messages))
		reply.Output = ""
	}
	if answer < 0 {
		return errUnanswered
	}
	return d.take(t, answer, reply)
}

func (d *Decoder) outputTranscript(output string) (*transcript.Transcript, error) {
	t, err := d.wire.Output(output)
	if t == nil && jsonscan.First(output) != '[' || err != nil || d.table != nil || d.mapping.fields[fieldOutput].mapped != "" {
		return t, err
	}
	// OpenAI's Responses and Bedrock have an "output" of their own, so the whole row may be the reply.
	if whole, err := d.wire.CompletionRow(d.object()); whole != nil || err != nil {
		return whole, err
	}
	return t, nil
}

// textKeys are where messages and their parts keep their text.
var textKeys = []string{"content", "text", "value", "completion", "output_text"}

// readHolder is for an output that the suite maps to the text of a message, such as
// choices.0.message.content. The calls and the finish reason around that text are the reply's too.
func (d *Decoder) readHolder(output value, reply *rowReply) error {
	for _, p := range d.mapping.fields[fieldOutput].places {
		if len(p.path) == 0 || !slices.Contains(textKeys, p.path[len(p.path)-1]) {
			continue
		}
		for _, t := range d.holders(p) {
			answer := t.Answer(true)
			if answer < 0 || !isAnswer(t, answer, output.text) {
				continue
			}
			err := d.take(t, answer, reply)
			reply.setOutput(output.text)
			d.isHeld = true
			d.see(fieldOutput)
			return err
		}
	}
	return nil
}

// holders returns what each value on the way to a place reads as, from the outermost.
// One that cannot be read, as a completion with several choices cannot, gives way to those inside it.
func (d *Decoder) holders(p place) []*transcript.Transcript {
	var found []*transcript.Transcript
	keep := func(t *transcript.Transcript, err error) {
		if t != nil && err == nil {
			found = append(found, t)
		}
	}
	if d.table == nil {
		keep(d.wire.CompletionRow(d.object()))
	}
	if p.column == wholeRow {
		return found
	}
	column, isJSON := d.values[p.column].json()
	for steps := 0; isJSON && steps < len(p.path) && len(found) == 0; steps++ {
		holder, _, _ := p.path[:steps].Select(column) // reading the output has reported any error
		switch jsonscan.First(holder) {
		case '{':
			keep(d.wire.Completion(holder))
		case '[':
			keep(d.wire.Output(holder))
		}
	}
	return found
}

// isAnswer reports whether an output is the text of a message, or of one of its blocks.
func isAnswer(t *transcript.Transcript, answer int, output string) bool {
	m := t.Messages[answer]
	return isSameAnswer(m.Text(), output) || slices.ContainsFunc(m.Parts, func(p transcript.Part) bool { return p.Kind == transcript.Text && p.Text == output })
}

// isSameAnswer passes over white space and thinking, which tools drop or add as they copy a reply out of its message.
func isSameAnswer(a, b string) bool {
	bare := func(s string) string {
		if start, closed := transcript.AnswerStart(s); closed {
			s = s[start:]
		}
		return withoutSpace(s)
	}
	return a == b || bare(a) == bare(b)
}

// setOutput makes the row's own text the output. The message's becomes other text, unless the output holds all of it.
func (r *rowReply) setOutput(output string) {
	if r.Output == output {
		return
	}
	blocks := r.Reading.Blocks
	hasBlocks := slices.ContainsFunc(blocks, func(b scorers.Span) bool { return b.Part == "" })
	if hasBlocks || !strings.Contains(output, text.Strip(r.Output)) {
		for i := range blocks {
			if blocks[i].Part == "" {
				blocks[i].Part = transcript.OtherPart(len(r.Other))
			}
		}
		r.Other = append(r.Other, r.Output)
	}
	r.Output = output
}

// readBesideOutput reads the messages of a row that has an output. They are its
// transcript if they end in that reply, and otherwise its input.
func (d *Decoder) readBesideOutput(fields *[fieldCount]value, reply *rowReply) error {
	needs := &d.mapping.needs
	t, err := d.messages(fields[fieldMessages])
	if errors.Is(err, errNotMessages) {
		// They may be anything, such as an agent's own log, and so may hold calls.
		if needs.Calls {
			reply.Reading.Unknown = append(reply.Reading.Unknown, scorers.UnknownPart{Type: "messages", InInput: true})
		}
		return nil
	}
	if t == nil || err != nil {
		return err
	}
	if answer := t.Answer(needs.AnyLastWord); answer >= 0 && d.isReply(&t.Messages[answer], reply) {
		d.offerInput(fields, t.Before(answer))
		own := reply.Reply
		err := d.take(t, answer, reply)
		reply.setOutput(own.Output)
		reply.addRest(own)
		return err
	}
	d.offerInput(fields, fields[fieldMessages].text)
	if needs.Calls {
		earlier := replies.Of(t, len(t.Messages))
		reply.Reading.InputCalls = earlier.ToolCalls
		for _, part := range earlier.Reading.Unknown {
			part.InInput = true
			reply.Reading.Unknown = append(reply.Reading.Unknown, part)
		}
		reply.saysCalls = reply.saysCalls || len(earlier.ToolCalls) > 0
	}
	return nil
}

// isReply reports whether a message is the row's reply. Where the row gives the reply's calls, the
// message must have no others: it would then be the expected turn, and would satisfy the expectation itself.
func (d *Decoder) isReply(m *transcript.Message, reply *rowReply) bool {
	if !isSameAnswer(m.Text(), reply.Output) {
		return false
	}
	if !reply.saysCalls && !d.listed.saysCalls {
		return true
	}
	made := map[scorers.ToolCall]bool{}
	for _, call := range slices.Concat(reply.ToolCalls, d.listed.ToolCalls) {
		made[scorers.ToolCall{Name: call.Name, Arguments: withoutSpace(call.Arguments)}] = true
	}
	return !slices.ContainsFunc(m.Parts, func(p transcript.Part) bool {
		return p.Kind == transcript.Call && !made[scorers.ToolCall{Name: p.Name, Arguments: withoutSpace(p.Text)}]
	})
}

func withoutSpace(s string) string { return strings.Join(strings.FieldsFunc(s, text.IsSpace), "") }

var errNotMessages = errors.New(`cannot read the messages; write them as JSON, as in [{"role": "user", "content": "…"}]`)

// messages returns nil for a value that is empty, or that does not look like messages at all, as a count does not.
func (d *Decoder) messages(v value) (*transcript.Transcript, error) {
	if first := jsonscan.First(v.text); first != '[' && first != '{' {
		return nil, nil
	}
	if list, isJSON := v.json(); !isJSON || !isConversation(list) {
		return nil, errNotMessages
	}
	t, err := d.wire.Transcript(v.text)
	if err != nil {
		return nil, fmt.Errorf("cannot read the messages: %w", err)
	}
	return t, nil
}
