package transaction

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// An Outcome is what became of a call.
type Outcome string

// The outcomes.
const (
	Forwarded Outcome = "forwarded"
	// Masked is for a call whose request went on with placeholders, and that was not otherwise changed.
	Masked   Outcome = "masked"
	Redacted Outcome = "redacted"
	// Withheld is for a call that went on without some earlier text. It may have been redacted too.
	Withheld       Outcome = "withheld"
	Blocked        Outcome = "blocked"
	Undecided      Outcome = "undecided"
	Unchecked      Outcome = "unchecked"
	Refused        Outcome = "refused"
	Overloaded     Outcome = "overloaded"
	UpstreamFailed Outcome = "upstream_failed"
	ClientLeft     Outcome = "client_left"
)

// A Decision is what a transaction made of a call. It outlives the transaction,
// and can be used for another call. Its exported fields hold none of the call's text.
type Decision struct {
	Policy *Policy
	// Checked is set once the call has come as far as its checks.
	Checked bool
	API     wire.API
	Model   string
	// Label is set on a message of MCP.
	Label   Label
	Outcome Outcome
	// Refusal is what ended the call, if anything did. Stage is where a block or an error did.
	Refusal *Refusal
	Stage   string
	// WithheldBy names the checks for which earlier text was withheld.
	WithheldBy []string
	// Verdicts has one for each check. They are on the request alone until [Decision.Settle].
	Verdicts []engine.Verdict
	findings []Finding // by check; empty until there is one

	sections []section
	// shownMessages are the messages as they went upstream.
	shownMessages []scorers.Message
	choices       []choice
	call          scorers.Call

	// cleared is nil where nothing is remembered. hasDigests is set once each section has one.
	cleared    Cleared
	tenant     Digest
	hasDigests bool
	scratch    []byte

	requestBytes, replyBytes int
}

// A section is one of the request's, as it came.
type section struct {
	// message has only its role until the section has been read.
	message scorers.Message
	key     string
	index   int
	digest  Digest
}

type choice struct {
	engine.Case
	index    int
	verdicts []engine.Verdict // on this choice alone
}

// A Finding says where a check failed or could not decide.
type Finding struct {
	Stage string
	// Place is a member of the request, as in messages.3, or a part of the reply, as in reasoning.
	Place string
	Role  string
	// Kinds are what a detector found there.
	Kinds []string
}

func (d *Decision) begin(policy *Policy, route Route) {
	*d = Decision{
		Policy:   policy,
		API:      route.API,
		Outcome:  Unchecked,
		Verdicts: d.Verdicts[:0],
		findings: d.findings[:0],
		choices:  d.choices[:0],
		scratch:  emptied(d.scratch),
	}
	d.setModel(route.Model)
}

// setModel keeps out what is not a model's name. Vertex puts a date after an @, where an address has a domain.
func (d *Decision) setModel(model string) {
	_, afterAt, _ := strings.Cut(model, "@")
	if wire.IsName(model) && !strings.Contains(afterAt, ".") {
		d.Model = strings.Clone(model)
	}
}

func (d *Decision) beginChecks() {
	d.Checked, d.Outcome = true, Forwarded
	d.Verdicts = d.Policy.request.all.unscored(d.Verdicts)
}

// outline notes a request's sections, before any of them is read.
func (d *Decision) outline(sections []wire.Section) {
	d.hasDigests = d.cleared != nil && d.Policy.checksRequest
	d.sections = make([]section, len(sections))
	for i := range sections {
		s := &sections[i]
		d.sections[i] = section{message: scorers.Message{Role: s.Role}, key: s.Key, index: s.Index}
		if d.hasDigests {
			d.sections[i].digest = d.digestOf(s)
		}
	}
}

// messages returns the request's messages as they came.
func (d *Decision) messages() (messages []scorers.Message) {
	for _, s := range d.sections {
		if wire.IsMessageRole(s.message.Role) {
			messages = append(messages, s.message)
		}
	}
	return messages
}

// TextBytes returns about how much memory the call's text takes.
func (d *Decision) TextBytes() int { return d.requestBytes + d.replyBytes }

// DropText lets go of the call's text. The decision can then be logged, but not observed or recorded.
func (d *Decision) DropText() {
	d.sections, d.shownMessages = nil, nil
	d.requestBytes, d.replyBytes = 0, 0
	for i := range d.choices {
		d.choices[i].Case = engine.Case{}
	}
}

// A Choice is one answer of a call, with the request, as both were before any edit.
type Choice struct {
	Index int
	engine.Case
}

// Choices returns cases that get the call's verdicts when they are graded again.
func (d *Decision) Choices() []Choice {
	messages, call := d.messages(), d.call
	for _, s := range d.sections {
		if rest := asCase(s.message).Call; rest != nil {
			call.Fields = append(call.Fields, rest.Fields...)
			call.ToolDefinitions = append(call.ToolDefinitions, rest.ToolDefinitions...)
		}
	}
	choices := make([]Choice, len(d.choices))
	for i, c := range d.choices {
		own := call
		if c.Call != nil {
			own.Restored = c.Call.Restored
		}
		choices[i] = Choice{Index: c.index, Case: c.Case}
		choices[i].Messages, choices[i].Call = messages, &own
	}
	return choices
}

// asCase returns a case that holds one section of a request, and no reply.
func asCase(m scorers.Message) *engine.Case {
	c := &engine.Case{Traffic: traffic.Partial}
	texts := m.Parts
	if texts == nil && !wire.IsMessageRole(m.Role) {
		texts = []string{m.Content}
	}
	switch m.Role {
	case wire.RoleField:
		c.Call = &scorers.Call{Fields: texts}
	case wire.RoleToolDefinition:
		c.Call = &scorers.Call{ToolDefinitions: texts}
	default:
		c.Messages = []scorers.Message{m}
	}
	return c
}

func (d *Decision) noteMasked() {
	if d.Outcome == Forwarded {
		d.Outcome = Masked
	}
}

func (d *Decision) noteRedacted() {
	if d.Outcome == Forwarded || d.Outcome == Masked {
		d.Outcome = Redacted
	}
}

func (d *Decision) noteWithheld(check string) {
	d.Outcome = Withheld
	if !slices.Contains(d.WithheldBy, check) {
		d.WithheldBy = append(d.WithheldBy, check)
	}
}

// place names the section in the request. A key that could be a user's own text is left out.
func (s *section) place() string {
	if !wire.IsIdentifier(s.key) {
		return ""
	}
	if s.index < 0 {
		return strings.Clone(s.key)
	}
	return strings.TrimPrefix(s.key+"."+strconv.Itoa(s.index), ".")
}
