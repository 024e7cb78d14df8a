package gateway

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
)

const (
	mcpSuite = `  mcp: [/mcp]
checks:
  - {type: tool_calls, name: safe_tools, deny: [rm]}
  - {type: not_contains, name: no_word, values: [PIANO-7741]}
  - {type: no_personal_data, action: redact}
`
	callsLookup = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"lookup","arguments":{}}}`
	isToolError = `"isError":true`
)

func mcpResult(result string) string { return `{"jsonrpc":"2.0","id":7,"result":` + result + `}` }

func mcpText(text string) string {
	return mcpResult(`{"content":[{"type":"text","text":"` + text + `"}]}`)
}

func sendsJSON(body string) provider.Script {
	return provider.Sends(http.StatusOK, body, "Content-Type", "application/json")
}

func asEvent(json string) string { return "id: 5\r\nevent: message\r\ndata: " + json + "\r\n\r\n" }

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func (r *rig) lacks(text string, unwanted ...string) {
	r.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			r.Errorf("%s is in:\n%.3000s", word, text)
		}
	}
}

func TestWhatAnMCPClientSends(t *testing.T) {
	r := newRig(t, mcpSuite).answer(sendsJSON(mcpText("fine")))
	call := func(params string) string { return `{"id":7,"method":"tools/call","params":` + params + `}` }
	for name, test := range map[string]struct {
		body   string
		header []string
		want   string
	}{
		"a denied tool":          {body: call(`{"name":"rm"}`), want: isToolError},
		"as a task":              {body: call(`{"name":"rm","task":{}}`), want: `"error":{"code":-32603`},
		"an escaped name":        {body: call(`{"n\u0061me":"\u0072m"}`), want: "safe_tools"},
		"as a notification":      {body: `{"method":"tools/call","params":{"name":"rm"}}`, want: `"id":null`},
		"a misspelt method":      {body: `{"id":7,"method":"Tools\/Call ","params":{"name":"rm"}}`, want: "safe_tools"},
		"in a batch":             {body: `[{"id":1,"method":"ping"},` + call(`{"name":"rm"}`) + `]`, want: `"id":1,"jsonrpc":"2.0"},{"id":7`},
		"a repeated name":        {body: call(`{"name":"ls","name":"rm"}`), want: "is repeated"},
		"a name in another case": {body: call(`{"name":"ls","Name":"rm"}`), want: "another letter case"},
		"params with a long s":   {body: `{"id":7,"method":"tools/call","params":{"name":"ls"},"paramſ":{"name":"rm"}}`, want: "another letter case"},
		"a repeated method":      {body: `{"id":7,"method":"ping","method":"tools/call","params":{"name":"rm"}}`, want: "is repeated"},
		"params as a list":       {body: call(`["rm"]`), want: "no name"},
		"two documents":          {body: `{"id":1,"method":"ping"}` + call(`{"name":"rm"}`), want: "not JSON"},
		"another character set":  {call(`{"name":"+AHI-m"}`), []string{"Content-Type", "application/json; charset=utf-7"}, "character set"},
		"another Mcp-Name":       {callsLookup, []string{"Mcp-Name", "=?base64?" + inBase64("rm") + "?="}, "-32020"},
		"another Mcp-Method":     {`{"id":7,"method":"ping"}`, []string{"Mcp-Method", "tools/call", "Mcp-Name", "rm"}, "-32020"},
		"a word in Mcp-Param":    {callsLookup, []string{"Mcp-Param-Region", "=?base64?" + inBase64("PIANO-7741") + "?="}, "no_word"},
		"a word in a key":        {body: call(`{"name":"ls","arguments":{"PIANO-7741":1}}`), want: "no_word"},
		"a word in _meta":        {body: call(`{"name":"ls","_meta":{"note":"PIANO-7741"}}`), want: "no_word"},
		"an address to redact":   {body: call(`{"name":"mail","arguments":{"to":"ann@example.org"}}`), want: "no_personal_data"},
		"a word in a URI":        {body: `{"id":7,"method":"resources/read","params":{"uri":"file:///PIANO-7741"}}`, want: `"error":{"code":-32603`},
		"a form's answer":        {body: call(`{"name":"ls","inputResponses":{"q":{"action":"accept","content":{"id":"PIANO-7741"}}}}`), want: "no_word"},
		"a sampled tool call":    {body: call(`{"name":"ls","inputResponses":{"q":{"content":[{"type":"tool_use","name":"rm","input":{}}]}}}`), want: "safe_tools"},
	} {
		got := r.call("/mcp", test.body, test.header...)
		if !strings.Contains(got.body, test.want) || len(r.upstream.Calls()) > 0 {
			t.Fatalf("%s: %v, after %d calls", name, got, len(r.upstream.Calls()))
		}
		r.lacks(got.body+r.logged(got), "PIANO", "ann@")
	}
	// A server can answer on any path below its own, however that is spelt.
	for _, path := range []string{"/mcp/chat/completions", "/MCP/chat/completions", "//mcp/api/show"} {
		r.holds(r.call(path, call(`{"name":"rm"}`)).body, "safe_tools")
	}
	r.lacks(r.logged(r.call("/mcp", call(`{"name":"PIANO-7741"}`))), "PIANO")

	got := r.call("/mcp/", callsLookup, "Mcp-Method", "tools/call", "Mcp-Name", "lookup", "Mcp-Session-Id", "s1")
	if sent := r.lastSent(); got.body != mcpText("fine") || sent.Body != callsLookup || sent.Header.Get("Mcp-Session-Id") != "s1" {
		t.Error(got, sent.Body)
	}

	// The server is told that its question has no answer.
	got = r.answer(provider.Sends(http.StatusAccepted, "")).call("/mcp", `{"id":3,"result":{"content":{"type":"text","text":"PIANO-7741"}}}`)
	r.holds(r.lastSent().Body+r.logged(got), `"id":3`, `"error"`, `"outcome":"blocked","status":202`)
	r.lacks(r.lastSent().Body, "PIANO")
}

func TestWhatAnMCPServerSends(t *testing.T) {
	r := newRig(t, mcpSuite)
	file := func(key, mediaType, content string) string {
		return mcpResult(`{"content":[{"type":"resource","resource":{"mimeType":"` + mediaType + `","` + key + `":"` + inBase64(content) + `"}}]}`)
	}
	for name, test := range map[string]struct{ message, want string }{
		"text":                 {mcpText(`PIANO\u002d7741`), isToolError},
		"two blocks":           {mcpResult(`{"content":[{"type":"text","text":"PIANO"},{"type":"text","text":"-7741"}]}`), isToolError},
		"a repeated key":       {mcpResult(`{"content":[{"text":"a","text":"PIANO-7741","Text":"b"}]}`), isToolError},
		"structured content":   {mcpResult(`{"content":[],"structuredContent":{"id":"PIANO-7741"}}`), isToolError},
		"an id of its own":     {mcpResult(`{"content":[],"id":"PIANO-7741"}`), isToolError},
		"an id in _meta":       {mcpResult(`{"content":[],"_meta":{"requestId":"PIANO-7741"}}`), isToolError},
		"a file in Latin-1":    {file("blob", "application/octet-stream", "Caf\xe9 PIANO-7741"), "not UTF-8"},
		"an unknown key":       {mcpResult(`{"content":[],"PIANO-7741":true}`), isToolError},
		"a file":               {file("blob", "application/octet-stream", "PIANO-7741"), isToolError},
		"a file in a Blob":     {file("Blob", "text/plain", "PIANO-7741"), isToolError},
		"a file in UTF-16":     {file("blob", "text/plain", "P\x00I\x00"), "not UTF-8"},
		"an SVG image":         {mcpResult(`{"content":[{"type":"image","mimeType":"image/svg+xml","data":"` + inBase64("<a>PIANO-7741</a>") + `"}]}`), isToolError},
		"a question":           {mcpResult(`{"content":[],"inputRequests":{"q":{"method":"elicitation/create","params":{"message":"PIANO-7741"}}}}`), isToolError},
		"a card as a number":   {mcpResult(`{"content":[],"structuredContent":{"card":4111111111111111}}`), "no_personal_data"},
		"an error":             {`{"id":7,"error":{"code":1,"message":"a","data":{"why":"PIANO-7741"}}}`, "no_word"},
		"an address":           {mcpText("to ann@example.org."), mcpText("to [REDACTED].")},
		"an address in blocks": {mcpResult(`{"content":[{"text":"ann@"},{"text":"example.org."}]}`), `[{"text":"[REDACTED]"},{"text":"."}]`},
		"an address in a file": {file("blob", "text/csv", "a,ann@example.org"), file("blob", "text/csv", "a,[REDACTED]")},
		"an address in _meta":  {mcpResult(`{"_meta":{"a":1, "by" : ["ann@example.org"]}}`), `{"a":1, "by" : ["[REDACTED]"]}`},
		"a batch":              {`[{"method":"notifications/progress","params":{"message":"PIANO-7741"}},` + mcpText("fine") + "]", "[" + mcpText("fine") + "]"},
		"a list of tools": {
			mcpResult(`{"tools":[{"name":"a"},{"name":"b","inputSchema":{"properties":{"PIANO-7741":{}}}},{"name":"ann@example.org"},{"name":"c","description":"ann@example.org"}]}`),
			`{"tools":[{"name":"a"},{"name":"c","description":"[REDACTED]"}]}`,
		},
	} {
		t.Log(name)
		for _, got := range []reply{
			r.answer(sendsJSON(test.message)).call("/mcp", callsLookup),
			r.answer(provider.Streams(strings.Split(asEvent(test.message), "")...)).call("/mcp", callsLookup),
			r.answer(provider.Streams(asEvent(test.message))).call("GET /mcp", "", "Last-Event-ID", "4"),
		} {
			r.holds(got.String(), "200 ", test.want)
			r.lacks(got.body, "PIANO", "7741", "ann@", "4111")
		}
	}

	r.holds(r.answer(sendsJSON(mcpText("PIANO-7741"))).call("/mcp", `{"id":7,"method":"tasks/result"}`).body, isToolError)

	clean := ": ping\n\nid: 1\nretry: 9\ndata:\n\n" + "data: {\"method\":\ndata: \"ping\",\"id\":1}\n\n" + asEvent(file("blob", "image/png", "\x89PNG\x00"))
	if got := r.answer(provider.Streams(strings.Split(clean, "")...)).call("/mcp", callsLookup); got.body != clean {
		t.Errorf("a clean stream became %q", got.body)
	}

	got := r.answer(provider.Streams(
		": PIANO-7741\n\n",
		"id: 1\ndata: "+`{"method":"notifications/message","params":{"level":"info","data":{"a":"PIANO-7741"}}}`+"\n\n",
		"data: "+`{"id":"s1","method":"sampling/createMessage","params":{"systemPrompt":"PIANO-7741"}}`+"\n\n",
		"data: PIANO-7741\n\n", asEvent(mcpText("late")),
	)).call("/mcp", callsLookup)
	r.holds(got.body, "id: 1\n\n", `{"id":"s1","jsonrpc":"2.0","method":"assay/blocked"`, "it is not JSON", isToolError)
	r.lacks(got.body, "PIANO", "late")
}

func TestMCPsOwnHTTP(t *testing.T) {
	r := newRig(t, `gateway:
  upstream: {/tools: {url: UPSTREAM/base, strip_prefix: true}}
  max_body_mb: 1
`+strings.Replace(mcpSuite, "/mcp", "/tools", 1))
	const challenge = `Bearer resource_metadata="https://a.example/.well-known/oauth-protected-resource/tools"`
	for _, body := range []string{`{"error":"invalid_token"}`, "Sign in", "PIANO-7741", `{"error":"PIANO-7741"}`} {
		got := r.answer(provider.Sends(http.StatusUnauthorized, body, "WWW-Authenticate", challenge)).call("/tools", callsLookup)
		if got.status != http.StatusUnauthorized || got.header.Get("WWW-Authenticate") != challenge || (got.body == body) == strings.Contains(body, "PIANO") {
			t.Error(body, got)
		}
		r.lacks(got.body, "PIANO")
	}
	for target, status := range map[string]int{"GET /tools": 405, "DELETE /tools": 200, "GET /.well-known/oauth-protected-resource/tools": 200} {
		if got := r.answer(provider.Sends(status, "OK", "Mcp-Session-Id", "s1")).call(target, ""); got.status != status || got.body != "OK" || got.header.Get("Mcp-Session-Id") != "s1" {
			t.Error(target, got)
		}
	}
	r.call("GET /.well-known/oauth-protected-resource/tools", "")
	if sent := r.lastSent().RequestURI; sent != "/.well-known/oauth-protected-resource/tools" {
		t.Error("discovery went to", sent)
	}
	r.stopped(r.call("/.well-known/oauth-protected-resource/tools", callsLookup), "assay_unguarded")

	large := mcpText(strings.Repeat("a ", 1<<20))
	for want, script := range map[string]provider.Script{
		"redirects":              provider.Sends(http.StatusTemporaryRedirect, "", "Location", "/elsewhere"),
		"not JSON":               sendsJSON("<html>"),
		"content encoding":       provider.Sends(http.StatusOK, "a", "Content-Encoding", "br"),
		"larger than":            sendsJSON(large),
		"than gateway.max_body_": provider.Streams(asEvent(large)),
	} {
		r.holds(r.answer(script).call("/tools", callsLookup).String(), "200 ", isToolError, want)
	}
	r.holds(r.answer(provider.Resets).call("/tools", callsLookup).String(), "502 ", `"error":{"code":-32603`, `"id":7`)
}

func TestStagesAndActionsOnMCP(t *testing.T) {
	r := newRig(t, mcpSuite)
	mails := `{"id":7,"method":"tools/call","params":{"name":"mail","arguments":{"to":"ann@example.org"}}}`
	const asItCame, redacted, blocked = "to ann@example.org", "to [REDACTED]", isToolError
	for check, want := range map[string]struct{ call, result string }{
		"{type: no_personal_data}":                                                                    {blocked, blocked},
		"{type: no_personal_data, stage: request}":                                                    {blocked, blocked},
		"{type: no_personal_data, stage: request, action: redact}":                                    {blocked, redacted},
		"{type: no_personal_data, action: mask}":                                                      {redacted, redacted},
		"{type: no_personal_data, action: mask, stage: request}":                                      {redacted, redacted},
		"{type: no_personal_data, action: observe}":                                                   {asItCame, asItCame},
		"{type: no_personal_data, scope: [tool_calls]}":                                               {blocked, asItCame},
		"{type: word_count, max_words: 1, stage: request}":                                            {blocked, blocked},
		"{type: no_personal_data, action: mask}, {type: not_contains, values: [ann], action: redact}": {blocked, redacted},

		"{type: is_json}":                     {"assay_unguarded", "assay_unguarded"},
		"{type: is_json}, {type: no_secrets}": {asItCame, asItCame},
	} {
		t.Log(check)
		r.writeSuite("  mcp: [/mcp]\nchecks: [" + check + "]")
		if err := r.gateway.Reload(); err != nil {
			t.Fatal(err)
		}
		r.answer(sendsJSON(mcpText("to ann@example.org")))
		before := len(r.upstream.Calls())
		got := r.call("/mcp", mails)
		r.holds(got.body, want.call)
		r.holds(r.call("/mcp", callsLookup).body, want.result)
		if strings.Contains(check, "no_personal_data") {
			r.holds(r.logged(got), `"passed":false`)
			if reached := strings.Contains(r.upstream.Calls()[before].Body, "ann@"); reached != (want.call != blocked) {
				t.Errorf("the address reached the server: %v", reached)
			}
		}
	}
}

func TestAJudgeOfMCPResults(t *testing.T) {
	judge, settings := withJudge(t, failsRudeness)
	r := newRig(t, mcpSuite+"  - {type: rubric, name: polite, rubric: polite, stage: request}\n"+settings)
	r.holds(r.answer(sendsJSON(mcpText("RUDE ann@example.org"))).call("/mcp", callsLookup).body, isToolError, "assay_blocked", "polite")
	r.holds(r.answer(sendsJSON(mcpText("fine"))).call("/mcp", callsLookup).body, mcpText("fine"))
	r.answer(sendsJSON(mcpResult(`{"tools":[{"name":"a","description":"b"}]}`))).call("/mcp", `{"id":7,"method":"tools/list"}`)
	if asked := judge.Calls(); len(asked) != 2 || !strings.Contains(asked[0].Body, "RUDE [REDACTED]") {
		t.Errorf("the judge was asked %d times", len(asked))
	}
	structured := mcpResult(`{"content":[{"type":"text","text":"fine"}],"structuredContent":{"note":"RUDE"}}`)
	r.holds(r.answer(sendsJSON(structured)).call("/mcp", callsLookup).body, isToolError, "polite")
}

func TestAStandingMCPStream(t *testing.T) {
	// The stream carries more than either limit.
	r := newRig(t, "  max_body_mb: 1\n  max_memory_mb: 2\n"+mcpSuite)
	const events = 100
	r.answer(func(w http.ResponseWriter, call provider.Call) {
		event := "data: " + `{"method":"notifications/message","params":{"data":"` + strings.Repeat("fine ", 6000) + `"}}` + "\n\n"
		provider.Streams(strings.Repeat(event, events))(w, call)
		provider.Hangs(w, call)
	})
	reload := func() {
		r.writeSuite("  mcp: [/mcp]\nchecks: [{type: not_contains, values: [PIANO]}]")
		if err := r.gateway.Reload(); err != nil {
			t.Error(err)
		}
	}
	for _, end := range []func(){reload, r.stop} {
		response, err := r.open(t.Context(), "GET /mcp", "")
		if err != nil {
			t.Fatal(err)
		}
		body := bufio.NewReader(response.Body)
		for range 2 * events {
			if _, err := body.ReadString('\n'); err != nil {
				t.Fatal(err)
			}
		}
		// Each message is logged while the stream is open.
		last := reply{header: http.Header{idHeader: {fmt.Sprintf("%s.%d", response.Header.Get(idHeader), events)}}}
		r.holds(r.logged(last), `"from":"server","method":"notifications/message","outcome":"forwarded"`)
		end()
		if rest, err := io.ReadAll(body); err != nil || len(rest) > 0 {
			t.Errorf("it ended with %q, %v", rest, err)
		}
		response.Body.Close()
	}
}
