//go:build linux

package main

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/assay/assay/bench/provider"
)

const connections = 64

var prose = strings.Repeat("Thanks for asking. Your parcel left our store this morning, and it should reach you in two days, because the roads are clear. ", 8)

// shortReply is 1 KB in 200 deltas.
func shortReply() (reply provider.Reply) {
	for piece := range slices.Chunk([]byte(prose[:1000]), 5) {
		reply.Text = append(reply.Text, string(piece))
	}
	return reply
}

// gateway compares the CPU that a call costs the gateway, with its checks on, and plain nginx.
func (b bench) gateway() error {
	reply := shortReply()
	fmt.Printf("The gateway beside nginx: %d connections on loopback, CPU of the proxy's process, median of 5\n", connections)
	for _, load := range []load{
		{name: "1 KB reply", calls: 60_000, connections: connections, events: []string{reply.Whole(provider.Chat)}},
		{name: "200-delta stream", calls: 10_000, connections: connections, events: reply.Events(provider.Chat)},
	} {
		costs, err := medians(5, func() (cost, error) { return b.proxied(load, b.startAssay) }, func() (cost, error) { return b.proxied(load, b.startNginx) })
		if err != nil {
			return err
		}
		each := func(c cost) float64 { return float64(c.cpu.Microseconds()) / float64(load.calls) }
		fmt.Printf("  %-17s assay %.0f µs, %.0f MiB; nginx %.0f µs, %.0f MiB; %.1f times nginx\n",
			load.name, each(costs[0]), costs[0].peakMiB(), each(costs[1]), costs[1].peakMiB(), each(costs[0])/each(costs[1]))
	}
	reply.Text = reply.Text[:20]
	slow := load{calls: 5000, connections: 5000, pause: 400 * time.Millisecond, events: reply.Events(provider.Chat)}
	c, err := b.proxied(slow, b.startAssay)
	fmt.Printf("  %d slow streams at once: %.0f MiB\n", slow.calls, c.peakMiB())
	return err
}

// proxied sends a load through a fresh proxy. Its wall time is its CPU time, so that medians ranks by that.
func (b bench) proxied(l load, start func(listen string, upstream *url.URL) (*exec.Cmd, error)) (cost, error) {
	upstream, upstreamErr := net.Listen("tcp", "127.0.0.1:0")
	address, addressErr := freeAddress()
	if err := errors.Join(upstreamErr, addressErr); err != nil {
		return cost{}, err
	}
	defer upstream.Close()
	go l.serve(upstream)
	origin := &url.URL{Scheme: "http", Host: upstream.Addr().String()}
	if l.tls != nil {
		origin.Scheme = "https"
	}
	cmd, err := start(address, origin)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return cost{}, err
	}
	if conn, err := dialWhenUp(address); err == nil {
		_ = conn.Close()
	}
	if l.tls != nil {
		// Handshakes are left out, since a proxy that runs for long makes few.
		first := l
		first.calls = l.connections
		err = first.send(address)
	}
	started := cpuOf(cmd)
	err = errors.Join(err, l.send(address))
	peak, peakErr := peakOf(cmd)
	if err := errors.Join(err, peakErr, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
		return cost{}, err
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return cost{cpu, cpu, peak, cpu - started}, nil
}

func (b bench) standardChecks() ([]map[string]any, error) {
	var standard struct{ Checks []map[string]any }
	source, err := os.ReadFile(filepath.Join(b.workload, "standard.yaml"))
	err = errors.Join(err, yaml.Unmarshal(source, &standard))
	return standard.Checks, err
}

// startAssay takes the standard workload's checks that suit live traffic.
func (b bench) startAssay(listen string, upstream *url.URL) (*exec.Cmd, error) {
	standard, err := b.standardChecks()
	if err != nil {
		return nil, err
	}
	checks := standard[1:5]
	checks[0]["action"] = "observe"
	suite, err := yaml.Marshal(map[string]any{"checks": checks, "gateway": map[string]string{"log": "decisions.jsonl"}})
	if err != nil {
		return nil, err
	}
	return b.gatewayOn(string(suite), listen, upstream)
}

func (b bench) startNginx(listen string, upstream *url.URL) (*exec.Cmd, error) {
	path := filepath.Join(b.scratch, "nginx.conf")
	config := fmt.Sprintf(`daemon off; master_process off; pid nginx.pid;
events { worker_connections 1024; }
http {
  access_log off; keepalive_requests 1000000; client_body_buffer_size 1m; proxy_ssl_protocols TLSv1.3;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  upstream provider { server %s; keepalive 128; keepalive_requests 1000000; }
  server { listen %s; location / { proxy_pass %s://provider; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffering off; } }
}`, upstream.Host, listen, upstream.Scheme)
	return exec.Command("nginx", "-p", b.scratch, "-c", path, "-e", "stderr"), os.WriteFile(path, []byte(config), 0o600)
}
