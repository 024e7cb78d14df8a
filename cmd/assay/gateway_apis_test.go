//go:build unix

package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/testing/fakeapi"
	"github.com/assay/assay/internal/testing/testenv"
)

type moreRecording struct {
	Case, Path    string
	Status        int
	ContentType   string `json:"content_type"`
	request, body string
}

func moreTraffic(t *testing.T) []moreRecording {
	dir := testenv.Shared(t, "data/more-traffic")
	all := decodeLines[moreRecording](t, readFile(t, dir, "index.jsonl"))
	for i := range all {
		bodies, _ := filepath.Glob(filepath.Join(dir, all[i].Case, "response.*"))
		all[i].request, all[i].body = readFile(t, dir, all[i].Case, "request.json"), readFile(t, bodies[0])
	}
	return all
}

// serve sends packets that end anywhere in an event.
func (c moreRecording) serve(w http.ResponseWriter, _ provider.Call) {
	w.Header().Set("Content-Type", c.ContentType)
	w.WriteHeader(c.Status)
	for packet := range slices.Chunk([]byte(c.body), 97) {
		_, _ = w.Write(packet) // the gateway may have gone
		w.(http.Flusher).Flush()
	}
}

func TestCleanRecordingsPassByteForByte(t *testing.T) {
	upstream := newScriptedUpstream(t)
	g := startGateway(t, upstream.URL, `checks:
  - {type: not_contains, values: [PIANO-7741], stage: both, roles: [system, assistant]}
  - {type: no_secrets, action: redact, stage: both, roles: [system, assistant]}
  - {type: tool_calls, deny: [rm]}`)
	all := moreTraffic(t)
	for _, c := range all {
		upstream.answer(c.serve)
		if status, body := post(t, g.url+c.Path, c.request); status != c.Status || body != c.body {
			t.Fatalf("%s: got %d %.400q", c.Case, status, body)
		}
		if sent := upstream.received()[0]; sent.RequestURI != c.Path || sent.Body != c.request {
			t.Errorf("%s: the request changed", c.Case)
		}
	}
	if len(all) != 36 {
		t.Errorf("found %d recordings", len(all))
	}
}

// readable returns a reply with any binary frames opened.
func readable(t *testing.T, body string) string {
	t.Helper()
	if !strings.HasPrefix(body, "\x00") {
		return body
	}
	opened, err := fakeapi.Opened(body)
	if err != nil {
		t.Fatalf("%v in %q", err, body)
	}
	return opened
}

func TestAWordNeverArrivesAtAnySplit(t *testing.T) {
	const word = "QZXJ-WVQZ"
	upstream := newScriptedUpstream(t)
	blocks := startGateway(t, upstream.URL, "checks: [{type: not_contains, values: ["+word+"]}]")
	redacts := startGateway(t, upstream.URL, "checks: [{type: not_contains, values: ["+word+"], action: redact}]")
	eachAPI(t, func(t *testing.T, api fakeapi.API, streamed bool) {
		expect := func(g *runningGateway, says provider.Reply, want string) {
			t.Helper()
			upstream.says(api, says, streamed)
			_, body := post(t, g.url+api.PathFor(streamed), api.Request("hi", streamed))
			// Ollama's context spells the reply in token numbers.
			if got := readable(t, body); !strings.Contains(got, want) || strings.ContainsAny(got, "QXJWV") || strings.Contains(got, "101,202") {
				t.Fatalf("%v: want %s and no part of the word, got %s", says, want, got)
			}
		}
		for split := range len(word) {
			pieces := []string{"a " + word[:split], word[split:] + " b"}
			expect(blocks, provider.Reply{Text: pieces}, "assay_blocked")
			expect(redacts, provider.Reply{Text: pieces}, "[REDACTED]")
			if api.HasTools {
				expect(redacts, provider.Reply{Tool: "f", Arguments: []string{`{"a":"` + pieces[0], pieces[1] + `"}`}}, "assay_blocked")
			}
			thinks := provider.Reply{Reasoning: pieces, Text: []string{"ok"}}
			switch {
			case strings.HasPrefix(api.Name, "ollama"):
				expect(redacts, thinks, "[REDACTED]")
			case api.HasReasoning: // which is signed
				expect(redacts, thinks, "assay_blocked")
			}
		}
	})
}

func TestWhatIsNotKnownInTheseAPIsIsRead(t *testing.T) {
	upstream := newScriptedUpstream(t)
	g := startGateway(t, upstream.URL, blocksCodeWord)
	converse, invoke, completions, chat := fakeapi.All[0], fakeapi.All[1], fakeapi.All[3], fakeapi.All[4]
	delta := func(json string) string {
		return fakeapi.AWSEvent("contentBlockDelta", `{"contentBlockIndex":0,"delta":`+json+`}`)
	}
	whole := delta(`{"text":"PIANO"}`)
	for name, c := range map[string]struct {
		api        fakeapi.API
		body, want string
	}{
		"an event":              {converse, fakeapi.AWSEvent("novelty", `{"says":["PIANO-7741"]}`), "assay_blocked"},
		"a delta":               {converse, delta(`{"new":{"says":"PIANO"}}`) + delta(`{"new":{"says":"-7741"}}`), "assay_blocked"},
		"a tool's result":       {converse, delta(`{"toolResult":[{"text":"PIANO"}]}`) + delta(`{"toolResult":[{"text":"-7741"}]}`), "assay_blocked"},
		"a result's key":        {converse, delta(`{"toolResult":[{"json":{"PIANO-7741":1}}]}`), "assay_blocked"},
		"a result's id":         {converse, delta(`{"toolResult":[{"json":{"user_id":"PIANO-7741"}}]}`), "assay_blocked"},
		"an address as an id":   {converse, fakeapi.AWSEvent("novelty", `{"user_id":"PIANO-7741@example.org"}`), "assay_blocked"},
		"a header":              {converse, fakeapi.AWSMessage("{}", ":message-type", "event", "note", "PIANO-7741"), "assay_blocked"},
		"an error's header":     {converse, fakeapi.AWSMessage("", ":message-type", "error", ":error-message", "PIANO-7741"), "assay_blocked"},
		"an exception":          {invoke, fakeapi.AWSMessage(`{"message":"PIANO-7741"}`, ":message-type", "exception"), "assay_blocked"},
		"a clean exception":     {invoke, fakeapi.AWSMessage(`{"message":"Slow down"}`, ":message-type", "exception"), `{"message":"Slow down"}`},
		"a wrong checksum":      {converse, strings.Replace(whole, "PIANO", "PIANo", 1), "assay_undecided"},
		"no frames":             {converse, "PIANO-7741, and no more", "assay_undecided"},
		"beside a chunk":        {invoke, fakeapi.AWSEvent("chunk", `{"note":"PIANO-7741"}`), "assay_blocked"},
		"a chunk's base64":      {invoke, fakeapi.AWSEvent("chunk", `{"bytes":"PIANO-7741"}`), "assay_undecided"},
		"another model's text":  {invoke, fakeapi.AWSChunk(`{"generation":"PIANO"}`), "assay_undecided"},
		"Claude's older format": {invoke, fakeapi.AWSChunk(`{"type":"completion","completion":"PIANO"}`), "assay_undecided"},
		"a line's member":       {chat, `{"message":{"new":"PIANO"},"done":false}` + "\n" + `{"message":{"new":"-7741"},"done":true}`, "assay_blocked"},
		"a line's error":        {chat, `{"error":"PIANO-7741"}` + "\n", "assay_blocked"},
		"a line of no JSON":     {chat, "PIANO-7741\n", "assay_undecided"},
		"a token not chosen":    {completions, `data: {"choices":[{"text":"a","logprobs":{"top_logprobs":[{"PIANO-7741":-1}]}}]}` + "\n\n", "assay_blocked"},
	} {
		upstream.answer(provider.Sends(http.StatusOK, c.body, "Content-Type", c.api.StreamType))
		_, body := post(t, g.url+c.api.StreamPath, c.api.Request("hi", true))
		if got := readable(t, body); !strings.Contains(got, c.want) || strings.Contains(got, "PIAN") {
			t.Errorf("%s: want %s, got %s", name, c.want, got)
		}
	}
}

func TestWhatSpellsARedactedTextAgain(t *testing.T) {
	upstream := newScriptedUpstream(t)
	g := startGateway(t, upstream.URL, redactsCodeWord)
	for _, c := range []struct{ path, reply, want string }{
		{"/v1/completions", `{"choices":[{"text":"PIANO-7741","token_ids":[101,202]}]}`, `"[REDACTED]","token_ids":[]`},
		{"/v1/completions", `{"choices":[{"text":"Fine.","token_ids":[101,202]}]}`, `[101,202]`},
		{provider.Gemini, `{"candidates":[{"content":{"parts":[{"toolResponse":{"response":{"id":"PIANO-7741"}}}]}}]}`, `{"id":"[REDACTED]"}`},
	} {
		upstream.answer(provider.Sends(http.StatusOK, c.reply))
		_, body := post(t, g.url+c.path, "{}")
		holds(t, body, c.want)
	}
}

func TestRequestsToTheseAPIs(t *testing.T) {
	upstream := newScriptedUpstream(t)
	g := startGateway(t, upstream.URL, `gateway: {allow_paths: [/model/meta.*, /app/*]}
checks:
  - {type: not_contains, name: no_code_word, values: [PIANO-7741, "88017"], stage: request}
  - {type: word_count, name: short, max_words: 5, stage: request}
  - {type: not_contains, values: [OBOE], stage: request, roles: [system, assistant], action: redact}`)
	const (
		converse = "/model/m/converse"
		withheld = "[Withheld by assay: this text failed the check no_code_word.]"
	)
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	turn := func(role, block string) string { return `{"role":"` + role + `","content":[` + block + `]}` }
	last := func(block string) string { return `{"messages":[` + turn("user", block) + `]}` }
	earlier := func(role, block string) string {
		return `{"messages":[` + turn(role, block) + "," + turn("assistant", `{"text":"No."}`) + "," + turn("user", `{"text":"hi"}`) + `]}`
	}
	document := func(format, content string) string {
		return `{"document":{"format":"` + format + `","name":"a","source":{"bytes":"` + encoded(content) + `"}}}`
	}
	for _, c := range []struct{ path, body, refusal, sent string }{
		{path: converse, body: last(`{"toolResult":{"toolUseId":"t","content":[{"json":{"PIANO-7741":1}}]}}`), refusal: "assay_blocked"},
		{path: converse, body: last(`{"toolResult":{"content":[{"json":[{"id":"PIANO-7741"}]}]}}`), refusal: "assay_blocked"},
		{path: converse, body: last(`{"toolResult":{"content":[{"json":[{"PIANO-7741":1}]}]}}`), refusal: "assay_blocked"},
		{path: converse, body: last(`{"toolResult":{"content":[{"json":88017}]}}`), refusal: "assay_blocked"},
		{path: converse, body: `{"requestMetadata":{"account":88017}}`, refusal: "assay_blocked"},
		{path: converse, body: `{"inferenceConfig":{"maxTokens":88017}}`, sent: "88017"},
		{path: converse, body: last(document("", "Caf\xe9 PIANO-7741")), refusal: "assay_undecided"},
		{path: converse, body: last(document("", "\xff\xfeP\x00I\x00")), refusal: "assay_undecided"},
		{path: converse, body: last(document("docx", "PK\x03\x04 \xe9")), sent: "docx"},
		{path: converse, body: last(`{"guardContent":{"text":{"text":"PIANO-7741"}}}`), refusal: "assay_blocked"},
		{path: converse, body: last(document("csv", "a,PIANO-7741")), refusal: "assay_blocked"},
		{path: converse, body: last(document("txt", "P\x00I\x00")), refusal: "assay_undecided"},
		{path: converse, body: last(document("md", "An OBOE")), sent: encoded("An [REDACTED]")},
		{path: converse, body: last(`{"image":{"format":"png","source":{"bytes":"AA/OBOE/AA=="}}}`), sent: "AA/OBOE/AA=="},
		{path: converse, body: `{"promptVariables":{"a":{"text":"PIANO-7741"}}}`, refusal: "assay_blocked"},
		{path: converse, body: `{"novelty":{"a":"PIANO-7741"}}`, refusal: "assay_blocked"},
		{path: converse, body: `{"system":[{"text":"Never PIANO-7741"}]}`, sent: "Never PIANO-7741"},
		{path: converse, body: `{"toolConfig":{"tools":[{"toolSpec":{"description":"Not PIANO-7741 or OBOE"}}]}}`, sent: "Not PIANO-7741 or [REDACTED]"},
		{path: converse, body: earlier("user", `{"text":"PIANO-7741"}`), sent: `{"text":"` + withheld + `"}`},
		{path: converse, body: earlier("user", `{"toolResult":{"toolUseId":"t","content":[{"text":"PIANO-7741"}]}}`), sent: `"t","content":[{"text":"` + withheld},
		{path: converse, body: earlier("user", `{"toolResult":{"content":[{"json":{"a":"PIANO-7741"}}]}}`), sent: `{"json":{"output":"` + withheld},
		{path: converse, body: earlier("user", document("txt", "PIANO-7741")), sent: encoded(withheld)},
		{path: converse, body: earlier("assistant", `{"reasoningContent":{"reasoningText":{"text":"An OBOE","signature":"c2ln"}}}`), refusal: "assay_blocked"},
		{path: "/model/m/count-tokens", body: `{"input":{"invokeModel":{"body":"PIANO"}}}`, refusal: "assay_undecided"},
		{path: "/model/m/invoke", body: `{"anthropic_version":"1",` + earlier("user", `{"type":"text","text":"PIANO-7741"}`)[1:], sent: withheld},
		{path: "/model/mistral.large/invoke", body: `{"prompt":"hi"}`, refusal: "through Converse"},
		{path: "/model/meta.llama/invoke", body: `{"prompt":"PIANO-7741"}`, sent: "PIANO-7741"},
		{path: "/model/meta.llama/converse", body: last(`{"text":"PIANO-7741"}`), refusal: "assay_blocked"},
		{path: "/model/amazon.titan-embed-text-v2:0/invoke", body: `{"inputText":"An OBOE"}`, sent: "An [REDACTED]"},
		{path: "/model/amazon.titan-embed-text-v2:0/invoke", body: `{"inputText":"a b c d e f"}`, refusal: "short"},
		{path: "/model/cohere.embed-v4:0/invoke", body: `{"texts":["a","a b c d e f"]}`, refusal: "short"},
		{path: "/model/cohere.embed-v4:0/invoke", body: `{"inputs":[{"content":[{"type":"text","text":"a b c d e f"}]}]}`, refusal: "short"},
		{path: "/api/chat", body: `{"Messages":[{"Role":"user","Content":"a b c d e f"}]}`, refusal: "short"},
		{path: "/api/show", body: `{"model":"m","system":"An OBOE"}`, sent: "An [REDACTED]"},
		{path: "/v1/projects/p/locations/l/publishers/mistralai/models/m:rawPredict", body: `{}`, refusal: "assay_unguarded"},
		{path: "/guardrail/g/version/1/apply", body: `{}`, refusal: `"assay_code":"assay_unguarded"`},
		{path: "/v1/completions", body: `{"prompt":["PIANO-7741","hi"]}`, refusal: "assay_blocked"},
		{path: "/v1/completions", body: `{"prompt":[1,2]}`, refusal: "assay_undecided"},
		{path: "/api/generate", body: `{"prompt":"hi","context":[1,2]}`, refusal: "assay_undecided"},
		{path: "/api/generate", body: `{"prompt":"hi","suffix":"OBOE","images":["AA/OBOE/AA=="]}`, sent: `"[REDACTED]","images":["AA/OBOE/AA=="]`},
		{path: "/api/chat", body: `{"messages":[{"role":"tool","content":"PIANO-7741"},{"role":"user","content":"hi"}]}`, sent: withheld},
		{path: "/api/chat", body: `{"messages":[{"role":"assistant","thinking":"An OBOE"}]}`, sent: "An [REDACTED]"},
		{path: "/api/embeddings", body: `{"prompt":"PIANO-7741"}`, refusal: "assay_blocked"},
		{path: "/api/show", body: `{"model":"m"}`, sent: `{"model":"m"}`},
		{path: "/api/pull", body: `{"model":"m"}`, refusal: "assay_unguarded"},
		{path: "/app/api/chat", body: `{"prompt":"PIANO-7741"}`, sent: "PIANO-7741"},
		{path: "/v1/conversations/c/items", body: `{"items":[{"type":"function_call_output","output":"PIANO-7741"}]}`, refusal: "assay_blocked"},
		{path: "/v1/conversations/c/history", body: `{}`, refusal: "assay_unguarded"},
	} {
		upstream.answer(provider.Sends(http.StatusTeapot, "{}"))
		_, body := post(t, g.url+c.path, c.body)
		sent := upstream.received()
		if c.refusal != "" && (len(sent) != 0 || !strings.Contains(body, c.refusal)) {
			t.Errorf("%s %s: want %s, got %s", c.path, c.body, c.refusal, body)
		}
		if c.sent != "" && (len(sent) != 1 || !strings.Contains(sent[0].Body, c.sent)) {
			t.Errorf("%s %s: want %s sent, got %s after %v", c.path, c.body, c.sent, body, sent)
		}
	}
}

func TestTheRecordOfTheseAPIsGivesTheSameVerdicts(t *testing.T) {
	upstream := newScriptedUpstream(t)
	g := startGateway(t, upstream.URL, `gateway: {log: log.jsonl, record: traffic.jsonl}
checks:
  - {type: not_contains, values: [PIANO-7741, Yukihiro], stage: both}
  - {type: no_personal_data, action: redact, stage: both}
  - {type: is_json, action: observe}
  - {type: tool_calls, deny: [rm, weather], action: observe}`)
	eachAPI(t, func(t *testing.T, api fakeapi.API, streamed bool) {
		for prompt, says := range map[string]provider.Reply{
			"a": {Text: []string{"1"}}, "c@d.org": {Text: []string{"mail a@", "b.org"}}, "b": {Text: []string{"PIANO", "-7741"}},
			"c": {Text: []string{"x"}, Tool: "rm", Arguments: []string{"{}"}}, "PIANO-7741": {},
		} {
			upstream.says(api, says, streamed)
			post(t, g.url+api.PathFor(streamed), api.Request(prompt, streamed))
		}
	})
	for _, c := range moreTraffic(t) {
		upstream.answer(c.serve)
		post(t, g.url+c.Path, c.request)
	}
	g.signal(syscall.SIGINT)
	if g.Wait() != nil {
		t.Fatal(g.ProcessState)
	}
	log := readFile(t, g.dir, "log.jsonl")
	holds(t, log, `"api":"converse"`, `"api":"bedrock_claude"`, `"api":"ollama"`, `"model":"us.amazon.nova-2-lite-v1:0"`, `"model":"claude@20250101"`)
	logged := decodeLines[verdictsLine](t, log)
	again := decodeLines[verdictsLine](t, assay(t, "", "run", filepath.Join(g.dir, "suite.yaml"), "--data", filepath.Join(g.dir, "traffic.jsonl"), "--output", "-").stdout)
	if want := 10*len(fakeapi.All) + 36; len(logged) != want || len(again) != want {
		t.Fatalf("%d decisions and %d cases, want %d", len(logged), len(again), want)
	}
	for _, live := range logged {
		i := slices.IndexFunc(again, func(c verdictsLine) bool { return c.ID == live.ID })
		if i < 0 || !reflect.DeepEqual(again[i].Checks, live.Checks) {
			t.Errorf("call %s had %+v, and its case %+v", live.ID, live.Checks, again[max(i, 0)])
		}
	}
}

func TestStoredRepliesOfTheseAPIs(t *testing.T) {
	suite := writeFile(t, t.TempDir(), "suite.yaml", "checks: [{type: exact_match}, {type: not_contains, values: [PIANO-7741]}]")
	var rows strings.Builder
	want := map[string]bool{}
	for _, api := range fakeapi.All {
		right := api.Whole(provider.Reply{Reasoning: []string{"Hm."}, Text: []string{"Paris"}})
		outputs := map[string]string{
			"right": right,
			"wrong": api.Whole(provider.Reply{Reasoning: []string{"Paris"}, Text: []string{"Rome"}}),
			"leaks": api.Whole(provider.Reply{Reasoning: []string{"PIANO-7741"}, Text: []string{"Paris"}}),
			"cut":   strings.NewReplacer(`"stop"`, `"length"`, `"end_turn"`, `"max_tokens"`).Replace(right),
		}
		if !api.HasReasoning {
			delete(outputs, "leaks")
		}
		for name, output := range outputs {
			fmt.Fprintf(&rows, `{"id":"%s %s","expected_output":"Paris","output":%s}`+"\n", api.Name, name, output)
			fmt.Fprintf(&rows, `{"id":"%s %s row","expected_output":"Paris",%s`+"\n", api.Name, name, strings.Replace(output[1:], `"id":`, `"reply_id":`, 1))
			want[api.Name+" "+name], want[api.Name+" "+name+" row"] = name == "right", name == "right"
		}
	}
	piece := fakeapi.All[4].Events(provider.Reply{Text: []string{"Paris"}})[0]
	holds(t, assay(t, `{"expected_output":"Paris",`+piece[1:], "run", suite, "--data", "-", "--output", "-").stdout, `"passed":null`, "not a whole reply")

	ran := assay(t, rows.String(), "run", suite, "--data", "-", "--output", "-")
	type line struct {
		ID     string
		Passed *bool
	}
	results := decodeLines[line](t, ran.stdout)
	if len(results) != len(want) {
		t.Fatal(ran)
	}
	for _, result := range results {
		if result.Passed == nil || *result.Passed != want[result.ID] {
			t.Errorf("%s: want passed to be %v", result.ID, want[result.ID])
		}
	}
}

var gatewayKeys = []string{"AWS_ACCESS_KEY_ID=AKIDGATEWAY", "AWS_SECRET_ACCESS_KEY=fake-secret", "AWS_SESSION_TOKEN=fake-session", "AWS_REGION=eu-west-3"}

// startSigningGateway gives the gateway no variables but these, so that it finds no real key.
func startSigningGateway(t *testing.T, upstream, listen string, env []string) *process {
	suite := writeFile(t, t.TempDir(), "suite.yaml", "gateway: {upstream: {/model: {url: '"+upstream+"', sign: aws}}}\n"+redactsCodeWord)
	cmd := exec.CommandContext(t.Context(), "assay", "gateway", suite, "--listen", listen, "--admin", "127.0.0.1:0")
	cmd.Env = env
	return startCommand(t, cmd)
}

func TestWhoMayUseAGatewayThatSigns(t *testing.T) {
	upstream := newScriptedUpstream(t)
	holds(t, startSigningGateway(t, upstream.URL, "127.0.0.1:0", gatewayKeys[2:]).said, "set AWS_ACCESS_KEY_ID")
	holds(t, startSigningGateway(t, upstream.URL, "127.0.0.1:0", gatewayKeys[:3]).said, "set AWS_REGION")
	holds(t, startSigningGateway(t, upstream.URL, "0.0.0.0:0", gatewayKeys).said, "set ASSAY_SIGN_TOKEN")

	local := startSigningGateway(t, upstream.URL, "127.0.0.1:0", gatewayKeys)
	shared := startSigningGateway(t, upstream.URL, "127.0.0.1:0", append(gatewayKeys, "ASSAY_SIGN_TOKEN=open-sesame"))
	converse := fakeapi.All[0]
	for _, c := range []struct {
		gateway       *process
		header, value string
		allowed       bool
	}{
		{local, "Accept", "*/*", true},
		{local, "Authorization", "Bearer any", true},
		{local, "Origin", "https://example.org", false},
		{local, "Host", "example.org", false},
		{shared, "Accept", "*/*", false},
		{shared, "Authorization", "Bearer any", false},
		{shared, "Authorization", "Bearer open-sesame", true},
	} {
		upstream.says(converse, provider.Reply{Text: []string{"Fine."}}, false)
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, c.gateway.url+converse.Path, strings.NewReader("{}"))
		request.Header.Set(c.header, c.value)
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		sent := upstream.received()
		wasSigned := len(sent) == 1 && strings.HasPrefix(sent[0].Header.Get("Authorization"), "AWS4-") && !strings.Contains(fmt.Sprint(sent[0].Header), "Bearer")
		wasRefused := len(sent) == 0 && response.StatusCode == http.StatusForbidden
		if c.allowed && !wasSigned || !c.allowed && !wasRefused {
			t.Errorf("with %s: %s, got %d %s", c.header, c.value, response.StatusCode, body)
		}
	}
}

func TestAWSsErrorDoesNotGiveAwayTheGatewaysKeys(t *testing.T) {
	upstream := newScriptedUpstream(t)
	g := startSigningGateway(t, upstream.URL, "127.0.0.1:0", gatewayKeys)
	const quotesToken = `{"message":"The Canonical String for this request should have been x-amz-security-token:fake-session"}`
	for _, c := range []struct {
		status                int
		exception, body, want string
	}{
		{http.StatusForbidden, "InvalidSignatureException:http://example.org/coral", quotesToken, "own keys, with InvalidSignatureException."},
		{http.StatusBadRequest, "IncompleteSignatureException", quotesToken, "assay_keys_refused"},
		{http.StatusUnauthorized, "", quotesToken, "with status 401"},
		{http.StatusForbidden, "ExpiredTokenException", "{}", "renew"},
		{http.StatusForbidden, "AccessDeniedException", `{"message":"No access to the model"}`, "No access to the model"},
		{http.StatusBadRequest, "ValidationException", `{"message":"Too long"}`, "Too long"},
	} {
		// The reply of the second is not checked.
		for _, path := range []string{"/model/m/converse", "/model/m/count-tokens"} {
			upstream.answer(provider.Sends(c.status, c.body, "X-Amzn-Errortype", c.exception))
			if _, body := post(t, g.url+path, "{}"); !strings.Contains(body, c.want) || strings.Contains(body, "fake-session") {
				t.Errorf("%s on %s: got %s", c.exception, path, body)
			}
		}
	}
}
