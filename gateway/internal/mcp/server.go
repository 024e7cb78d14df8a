package mcp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/run/transaction"
)

// Reply checks a response that is not a stream. With mayBeText, a body that is no
// message is checked as text, as an error page must be. It returns the body to send.
func (e *Exchange) Reply(body, contentType string, mayBeText bool) (string, *transaction.Refusal) {
	if body == "" {
		return "", nil
	}
	messages, isBatch, err := parse(body)
	switch {
	case err != nil && mayBeText:
		return body, e.checkText(body, false)
	case err == nil:
		err = checkCharset(contentType)
	}
	if err != nil {
		return body, e.UnreadableReply(err)
	}
	return e.checkDocument(body, messages, isBatch), nil
}

// Awaits reports whether the client is waiting for a response.
func (e *Exchange) Awaits() bool { return len(e.pending) > 0 }

// UnreadableReply returns no refusal where every check only observes.
func (e *Exchange) UnreadableReply(cause error) *transaction.Refusal {
	_, refusal := e.FromServer(&transaction.Passage{Label: transaction.Label{From: server}, Unread: cause})
	return refusal
}

// Unsendable is UnreadableReply for a response that could not be passed on even unchecked.
func (e *Exchange) Unsendable(cause error) *transaction.Refusal {
	return cmp.Or(e.UnreadableReply(cause), transaction.UnreadableMessage(cause))
}

// checkText is for what is no part of a message. It can be checked, but not edited.
func (e *Exchange) checkText(text string, trial bool) *transaction.Refusal {
	r := newReader(server, text)
	r.Trial = trial
	r.fixed(text)
	_, refusal := e.FromServer(&r.Passage)
	return refusal
}

// checkDocument returns the document itself if it passes as it is, and "" if nothing is left of it.
func (e *Exchange) checkDocument(document string, messages []message, isBatch bool) string {
	var shown []string
	changed := false
	for _, m := range messages {
		json := e.checkMessage(m)
		changed = changed || json != m.json
		if json != "" {
			shown = append(shown, json)
		}
	}
	if !changed {
		return document
	}
	return join(shown, isBatch)
}

// checkMessage returns the message as it may be shown, or what stands in for it, or "".
func (e *Exchange) checkMessage(m message) string {
	asked, wasPending := e.takePending(&m)
	label := transaction.Label{From: server, Method: cmp.Or(m.method.text(), asked.method), Tool: asked.tool}
	shown := e.withoutFailingItems(&m, label)
	// Each is parsed again so that its offsets count from its own start.
	own, _ := parseMessage(value{json: shown})
	r := newReader(server, shown)
	r.Label, r.Role = label, roleOf(&own)
	r.message(&own)
	edited, refusal := e.FromServer(&r.Passage)
	switch {
	case refusal == nil && edited == nil:
		return shown
	case refusal == nil:
		return string(edited)
	case wasPending || m.isResponse() && m.id.json != "" && isID(m.id):
		// For a task, and on a stream that is resumed, only the result's shape says that it is a tool's.
		isResult := asked.awaitsResult || m.result.get("content").is('[')
		return request{id: cmp.Or(asked.id, m.id.json), awaitsResult: isResult}.answer(refusal)
	case m.isResponse():
		return errorResponse(noID, refusal)
	case m.isRequest() && isID(m.id):
		return unanswerable(m.id.json, refusal)
	}
	return ""
}

func (e *Exchange) takePending(m *message) (asked request, found bool) {
	if !m.isResponse() {
		return request{}, false
	}
	i := slices.IndexFunc(e.pending, func(r request) bool { return jsonscan.Text(r.id) == jsonscan.Text(m.id.json) })
	if i < 0 {
		return request{}, false
	}
	asked = e.pending[i]
	e.pending = slices.Delete(e.pending, i, i+1)
	return asked, true
}

// lists are the members of a result that offer things, each of which stands alone.
var lists = []string{"tools", "prompts", "resources", "resourceTemplates"}

// roleOf returns the role under which a model would be given the message's words.
func roleOf(m *message) string {
	for field := range m.result.members() {
		switch {
		case field.key == "content", field.key == "structuredContent", field.key == "contents", field.key == "messages":
			return wire.RoleTool
		case field.key == "instructions", slices.Contains(lists, field.key):
			return wire.RoleSystem
		}
	}
	return ""
}

// withoutFailingItems leaves out of a list each item that may not pass, so that one bad tool does not cost the agent all the others.
func (e *Exchange) withoutFailingItems(m *message, label transaction.Label) string {
	for list := range m.result.members() {
		if !slices.Contains(lists, list.key) || !list.is('[') {
			continue
		}
		var kept []string
		anyFailed := false
		for item := range list.members() {
			if e.passesAlone(item.json, list.key, label) {
				kept = append(kept, item.json)
			} else {
				anyFailed = true
			}
		}
		if !anyFailed {
			break
		}
		return m.json[:list.start-m.start] + "[" + strings.Join(kept, ",") + "]" + m.json[list.end()-m.start:]
	}
	return m.json
}

func (e *Exchange) passesAlone(json, list string, label transaction.Label) bool {
	// Its decision may be kept, and must not keep the whole list.
	item := value{json: strings.Clone(json)}
	r := newReader(server, item.json)
	r.Label, r.Role, r.Trial = label, wire.RoleSystem, true
	if list == "tools" {
		r.Tool = item.get("name").text()
	}
	r.container(item, 0)
	_, refusal := e.FromServer(&r.Passage)
	return refusal == nil
}
