package carrier

import (
	"crypto/tls"
	"os"
)

// A secureConn is TLS that reads all the records which have arrived, rather than one at a time. A
// stream has a record for each event, and those that are read together go to the client in one write.
type secureConn struct {
	*tls.Conn
	under *gatherer
}

func (c secureConn) Read(p []byte) (int, error) {
	total, err := c.Conn.Read(p)
	if err != nil {
		return total, err
	}
	c.under.withholds = true
	for err == nil && total < len(p) {
		var n int
		n, err = c.Conn.Read(p[total:])
		total += n
	}
	c.under.withholds = false
	// TLS keeps any error but a timeout, and gives it again to the next read.
	return total, nil
}

func (g *gatherer) Read(p []byte) (int, error) {
	if g.withholds {
		return 0, os.ErrDeadlineExceeded
	}
	return g.Conn.Read(p)
}
