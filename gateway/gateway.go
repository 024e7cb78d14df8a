// Package gateway is a reverse proxy that applies a suite's checks to live calls to model providers.
//
// It fails closed: what a blocking check could not read, it does not forward. It
// holds no scoring rule of its own, and keeps nothing between calls.
package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	maxHeaderBytes = 32 << 10
	// clientPatience is how long a client may take to send a request, or to accept a write.
	clientPatience = 5 * time.Minute
	maxDrain       = 15 * time.Minute
)

// Config says what to serve. Listen, Admin and Upstream override the suite's.
type Config struct {
	Suite                   string // the path of the suite file
	Listen, Admin, Upstream string
	// AdminToken is required of calls to the admin address. It must be set unless that is loopback.
	AdminToken string
	// Diagnostics takes messages for the operator.
	Diagnostics io.Writer
}

// A Gateway serves one suite at a time.
type Gateway struct {
	config   Config
	policy   atomic.Pointer[policy]
	ledger   *ledger
	maxBody  int
	draining atomic.Bool

	proxy, admin net.Listener
	// judgeToken marks this process's own calls to a judge.
	judgeToken string
	idPrefix   string
	calls      atomic.Uint64
}

// Listen loads the suite and opens both addresses. Follow it with [Gateway.Serve].
func Listen(config Config) (*Gateway, error) {
	g := &Gateway{config: config, judgeToken: rand.Text(), idPrefix: rand.Text()[:12] + "-"}
	g.config.Diagnostics = cmp.Or(config.Diagnostics, io.Discard)
	p, err := g.loadPolicy()
	if err != nil {
		return nil, err
	}
	g.maxBody = *cmp.Or(p.settings.MaxBodyMB, new(64)) << 20
	g.ledger = newLedger(g.config.Diagnostics)
	if g.proxy, err = net.Listen("tcp", cmp.Or(config.Listen, p.settings.Listen, "127.0.0.1:8080")); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if g.admin, err = net.Listen("tcp", cmp.Or(config.Admin, p.settings.Admin, "127.0.0.1:8081")); err != nil {
		return nil, errors.Join(fmt.Errorf("%w; choose another address with --admin", err), g.proxy.Close())
	}
	if !g.admin.Addr().(*net.TCPAddr).IP.IsLoopback() && config.AdminToken == "" {
		err = errors.New("the admin address is not loopback, so it needs a token; set ASSAY_ADMIN_TOKEN")
	} else {
		err = g.adopt(p)
	}
	if err != nil {
		return nil, errors.Join(err, g.proxy.Close(), g.admin.Close())
	}
	return g, nil
}

// Addresses returns where the proxy and its admin side listen.
func (g *Gateway) Addresses() (proxy, admin net.Addr) { return g.proxy.Addr(), g.admin.Addr() }

// Reload reads the suite again, and reopens the log and the record. After an
// error the old suite stays. Calls under way finish as they began, and the
// addresses and the body limit change only with a restart.
func (g *Gateway) Reload() error {
	p, err := g.loadPolicy()
	if err == nil {
		err = g.adopt(p)
	}
	g.ledger.metrics.reloads.WithLabelValues(strconv.FormatBool(err == nil)).Inc()
	return err
}

func (g *Gateway) adopt(p *policy) error {
	if err := g.ledger.open(p); err != nil {
		return err
	}
	if old := g.policy.Swap(p); old != nil {
		old.close()
	}
	return p.describe(g.config.Diagnostics)
}

// Serve runs until the context ends, and then lets the calls under way finish.
func (g *Gateway) Serve(ctx context.Context) error {
	proxy, admin := g.newServer(g.handle), g.newServer(g.handleAdmin)
	failed := make(chan error, 2)
	go func() { failed <- proxy.Serve(sockets{g.proxy}) }()
	go func() { failed <- admin.Serve(g.admin) }()
	go g.ledger.run()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	g.draining.Store(true)
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxDrain)
	defer cancel()
	err = errors.Join(err, proxy.ShutdownWithContext(deadline), admin.ShutdownWithContext(deadline))
	g.ledger.close(deadline)
	g.policy.Load().close()
	return err
}

func (g *Gateway) newServer(handler fasthttp.RequestHandler) *fasthttp.Server {
	return &fasthttp.Server{
		Handler:      handler,
		ErrorHandler: g.refuseUnreadable,
		// Its own messages can quote a request, credentials and all.
		Logger:                       silent{},
		SecureErrorLogMessage:        true,
		ReadBufferSize:               maxHeaderBytes,
		WriteBufferSize:              upstreamBufferBytes + 1<<10,
		MaxRequestBodySize:           g.maxBody,
		ReadTimeout:                  clientPatience,
		WriteTimeout:                 clientPatience,
		IdleTimeout:                  2 * clientPatience,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		DisablePreParseMultipartForm: true,
		CloseOnShutdown:              true,
	}
}

type sockets struct{ net.Listener }

func (l sockets) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return newSocket(conn), err
}

type silent struct{}

func (silent) Printf(string, ...any) {}

func (g *Gateway) newID() string { return g.idPrefix + strconv.FormatUint(g.calls.Add(1), 36) }
