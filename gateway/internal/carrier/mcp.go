package carrier

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/gateway/internal/mcp"
	"github.com/assay/assay/gateway/internal/memory"
	"github.com/assay/assay/gateway/internal/sink"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/run/transaction"
)

var noCheckReadsMCP = refused(http.StatusForbidden, "assay_unguarded",
	"No check reads MCP's messages on this path. Add a forbidding check or tool_calls; to forward them unchecked, move the path to gateway.allow_paths.")

// An mcpCall is the part of a call that is particular to MCP. The call's own entry is on what the
// client sent. Each of the server's messages has another, which goes to the sink at once, since a stream can run for days.
type mcpCall struct {
	mcp.Exchange
	call *call
	// standing is set where the response has no end of its own.
	standing bool
	// stopping is closed when the server begins to stop.
	stopping <-chan struct{}

	serverMessage  transaction.Transaction
	serverMessages int
}

func newMCPCall(c *call, stopping <-chan struct{}) *mcpCall {
	m := &mcpCall{call: c, stopping: stopping}
	m.FromClient, m.FromServer = c.transaction.Passage, m.checkServerMessage
	return m
}

// checkRequest returns the body to forward.
func (m *mcpCall) checkRequest(header *fasthttp.RequestHeader, body, plain []byte, decodeErr error) ([]byte, *transaction.Refusal) {
	if !m.call.entry.Policy.ReadsMCP() {
		return nil, noCheckReadsMCP
	}
	if decodeErr != nil {
		return body, m.UnreadableRequest(decodeErr)
	}
	instead, refusal := m.Request(plain, header.All())
	m.standing = header.IsGet() || m.Listens()
	if instead == nil {
		return body, refusal
	}
	m.call.refusal = refusal
	dropBodyHeaders(header)
	var repeated []string
	for name := range header.All() {
		if mcp.RepeatsBody(string(name)) {
			repeated = append(repeated, string(name))
		}
	}
	for _, name := range repeated {
		header.Del(name)
	}
	return instead, nil
}

func (m *mcpCall) checkServerMessage(p *transaction.Passage) ([]byte, *transaction.Refusal) {
	c, e := m.call, sink.NewEntry()
	e.Suite, e.TraceID, e.Path, e.Start = c.entry.Suite, c.entry.TraceID, c.entry.Path, time.Now()
	e.Status, e.Streamed = c.entry.Status, c.entry.Streamed
	m.serverMessage.Begin(c.entry.Policy, c.route, c, &e.Decision)
	m.serverMessage.Follow(&c.entry.Decision)
	kept := c.workBytes
	edited, refusal := m.serverMessage.Passage(p)
	m.serverMessage.Close(refusal)
	_ = c.Reserve(kept) // that much was granted before
	if p.Trial && refusal == nil {
		e.Discard()
		return edited, nil
	}
	m.serverMessages++
	e.ID, e.Duration = c.entry.ID+"."+strconv.Itoa(m.serverMessages), time.Since(e.Start)
	c.proxy.sink.Submit(e)
	return edited, refusal
}

// takeReply is [call.takeReply] for MCP.
func (m *mcpCall) takeReply(response *fasthttp.Response) (*replyBody, *transaction.Refusal) {
	c := m.call
	status, contentType := c.entry.Status, text.View(c.exchange.header.ContentType())
	if status/100 == 3 {
		if refusal := m.UnreadableReply(transaction.ErrRedirect); refusal != nil {
			return nil, refusal
		}
	}
	if transaction.IsEventStream(contentType) {
		return m.takeStream(response)
	}
	body, err := c.readWhole()
	if errors.Is(err, transaction.ErrTooLarge) {
		return nil, m.Unsendable(err)
	}
	if err != nil {
		return nil, c.failure(err)
	}
	plain, err := c.decode(body, response.Header.ContentEncoding())
	if errors.Is(err, memory.ErrLargest) {
		return nil, c.failure(err)
	}
	if err != nil {
		return c.wholeBody(response, body, m.UnreadableReply(err))
	}
	if err := c.makeRoom(costOfMCPByte * len(plain)); err != nil {
		return nil, c.failure(err)
	}
	c.bodyBytes += costOfMCPByte * len(plain)
	// A copy, since the decision outlives the call's buffer.
	document := string(plain)
	failed := status/100 != 2
	shown, refusal := m.Reply(document, contentType, failed || !m.Awaits() && !m.standing)
	if refusal != nil && failed {
		// The status and the headers stay, since they tell a client to sign in, or that its session is over.
		_, shown = m.Refuse(refusal)
		response.Header.SetContentType("application/json")
		refusal = nil
	}
	if shown != document {
		dropBodyHeaders(&response.Header)
		body = []byte(shown)
	}
	return c.wholeBody(response, body, refusal)
}

// costOfMCPByte is for the copies of a message that are made before its checks reserve their own memory.
const costOfMCPByte = 4

// refuse rewrites the response to a refusal in MCP's terms.
func (m *mcpCall) refuse(response *fasthttp.Response, refusal *transaction.Refusal) {
	status, body := m.Refuse(refusal)
	response.SetStatusCode(status)
	response.SetBodyString(body)
	m.call.entry.Status = status
}
