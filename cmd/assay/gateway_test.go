//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/testing/vectors"
)

// A runningGateway is the real binary.
type runningGateway struct {
	*process
	dir, admin string
}

// startGateway returns with no url if the gateway refuses to start.
func startGateway(t *testing.T, upstream, suite string) *runningGateway {
	t.Helper()
	dir := t.TempDir()
	s := start(t, "gateway", writeFile(t, dir, "suite.yaml", suite), "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--upstream", upstream)
	return &runningGateway{s, dir, s.secondURL}
}

func (g *runningGateway) signal(signal os.Signal) {
	if err := g.Process.Signal(signal); err != nil {
		g.t.Fatal(err)
	}
}

func post(t *testing.T, url, body string) (status int, reply string) {
	t.Helper()
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

func TestVectorsThroughTheGateway(t *testing.T) {
	vectors.Run(t, func(t *testing.T, suite, rows string) (results, problems string) {
		g := startGateway(t, "http://127.0.0.1:1", suite)
		// A check that the gateway leaves to `assay run` must say so, and is then tested there.
		if strings.Contains(g.said, "only: run") || strings.Contains(suite, `"only"`) {
			return gradeVector(t, suite, rows)
		} else if g.url == "" {
			return "", g.said
		}
		for row := range strings.Lines(rows) {
			_, line := post(t, g.admin+"/v1/score", row)
			results += line
		}
		return results, ""
	})
}

func TestReloadAndStop(t *testing.T) {
	upstream := provider.NewServer(provider.Reply{Text: []string{"one"}}.Serve)
	defer upstream.Close()
	g := startGateway(t, upstream.URL, "checks: [{type: not_contains, values: [two], stage: both}, {type: is_json, only: run}]")
	if !regexp.MustCompile(`not_contains +both +block`).MatchString(g.said) || strings.Contains(g.said, "is_json") {
		t.Error(g.said)
	}
	for _, step := range []struct {
		suite, says string
		status      int
	}{
		{"checks: [{type: not_contains, values: [one], actoin: block}]", "the old suite stays", 200},
		{"checks: [{type: not_contains, name: reloaded, values: [one]}]", "the reload is done", 400},
	} {
		writeFile(t, g.dir, "suite.yaml", step.suite)
		g.signal(syscall.SIGHUP)
		holds(t, g.await(step.says), step.says)
		if status, body := post(t, g.url+provider.Chat, "{}"); status != step.status {
			t.Errorf("%s: got %d %s", step.suite, status, body)
		}
	}
	g.signal(syscall.SIGTERM)
	if g.Wait() != nil {
		t.Error(g.ProcessState)
	}
}

func TestAStopSaysWhatItWaitsFor(t *testing.T) {
	arrived, proceed := make(chan struct{}), make(chan struct{})
	upstream := provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		close(arrived)
		<-proceed
		provider.Reply{Text: []string{"one"}}.Serve(w, call)
	})
	defer upstream.Close()
	g := startGateway(t, upstream.URL, "checks: [{type: no_secrets}]")
	go func() {
		defer close(proceed)
		<-arrived
		_ = g.Process.Signal(syscall.SIGTERM)
		holds(t, g.await("stopping"), "a second signal")
	}()
	if status, body := post(t, g.url+provider.Chat, "{}"); status != http.StatusOK {
		t.Errorf("got %d %s", status, body)
	}
	<-proceed
}

// A verdictsLine is what a line of the log and a line of results have in common.
type verdictsLine struct {
	ID     string
	Checks map[string]struct {
		Passed         *bool
		Skipped, Error string
	}
}

func TestRecordedTrafficGivesTheGatewaysVerdicts(t *testing.T) {
	says := func(pieces ...string) provider.Script { return provider.Reply{Text: pieces}.Serve }
	scripts := []provider.Script{
		says("1"), says("2"), says("mail a@", "b.org"), says("PIANO", "-7741", " more"), provider.Reply{Tool: "rm", Arguments: []string{"{}"}}.Serve,
		provider.Sends(500, `{"error": {"message": "busy"}}`), provider.Sends(200, `{"choices":[{"index":0,"message":{"content":"1"}},{"index":1,"message":{"content":"x"}}]}`),
	}
	upstream := provider.NewServer(provider.InTurn(scripts...))
	defer upstream.Close()
	g := startGateway(t, upstream.URL, `gateway: {log: log.jsonl, record: traffic.jsonl}
checks:
  - {type: not_contains, values: [PIANO-7741], stage: both}
  - {type: no_personal_data, action: redact, stage: both}
  - {type: is_json, action: observe}
  - {type: tool_calls, deny: [rm], action: observe}`)
	for i, content := range []string{`"a"`, `[{"text":"c@"},{"text":"d.org"}]`, `"a"`, `"a"`, `"a"`, `"a"`, `"a"`, `"PIANO-7741"`} {
		post(t, g.url+provider.Chat, fmt.Sprintf(`{"stream":%v,"messages":[{"role":"system","content":"PIANO-7741"},{"role":"user","name":"n","content":%s}]}`, i%2 == 1, content))
	}
	g.signal(syscall.SIGINT)
	if g.Wait() != nil {
		t.Fatal(g.ProcessState)
	}
	record, log := filepath.Join(g.dir, "traffic.jsonl"), readFile(t, g.dir, "log.jsonl")
	again := decodeLines[verdictsLine](t, assay(t, "", "run", filepath.Join(g.dir, "suite.yaml"), "--data", record, "--output", "-").stdout)
	logged := decodeLines[verdictsLine](t, log)
	if len(logged) != 8 || len(again) != 9 {
		t.Fatalf("%d decisions and %d cases", len(logged), len(again))
	}
	// The log has the worse of the two choices, which is the second.
	for i, c := range append(again[:6], again[7:]...) {
		for name, v := range c.Checks {
			if want := logged[i].Checks[name]; !strings.HasPrefix(c.ID, logged[i].ID) || !reflect.DeepEqual(v, want) {
				t.Errorf("call %d, %s: got %+v, and the gateway had %+v", i, name, v, want)
			}
		}
	}
	info, err := os.Stat(record)
	if err != nil || info.Mode().Perm() != 0o600 || !strings.Contains(readFile(t, record), "mail a@b.org") || regexp.MustCompile(`PIANO|b\.org|busy`).MatchString(log) {
		t.Error(info.Mode(), err, log)
	}
}
