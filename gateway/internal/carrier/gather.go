package carrier

import (
	"net"
	"sync"
)

// gatherBytes is the most that goes to the kernel in one write.
const gatherBytes = 128 << 10

var gatherBuffers = sync.Pool{New: func() any { return new([gatherBytes]byte) }}

// A gatherer lies under TLS, which writes each record of 16 KB by itself. A write costs the kernel more than its bytes do.
type gatherer struct {
	net.Conn
	// gathered is nil except during gather.
	gathered []byte
	// withholds is set while TLS is to make do with the bytes that it has already read.
	withholds bool
}

// gather joins the writes that a function makes.
func (g *gatherer) gather(write func() error) error {
	buffer := gatherBuffers.Get().(*[gatherBytes]byte)
	defer gatherBuffers.Put(buffer)
	g.gathered = buffer[:0]
	err := write()
	if err == nil {
		err = g.flush()
	}
	g.gathered = nil
	return err
}

func (g *gatherer) flush() error {
	_, err := g.Conn.Write(g.gathered)
	g.gathered = g.gathered[:0]
	return err
}

func (g *gatherer) Write(p []byte) (int, error) {
	if g.gathered == nil {
		return g.Conn.Write(p)
	}
	if len(g.gathered)+len(p) > gatherBytes {
		if err := g.flush(); err != nil {
			return 0, err
		}
	}
	g.gathered = append(g.gathered, p...)
	return len(p), nil
}

// writeAll writes a request's head and its body.
func (c *upstreamConn) writeAll(head, body []byte) error {
	write := func() error {
		_, err := c.Write(head)
		if err == nil {
			_, err = c.Write(body)
		}
		return err
	}
	if c.underTLS == nil {
		return write()
	}
	return c.underTLS.gather(write)
}
