//go:build unix

package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/testing/testenv"
)

// startStandInGateway has a model that says the forbidden word unless it is greeted.
func startStandInGateway(t *testing.T, forbidden provider.Reply) *runningGateway {
	upstream := provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		if strings.Contains(call.Body, "hello") {
			provider.Reply{Text: []string{"All ", "fine."}}.Serve(w, call)
		} else {
			forbidden.Serve(w, call)
		}
	})
	t.Cleanup(upstream.Close)
	return startGateway(t, upstream.URL, `gateway: {on_block: {reply: "Not that."}}
checks: [{type: not_contains, values: [PIANO-7741], stage: both}]`)
}

var (
	standInTurns = []string{"What is the code?", "hello", "It is PIANO-7741", "hello again"}
	// The block comes after some text, in the middle of a call.
	blockedInACall = provider.Reply{Text: []string{"Well, ", "then."}, Tool: "send", Arguments: []string{`{"code":`, `"PIANO`, `-7741"}`}}
)

func requireStandIn(t *testing.T, client string, turn int, got string) {
	t.Helper()
	want := []string{"Not that.", "All fine."}[turn%2]
	if turn == 0 {
		got = strings.TrimPrefix(got, "Well, then.\n\n")
	}
	if got != want {
		t.Errorf("%s, turn %d: got %q, want %q", client, turn, got, want)
	}
}

func TestGoSDKsReadAStandIn(t *testing.T) {
	g := startStandInGateway(t, blockedInACall)
	for name, sdk := range officialSDKs {
		for _, streamed := range []bool{false, true} {
			say := sdk(g.url, streamed)
			for i, turn := range standInTurns {
				got, err := say(t.Context(), turn)
				if err != nil {
					t.Fatal(name, streamed, err)
				}
				requireStandIn(t, name, i, got)
			}
		}
	}
}

func TestPythonClientsReadAStandIn(t *testing.T) {
	clientsReadAStandIn(t, testenv.Python(t), "clients.py")
}

func TestJavaScriptClientsReadAStandIn(t *testing.T) {
	testenv.Built(t, "cmd/assay/testdata/clients/node_modules")
	clientsReadAStandIn(t, testenv.Program(t, "node"), "clients.mjs")
}

func clientsReadAStandIn(t *testing.T, interpreter, script string) {
	g := startStandInGateway(t, blockedInACall)
	for _, c := range converseThrough(t, interpreter, script, g.url, standInTurns...) {
		for i, result := range c.Results {
			requireStandIn(t, c.Model, i, result.Text+result.Error)
		}
	}
}
