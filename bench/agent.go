//go:build linux

package main

import (
	"bytes"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/core/jsonscan"
)

const (
	agents      = 16
	someAddress = "maria.keller@fastmail.com"
)

// An agentRow is one kind of an agent's traffic.
type agentRow struct {
	load
	// action is that of no_personal_data, and outcome is what the log must say of every call.
	action, outcome string
}

// agent compares the gateway with nginx on what agents send: long histories, to an upstream over TLS.
func (b bench) agent() error {
	rows, err := b.agentRows()
	if err != nil {
		return err
	}
	secure, err := b.upstreamTLS()
	if err != nil {
		return err
	}
	fmt.Println("Agent traffic to a TLS upstream, beside nginx: CPU of the proxy's process for one call, median of 3")
	for _, row := range rows {
		row.tls = secure
		unchecked := row.load
		unchecked.hidden = ""
		costs, err := medians(3, func() (cost, error) { return b.guarded(row) }, func() (cost, error) { return b.proxied(unchecked, b.startNginx) })
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		each := func(c cost) float64 { return float64(c.serving.Microseconds()) / float64(row.calls) }
		fmt.Printf("  %-36s assay %5.0f µs, %3.0f MiB; nginx %5.0f µs; %.2f times nginx\n",
			row.name, each(costs[0]), costs[0].peakMiB(), each(costs[1]), each(costs[0])/each(costs[1]))
	}
	return nil
}

func (b bench) agentRows() ([]agentRow, error) {
	suite, err := b.agentSuite("redact")
	if err != nil {
		return nil, err
	}
	turns, err := b.cleanTurns(suite)
	if err != nil {
		return nil, err
	}
	code, err := goSources()
	if err != nil {
		return nil, err
	}
	whole := []string{shortReply().Whole(provider.Chat)}
	history := func(name string, bodies func() func() []byte, hidden string) load {
		return load{name: name, calls: agents * sessionTurns * 2, connections: agents, events: whole, bodies: bodies, hidden: hidden}
	}
	withAddress := turns.growing("Write to me at " + someAddress + " when it is done.")
	paced := func(name string, reply provider.Reply) load {
		return load{name: name, calls: 400, connections: 100, pause: time.Millisecond, events: reply.Events(provider.Chat)}
	}
	return []agentRow{
		{history("a history that grows, 200 KB", turns.growing("Tell me when it is done."), ""), "redact", "forwarded"},
		{history("the same, with an address to redact", withAddress, someAddress), "redact", "redacted"},
		{history("the same, with an address to mask", withAddress, someAddress), "mask", "masked"},
		{history("200 KB never seen", turns.unseen, ""), "redact", "forwarded"},
		{paced("200 deltas 1 ms apart, 100 at once", shortReply()), "redact", "forwarded"},
		{paced("the same, of a tool call's code", writesFile(code[0])), "redact", "forwarded"},
		{load{name: "a short question and a 1 KB reply", calls: 20_000, connections: connections, events: whole}, "redact", "forwarded"},
	}, nil
}

// writesFile is a tool call with 1 KB of code, in about 200 deltas.
func writesFile(code string) provider.Reply {
	reply := provider.Reply{Tool: "write_file"}
	arguments := `{"content":` + jsonscan.Encode(code[len(code)-900:]) + "}"
	for piece := range slices.Chunk([]rune(arguments), 5) {
		reply.Arguments = append(reply.Arguments, string(piece))
	}
	return reply
}

// agentSuite has both detectors and the standard workload's not_contains, each at both stages.
func (b bench) agentSuite(action string) ([]byte, error) {
	standard, err := b.standardChecks()
	if err != nil {
		return nil, err
	}
	checks := []map[string]any{{"type": "no_secrets"}, {"type": "no_personal_data", "action": action}, standard[2]}
	for _, check := range checks {
		check["stage"] = "both"
	}
	return yaml.Marshal(map[string]any{"checks": checks, "gateway": map[string]string{"log": "agent.jsonl"}})
}

// guarded sends a row through a fresh gateway, and fails unless its log has the row's outcome for every call.
func (b bench) guarded(row agentRow) (cost, error) {
	suite, err := b.agentSuite(row.action)
	if err != nil {
		return cost{}, err
	}
	spent, err := b.proxied(row.load, func(listen string, upstream *url.URL) (*exec.Cmd, error) {
		cmd, err := b.gatewayOn(string(suite), listen, upstream)
		cmd.Env = append(os.Environ(), "SSL_CERT_FILE="+b.certificate())
		return cmd, err
	})
	path := filepath.Join(b.scratch, "agent.jsonl")
	log, readErr := os.ReadFile(path)
	if err := errors.Join(err, readErr, os.Remove(path)); err != nil {
		return cost{}, err
	}
	logged := bytes.Count(log, fmt.Appendf(nil, `"outcome":%q`, row.outcome))
	if want := row.calls + row.connections; logged != want {
		return cost{}, fmt.Errorf("%d of %d calls were logged as %s", logged, want, row.outcome)
	}
	return spent, nil
}

func (b bench) certificate() string { return filepath.Join(b.scratch, "upstream.pem") }

// upstreamTLS borrows the certificate that Go's test servers have for loopback.
func (b bench) upstreamTLS() (*tls.Config, error) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return &tls.Config{Certificates: slices.Clone(server.TLS.Certificates)}, os.WriteFile(b.certificate(), encoded, 0o600)
}
