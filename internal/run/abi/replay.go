package abi

import (
	"cmp"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/run/transaction"
)

// A replay is what the gateway does with a case, as a streamed call to OpenAI's chat API.
type replay struct {
	// Sent is the request's messages as they go upstream, if the gateway changed them.
	Sent []sentMessage `json:"sent,omitempty"`
	// Events are the model's, in order. Those after a refusal are never read.
	Events []replayedEvent `json:"events"`
	// Steps has one for each event that the gateway read, and one more if it read the stream's end.
	Steps   []replayStep        `json:"steps"`
	Outcome transaction.Outcome `json:"outcome"`
	// Stage, Check and Reason say where and why the call was stopped, if it was.
	Stage  string `json:"stage,omitempty"`
	Check  string `json:"check,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Instead is an ordinary reply that the client gets in place of an error.
	Instead string `json:"instead,omitempty"`
	// Holders are the checks that cannot decide before the reply ends.
	Holders []string `json:"holders,omitempty"`
}

type sentMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A replayedEvent is a piece of one of the reply's texts.
type replayedEvent struct {
	// Part is output, reasoning, refusal, tool_calls or other_text. Call numbers the tool calls from 0.
	Part string `json:"part"`
	Call int    `json:"call,omitempty"`
	Text string `json:"text"`
}

type replayStep struct {
	// Released counts the events that the gateway has let go of so far.
	Released int `json:"released"`
	// Got is what the client receives at this step.
	Got []replayedEvent `json:"got,omitempty"`
}

// replay takes a row through the gateway's own transaction.
func (s *suite) replay(in *Instance, row string) (int32, error) {
	source := s.source
	source.Gateway = true
	program, err := source.compile()
	if err != nil {
		return 0, err
	}
	policy := transaction.NewPolicy(program)
	var callFields []string
	for _, check := range policy.Checks {
		callFields = append(callFields, check.CallFields...)
	}
	c, err := s.newInputDecoder(callFields...).DecodeObject(row)
	if err != nil {
		return 0, err
	}
	host := &stream{}
	if s.book != nil {
		host.answers = s.book.resolve(runner.Attempt{}, s.program.Questions(*c))
	}
	in.write(replayCall(policy, host, c))
	return 0, nil
}

func replayCall(policy *transaction.Policy, host transaction.Host, c *engine.Case) *replay {
	var call transaction.Transaction
	var decision transaction.Decision
	events := chatEvents(c)
	r := &replay{Events: []replayedEvent{}, Steps: []replayStep{}}
	for _, event := range events {
		r.Events = append(r.Events, event.shown)
	}

	call.Begin(policy, policy.Route("POST", chatPath), host, &decision)
	refusal := r.send(&call, policy, c)
	if refusal == nil {
		refusal = r.relay(call.OpenStream(200, "text/event-stream"), events)
	} else if reply := call.StandIn(refusal, transaction.StandIn{}, false); reply != nil {
		r.Instead = answerIn(reply.Body)
	}
	call.Close(refusal)

	for _, check := range decision.Policy.Checks {
		if transaction.Holds(&check) && (!check.Tools || len(c.ToolCalls) > 0) {
			r.Holders = append(r.Holders, check.Name)
		}
	}
	r.Outcome, r.Stage = decision.Outcome, decision.Stage
	if refusal != nil {
		r.Check, r.Reason = refusal.Check, cmp.Or(refusal.Reason, refusal.Message)
	}
	return r
}

// send takes the case's input through the request's checks.
func (r *replay) send(call *transaction.Transaction, policy *transaction.Policy, c *engine.Case) *transaction.Refusal {
	body := chatRequest(c)
	if policy.Varies() {
		if refusal := call.Choose(callerOf(c, body)); refusal != nil {
			return refusal
		}
	}
	edited, refusal := call.Request([]byte(body))
	if refusal != nil {
		return refusal
	}
	r.Sent = messagesIn(edited)
	return call.RequestSent()
}

// relay feeds the events one at a time, and notes what the client gets after each.
func (r *replay) relay(stream *transaction.Stream, events []chatEvent) (refusal *transaction.Refusal) {
	var client wire.Decoder
	client.Reset(wire.Chat)
	released, unreleasedBytes := 0, 0
	for fed := 0; fed <= len(events) && refusal == nil; fed++ {
		var passed []byte
		if fed < len(events) {
			unreleasedBytes += len(events[fed].bytes)
			passed, refusal = stream.Feed([]byte(events[fed].bytes))
		} else {
			passed, refusal = stream.End(nil)
		}
		// Events are released whole and in order, so the bytes that are held say which have gone.
		for released < len(events) && unreleasedBytes > stream.HeldBytes() {
			unreleasedBytes -= len(events[released].bytes)
			released++
		}
		r.Steps = append(r.Steps, replayStep{Released: released, Got: textsIn(&client, passed)})
	}
	if refusal != nil {
		r.Instead = answerIn(stream.Ending(refusal, transaction.StandIn{}))
	}
	return refusal
}

// textsIn reads events as the client does.
func textsIn(client *wire.Decoder, events []byte) (texts []replayedEvent) {
	for line := range strings.Lines(string(events)) {
		data, isData := strings.CutPrefix(line, "data: ")
		if !isData {
			continue
		}
		event, err := client.Reply(data)
		if err != nil || event.Failed {
			continue // the stream's last word, or the gateway's error
		}
		for _, field := range event.Fields {
			text := replayedEvent{Part: field.Kind.Part(), Text: strings.Clone(field.Text)}
			switch field.Kind {
			case wire.ToolName:
				text.Call, text.Text = field.Slot, text.Text+afterToolName
			case wire.ToolArguments:
				text.Call = field.Slot
			}
			texts = append(texts, text)
		}
	}
	return texts
}

func answerIn(events []byte) (answer string) {
	var client wire.Decoder
	client.Reset(wire.Chat)
	for _, text := range textsIn(&client, events) {
		if text.Part == wire.Output.Part() {
			answer += text.Text
		}
	}
	return strings.TrimSpace(answer)
}

// messagesIn returns nothing for a request that was not edited.
func messagesIn(edited []byte) (messages []sentMessage) {
	if edited == nil {
		return nil
	}
	var upstream wire.Decoder
	upstream.Reset(wire.Chat)
	request, _ := upstream.Request(string(edited)) // the gateway has read it
	for _, m := range request.Messages() {
		messages = append(messages, sentMessage{m.Role, cmp.Or(strings.Join(m.Parts, "\n"), m.Content)})
	}
	return messages
}
