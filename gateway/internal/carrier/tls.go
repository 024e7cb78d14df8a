package carrier

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"time"
)

// A TLSListener speaks TLS on each connection that another listener accepts.
type TLSListener struct {
	net.Listener
	Config *tls.Config
}

// Accept leaves the handshake to the connection's own goroutine.
func (l TLSListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &tlsClient{Conn: tls.Server(conn, l.Config)}, nil
}

// A tlsClient says goodbye in a record, which on its socket looks like any other bytes.
// So telling whether it has left can take a read.
type tlsClient struct {
	*tls.Conn
	// ahead is what such a read took from the client's next request.
	ahead []byte
}

// Handshake tells a client that speaks plain HTTP what is wrong, where it would see only a closed connection.
func (c *tlsClient) Handshake() error {
	const answer = "HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\nThis gateway speaks TLS. Begin its address with https://\n"
	err := c.Conn.Handshake()
	if notTLS, ok := errors.AsType[tls.RecordHeaderError](err); ok && notTLS.Conn != nil {
		_, _ = io.WriteString(notTLS.Conn, answer) // it fails only if the client has gone
	}
	return err
}

func (c *tlsClient) Read(p []byte) (int, error) {
	if len(c.ahead) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.ahead)
	c.ahead = c.ahead[n:]
	return n, nil
}

func (c *tlsClient) peek() socketState {
	if len(c.ahead) > 0 {
		return readable
	}
	if state := peekSocket(c.NetConn()); state != readable {
		return state
	}
	// The deadline is for a record that has come only in part. These fail only on a closed connection.
	const recordPatience = 50 * time.Millisecond
	_ = c.SetReadDeadline(time.Now().Add(recordPatience))
	next := make([]byte, 1)
	n, err := c.Conn.Read(next)
	_ = c.SetReadDeadline(time.Now().Add(clientPatience))
	c.ahead = next[:n]
	if n == 0 && !errors.Is(err, os.ErrDeadlineExceeded) {
		return hungUp
	}
	return readable
}

// peek looks at a connection, and leaves all that has arrived to be read.
func peek(conn net.Conn) socketState {
	if client, isTLS := conn.(*tlsClient); isTLS {
		return client.peek()
	}
	return peekSocket(conn)
}
