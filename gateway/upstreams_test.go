package gateway

import (
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/engine"
)

func TestStripPrefix(t *testing.T) {
	r := newRig(t, `gateway:
  upstream:
    /kept: {url: "UPSTREAM"}
    /local: {url: "UPSTREAM", strip_prefix: true}
    /based/: {url: "UPSTREAM/openai/v1", strip_prefix: true}
    /agent: {url: "UPSTREAM/run", strip_prefix: true}
    /models/own: {url: "UPSTREAM", strip_prefix: true}
  allow_paths: [/local, /agent]
checks:
  - {type: not_contains, values: [PIANO]}
`)
	r.answer(provider.Reply{}.Serve)
	for requested, want := range map[string]string{
		"/kept/v1/chat/completions":      "/kept/v1/chat/completions",
		"/local/v1/chat/completions?a=b": "/v1/chat/completions?a=b",
		"/local/local/v1/messages":       "/local/v1/messages",
		"/based/v1/chat/completions":     "/openai/v1/chat/completions",
		"/based/chat/completions":        "/openai/v1/chat/completions",
		"/local":                         "/",
		"/local?a=b":                     "/?a=b",
		"/agent?a=b":                     "/run?a=b",
	} {
		r.call(requested, "{}")
		if got := r.lastSent().RequestURI; got != want {
			t.Errorf("%s went to %s, want %s", requested, got, want)
		}
	}
	r.stopped(r.call("/locals/v1/chat/completions", "{}"), "assay_no_upstream")
	// A prefix does not make all that is below it a list of models.
	r.stopped(r.call("GET /models/own/v1/files", ""), "assay_unguarded")
	r.call("GET /models/own/v1/models/small", "")
	r.holds(r.lastSent().RequestURI, "/v1/models/small")
}

func TestARespeltPrefixDoesNotFallToAnotherUpstream(t *testing.T) {
	r := newRig(t, `gateway:
  upstream:
    /: UPSTREAM/hosted
    /local: {url: "UPSTREAM", strip_prefix: true}
checks:
  - {type: no_secrets}
  - {type: no_personal_data, action: mask, when: {field: path, in: ["/v1/*"]}}
`).answer(provider.Reply{}.Serve)
	for _, prefix := range []string{"//local/", "/LOCAL/", "/loc%61l/", "/local%2F"} {
		r.holds(r.call(prefix+"v1/chat/completions", "{}").body, "assay_bad_request", "spells the prefix /local")
	}
	if calls := r.upstream.Calls(); len(calls) > 0 {
		t.Errorf("a call went to %s", calls[0].RequestURI)
	}
	r.call("/Locals/v1/chat/completions", "{}")
	r.holds(r.lastSent().RequestURI, "/hosted/Locals/")
}

func TestMistakesInAnUpstream(t *testing.T) {
	for entry, want := range map[string]string{
		`{url: "http://a", strip_prefx: true}`: `did you mean "strip_prefix"`,
		`{url: "http://a", strip_prefix: 1}`:   `under /a: "strip_prefix" must be true or false`,
		`{strip_prefix: true}`:                 "under /a: there is no URL",
		`["http://a"]`:                         "under /a: there is no URL",
		`{url: a.example}`:                     "must start with http://",
	} {
		_, err := engine.Parse("suite.yaml", []byte("gateway:\n  upstream:\n    /a: "+entry+"\nchecks: [{type: is_json}]"), engine.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "suite.yaml:3:") {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}
