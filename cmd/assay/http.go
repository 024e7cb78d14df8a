package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

const drainTime = 30 * time.Second

// serveHTTP serves until the context ends, and then lets the calls under way finish.
// It prints the address, with the path of the page to open.
func serveHTTP(ctx context.Context, address, page string, handler http.Handler) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	fmt.Fprintf(os.Stderr, "listening on http://%s%s\n", listener.Addr(), page)
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ReadTimeout: 10 * time.Minute, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	return server.Shutdown(draining)
}
