package carrier

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/assay/assay/internal/provider/httpcall"
)

// A tunnel is the way to one upstream through a forward proxy.
type tunnel struct {
	address string
	tls     *tls.Config // nil where the proxy speaks plain HTTP
	// request asks for the upstream. It holds the proxy's credentials.
	request string
}

// tunnelTo returns nil where the environment names no proxy for the upstream. One
// that speaks plain HTTP is on a private network, and is always reached directly.
func tunnelTo(upstream *url.URL) (*tunnel, error) {
	if upstream.Scheme != "https" {
		return nil, nil
	}
	proxy, err := httpcall.Proxy(&http.Request{URL: upstream})
	if proxy == nil {
		return nil, err
	}
	t := &tunnel{address: addressOf(proxy)}
	switch proxy.Scheme {
	case "http":
	case "https":
		t.tls = &tls.Config{ServerName: proxy.Hostname()}
	default:
		return nil, errors.New("the gateway needs HTTPS_PROXY to start with http:// or https://; to connect directly, list the upstream in NO_PROXY")
	}
	t.request = fmt.Sprintf("CONNECT %[1]s HTTP/1.1\r\nHost: %[1]s\r\nUser-Agent: assay\r\n", addressOf(upstream))
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		t.request += "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)) + "\r\n"
	}
	t.request += "\r\n"
	return t, nil
}

func addressOf(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
}

// A proxyFailure is an error on the way to an upstream, of which the proxy is the cause.
type proxyFailure struct{ error }

func (f proxyFailure) Unwrap() error { return f.error }

// open returns the socket to the proxy, and over it a connection that leads to the upstream.
func (t *tunnel) open(ctx context.Context) (socket, conn net.Conn, err error) {
	socket, err = dial(ctx, t.address)
	if err != nil {
		return nil, nil, proxyFailure{err}
	}
	conn = socket
	if t.tls != nil {
		conn = tls.Client(socket, t.tls)
	}
	deadline, _ := ctx.Deadline()
	if err := errors.Join(socket.SetDeadline(deadline), t.ask(conn), socket.SetDeadline(time.Time{})); err != nil {
		_ = socket.Close()
		return nil, nil, proxyFailure{err}
	}
	return socket, conn, nil
}

func (t *tunnel) ask(conn net.Conn) error {
	if _, err := io.WriteString(conn, t.request); err != nil {
		return err
	}
	// Nothing follows the answer until the upstream is spoken to, so the buffer can be dropped.
	answer := bufio.NewReader(io.LimitReader(conn, 2*maxHeaderBytes))
	response, err := http.ReadResponse(answer, &http.Request{Method: http.MethodConnect}) //nolint:bodyclose // its body is the tunnel
	if err != nil {
		return err
	}
	return httpcall.CheckTunnel(response)
}
