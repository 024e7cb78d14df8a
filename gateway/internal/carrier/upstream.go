package carrier

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"iter"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/gateway/internal/aws"
	"github.com/assay/assay/internal/core/suiteconf"
	"github.com/assay/assay/internal/provider/secret"
	"github.com/assay/assay/internal/run/transaction"
)

const (
	upstreamBufferBytes = 8 << 10
	dialTimeout         = 15 * time.Second
	maxIdleConns        = 1024
	idleConnLife        = 30 * time.Second
	// tickInterval is how often a waiting call looks whether its client is still there.
	tickInterval = 500 * time.Millisecond
)

// An upstream is a provider and its idle connections. fasthttp's own client
// cannot be used: it has no idle deadline, cannot be interrupted, and sends a POST
// down a connection that the other end has closed.
type upstream struct {
	prefix              string // of the requests that it takes
	loosePrefix         string
	stripsPrefix        bool
	written             string // its URL, with no variable expanded, since one may hold a secret
	address, host, path string
	version             string      // the path's last segment, such as /v1, if it is one
	tls                 *tls.Config // nil for plain HTTP
	tunnel              *tunnel     // nil where it is reached directly
	signer              *aws.Signer // nil where the client's own credentials pass through

	mu      sync.Mutex
	idle    []*upstreamConn // the oldest first
	sweeper *time.Timer
	closed  bool
}

// Upstreams are a suite's, the longest prefix first.
type Upstreams []*upstream

// NewUpstreams takes each path prefix's settings.
func NewUpstreams(byPrefix map[string]suiteconf.Upstream) (Upstreams, error) {
	if len(byPrefix) == 0 {
		return nil, errors.New("the gateway has no upstream; add gateway: {upstream: URL} to the suite, or pass --upstream")
	}
	var upstreams Upstreams
	for prefix, setting := range byPrefix {
		address, err := new(secret.Set).ExpandURL("the upstream", setting.URL)
		if err != nil {
			return nil, err
		}
		if address.User != nil || address.RawQuery != "" {
			return nil, errors.New("the upstream cannot have a user or a query; the client's own credentials pass through")
		}
		u := &upstream{
			prefix:       strings.TrimSuffix(prefix, "/"),
			loosePrefix:  transaction.LoosePath(prefix),
			stripsPrefix: setting.StripPrefix,
			written:      strings.TrimSuffix(setting.URL, "/"),
			address:      addressOf(address),
			host:         address.Host,
			path:         strings.TrimSuffix(address.EscapedPath(), "/"),
		}
		u.version = versionAtEnd.FindString(u.path)
		if address.Scheme == "https" {
			u.tls = &tls.Config{ServerName: address.Hostname(), ClientSessionCache: tls.NewLRUClientSessionCache(0)}
		}
		u.tunnel, err = tunnelTo(address)
		if err != nil {
			return nil, err
		}
		if setting.Sign == suiteconf.SignAWS {
			u.signer, err = aws.NewSigner(address.Hostname())
			if err != nil {
				return nil, err
			}
		}
		upstreams = append(upstreams, u)
	}
	slices.SortFunc(upstreams, func(a, b *upstream) int { return len(b.prefix) - len(a.prefix) })
	return upstreams, nil
}

var versionAtEnd = regexp.MustCompile(`/v\d\w*$`)

// Close lets go of idle connections. Calls under way can still use the upstreams.
func (all Upstreams) Close() {
	for _, u := range all {
		u.mu.Lock()
		u.closed = true
		u.mu.Unlock()
		u.sweep()
	}
}

// Destinations yields the paths that each upstream takes, and where they go, as "/a/…" and "https://host/a/…".
func (all Upstreams) Destinations() iter.Seq2[string, string] {
	byPrefix := slices.SortedFunc(slices.Values(all), func(a, b *upstream) int { return strings.Compare(a.prefix, b.prefix) })
	return func(yield func(paths, destination string) bool) {
		for _, u := range byPrefix {
			paths := u.prefix + "/…"
			base, rest := u.target(paths)
			repeated := strings.TrimPrefix(u.path, base)
			if !yield(paths, strings.TrimSuffix(u.written, repeated)+rest) {
				return
			}
		}
	}
}

// LoopsTo reports whether an upstream would send a call back to the address with its path whole, and so without end.
func (all Upstreams) LoopsTo(own *net.TCPAddr) bool {
	return slices.ContainsFunc(all, func(u *upstream) bool {
		address, err := netip.ParseAddrPort(strings.Replace(u.address, "localhost:", "127.0.0.1:", 1))
		if err != nil || int(address.Port()) != own.Port {
			return false
		}
		ip := net.IP(address.Addr().AsSlice())
		isOwn := ip.Equal(own.IP) || ip.IsLoopback() && own.IP.IsUnspecified()
		return isOwn && (u.prefix == "" || !u.stripsPrefix)
	})
}

// find returns nil if no prefix matches.
func (all Upstreams) find(path string) *upstream {
	// OAuth's discovery puts a resource's path after its own, and is for that resource's server.
	if resource, _ := transaction.DiscoveredPath(path); resource != "" {
		return cmp.Or(all.match(resource), all.match(path))
	}
	return all.match(path)
}

func (all Upstreams) match(path string) *upstream {
	for _, u := range all {
		if isUnder(path, u.prefix) {
			return u
		}
	}
	return nil
}

func isUnder(path, prefix string) bool {
	rest, ok := strings.CutPrefix(path, prefix)
	return ok && (rest == "" || rest[0] == '/' || rest[0] == ':')
}

// respelt returns a longer prefix than the found upstream's that the path is under, but for its
// spelling, or "". A when takes all spellings for one, so the call would get that prefix's checks and go elsewhere.
func (all Upstreams) respelt(path string, found *upstream) string {
	if len(all[0].prefix) == len(found.prefix) {
		return ""
	}
	decoded, _ := url.PathUnescape(path) // or it would have no route
	loose := transaction.LoosePath(decoded)
	for _, u := range all {
		if len(u.prefix) > len(found.prefix) && isUnder(loose, u.loosePrefix) {
			return u.prefix
		}
	}
	return ""
}

// target returns, in two parts, the path and query that the upstream is asked for.
func (u *upstream) target(requested string) (base, rest string) {
	if _, isDiscovery := transaction.DiscoveredPath(requested); isDiscovery {
		return "", requested // such paths are at a host's root
	}
	base, rest = u.path, requested
	if u.stripsPrefix {
		rest = strings.TrimPrefix(rest, u.prefix)
	}
	// Providers give their base URLs with the API's version, and so do clients, and it must not be there twice.
	if afterVersion, ok := strings.CutPrefix(rest, u.version); ok && strings.HasPrefix(afterVersion, "/") {
		base = strings.TrimSuffix(base, u.version)
	}
	if base == "" && !strings.HasPrefix(rest, "/") {
		base = "/"
	}
	return base, rest
}

// An upstreamConn never times out by itself: while it waits it ticks its waiter, whose error ends the wait.
type upstreamConn struct {
	net.Conn
	socket net.Conn // under any TLS
	// underTLS is nil for plain HTTP.
	underTLS *gatherer
	reader   *bufio.Reader
	waiter   interface{ tick() error }
	// interruption is the error that ended a wait. fasthttp reports any as the end of the input.
	interruption error
	heard        bool // since the last tick
	idleSince    time.Time
}

func (c *upstreamConn) Read(p []byte) (int, error) {
	for {
		n, err := c.Conn.Read(p)
		if n > 0 {
			c.heard = true
			return n, nil
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return 0, err
		}
		c.interruption = c.waiter.tick()
		if err := errors.Join(c.interruption, c.SetReadDeadline(time.Now().Add(tickInterval))); err != nil {
			return 0, err
		}
	}
}

func (u *upstream) connect() (*upstreamConn, error) {
	for c := u.takeIdle(); c != nil; c = u.takeIdle() {
		// Anything to read on an idle connection is its end. A POST cannot be sent twice, so look first.
		if peek(c.socket) == quiet {
			return c, nil
		}
		_ = c.Close()
	}
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	socket, conn, err := u.open(ctx)
	if err != nil {
		return nil, err
	}
	c := &upstreamConn{Conn: conn, socket: socket}
	if u.tls != nil {
		c.underTLS = &gatherer{Conn: conn}
		secured := tls.Client(c.underTLS, u.tls)
		c.Conn, err = secureConn{secured, c.underTLS}, secured.HandshakeContext(ctx)
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	c.reader = bufio.NewReaderSize(c, upstreamBufferBytes)
	return c, c.SetReadDeadline(time.Now().Add(tickInterval))
}

// open returns a socket, and a connection over it that leads to the upstream.
func (u *upstream) open(ctx context.Context) (socket, conn net.Conn, err error) {
	if u.tunnel != nil {
		return u.tunnel.open(ctx)
	}
	socket, err = dial(ctx, u.address)
	return socket, socket, err
}

func dial(ctx context.Context, address string) (net.Conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return newSocket(socket), nil
}

func (u *upstream) takeIdle() *upstreamConn {
	u.mu.Lock()
	defer u.mu.Unlock()
	last := len(u.idle) - 1
	if last < 0 {
		return nil
	}
	c := u.idle[last]
	u.idle = slices.Delete(u.idle, last, last+1)
	return c
}

func (u *upstream) keep(c *upstreamConn, now time.Time) {
	c.waiter, c.idleSince = nil, now
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.closed || len(u.idle) == maxIdleConns {
		_ = c.socket.Close()
		return
	}
	u.idle = append(u.idle, c)
	if u.sweeper == nil {
		u.sweeper = time.AfterFunc(idleConnLife/4, u.sweep)
	}
}

func (u *upstream) sweep() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.idle = slices.DeleteFunc(u.idle, func(c *upstreamConn) bool {
		stale := u.closed || time.Since(c.idleSince) > idleConnLife || peek(c.socket) != quiet
		if stale {
			_ = c.socket.Close()
		}
		return stale
	})
	u.sweeper = nil
	if len(u.idle) > 0 {
		u.sweeper = time.AfterFunc(idleConnLife/4, u.sweep)
	}
}

// A socketState is what a look at a socket shows, without reading from it.
type socketState uint8

const (
	quiet socketState = iota
	readable
	hungUp
)
