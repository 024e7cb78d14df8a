package gateway

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/engine"
)

func TestWhenChoosesACallsChecks(t *testing.T) {
	r := newRig(t, `checks:
  - {type: no_secrets}
  - {type: not_contains, name: small, values: [a], action: observe, when: {field: model, in: ["small*"]}}
  - {type: not_contains, name: support, values: [a], action: observe, when: {field: header.X-Team, in: [support]}}
  - {type: not_contains, name: public, values: [a], action: observe, when: {field: path, in: ["/public/*"]}}
  - {type: not_contains, name: all_of, values: [a], action: observe, when: [{field: path, in: ["/public/*"]}, {field: model, in: [large]}]}
`).answer(provider.Reply{Text: []string{"a"}}.Serve)
	const large = `{"model":"large"}`
	sales := []string{"sales"}
	for name, test := range map[string]struct {
		path, body string
		teams      []string
		want       string
	}{
		"none":                     {provider.Chat, large, sales, ""},
		"by model":                 {provider.Chat, `{"model":"Small-2"}`, sales, "small"},
		"no model":                 {provider.Chat, `{"metadata":{"model":"large"}}`, sales, "small"},
		"a model that is no text":  {provider.Chat, `{"model":["large"]}`, sales, "small"},
		"a repeated model":         {provider.Chat, `{"model":"large","m\u006fdel":"small"}`, sales, "small"},
		"a model in another case":  {provider.Chat, `{"model":"large","MODEL":"small"}`, sales, "small"},
		"a body that is cut off":   {provider.Chat, `{"model":"large","a":NaN,"model":"small"}`, sales, "small"},
		"Gemini's path":            {"/v1beta/models/small:generateContent", large, sales, "small"},
		"another in Gemini's path": {"/v1beta/models/large:generateContent", "{}", sales, ""},
		"Azure's path":             {"/openai/deployments/small/chat/completions", large, sales, "small"},
		"by header":                {provider.Chat, large, []string{"Support"}, "support"},
		"no header":                {provider.Chat, large, nil, "support"},
		"an empty header":          {provider.Chat, large, []string{""}, "support"},
		"a repeated header":        {provider.Chat, large, []string{"sales", "support"}, "support"},
		"a joined header":          {provider.Chat, large, []string{"sales, support"}, "support"},
		"by path":                  {"/public" + provider.Chat + "?a=b", `{"model":"other"}`, sales, "public"},
		"a path's other spelling":  {"//P%75blic%2Fv1/chat/completions/", large, sales, "public all_of"},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, r.url+test.path, strings.NewReader(test.body))
		request.Header["X-Team"] = test.teams
		response, err := r.client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		line := r.logged(reply{header: response.Header})
		var applied []string
		for _, check := range []string{"small", "support", "public", "all_of"} {
			if !strings.Contains(line, `"`+check+`":{"passed":null,"skipped":"the call does not meet`) {
				applied = append(applied, check)
			}
		}
		if got := strings.Join(applied, " "); got != test.want {
			t.Errorf("%s: got %q, want %q, in %s", name, got, test.want, line)
		}
	}
}

func TestWhenInForce(t *testing.T) {
	r := newRig(t, `  mcp: [/mcp]
checks:
  - {type: not_contains, name: no_word, values: [PIANO], stage: both, when: {field: header.x-team, in: [support]}}
  - {type: no_personal_data, action: redact, when: {field: header.x-team, in: [sales]}}
`)
	for _, m := range modes {
		r.answer(provider.Reply{Text: texts("PIA|NO ann@|example.org")}.Serve)
		body := `{}`
		if m.streamed {
			body = `{"stream":true}`
		}
		r.stopped(r.call(m.path, body, "X-Team", "support"), "assay_blocked", "PIA")
		if got := received(t, m.api, r.call(m.path, body, "X-Team", "sales")).Output; got != "PIANO [REDACTED]" {
			t.Errorf("%v: %q", m, got)
		}
	}
	r.answer(sendsJSON(mcpText("PIANO ann@example.org")))
	r.holds(r.call("/mcp", callsLookup, "X-Team", "support").body, isToolError)
	r.holds(r.call("/mcp", callsLookup, "X-Team", "sales").body, "PIANO [REDACTED]")

	before := len(r.upstream.Calls())
	r.stopped(r.call(provider.Chat, "{}", "X-Team", "legal"), "assay_unguarded")
	r.stopped(r.call("/mcp", callsLookup, "X-Team", "legal"), "assay_unguarded")
	if len(r.upstream.Calls()) != before {
		t.Error("a call with no check went upstream")
	}
}

func TestWhenCannotReadCredentials(t *testing.T) {
	for header, refused := range map[string]bool{
		"Authorization": true, "proxy-authorization": true, "Cookie": true, "x-api-key": true, "X-Goog-Api-Key": true, "apikey": true,
		"x-amz-security-token": true, "helicone-auth": true, "Mcp-Session-Id": true,
		"x-team": false, "x-auth-request-groups": false, "user-agent": false, "openai-project": false,
	} {
		_, err := engine.Parse("suite.yaml", []byte("checks: [{type: is_json, when: {field: header."+header+", in: [a]}}]"), engine.Options{Gateway: true})
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "holds credentials") {
			t.Errorf("%s: %v", header, err)
		}
	}
}
