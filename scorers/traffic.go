package scorers

import (
	"cmp"

	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/traffic"
)

// A Call is what a live or recorded call holds beside its messages and its reply.
type Call struct {
	// Fields are the request's strings outside its messages. Only forbidding
	// checks read them, since they are not what a user said.
	Fields []string `json:"fields,omitempty"`
	// ToolDefinitions are read like Fields, by checks that read the system's messages.
	ToolDefinitions []string `json:"tool_definitions,omitempty"`
	// UnreadRequest and UnreadReply say why that side could not be read. Its checks are then errors.
	UnreadRequest string `json:"unread_request,omitempty"`
	UnreadReply   string `json:"unread_reply,omitempty"`
	// Restored is set where the reply has placeholders that the gateway replaced. Forbidding
	// checks and judges read the reply as the model wrote it, and other checks read this.
	Restored *Restored `json:"restored,omitempty"`
	// When holds the fields that the gateway chose the call's checks by, each with every value that the call gave it.
	When map[string][]string `json:"when,omitzero"`
}

// appendTexts adds the request's other texts to its messages. The call may be nil.
func (c *Call) appendTexts(messages []Message) []Message {
	if c != nil && c.Fields != nil {
		messages = append(messages, Message{Role: traffic.RoleField, Parts: c.Fields})
	}
	if c != nil && c.ToolDefinitions != nil {
		messages = append(messages, Message{Role: traffic.RoleToolDefinition, Parts: c.ToolDefinitions})
	}
	return messages
}

// noteUnread makes the verdict an error if there is a reason, unless what was read has failed.
func (v *Verdict) noteUnread(reason string) {
	if reason != "" {
		v.Merge(Verdict{Check: v.Check, Status: Error, Rationale: reason})
	}
}

const onlyRunHint = "add only: run to the check, to use it on stored cases alone"

// compileLive reads the settings for live traffic, once the scorer has compiled.
func (b *builder) compileLive(c Check, used bool) {
	b.Stage = cmp.Or(c.Stage, traffic.Response)
	b.Action = cmp.Or(c.Action, traffic.Block)
	b.Sample = *cmp.Or(c.Sample, new(1.0))
	if b.Action == traffic.Mask {
		b.Stage = cmp.Or(c.Stage, traffic.Both)
	}
	b.oneOf("stage", b.Stage, traffic.Request, traffic.Response, traffic.Both)
	b.oneOf("action", b.Action, traffic.Block, traffic.Redact, traffic.Mask, traffic.Observe)
	b.Roles = []string{"user", "tool"}
	if b.Action == traffic.Mask {
		// Values that were put back in a reply return in the history.
		b.Roles = append(b.Roles, "system", "assistant")
	}
	if b.Action == traffic.Mask && b.Stage == traffic.Response {
		b.report("stage", problem.Conflict, "a mask hides what is in the request", "remove stage, or use action: redact for replies alone")
	}
	for i, role := range c.Roles {
		b.oneOf(problem.Join("roles", i), role, "user", "tool", "system", "developer", "assistant")
		if role == "developer" {
			role = "system"
		}
		b.Roles = append(b.Roles, role)
	}
	if c.Roles != nil && b.Stage == traffic.Response {
		b.report("roles", problem.Conflict, `"roles" is for checks of the request`, "add stage: request, or stage: both")
	}
	if b.Tools && b.Stage != traffic.Response {
		b.report("stage", problem.Conflict, "tool calls are in the response", "remove stage")
	}
	if b.readsNoText && b.Stage != traffic.Response {
		b.report("stage", problem.Conflict, "a budget is for the reply", "remove stage")
	}
	isShare := b.Sample > 0 && b.Sample <= 1
	if !isShare || c.Sample != nil && b.Action != traffic.Observe {
		b.report("sample", problem.BadValue, `"sample" must be above 0 and up to 1, and needs action: observe`, "a check that enforces must see every call")
	}
	b.Streams = b.Forbidding && !b.negate && b.extract.find == nil
	b.Searches = len(b.target.Patterns)
	if b.target.Values != nil {
		b.Searches++
	}
	if !b.Gateway || !used {
		return
	}
	switch {
	case b.notLive != "":
		b.report("", problem.Conflict, b.notLive, onlyRunHint)
	case b.perCase:
		b.report("", problem.Conflict, "the check needs an expectation from each case, and live traffic has none", "give it values of its own, or "+onlyRunHint)
	case traffic.Hides(b.Action) && (!b.Streams || b.target.MayBeEmpty()):
		b.report("action", problem.Conflict, "the check cannot say which text to "+b.Action+": that takes a forbidding check with no negate or extract, whose matches are never empty",
			"use action: block or observe, or "+onlyRunHint)
	}
}

// skipReason says why a check of the response does not apply to a live or recorded call, if it does not.
func (c *check) skipReason(call *Case) string {
	readsMore := c.Streams && c.scope != scopeOutput || c.Tools && !c.negate || c.readsNoText
	switch {
	case call.Traffic == "" || readsMore:
		return ""
	case call.Traffic == traffic.Complete && !c.Tools && len(call.ToolCalls) > 0 && text.Strip(call.Output) == "":
		return "the turn only calls tools"
	case call.Traffic == traffic.Complete || c.Streams:
		return ""
	case call.Traffic == traffic.MCP:
		return "a message of MCP is not an answer"
	case call.Traffic == traffic.Errored:
		return "the provider answered with an error"
	}
	return incomplete
}

const incomplete = "the reply is incomplete"
