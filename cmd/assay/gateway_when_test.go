//go:build unix

package main

import (
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/bench/provider"
)

func TestTheRecordKeepsWhatWhenRead(t *testing.T) {
	upstream := provider.NewServer(provider.Reply{Text: []string{"one two"}}.Serve)
	defer upstream.Close()
	g := startGateway(t, upstream.URL, `gateway: {log: log.jsonl, record: traffic.jsonl}
checks:
  - {type: is_json, action: observe, when: {field: model, in: ["small*"]}}
  - {type: not_contains, values: [two], stage: both, when: {field: header.X-Team, in: [support]}}
  - {type: word_count, max_words: 1, action: observe, when: {field: path, in: ["/public/*"]}}
  - {type: no_secrets, when: {field: outcome, in: [none]}}`)
	for _, path := range []string{provider.Chat, "/p%75blic" + provider.Chat} {
		for _, models := range []string{``, `"model":"large",`, `"model":"large","model":"small",`, `"model":"a small one",`} {
			for _, teams := range [][]string{nil, {"sales"}, {"sales", "support"}} {
				request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, g.url+path, strings.NewReader(`{`+models+`"messages":[{"role":"user","content":"a"}]}`))
				request.Header = http.Header{"X-Team": teams, "Authorization": {"Bearer opensesame"}}
				response, err := http.DefaultClient.Do(request)
				if err != nil {
					t.Fatal(err)
				}
				response.Body.Close()
			}
		}
	}
	g.signal(syscall.SIGINT)
	if g.Wait() != nil {
		t.Fatal(g.ProcessState)
	}
	record := filepath.Join(g.dir, "traffic.jsonl")
	regradesAsLogged(t, filepath.Join(g.dir, "suite.yaml"), record, readFile(t, g.dir, "log.jsonl"))
	holds(t, readFile(t, record), `"when":{"header.x-team":["sales","support"],"model":["large","small"],"path":["/public/v1/chat/completions"]}`)
	if strings.Contains(readFile(t, record), "opensesame") {
		t.Error("the record holds a key")
	}
}
