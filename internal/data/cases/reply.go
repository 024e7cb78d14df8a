package cases

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/core/transcript"
	"github.com/assay/assay/internal/engine/replies"
	"github.com/assay/assay/scorers"
)

// ErrStoredReply is a row's error where it holds a reply that should come from elsewhere.
var ErrStoredReply = errors.New("the case has a stored output, and the suite has a target or outputs; remove one, so that it is clear which is graded")

var (
	errTraffic    = errors.New("assay_traffic must be complete, error, partial or mcp")
	errReading    = errors.New("assay_reading is not as assay wrote it; restore it, or remove it")
	errNullOutput = errors.New("the output is null")
)

// A rowReply is a reply as it is gathered from a row.
type rowReply struct {
	scorers.Reply
	// found is set once the row has shown a reply. An empty cell is none: its sheet is waiting for answers.
	found bool
	// saysCalls is set where the row shows which tools were called, even if that is none.
	saysCalls bool
	// usage is what a provider's shape counted.
	usage transcript.Usage
}

// readReply sets what the model produced, or makes sure that a case for a target has no such thing.
func (d *Decoder) readReply(c *scorers.Case, fields *[fieldCount]value) error {
	needs := &d.mapping.needs
	ending := fields[fieldTraffic].text
	if !slices.Contains([]string{"", traffic.Complete, traffic.Errored, traffic.Partial, traffic.MCP}, ending) {
		return errTraffic
	}
	reply := &d.reply
	err := d.gatherReply(c, fields, reply)
	if d.mapping.isWhole && !needs.NoReply {
		replies.Set(c, reply.Reply) // it is shown even if it cannot be graded
	}
	switch {
	case needs.NoReply && !needs.IgnoreReply && reply.found:
		return ErrStoredReply
	case d.row.failure != nil:
		return d.row.failure
	case needs.NoReply:
		// How a recorded call ended says nothing of the fresh reply that is to come.
		return err
	case err != nil:
		return err
	case !reply.found && fields[fieldOutput].kind == null:
		return errNullOutput
	case !reply.found && fields[fieldOutput].kind == absent:
		return d.noOutput()
	}
	if d.layout.ProvidersWords {
		if err := d.checkEnding(reply); err != nil {
			return err
		}
	}
	if needs.Calls && !reply.saysCalls && !needs.AssumeNoCalls && !needs.FromTarget && ending == "" {
		reply.Reading.CallsUnsaid = true
	}
	replies.Set(c, reply.Reply)
	c.Traffic = ending
	return readRecordedCall(c, fields[fieldCall].text)
}

// gatherReply reads the reply from every place that the row has some of it.
func (d *Decoder) gatherReply(c *scorers.Case, fields *[fieldCount]value, reply *rowReply) error {
	output := fields[fieldOutput]
	*reply = rowReply{found: output.text != "" || output.kind == isString}
	reply.Output = output.text
	d.isHeld = false
	var err error
	if d.listed, err = d.readListed(fields); err != nil {
		return err
	}
	hasOutput := reply.found
	err = d.findReply(c, fields, reply)
	if hasOutput && d.mapping.needs.IgnoreReply {
		err = nil // it is not the reply that will be graded
	}
	reply.addRest(d.listed.Reply)
	reply.found = reply.found || d.listed.found
	reply.saysCalls = reply.saysCalls || d.listed.saysCalls
	if written := fields[fieldReading].text; written != "" {
		var reading scorers.Reading
		if json.Unmarshal([]byte(written), &reading) != nil {
			return errReading
		}
		reply.Reading = reading
	}
	return err
}

// findReply reads any message, completion or transcript that the output is, or belongs to, or that stands in for it.
func (d *Decoder) findReply(c *scorers.Case, fields *[fieldCount]value, reply *rowReply) error {
	needs, output := &d.mapping.needs, fields[fieldOutput]
	if needs.NoReply && reply.found && !needs.IgnoreReply {
		return nil
	}
	if err := d.readShapedOutput(output, reply); err != nil {
		return err
	}
	if reply.found || output.kind != absent && !needs.NoReply {
		return d.readBesideOutput(fields, reply)
	}
	return d.readProvided(c, fields, reply)
}

// take makes a transcript the row's reply.
func (d *Decoder) take(t *transcript.Transcript, answer int, reply *rowReply) error {
	*reply = rowReply{Reply: replies.Of(t, answer), found: true, saysCalls: true, usage: t.Usage}
	if d.mapping.isWhole && answer > 0 {
		d.steps = t.Before(answer)
	}
	return d.checkEnding(reply)
}

// checkEnding is for a finish reason in a provider's own words.
func (d *Decoder) checkEnding(reply *rowReply) error {
	needs := &d.mapping.needs
	if transcript.EndingOf(reply.FinishReason) == transcript.UnknownEnding && !needs.GradeCutOff && !needs.NoReply {
		return transcript.UnknownEndingError(reply.FinishReason)
	}
	return nil
}

// readListed reads the row's own fields for the rest of a reply.
func (d *Decoder) readListed(fields *[fieldCount]value) (listed rowReply, err error) {
	listed.Refusal = fields[fieldRefusal].text
	listed.Reasoning = fields[fieldReasoning].text
	listed.Other = otherTexts(fields[fieldOther])
	listed.FinishReason = finishReason(fields[fieldFinishReason])
	if listed.FinishReason == "" {
		listed.FinishReason = d.nestedFinishReason()
	}
	// A null, or an empty cell, says that nothing was called, as providers and spreadsheets have it.
	if calls := fields[fieldToolCalls]; calls.kind != absent {
		listed.saysCalls = true
		if calls.text == "" {
			calls.text = d.legacyCall()
		}
		err = d.readCalls(calls.text, &listed.Reply)
	}
	// A reply that only calls tools has no text, and one that was filtered may have none.
	wasFiltered := fields[fieldOutput].kind == null && transcript.EndingOf(listed.FinishReason) == transcript.CutOff
	listed.found = len(listed.ToolCalls) > 0 || wasFiltered
	return listed, err
}

// legacyCall returns the call that OpenAI's older API puts beside an empty tool_calls, as a list.
func (d *Decoder) legacyCall() string {
	for key, v := range d.everyValue() {
		if call, isJSON := v.json(); key == "function_call" && isJSON && jsonscan.First(call) == '{' {
			return "[" + call + "]"
		}
	}
	return ""
}

// addRest adds all but the output from a second account of the reply, which may repeat the first.
func (r *rowReply) addRest(more scorers.Reply) {
	if replies.IsPlain(&more) {
		return
	}
	addText(&r.Refusal, more.Refusal)
	addText(&r.Reasoning, more.Reasoning)
	calls, respelt := replies.MergeCalls(r.ToolCalls, more.ToolCalls)
	r.ToolCalls = calls
	if !slices.Equal(r.Other, more.Other) {
		r.Other = append(r.Other, more.Other...)
	}
	r.Other = append(r.Other, respelt...)
	r.Reading.Unknown = append(r.Reading.Unknown, more.Reading.Unknown...)
	if more.FinishReason != "" && transcript.EndingOf(r.FinishReason) == transcript.Finished {
		r.FinishReason = more.FinishReason
	}
}

func addText(to *string, more string) {
	switch {
	case more == "" || more == *to:
	case *to == "":
		*to = more
	default:
		*to += "\n\n" + more
	}
}

func otherTexts(v value) []string {
	if v.text == "" {
		return nil
	}
	if list, isJSON := v.json(); !isJSON || jsonscan.First(list) != '[' {
		return []string{v.text}
	}
	var texts []string
	for _, item := range jsonscan.Items(v.text) {
		texts = append(texts, jsonscan.Text(item))
	}
	return texts
}

func (d *Decoder) readCalls(list string, into *scorers.Reply) error {
	if stripped := text.Strip(list); stripped == "" || stripped == "null" {
		return nil
	}
	calls, other, err := d.wire.Calls(list)
	into.ToolCalls = calls
	into.Other = append(into.Other, other...)
	return err
}
