package carrier

import (
	"bytes"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/gateway/internal/memory"
	"github.com/assay/assay/gateway/internal/sink"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/run/transaction"
)

const (
	// maxSilence is how long an upstream may say nothing at all.
	maxSilence = 30 * time.Minute
	// maxShownPath bounds a path in the log, and in a refusal.
	maxShownPath = 256
	// A request under leastRecalledBytes is searched about as quickly as it is looked up.
	leastRecalledBytes = 1 << 10
)

// A call is one client's request, from its arrival until it is handed to the
// sink. Calls are pooled, so nothing that outlives one may point into it.
type call struct {
	proxy  *Proxy
	suite  *Suite
	client net.Conn
	entry  *sink.Entry
	route  transaction.Route

	transaction transaction.Transaction
	exchange    exchange
	relay       relay
	mcp         *mcpCall // nil on any other route
	// refusal is what ended the call, if anything did.
	refusal *transaction.Refusal
	// bodyRead is set once nothing of the request is left on the connection.
	bodyRead bool
	silence  time.Duration
	// smallReply is reused for whole replies that fit in it.
	smallReply []byte

	// The account holds the bodies that the call has, and what its transaction has reserved.
	account              memory.Account
	bodyBytes, workBytes int
}

var calls = sync.Pool{New: func() any { return new(call) }}

// Handle is the proxy's handler, for a server from [Proxy.NewServer].
func (p *Proxy) Handle(ctx *fasthttp.RequestCtx) {
	c := p.begin(ctx)
	body, refusal := c.forward(ctx)
	if refusal != nil {
		c.refuseOrStandIn(ctx, refusal)
	}
	header := &ctx.Response.Header
	header.Set(idHeader, c.entry.ID)
	if withheldBy := c.entry.WithheldBy; withheldBy != nil && c.entry.UpstreamWait > 0 {
		header.Set(withheldHeader, strings.Join(withheldBy, ", "))
	}
	if body != nil {
		c.sendBody(ctx, body)
		return
	}
	if !c.bodyRead {
		RespondAndDrain(ctx)
	}
	c.end()
}

func (p *Proxy) begin(ctx *fasthttp.RequestCtx) *call {
	c, header := calls.Get().(*call), &ctx.Request.Header
	c.proxy, c.suite, c.client = p, p.Suite(), ctx.Conn()
	path := pathOf(header)
	c.route = transaction.Route{}
	if decoded, err := url.PathUnescape(path); err == nil && strings.HasPrefix(path, "/") {
		c.route = c.suite.Policy.Route(text.View(header.Method()), decoded)
	}
	if p.isOwnJudge(header) {
		c.route = transaction.Route{Treatment: transaction.CheckNothing, API: c.route.API}
	}
	e := sink.NewEntry()
	e.Suite, e.ID, e.TraceID, e.Start = &c.suite.Suite, p.newID(), traceIDOf(header), time.Now()
	e.Path = strings.Clone(strings.ToValidUTF8(path[:min(len(path), maxShownPath)], "?"))
	c.entry = e
	c.transaction.Begin(c.suite.Policy, c.route, c, &e.Decision)
	if c.route.Treatment == transaction.CheckMessages {
		c.mcp = newMCPCall(c, ctx.Done())
	}
	p.sink.Metrics.InFlight.Inc()
	return c
}

func pathOf(header *fasthttp.RequestHeader) string {
	path, _, _ := strings.Cut(text.View(header.RequestURI()), "?")
	return path
}

func (p *Proxy) isOwnJudge(header *fasthttp.RequestHeader) bool {
	token := header.Peek(judgeHeader)
	return token != nil && subtle.ConstantTimeCompare(token, []byte(p.judgeToken)) == 1
}

// traceIDOf keeps only a well-formed id, so that a header cannot put text in the log.
func traceIDOf(header *fasthttp.RequestHeader) string {
	const idSize = 32
	_, rest, _ := strings.Cut(text.View(header.Peek("Traceparent")), "-")
	id, _, _ := strings.Cut(rest, "-")
	if len(id) != idSize || strings.Trim(id, "0123456789abcdef") != "" {
		return ""
	}
	return strings.Clone(id)
}

// forward takes a call as far as the handler can. It returns the reply's body where that is still to be sent.
func (c *call) forward(ctx *fasthttp.RequestCtx) (body *replyBody, refusal *transaction.Refusal) {
	defer func() {
		if fault := recover(); fault != nil {
			body, refusal = nil, c.recoverFrom(fault)
		}
	}()
	header := &ctx.Request.Header
	upstream := c.suite.Upstreams.find(pathOf(header))
	switch {
	case header.Peek(judgeHeader) != nil && !c.proxy.isOwnJudge(header):
		return nil, foreignJudge
	case bytes.EqualFold(header.Peek(fasthttp.HeaderUpgrade), []byte("websocket")):
		return nil, noWebSocket
	case c.route.Treatment == transaction.Refuse:
		return nil, unguarded(c.entry.Path)
	case upstream == nil:
		return nil, noUpstream(c.entry.Path)
	}
	if prefix := c.suite.Upstreams.respelt(pathOf(header), upstream); prefix != "" {
		return nil, respeltPrefix(c.entry.Path, prefix)
	}
	if refusal := c.admit(header, upstream); refusal != nil {
		return nil, refusal
	}
	if refusal := c.sendRequest(ctx, upstream); refusal != nil {
		return nil, refusal
	}
	return c.takeReply(&ctx.Response)
}

// recoverFrom makes a fault of ours cost one call, and not every stream that the process carries.
func (c *call) recoverFrom(fault any) *transaction.Refusal {
	go fmt.Fprintf(c.proxy.diagnostics, "assay: call %s failed with a %T:\n%s", c.entry.ID, fault, debug.Stack())
	c.transaction = transaction.Transaction{}
	c.transaction.Begin(c.suite.Policy, transaction.Route{API: c.route.API}, c, &c.entry.Decision)
	return ownFault
}

func (c *call) sendRequest(ctx *fasthttp.RequestCtx, upstream *upstream) *transaction.Refusal {
	header := &ctx.Request.Header
	body, refusal := c.proxy.ReadBody(ctx, &c.account)
	if refusal != nil {
		return refusal
	}
	c.bodyRead, c.bodyBytes = true, len(body)
	if c.route.Treatment != transaction.CheckNothing {
		body, refusal = c.checkRequest(header, body)
		if refusal != nil {
			return refusal
		}
	}
	if c.route.Treatment == transaction.CheckBoth || c.mcp != nil {
		// Compression would only be undone here, and makes an upstream batch its events.
		header.Set(fasthttp.HeaderAcceptEncoding, "identity")
	}
	if upstream.signer != nil {
		if refusal := upstream.sign(header, body); refusal != nil {
			return refusal
		}
	}
	sent := time.Now()
	err := c.exchange.send(upstream, header, body, c)
	if err == nil {
		// A model can take minutes to answer, and the request is not kept for that long.
		c.bodyBytes = 0
		refusal = c.transaction.RequestSent()
		c.account.EndTurn()
	}
	if err == nil && refusal == nil {
		err = c.exchange.readHeader(header.IsHead())
	}
	c.entry.UpstreamWait = max(time.Since(sent), 1)
	if err != nil {
		return c.failure(err)
	}
	return refusal
}

// checkRequest returns the body to forward.
func (c *call) checkRequest(header *fasthttp.RequestHeader, body []byte) ([]byte, *transaction.Refusal) {
	plain, err := c.decode(body, header.ContentEncoding())
	if errors.Is(err, memory.ErrLargest) {
		return nil, c.failure(err)
	}
	if c.suite.Policy.Varies() {
		path, _ := url.PathUnescape(pathOf(header)) // or it would have no route
		if refusal := c.transaction.Choose(transaction.Caller{Path: path, Header: header.PeekAll, Body: text.View(plain)}); refusal != nil {
			return nil, refusal
		}
	}
	if c.mcp != nil {
		return c.mcp.checkRequest(header, body, plain, err)
	}
	if err != nil {
		return body, c.transaction.UnreadableRequest(err)
	}
	if c.suite.Cleared != nil && len(plain) >= leastRecalledBytes {
		c.transaction.Recall(c.suite.Cleared, tenantOf(header))
	}
	edited, refusal := c.transaction.Request(plain)
	if edited == nil {
		return body, refusal
	}
	dropBodyHeaders(header)
	return edited, refusal
}

// Reserve makes a call its transaction's host.
func (c *call) Reserve(size int) *transaction.Refusal {
	if err := c.account.Resize(c.bodyBytes + size); err != nil {
		return c.failure(err)
	}
	c.workBytes = size
	return nil
}

// makeRoom is for a body that is being read, beside those that the call has.
func (c *call) makeRoom(size int) error { return c.account.Resize(c.bodyBytes + c.workBytes + size) }

// Ask waits for judges, and keeps the client's connection alive meanwhile.
func (c *call) Ask(questions []engine.Question) (engine.Answers, *transaction.Refusal) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	answered, panel := make(chan engine.Answers, 1), c.suite.Judges
	go func() { answered <- panel.Ask(ctx, questions) }()
	ticks := time.NewTicker(tickInterval)
	defer ticks.Stop()
	for {
		select {
		case answers := <-answered:
			return answers, nil
		case <-ticks.C:
			if err := c.tick(); err != nil {
				return nil, c.failure(err)
			}
		}
	}
}

// tick is called while the call waits. Its error ends the call.
func (c *call) tick() error {
	if c.account.MustEnd() {
		return memory.ErrLargest
	}
	if peek(c.client) == hungUp {
		return errClientLeft
	}
	if c.mcp != nil && c.mcp.outlived() {
		return errOutlived
	}
	if conn := c.exchange.conn; conn != nil {
		c.silence += tickInterval
		if conn.heard {
			c.silence, conn.heard = 0, false
		} else if c.silence > maxSilence {
			return errSilent
		}
	}
	return c.relay.keepAlive()
}

// end hands the call's entry to the sink, and frees the call.
func (c *call) end() {
	now, e := time.Now(), c.entry
	c.exchange.close(now)
	e.Duration = now.Sub(e.Start)
	c.transaction.Close(c.refusal)
	c.account.Close()
	c.proxy.sink.Metrics.InFlight.Dec()
	c.proxy.sink.Submit(e)

	c.proxy, c.suite, c.client, c.entry = nil, nil, nil, nil
	c.relay, c.mcp, c.refusal, c.bodyRead = relay{}, nil, nil, false
	c.silence, c.bodyBytes, c.workBytes = 0, 0, 0
	calls.Put(c)
}
