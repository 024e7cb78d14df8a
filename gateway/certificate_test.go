package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/testing/testenv"
)

func newTLSRig(t *testing.T) *rig {
	certificate := testenv.Certificate(t, "127.0.0.1")
	r := newRigWith(t, blocksWord, Config{TLSCert: certificate, TLSKey: certificate})
	r.url = strings.Replace(r.url, "http:", "https:", 1)
	r.trustCertificate()
	return r
}

// trustCertificate has the client connect afresh, and trust only what is now in the gateway's file.
func (r *rig) trustCertificate() {
	encoded, err := os.ReadFile(r.gateway.config.TLSCert)
	if err != nil {
		r.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(encoded)
	r.client.CloseIdleConnections()
	r.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
}

func TestCallsOverTLS(t *testing.T) {
	r := newTLSRig(t)
	for _, m := range modes {
		if got := r.relay(m, hello); got.body != m.body(hello) {
			t.Errorf("%+v: a clean reply changed: %v", m, got)
		}
		r.stopped(r.relay(m, provider.Reply{Text: texts("PIANO|-7741")}), "assay_blocked", "PIANO")
	}
	r.holds(r.call("/v1/files", strings.Repeat("a", 4<<20)).String(), "403 ", "assay_unguarded")
	r.holds(r.readReply(r.upload(2, "{}")).String(), "400 ", "https://")
}

func TestAClientThatLeavesOverTLSStopsASilentUpstream(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	closed := make(chan struct{})
	r := newTLSRig(t).answer(func(w http.ResponseWriter, call provider.Call) {
		leave()
		provider.Hangs(w, call)
		close(closed)
	})
	if response, err := r.open(ctx, provider.Chat, "{}"); err == nil {
		_ = response.Body.Close()
	}
	<-closed
}

func TestAReloadTakesARenewedCertificate(t *testing.T) {
	r := newTLSRig(t).answer(hello.Serve)
	path := r.gateway.config.TLSCert
	if err := os.Rename(testenv.Certificate(t, "127.0.0.1"), path); err != nil {
		t.Fatal(err)
	}
	r.trustCertificate()
	if err := r.gateway.Reload(); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, 10); err != nil {
		t.Fatal(err)
	}
	if err := r.gateway.Reload(); err == nil || !strings.Contains(err.Error(), "PEM") {
		t.Errorf("a broken certificate gave %v", err)
	}
	r.holds(r.call(provider.Chat, "{}").String(), "200 ")
}

func TestACertificateNeedsItsKey(t *testing.T) {
	if _, err := readCertificate(Config{TLSCert: "a.pem"}); err == nil || !strings.Contains(err.Error(), "--tls-key") {
		t.Errorf("got %v", err)
	}
}
