// Package gateway is a reverse proxy that applies a suite's checks to live calls to model providers.
//
// It fails closed: what a blocking check could not read, it does not forward. It
// holds no scoring rule of its own, and keeps no text between calls.
package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/gateway/internal/carrier"
	"github.com/assay/assay/gateway/internal/judges"
	"github.com/assay/assay/gateway/internal/memory"
	"github.com/assay/assay/gateway/internal/sink"
	"github.com/assay/assay/internal/engine/suites"
)

// maxDrain is how long a stop waits for the calls under way.
const maxDrain = 15 * time.Minute

// Config says what to serve. Listen, Admin and Upstream override the suite's.
type Config struct {
	Suite                   string // the path of the suite file
	Listen, Admin, Upstream string
	// AdminToken is required of calls to the admin address. It must be set unless that is loopback.
	AdminToken string
	// SignToken is required of calls that the gateway signs. Where it signs any, it must be set unless Listen is loopback.
	SignToken string
	// TLSCert and TLSKey are the paths of PEM files. With them the proxy speaks HTTPS; the admin side never does.
	TLSCert, TLSKey string
	// Diagnostics takes messages for the operator, from several goroutines.
	Diagnostics io.Writer
}

// A Gateway serves one suite at a time.
type Gateway struct {
	config   Config
	budget   *memory.Budget
	judges   *judges.Shared
	sink     *sink.Sink
	proxy    *carrier.Proxy
	draining atomic.Bool
	// certificate is nil where the proxy speaks plain HTTP.
	certificate atomic.Pointer[tls.Certificate]
	// failedReload is the last reload, if that failed.
	failedReload atomic.Pointer[failedReload]

	fixed                        fixedSettings
	proxyListener, adminListener net.Listener
}

// fixedSettings are those that only a restart changes.
type fixedSettings struct {
	listen, admin  string
	maxMemoryBytes int
}

func (c Config) fixedSettings(settings *engine.Gateway) fixedSettings {
	return fixedSettings{
		listen:         cmp.Or(c.Listen, settings.Listen, "127.0.0.1:8080"),
		admin:          cmp.Or(c.Admin, settings.Admin, "127.0.0.1:8081"),
		maxMemoryBytes: suites.MaxMemoryBytes(settings),
	}
}

// Listen loads the suite and opens both addresses. Follow it with [Gateway.Serve].
func Listen(config Config) (*Gateway, error) {
	config.Diagnostics = cmp.Or(config.Diagnostics, io.Discard)
	file, err := loadSuite(config.Suite)
	if err != nil {
		return nil, err
	}
	fixed := config.fixedSettings(settingsOf(file))
	g := &Gateway{config: config, fixed: fixed, budget: memory.NewBudget(fixed.maxMemoryBytes), judges: judges.NewShared()}
	g.sink = sink.New(g.budget, g.judges, config.Diagnostics)
	g.proxy = carrier.NewProxy(g.budget, g.sink, config.Diagnostics)
	if err := g.listen(); err != nil {
		return nil, err
	}
	if !isLoopback(g.adminListener) && config.AdminToken == "" {
		err = errors.New("the admin address is not loopback, so it needs a token; set ASSAY_ADMIN_TOKEN")
	} else {
		err = g.adopt(file)
	}
	if err != nil {
		return nil, errors.Join(err, g.proxyListener.Close(), g.adminListener.Close())
	}
	return g, nil
}

func isLoopback(listener net.Listener) bool { return listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

func (g *Gateway) listen() (err error) {
	g.proxyListener, err = net.Listen("tcp", g.fixed.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen HOST:PORT", err)
	}
	g.adminListener, err = net.Listen("tcp", g.fixed.admin)
	if err != nil {
		return errors.Join(fmt.Errorf("%w; choose another address with --admin HOST:PORT", err), g.proxyListener.Close())
	}
	return nil
}

// Addresses returns where the proxy and its admin side listen.
func (g *Gateway) Addresses() (proxy, admin net.Addr) {
	return g.proxyListener.Addr(), g.adminListener.Addr()
}

// MaxMemoryBytes returns the budget for all bodies under way. It counts memory in
// use, so a program should give the collector a limit near it.
func (g *Gateway) MaxMemoryBytes() int { return g.budget.Limit() }

// Reload reads the suite and any certificate again, and reopens the log and the record. After an
// error the old suite stays. Calls under way finish as they began, and the
// addresses and the memory budget change only with a restart.
func (g *Gateway) Reload() error {
	file, err := loadSuite(g.config.Suite)
	if err == nil {
		err = g.adopt(file)
	}
	if err == nil && g.config.fixedSettings(settingsOf(file)) != g.fixed {
		fmt.Fprintln(g.config.Diagnostics, "assay: listen, admin and max_memory_mb keep their old values until a restart")
	}
	g.sink.Metrics.Reloads.WithLabelValues(strconv.FormatBool(err == nil)).Inc()
	g.noteReload(err)
	return err
}

// Serve runs until the context ends, and then lets the calls under way finish.
func (g *Gateway) Serve(ctx context.Context) error {
	proxy, admin := g.proxy.NewServer(g.proxy.Handle), g.proxy.NewServer(g.handleAdmin)
	g.sink.Start()
	failed := make(chan error, 2)
	go func() { failed <- proxy.Serve(g.clients()) }()
	go func() { failed <- admin.Serve(carrier.Listener{Listener: g.adminListener}) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	g.draining.Store(true)
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxDrain)
	defer cancel()
	err = errors.Join(err, proxy.ShutdownWithContext(deadline), admin.ShutdownWithContext(deadline))
	g.sink.Close(deadline)
	closeIdle(g.proxy.Suite())
	return err
}
