package carrier

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/internal/run/transaction"
)

const (
	// keepAliveAfter is how long a client hears nothing while events are held.
	keepAliveAfter = 5 * time.Second
	// Most streams trickle, so reads start small and double only when one is filled.
	firstReadBytes = 1 << 10
	// costOfHeldByte is the most that a held stream takes: its buffer while that is moved, and its text.
	costOfHeldByte = 9
)

// A relay carries a streamed reply from the upstream, through its transaction, to the client.
type relay struct {
	call    *call
	stream  *transaction.Stream // nil for MCP
	decoder *decoder            // nil where the upstream's body is not encoded
	client  io.Writer           // nil until the handler has returned
	quiet   time.Duration
	// floodBytes is how much of what is held came in large reads. A model's own pace gives few.
	floodBytes int
}

func (c *call) takeStream(stream *transaction.Stream, response *fasthttp.Response) (*replyBody, *transaction.Refusal) {
	decoder, err := decoderOf(response.Header.ContentEncoding())
	if err != nil {
		return nil, c.transaction.UnreadableReply(err)
	}
	if refusal := c.beginRelay(decoder, response); refusal != nil {
		return nil, refusal
	}
	c.relay.stream = stream
	// The header can share a packet with events that are here already, unless they are to be held.
	response.ImmediateHeaderFlush = stream.HoldsAll() || c.exchange.reader.Buffered() == 0
	return &replyBody{&c.relay, unknownSize}, nil
}

func (c *call) beginRelay(decoder *decoder, response *fasthttp.Response) *transaction.Refusal {
	if decoder != nil {
		if err := c.makeRoom(decoder.memory); err != nil {
			return c.failure(err)
		}
		c.bodyBytes = decoder.memory
	}
	c.relay = relay{call: c, decoder: decoder}
	c.entry.Streamed = true
	dropBodyHeaders(&response.Header)
	return nil
}

// These make a relay a body that fasthttp writes on the connection's own goroutine.
func (*relay) SupportsBodyWriteTo() bool { return true }
func (*relay) Read([]byte) (int, error)  { return 0, errors.ErrUnsupported }

func (r *relay) CloseWithError(error) error {
	r.call.end()
	return nil
}

// WriteTo runs the stream. An error aborts the client's connection.
func (r *relay) WriteTo(client io.Writer) (_ int64, err error) {
	c := r.call
	defer func() {
		if fault := recover(); fault != nil {
			c.refusal, err = c.recoverFrom(fault), io.ErrUnexpectedEOF
		}
	}()
	r.client = client
	c.refusal, err = r.run()
	if err != nil {
		c.refusal = c.failure(errClientLeft)
		return 0, err
	}
	if c.refusal == nil {
		return 0, nil
	}
	c.exchange.close(time.Now())
	return 0, r.send(r.stream.Ending(c.refusal, c.standIn()))
}

// run returns an error only where the client cannot be written to.
func (r *relay) run() (*transaction.Refusal, error) {
	c := r.call
	if err := c.renewWriteDeadline(); err != nil {
		return nil, err
	}
	var upstream io.Reader = &c.exchange
	var readErr error
	if r.decoder != nil {
		upstream, readErr = r.decoder.open(upstream)
	}
	for size := firstReadBytes; readErr == nil; {
		room, refusal := r.stream.Room(size)
		if refusal != nil {
			return refusal, nil
		}
		var n int
		n, readErr = upstream.Read(room)
		if n == len(room) {
			size = min(2*size, upstreamBufferBytes)
		}
		r.queueIfFlooding(n)
		released, refusal := r.stream.Feed(room[:n])
		if err := r.send(released); err != nil || refusal != nil {
			return refusal, err
		}
	}
	var cause *transaction.Refusal
	if !errors.Is(readErr, io.EOF) {
		cause = c.failure(readErr)
	}
	// A judge is not paid for a reply that nobody waits for.
	if errors.Is(readErr, errClientLeft) {
		return cause, nil
	}
	released, refusal := r.stream.End(cause)
	return refusal, r.send(released)
}

// queueIfFlooding has a held stream take turns at memory with others, if it comes faster than it is read.
func (r *relay) queueIfFlooding(lastRead int) {
	if lastRead < upstreamBufferBytes {
		return
	}
	r.floodBytes = min(r.floodBytes+lastRead, r.stream.HeldBytes())
	r.call.account.GrowInTurn(r.floodBytes, costOfHeldByte*r.call.suite.Policy.MaxBodyBytes)
}

func (r *relay) send(bytes []byte) error {
	for stretch := range slices.Chunk(bytes, stretchBytes) {
		// Ticks renew the deadline otherwise, and none comes during a long write or a long check.
		if len(bytes) > upstreamBufferBytes || r.call.account.MustEnd() {
			if err := r.call.renewWriteDeadline(); err != nil {
				return err
			}
		}
		r.quiet = 0
		if _, err := r.client.Write(stretch); err != nil {
			return err
		}
	}
	return nil
}

// keepAlive is called on each tick.
func (r *relay) keepAlive() error {
	if r.client == nil {
		return nil
	}
	if err := r.call.renewWriteDeadline(); err != nil {
		return err
	}
	r.quiet += tickInterval
	holds := r.stream != nil && r.stream.HeldBytes() > 0
	if r.quiet >= keepAliveAfter && holds && r.send([]byte(r.stream.Filler())) != nil {
		return errClientLeft
	}
	return nil
}
