package carrier

import (
	"errors"
	"io"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/gateway/internal/mcp"
	"github.com/assay/assay/internal/run/transaction"
)

// errOutlived ends a stream that would otherwise keep the process from stopping, or keep an old suite's checks in force.
var errOutlived = errors.New("the stream has outlived its suite")

// outlived is called on each tick.
func (m *mcpCall) outlived() bool {
	c := m.call
	if !m.standing || !c.entry.Streamed {
		return false
	}
	select {
	case <-m.stopping:
		return true
	default:
		return c.proxy.Suite().Hash != c.suite.Hash
	}
}

// An mcpRelay carries a stream of MCP's messages. The call's own relay writes them.
type mcpRelay struct {
	*relay
	mcp    *mcpCall
	events *mcp.Stream
}

func (m *mcpCall) takeStream(response *fasthttp.Response) (*replyBody, *transaction.Refusal) {
	c := m.call
	decoder, err := decoderOf(response.Header.ContentEncoding())
	if err != nil {
		return nil, m.Unsendable(err)
	}
	if refusal := c.beginRelay(decoder, response); refusal != nil {
		return nil, refusal
	}
	// A stream may have nothing to say for a long time.
	response.ImmediateHeaderFlush = true
	return &replyBody{&mcpRelay{&c.relay, m, m.Stream(c.suite.Policy.MaxBodyBytes)}, unknownSize}, nil
}

// WriteTo runs the stream. An error aborts the client's connection.
func (r *mcpRelay) WriteTo(client io.Writer) (_ int64, err error) {
	c := r.call
	defer func() {
		if fault := recover(); fault != nil {
			c.refusal, err = c.recoverFrom(fault), io.ErrUnexpectedEOF
		}
	}()
	r.client = client
	refusal, err := r.run()
	c.exchange.close(time.Now())
	switch {
	case refusal != nil:
		c.refusal = refusal
		return 0, r.send(r.events.Ending(refusal))
	case errors.Is(err, io.EOF), errors.Is(err, errOutlived):
		return 0, nil
	case errors.Is(err, errClientLeft) && (r.mcp.standing || !r.mcp.Awaits()):
		return 0, err // which is how a client ends such a stream
	}
	// A broken stream stays broken, so that the client resumes it.
	c.refusal = c.failure(err)
	return 0, err
}

// run returns a refusal, or else the error that ended the stream.
func (r *mcpRelay) run() (*transaction.Refusal, error) {
	c := r.call
	var upstream io.Reader = &c.exchange
	readErr := c.renewWriteDeadline()
	if readErr == nil && r.decoder != nil {
		upstream, readErr = r.decoder.open(upstream)
	}
	buffer, otherBytes := make([]byte, upstreamBufferBytes), c.bodyBytes
	// account makes room for what is held, with the bytes that have just come.
	account := func(incoming int) *transaction.Refusal {
		c.bodyBytes = otherBytes + costOfMCPByte*(r.events.HeldBytes()+incoming)
		return c.Reserve(c.workBytes)
	}
	for readErr == nil {
		var n int
		n, readErr = upstream.Read(buffer)
		if refusal := account(n); refusal != nil {
			return refusal, nil
		}
		released, refusal := r.events.Feed(buffer[:n], errors.Is(readErr, io.EOF))
		if r.send(released) != nil {
			return nil, errClientLeft
		}
		if refusal == nil {
			refusal = account(0)
		}
		if refusal != nil {
			return refusal, nil
		}
	}
	return nil, readErr
}
