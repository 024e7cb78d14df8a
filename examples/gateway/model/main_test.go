package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/assay/assay/gateway"
)

func TestTheDemo(t *testing.T) {
	runDemo(t, "../suite.yaml", map[string]string{"Mail ann@example.org": "You said: Mail [REDACTED]", "piano-7741": "assay_blocked"})
}

func TestTheDemoOfMasking(t *testing.T) {
	runDemo(t, "../masking.yaml", map[string]string{"Mail ann@example.org": "You said: Mail ann@example.org"})
}

func runDemo(t *testing.T, suite string, replies map[string]string) {
	model := httptest.NewServer(http.HandlerFunc(echo))
	defer model.Close()
	g, err := gateway.Listen(gateway.Config{Suite: suite, Listen: "127.0.0.1:0", Admin: "127.0.0.1:0", Upstream: model.URL})
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error)
	go func() { served <- g.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	proxy, _ := g.Addresses()
	for message, want := range replies {
		response, err := http.Post("http://"+proxy.String()+"/v1/chat/completions", "application/json", strings.NewReader(`{"messages":[{"role":"user","content":"`+message+`"}]}`))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if !strings.Contains(string(body), want) {
			t.Errorf("%s: got %s", message, body)
		}
	}
}
