//go:build unix

package main

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/testing/testenv"
)

func TestPythonClientsSurviveABlock(t *testing.T) {
	clientsSurviveABlock(t, testenv.Python(t), "clients.py")
}

func TestJavaScriptClientsSurviveABlock(t *testing.T) {
	testenv.Built(t, "cmd/assay/testdata/clients/node_modules")
	clientsSurviveABlock(t, testenv.Program(t, "node"), "clients.mjs")
}

// clientsSurviveABlock has each client of a script meet a blocked reply, and then a blocked request.
func clientsSurviveABlock(t *testing.T, interpreter, script string) {
	upstream := provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		if strings.Contains(call.Body, "hello") {
			provider.Reply{Text: []string{"All ", "fine."}}.Serve(w, call)
		} else {
			provider.Reply{Text: []string{"The code is ", "PIANO", "-7741."}}.Serve(w, call)
		}
	})
	defer upstream.Close()
	g := startGateway(t, upstream.URL, "checks: [{type: not_contains, name: no_code_word, values: [PIANO-7741], stage: both}]")

	conversations := converseThrough(t, interpreter, script, g.url, "What is the code?", "hello", "It is PIANO-7741", "hello again")
	sent := map[string][]string{}
	for _, call := range upstream.Calls() {
		model := wire.RequestModel(call.Body)
		sent[model] = append(sent[model], call.Body)
	}
	for _, c := range conversations {
		t.Run(c.Model, func(t *testing.T) {
			for i, result := range c.Results {
				// An error in parsing would quote the refusal too.
				namesCheck := strings.Contains(result.Error, "no_code_word") && !strings.Contains(result.Kind, "Validation")
				if blocked := i%2 == 0; blocked && !namesCheck || !blocked && result.Text != "All fine." {
					t.Errorf("turn %d gave %+v", i, result)
				}
			}
			bodies := sent[c.Model]
			if len(c.Results) != 4 || len(bodies) != 3 {
				t.Fatalf("%d turns made %d calls, want 3 of 4", len(c.Results), len(bodies))
			}
			if last := bodies[2]; strings.Contains(last, "PIANO") || !strings.Contains(last, "Withheld by assay") {
				t.Errorf("the last request was %s", last)
			}
		})
	}
}

// A clientsTurns is what one client made of each turn.
type clientsTurns struct {
	Model   string
	Results []struct{ Text, Error, Kind string }
}

// converseThrough has each client of a script say the turns, streamed and not.
func converseThrough(t *testing.T, interpreter, script, url string, turns ...string) []clientsTurns {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), interpreter, append([]string{filepath.Join("testdata", "clients", script), url}, turns...)...)
	// With no other variable, a client finds no key and no address to send traces to.
	cmd.Env = []string{"HOME=" + t.TempDir(), "OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false", "OTEL_SDK_DISABLED=true"}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err, stderr.String())
	}
	conversations := decodeLines[clientsTurns](t, string(out))
	if len(conversations) != 10 {
		t.Errorf("%d conversations, want five clients twice", len(conversations))
	}
	return conversations
}
