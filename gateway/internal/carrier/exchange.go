package carrier

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http/httputil"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/gateway/internal/memory"
	"github.com/assay/assay/internal/core/text"
)

// An exchange is one request to an upstream, and its response.
type exchange struct {
	upstream *upstream
	conn     *upstreamConn
	reader   *bufio.Reader
	header   fasthttp.ResponseHeader
	head     []byte
	writeErr error

	chunks io.Reader // nil unless the body is chunked
	left   int       // of the body; negative until its end is known
}

// isHopByHop reports whether a header describes one connection rather than the message.
func isHopByHop(name, connection []byte) bool {
	switch string(name) {
	case "Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authenticate", "Proxy-Authorization",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade", "Content-Length":
		return true
	}
	for listed := range bytes.SplitSeq(connection, []byte(",")) {
		if bytes.EqualFold(bytes.TrimSpace(listed), name) {
			return true
		}
	}
	return false
}

// send makes the request, once. Follow it with readHeader.
func (e *exchange) send(to *upstream, request *fasthttp.RequestHeader, body []byte, c *call) (err error) {
	e.upstream = to
	if e.conn, err = to.connect(); err != nil {
		return err
	}
	e.conn.waiter, e.reader, e.left = c, e.conn.reader, unknownSize
	e.head = to.appendHead(e.head[:0], request, len(body))
	// An upstream that refuses a large body may answer, and close, before it has read it.
	if len(body) <= upstreamBufferBytes {
		e.head = append(e.head, body...)
		_, e.writeErr = e.conn.Write(e.head)
	} else {
		e.writeErr = e.writeLarge(body, c)
	}
	if c.account.MustEnd() {
		return memory.ErrLargest
	}
	return nil
}

// appendHead appends a request's first line and headers, as they go to the upstream.
func (u *upstream) appendHead(head []byte, request *fasthttp.RequestHeader, bodySize int) []byte {
	base, rest := u.target(text.View(request.RequestURI()))
	add := func(parts ...string) {
		for _, part := range parts {
			head = append(head, part...)
		}
	}
	add(text.View(request.Method()), " ", base, rest, " HTTP/1.1\r\nHost: ", u.host, "\r\n")
	connection := request.Peek(fasthttp.HeaderConnection)
	for name, value := range request.All() {
		switch string(name) {
		case fasthttp.HeaderHost, fasthttp.HeaderExpect, judgeHeader:
			continue
		}
		if !isHopByHop(name, connection) {
			add(text.View(name), ": ", text.View(value), "\r\n")
		}
	}
	if bodySize > 0 || !request.IsGet() && !request.IsHead() {
		add("Content-Length: ", strconv.Itoa(bodySize), "\r\n")
	}
	add("\r\n")
	return head
}

// writeLarge is for a body that can fill the socket's buffer, and so wait on the upstream.
func (e *exchange) writeLarge(body []byte, c *call) error {
	if err := e.conn.SetWriteDeadline(time.Now().Add(clientPatience)); err != nil {
		return err
	}
	c.account.WaitOn(e.conn.socket)
	err := e.conn.writeAll(e.head, body)
	c.account.WaitOn(c.client)
	return errors.Join(err, e.conn.SetWriteDeadline(time.Time{}))
}

// readHeader reads past any informational responses.
func (e *exchange) readHeader(bodiless bool) error {
	for {
		err := e.header.Read(e.reader)
		if _, large := errors.AsType[*fasthttp.ErrSmallBuffer](err); large && e.reader == e.conn.reader {
			e.reader = bufio.NewReaderSize(e.reader, 2*maxHeaderBytes)
			continue
		}
		if err != nil {
			return errors.Join(e.conn.interruption, e.writeErr, err)
		}
		if e.header.StatusCode() >= fasthttp.StatusOK {
			break
		}
	}
	if e.writeErr != nil {
		e.header.SetConnectionClose()
	}
	e.header.SetNoDefaultContentType(true)
	switch status, length := e.header.StatusCode(), e.header.ContentLength(); {
	case bodiless || status == fasthttp.StatusNoContent || status == fasthttp.StatusNotModified:
		e.left = 0
	case length == unknownSize:
		e.chunks = httputil.NewChunkedReader(e.reader)
	case length >= 0:
		e.left = length
	}
	return nil
}

// Read reads the body. One that is cut short is io.ErrUnexpectedEOF.
func (e *exchange) Read(p []byte) (n int, err error) {
	switch {
	case e.left == 0:
		return 0, io.EOF
	case e.chunks != nil:
		if n, err = e.chunks.Read(p); err == io.EOF {
			e.skipTrailer()
		}
	case e.left > 0:
		n, err = e.reader.Read(p[:min(len(p), e.left)])
		e.left -= n
		if e.left == 0 {
			err = io.EOF
		} else if err == io.EOF {
			err = io.ErrUnexpectedEOF
		}
	default:
		n, err = e.reader.Read(p)
	}
	return n, err
}

func (e *exchange) skipTrailer() {
	for range 100 {
		line, err := e.reader.ReadSlice('\n')
		if err != nil {
			return
		}
		if strings.TrimSpace(text.View(line)) == "" {
			e.left = 0
			return
		}
	}
}

// copyHeader passes on the status and the end-to-end headers.
func (e *exchange) copyHeader(to *fasthttp.ResponseHeader) {
	to.SetStatusCode(e.header.StatusCode())
	connection := e.header.Peek(fasthttp.HeaderConnection)
	for name, value := range e.header.All() {
		if !isHopByHop(name, connection) {
			to.AddBytesKV(name, value)
		}
	}
}

// close keeps the connection only if the response was read to its end. Closing
// it is how an upstream is told to stop generating.
func (e *exchange) close(now time.Time) {
	switch {
	case e.conn == nil:
	case e.left == 0 && !e.header.ConnectionClose() && e.reader.Buffered()+e.conn.reader.Buffered() == 0:
		e.upstream.keep(e.conn, now)
	default:
		_ = e.conn.socket.Close()
	}
	e.upstream, e.conn, e.reader, e.chunks = nil, nil, nil, nil
}
