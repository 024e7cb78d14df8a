package carrier

import (
	"bytes"
	"errors"
	"io"
	"net"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/gateway/internal/aws"
	"github.com/assay/assay/gateway/internal/memory"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/run/transaction"
)

// A replyBody is sent after the handler has returned. Closing it ends its call.
type replyBody struct {
	fasthttp.ReadCloserWithError
	size int // or unknownSize
}

// takeReply goes on from the upstream's header. It returns the body where that is still to be sent.
func (c *call) takeReply(response *fasthttp.Response) (*replyBody, *transaction.Refusal) {
	upstream := &c.exchange.header
	status := upstream.StatusCode()
	c.entry.Status = status
	if c.exchange.upstream.signer != nil {
		if why := aws.WhyKeysFailed(status, string(upstream.Peek(aws.ErrorTypeHeader))); why != "" {
			return nil, keysRefused(why)
		}
	}
	c.exchange.copyHeader(&response.Header)
	if c.mcp != nil {
		return c.mcp.takeReply(response)
	}
	if refusal := c.transaction.ReplyStatus(status); refusal != nil {
		return nil, refusal
	}
	if c.route.Treatment != transaction.CheckBoth {
		return &replyBody{&passedOn{call: c, from: &c.exchange}, max(upstream.ContentLength(), unknownSize)}, nil
	}
	if stream := c.transaction.OpenStream(status, text.View(upstream.ContentType())); stream != nil {
		return c.takeStream(stream, response)
	}
	body, refusal := c.checkWhole(response)
	return c.wholeBody(response, body, refusal)
}

// wholeBody returns the body where that is still to be sent.
func (c *call) wholeBody(response *fasthttp.Response, body []byte, refusal *transaction.Refusal) (*replyBody, *transaction.Refusal) {
	if refusal != nil {
		return nil, refusal
	}
	if len(body) <= smallBodyBytes {
		response.SetBody(body)
		return nil, nil
	}
	// A large body stays in the call's account until the client has taken it.
	return &replyBody{&passedOn{call: c, from: bytes.NewReader(body)}, len(body)}, nil
}

// readWhole reads a reply that is not streamed. A small one is in memory that the next call reuses.
func (c *call) readWhole() ([]byte, error) {
	size, limit := c.exchange.left, c.suite.Policy.MaxBodyBytes
	if size > limit {
		return nil, transaction.ErrTooLarge
	}
	if c.smallReply == nil {
		c.smallReply = make([]byte, smallBodyBytes)
	}
	body, err := readAll(c.smallReply, &c.exchange, size, limit, c.makeRoom)
	c.bodyBytes = len(body)
	return body, err
}

// checkWhole returns the body to send for a reply that is not streamed.
func (c *call) checkWhole(response *fasthttp.Response) ([]byte, *transaction.Refusal) {
	body, err := c.readWhole()
	if errors.Is(err, transaction.ErrTooLarge) {
		return nil, c.transaction.UnreadableReply(err)
	}
	if err != nil {
		return nil, c.failure(err)
	}
	plain, err := c.decode(body, response.Header.ContentEncoding())
	if errors.Is(err, memory.ErrLargest) {
		return nil, c.failure(err)
	}
	if err != nil {
		return body, c.transaction.UnreadableButSendable(err)
	}
	edited, refusal := c.transaction.WholeReply(c.entry.Status, plain)
	if edited == nil {
		return body, refusal
	}
	dropBodyHeaders(&response.Header)
	return edited, nil
}

// dropBodyHeaders removes what describes the bytes of a body that is not sent as it came.
func dropBodyHeaders(header interface{ Del(name string) }) {
	header.Del(fasthttp.HeaderContentEncoding)
	for _, name := range digestHeaders {
		header.Del(name)
	}
}

// sendBody has the body written once the handler returns.
func (c *call) sendBody(ctx *fasthttp.RequestCtx, body *replyBody) {
	if body.size != unknownSize || ctx.Request.Header.IsHTTP11() || ctx.IsHead() {
		ctx.Response.SetBodyStream(body.ReadCloserWithError, body.size)
		return
	}
	// HTTP/1.0 has no chunks, and the server knows no other way to send a body of
	// unknown size. So it is written here, and closing the connection ends it.
	ctx.HijackSetNoResponse(true)
	ctx.Hijack(func(net.Conn) {})
	header := &ctx.Response.Header
	header.Del(fasthttp.HeaderContentLength)
	header.SetConnectionClose()
	err := c.renewWriteDeadline()
	if err == nil {
		_, err = c.client.Write(header.Header())
	}
	if err == nil {
		_, err = io.Copy(struct{ io.Writer }{c.client}, body.ReadCloserWithError)
	}
	if tcp, ok := c.client.(interface{ SetLinger(int) error }); ok && err != nil {
		_ = tcp.SetLinger(0) // a reset, so that the body does not look whole
	}
	_ = body.CloseWithError(err) // it only ends the call
}

// stretchBytes is how much a client must take of a finished reply, each time that
// it is given a moment's grace, once its call must end to make room.
const stretchBytes = 4 << 20

// renewWriteDeadline gives the client its time afresh, or only a moment if the call must end.
func (c *call) renewWriteDeadline() error {
	if c.client.SetWriteDeadline(time.Now().Add(clientPatience)) != nil {
		return errClientLeft
	}
	if c.account.MustEnd() {
		c.account.WaitOn(c.client) // which shortens the deadline again
	}
	return nil
}

// passedOn is a body that needs no more checking.
type passedOn struct {
	call *call
	from io.Reader
	// stretchLeft is how much is left to send before the next moment's grace.
	stretchLeft int
}

func (b *passedOn) Read(p []byte) (n int, err error) {
	if b.stretchLeft <= 0 || !b.call.account.MustEnd() {
		b.stretchLeft = stretchBytes
		err = b.call.renewWriteDeadline()
	}
	if err == nil {
		n, err = b.from.Read(p)
		b.stretchLeft -= n
	}
	if err != nil && !errors.Is(err, io.EOF) {
		b.call.refusal = b.call.failure(err)
	}
	return n, err
}

// CloseWithError takes the error, if any, that sending the body ended in.
func (b *passedOn) CloseWithError(err error) error {
	if err != nil && b.call.refusal == nil {
		b.call.refusal = b.call.failure(errClientLeft)
	}
	b.call.end()
	return nil
}
