package transaction

import (
	"cmp"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// A Passage is what one message between an agent and an MCP server says.
//
// No model stands at either end, so it is not a request or a reply, and meets the
// checks of both stages: a forbidding check reads all of it, whatever its stage.
type Passage struct {
	Label
	ToolCalls []scorers.ToolCall
	Texts     []PassageText
	// Role is the one under which a model would be given its words, or empty.
	Role string
	// Unread is why the message could not be read, if it could not.
	Unread error
	// Trial is set on a part of a message, tried alone to see whether it must be left out. No judge is asked about it.
	Trial bool
	// Source is the message, which the texts may point into.
	Source string
}

// Client is a [Label]'s From on what the agent sends.
const Client = "client"

// A Label says which message a decision is on.
type Label struct {
	// From is client or server.
	From   string `json:"from,omitempty"`
	Method string `json:"method,omitempty"`
	Tool   string `json:"tool,omitempty"`
}

// A PassageText is one string of a passage.
type PassageText struct {
	Text string
	// Words is set on a block of what the message is for, such as a tool's result. The blocks are read joined as well as alone.
	Words bool
	// Structured is set on a tool's result as JSON, which some agents give their model in place of the words.
	Structured bool
	// Edited returns the JSON that puts other text in its place, or false. It is nil where nothing can.
	Edited func(other string) (json string, ok bool)
	// Start and End are where that JSON goes in the message.
	Start, End int
}

// Passage checks a message of MCP, in place of a request and its reply. It
// returns the message to send in its place, or nil to send it as it came.
func (t *Transaction) Passage(p *Passage) (edited []byte, refusal *Refusal) {
	d := t.decision
	d.beginChecks()
	d.Label = t.policy.fitToLog(p.Label)
	t.scoredBytes = t.reply.Bytes // there is no reply for Close to score
	if p.Unread != nil {
		return nil, t.unreadablePassage(p.Unread)
	}
	t.memory.request = p.cost(costOfTextByte)
	if refusal := t.reserve(0); refusal != nil {
		return nil, refusal
	}
	d.requestBytes = len(p.Source) + p.cost(costOfKeptByte)
	redacts, refusal := t.scorePassage(p)
	if refusal == nil && redacts != nil {
		edited, refusal = t.redactPassage(p, redacts)
	}
	if refusal != nil || p.Trial {
		return edited, refusal
	}
	// What is kept from the agent is kept from a judge's provider too.
	d.shownMessages = p.messages()
	judged := t.policy.request.judged
	refusal = t.judge(judged, &engine.Case{Messages: d.shownMessages, Traffic: traffic.Partial}, d.Verdicts)
	d.noteFindings(judged, d.Verdicts, Finding{Stage: traffic.Request})
	return edited, refusal
}

// fitToLog leaves out a name that could be text, or that a check forbids.
func (p *Policy) fitToLog(label Label) Label {
	fit := func(name string) string {
		if !wire.IsName(name) || strings.Contains(name, "@") || countHits(p.request.all.Set, name)+countHits(p.response.all.Set, name) > 0 {
			return ""
		}
		return strings.Clone(name)
	}
	return Label{From: label.From, Method: fit(label.Method), Tool: fit(label.Tool)}
}

// UnreadableMessage is the refusal for a message of MCP that could not be read.
func UnreadableMessage(cause error) *Refusal {
	return undecided("the message cannot be read: " + cause.Error())
}

func (t *Transaction) unreadablePassage(cause error) *Refusal {
	d, policy := t.decision, t.policy
	refusal := UnreadableMessage(cause)
	d.call.UnreadRequest, d.call.UnreadReply = refusal.Reason, refusal.Reason
	policy.request.all.Score(&engine.Case{Traffic: traffic.Partial, Call: &d.call}, nil, d.Verdicts)
	t.scoreReply(traffic.Partial)
	if policy.request.enforces() || policy.response.enforces() {
		return refusal
	}
	return nil
}

// scorePassage returns a failure that asks for a redaction, if any does.
func (t *Transaction) scorePassage(p *Passage) (redacts *engine.Verdict, refusal *Refusal) {
	d, policy := t.decision, t.policy
	reply := choice{Case: p.asReply(), verdicts: policy.scoredLive.unscored(nil)}
	reply.Call = &d.call
	policy.scoredLive.Score(&reply.Case, nil, reply.verdicts)
	// The rest are of a model's answer. Scoring them only says why they are skipped.
	policy.response.judged.Score(&reply.Case, nil, reply.verdicts)
	d.choices = append(d.choices[:0], reply)

	d.sections = p.asRequest()
	d.beginRequestVerdicts(policy.request.plain)
	for i := range d.sections {
		t.sectionVerdicts = d.scoreSection(policy.request.plain, i, t.sectionVerdicts)
	}
	_, requestStop := policy.request.plain.enforce(d.Verdicts)
	_, replyStop := policy.response.plain.enforce(reply.verdicts)
	// A block outranks an error, as in a verdict.
	if replyStop != nil && (requestStop == nil || replyStop.Status == engine.Fail) {
		return nil, stoppedBy(replyStop)
	}
	for _, checks := range policy.hiding(p) {
		verdicts := d.Verdicts
		if checks.stage == traffic.Response {
			verdicts = reply.verdicts
		}
		redacts = cmp.Or(redacts, checks.first(engine.Fail, verdicts))
	}
	return redacts, stoppedBy(requestStop)
}

func (p *Passage) cost(costOfByte int) int {
	bytes := costOfChoice
	for _, t := range p.Texts {
		bytes += costOfString + costOfByte*len(t.Text)
	}
	for _, call := range p.ToolCalls {
		bytes += costOfString + costOfByte*(len(call.Name)+len(call.Arguments))
	}
	return bytes
}

// words returns the blocks of what the passage is for.
func (p *Passage) words() (blocks []string) {
	for _, t := range p.Texts {
		if t.Words {
			blocks = append(blocks, t.Text)
		}
	}
	return blocks
}

// asReply is the passage as checks of the response read it.
func (p *Passage) asReply() engine.Case {
	blocks := p.words()
	c := engine.Case{Traffic: traffic.MCP, Output: strings.Join(blocks, ""), ToolCalls: p.ToolCalls}
	if len(blocks) > 1 {
		start := 0
		for _, block := range blocks {
			c.Blocks = append(c.Blocks, scorers.Span{Start: start, End: start + len(block)})
			start += len(block)
		}
	}
	for _, t := range p.Texts {
		if !t.Words {
			c.Other = append(c.Other, t.Text)
		}
	}
	return c
}

// messages returns the passage's words, and any result in JSON, as a model would be given them, if it would.
func (p *Passage) messages() (messages []scorers.Message) {
	if p.Role == "" {
		return nil
	}
	if blocks := p.words(); blocks != nil {
		message := scorers.Message{Role: p.Role, Content: strings.Join(blocks, "")}
		if len(blocks) > 1 {
			message.Parts = blocks
		}
		messages = append(messages, message)
	}
	for _, t := range p.Texts {
		if t.Structured {
			messages = append(messages, scorers.Message{Role: p.Role, Content: t.Text})
		}
	}
	return messages
}

// asRequest is the passage as checks of the request read it. Every check reads
// a tool's words. All else is in fields, which every forbidding check reads.
func (p *Passage) asRequest() (sections []section) {
	for _, message := range p.messages() {
		sections = append(sections, section{message: message})
	}
	var fields []string
	for _, t := range p.Texts {
		isInMessage := t.Words || t.Structured
		if !isInMessage || p.Role != wire.RoleTool {
			fields = append(fields, t.Text)
		}
	}
	for _, call := range p.ToolCalls {
		fields = append(fields, call.Name, call.Arguments)
	}
	if fields != nil {
		sections = append(sections, section{message: scorers.Message{Role: wire.RoleField, Parts: fields}})
	}
	return sections
}
