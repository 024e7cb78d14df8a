package scorers

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/traffic"
)

// request returns all that the model was given, as messages.
func (c *Case) request() []Message {
	messages := slices.Clip(c.Messages)
	if c.Input != "" {
		messages = append(messages, Message{Role: "user", Content: c.Input})
	}
	if len(c.Inputs) > 0 { // sorting even none allocates
		for _, name := range slices.Sorted(maps.Keys(c.Inputs)) {
			messages = append(messages, Message{Role: "user", Content: jsonscan.Text(jsonscan.Encode(c.Inputs[name]))})
		}
	}
	return c.Call.appendTexts(messages)
}

func inputPart(index int) string {
	if index == joinedIndex {
		return ""
	}
	return "input." + strconv.Itoa(index)
}

// asCase puts a message where a check looks for a reply.
func asCase(m Message) Case { return Case{Output: m.Content, Other: m.Parts} }

func (c *check) reads(m Message) bool { return traffic.ReadsRole(m.Role, c.Roles, c.Streams) }

// joinedRequest returns the messages as one text, so that a judge is asked once. It is nil if there are none.
func (c *check) joinedRequest(call *Case) *Case {
	var texts []string
	for _, m := range call.request() {
		if c.reads(m) {
			texts = append(texts, m.Role+": "+cmp.Or(strings.Join(m.Parts, "\n"), m.Content))
		}
	}
	if texts == nil {
		return nil
	}
	return &Case{ID: call.ID, Output: strings.Join(texts, "\n\n"), Contexts: call.Contexts, Expectations: call.Expectations}
}

// A requestSpace is the part of a workspace that the checks of a request share.
type requestSpace struct {
	// messages is nil until a check has asked for them.
	messages []Message
	// inner holds one message as a case. It is kept from check to check, so that they share their passes over its text.
	inner   *workspace
	message Case
	index   int
}

// joinedIndex stands for all of the messages that one check reads.
const joinedIndex = -1

func (w *workspace) requestMessages() []Message {
	if w.request.messages == nil {
		w.request.messages = w.current.request()
	}
	return w.request.messages
}

// ofMessage returns a workspace for the message at an index, which is valid until the next call.
func (w *workspace) ofMessage(index int, about *Case) *workspace {
	r := &w.request
	if r.inner != nil && r.index == index && index != joinedIndex {
		return r.inner
	}
	w.releaseMessage()
	r.index, r.message = index, *about
	r.message.ID = w.current.ID
	r.message.Expectations = w.current.Expectations
	r.inner = w.set.workspace(&r.message, w.answers)
	r.inner.stage = traffic.Request
	r.inner.alwaysRead = everyScope
	return r.inner
}

func (w *workspace) releaseMessage() {
	if r := &w.request; r.inner != nil {
		w.set.release(r.inner)
		r.inner, r.message = nil, Case{}
	}
}

// scoreRequest needs each message that the check reads to pass on its own.
func (c *check) scoreRequest(w *workspace, v *Verdict) {
	grade := func(index int, about *Case) {
		one := Verdict{Check: c.Name}
		c.score(w.ofMessage(index, about), &one)
		for i := range one.Spans {
			one.Spans[i].Part = strings.TrimSuffix(inputPart(index)+"."+one.Spans[i].Part, ".")
		}
		v.Merge(one)
	}
	messages := w.requestMessages()
	v.skip("the request has no message that the check reads")
	if !c.asksCaller() {
		for i := 0; i < len(messages) && v.Status != Fail; i++ {
			if c.reads(messages[i]) {
				grade(i, new(asCase(messages[i])))
			}
		}
	} else if joined := c.joinedRequest(w.current); joined != nil {
		grade(joinedIndex, joined)
	}
	if v.Status == Skipped && w.current.Traffic == "" {
		v.undecided("the check reads the request, and the case has no input")
	}
	if call := w.current.Call; call != nil {
		v.noteUnread(call.UnreadRequest)
	}
}
