package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/gateway"
)

func gatewayCommand() *cobra.Command {
	config := gateway.Config{Diagnostics: os.Stderr}
	cmd := &cobra.Command{
		Use:     "gateway SUITE",
		Short:   "Guard live traffic",
		Long:    "Guard live traffic. SIGHUP reloads the suite. SIGINT or SIGTERM stops once the calls under way have ended.",
		Example: "  assay gateway suite.yaml --upstream https://api.openai.com",
		Args:    oneSuite,
		RunE: func(cmd *cobra.Command, args []string) error {
			config.Suite, config.AdminToken = args[0], os.Getenv("ASSAY_ADMIN_TOKEN")
			config.SignToken = os.Getenv("ASSAY_SIGN_TOKEN")
			hangUps := make(chan os.Signal, 1)
			signal.Notify(hangUps, syscall.SIGHUP)
			// Otherwise the process dies with whatever was reading its log.
			signal.Ignore(syscall.SIGPIPE)
			g, err := gateway.Listen(config)
			if err != nil {
				return err
			}
			if os.Getenv("GOMEMLIMIT") == "" {
				go limitGarbage(g.MaxMemoryBytes())
			}
			go func() {
				for range hangUps {
					if err := g.Reload(); err != nil {
						printError(err)
						fmt.Fprintln(os.Stderr, "assay: the reload failed, so the old suite stays")
						continue
					}
					fmt.Fprintln(os.Stderr, "assay: the reload is done")
				}
			}()
			proxy, admin := g.Addresses()
			scheme := "http"
			if config.TLSCert != "" {
				scheme = "https"
			}
			fmt.Fprintf(os.Stderr, "listening on %s://%s, with the admin side on http://%s\n", scheme, proxy, admin)
			context.AfterFunc(cmd.Context(), func() {
				fmt.Fprintln(os.Stderr, "assay: stopping once the calls under way have ended; a second signal stops at once")
			})
			// With so small a heap the collector would run every few hundred calls. This is
			// never touched, so it takes no memory itself, and only spaces the collections out.
			ballast := make([]byte, 12<<20)
			defer runtime.KeepAlive(ballast)
			return g.Serve(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&config.Listen, "listen", "", "serve the proxy on `ADDR` (default: the suite's, or 127.0.0.1:8080)")
	cmd.Flags().StringVar(&config.Admin, "admin", "", "serve health, metrics and the live page on `ADDR` (default: the suite's, or 127.0.0.1:8081)")
	cmd.Flags().StringVar(&config.Upstream, "upstream", "", "forward every call to `URL`")
	cmd.Flags().StringVar(&config.TLSCert, "tls-cert", "", "serve the proxy over HTTPS, with the certificate chain in this PEM `FILE`")
	cmd.Flags().StringVar(&config.TLSKey, "tls-key", "", "the PEM `FILE` with that certificate's private key")
	return cmd
}

// limitGarbage keeps the heap within the budget, where the collector would let it
// grow to twice that. It never returns.
func limitGarbage(budget int) {
	const (
		// Each connection has a goroutine and buffers, which are no part of the budget.
		eachGoroutine  = 128 << 10
		everythingElse = 64 << 20
	)
	// The budget counts the most that each call could need, so calls together use less.
	forBodies := budget * 5 / 8
	for {
		debug.SetMemoryLimit(int64(forBodies + eachGoroutine*runtime.NumGoroutine() + everythingElse))
		time.Sleep(time.Second)
	}
}
