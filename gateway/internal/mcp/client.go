package mcp

import (
	"cmp"
	"encoding/base64"
	"errors"
	"iter"
	"mime"
	"net/http"
	"strings"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/run/transaction"
)

// A Check decides on a passage, as [transaction.Transaction.Passage] does. It may keep the passage.
type Check func(p *transaction.Passage) (edited []byte, refusal *transaction.Refusal)

// An Exchange is one HTTP request to an MCP server, and its response. It is not safe for concurrent use.
type Exchange struct {
	// FromClient decides on the request's body, and FromServer on each message of the response.
	FromClient, FromServer Check

	// pending are the requests that have had no response yet.
	pending []request
	isBatch bool
	listens bool
}

var (
	errCharset = errors.New("its Content-Type has a character set other than UTF-8")

	headerMismatch = &transaction.Refusal{
		Outcome: transaction.Refused, Status: http.StatusBadRequest, Code: "assay_bad_request",
		Message: "The header Mcp-Method or Mcp-Name does not agree with the request's body.",
	}
)

// Request checks what the client sends, of which a batch passes or is refused whole. It
// returns the body to send in its place, or nil. The body must not be written again.
//
// It returns both a body and a refusal for responses to the server's own requests. The
// body tells the server of the refusal, so that it does not wait for ever.
func (e *Exchange) Request(body []byte, header iter.Seq2[[]byte, []byte]) (instead []byte, refusal *transaction.Refusal) {
	document := text.View(body)
	r := newReader(client, document)
	var messages []message
	if len(body) > 0 {
		messages, e.isBatch, r.Unread = parse(document)
	}
	if r.Unread != nil {
		messages = nil
	}
	for i := range messages {
		r.message(&messages[i])
		e.await(&messages[i])
	}
	agrees := r.headers(header, messages)
	_, refusal = e.FromClient(&r.Passage)
	if refusal != nil {
		return refusalsFor(messages, e.isBatch, refusal), refusal
	}
	if !agrees {
		return nil, headerMismatch
	}
	return nil, nil
}

// UnreadableRequest stands for [Exchange.Request] where the body could not be decoded.
func (e *Exchange) UnreadableRequest(cause error) *transaction.Refusal {
	_, refusal := e.FromClient(&transaction.Passage{Label: transaction.Label{From: client}, Unread: cause})
	return refusal
}

func (e *Exchange) await(m *message) {
	if !m.isRequest() {
		return
	}
	r := request{id: strings.Clone(m.id.json), method: strings.Clone(m.method.text())}
	if m.callsTool() {
		r.tool = strings.Clone(m.params.get("name").text())
		r.awaitsResult = !m.params.get("task").is('{')
	}
	e.pending = append(e.pending, r)
	e.listens = e.listens || r.method == "subscriptions/listen"
}

// Listens reports whether the request opens a stream that has no end of its own, as a GET does too.
func (e *Exchange) Listens() bool { return e.listens }

// refusalsFor returns nil unless the messages are all responses.
func refusalsFor(messages []message, isBatch bool, refusal *transaction.Refusal) []byte {
	var responses []string
	for _, m := range messages {
		if !m.isResponse() || m.id.json == "" || !isID(m.id) {
			return nil
		}
		responses = append(responses, errorResponse(m.id.json, refusal))
	}
	if responses == nil {
		return nil
	}
	return []byte(join(responses, isBatch))
}

// headers reads those that repeat parts of the body. It reports whether they
// agree with it, since whatever routes by them would run a call that was never checked.
func (r *reader) headers(header iter.Seq2[[]byte, []byte], messages []message) (agree bool) {
	agree = true
	all := func(written string, says func(m *message) string) {
		agree = agree && (len(messages) > 0 || r.Unread != nil)
		for i := range messages {
			agree = agree && says(&messages[i]) == written
		}
	}
	for key, written := range header {
		switch key := strings.ToLower(string(key)); {
		case key == "mcp-method":
			all(string(written), func(m *message) string { return m.method.text() })
		case key == "mcp-name":
			name := decodeHeader(string(written))
			all(name, func(m *message) string { return cmp.Or(m.target(), name) })
			if len(r.ToolCalls) == 0 {
				r.fixed(name)
			}
		case strings.HasPrefix(key, "mcp-param-"):
			r.fixed(decodeHeader(string(written)))
		case key == "content-type":
			r.fail(checkCharset(string(written)))
		}
	}
	return agree
}

// target returns what Mcp-Name repeats, or "" for a method of an extension, which names its own.
func (m *message) target() string {
	switch {
	case m.callsTool(), m.method.text() == "prompts/get":
		return m.params.get("name").text()
	case m.method.text() == "resources/read":
		return m.params.get("uri").text()
	}
	return ""
}

// decodeHeader undoes the base64 that a value which is not plain ASCII travels in.
func decodeHeader(written string) string {
	encoded, opens := strings.CutPrefix(written, "=?base64?")
	encoded, closes := strings.CutSuffix(encoded, "?=")
	if !opens || !closes {
		return written
	}
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil {
		return written
	}
	return string(decoded)
}

// checkCharset is needed since some parsers obey it, and would read other text than was checked.
func checkCharset(contentType string) error {
	if !strings.Contains(strings.ToLower(contentType), "charset") {
		return nil
	}
	_, parameters, err := mime.ParseMediaType(contentType)
	charset := strings.ToLower(parameters["charset"])
	if err != nil || charset != "utf-8" && charset != "utf8" && charset != "us-ascii" {
		return errCharset
	}
	return nil
}

// Refuse returns the HTTP status and the JSON that tell the client of a refusal, where the response has not begun.
func (e *Exchange) Refuse(refusal *transaction.Refusal) (status int, body string) {
	if len(e.pending) == 0 {
		return refusal.Status, errorResponse(noID, refusal)
	}
	status = refusal.Status
	if refusal.Outcome == transaction.Blocked || refusal.Outcome == transaction.Undecided {
		// Clients read a result under no other status, and some end the session.
		status = http.StatusOK
	}
	answers := make([]string, len(e.pending))
	for i, r := range e.pending {
		r.awaitsResult = r.awaitsResult && status == http.StatusOK
		answers[i] = r.answer(refusal)
	}
	return status, join(answers, e.isBatch)
}

// RepeatsBody reports whether a request's header says again what its body does.
func RepeatsBody(header string) bool {
	header = strings.ToLower(header)
	return header == "mcp-method" || header == "mcp-name" || strings.HasPrefix(header, "mcp-param-")
}
