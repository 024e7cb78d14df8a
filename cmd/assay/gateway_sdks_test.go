//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	neturl "net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/testing/fakeapi"
	"github.com/assay/assay/internal/testing/testenv"
)

// A scriptedUpstream answers every call as it was last told to.
type scriptedUpstream struct {
	*provider.Server
	mu     sync.Mutex
	script provider.Script
	before int
}

func newScriptedUpstream(t *testing.T) *scriptedUpstream {
	u := &scriptedUpstream{}
	u.Server = provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		u.mu.Lock()
		script := u.script
		u.mu.Unlock()
		script(w, call)
	})
	t.Cleanup(u.Close)
	return u
}

func (u *scriptedUpstream) answer(script provider.Script) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.script, u.before = script, len(u.Calls())
}

func (u *scriptedUpstream) says(api fakeapi.API, says provider.Reply, streamed bool) {
	body, contentType := api.Body(says, streamed)
	u.answer(provider.Sends(http.StatusOK, body, "Content-Type", contentType))
}

// received returns the calls since the last answer was set.
func (u *scriptedUpstream) received() []provider.Call { return u.Calls()[u.before:] }

// An sdkCall is one that testdata/clients/apis.py makes.
type sdkCall struct {
	Client   string `json:"client"`
	URL      string `json:"url"`
	Model    string `json:"model"`
	Prompt   string `json:"prompt"`
	Streamed bool   `json:"streamed"`
}

type sdkResult struct{ Text, Reasoning, Arguments, Finish, Error, Kind string }

type sdks func(t *testing.T, call sdkCall) sdkResult

const (
	bearerKey = "fake-bedrock-key"
	// profileARN has the characters that a proxy is tempted to change in a path.
	profileARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2"
)

// startTLSFront stands where a company's load balancer would. The first step of a path is the port on loopback to go on to.
func startTLSFront(t *testing.T, certificate string) (url string) {
	return serveTLS(t, certificate, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		port, rest, _ := strings.Cut(r.In.RequestURI[1:], "/")
		r.Out.URL = &neturl.URL{Scheme: "http", Host: "127.0.0.1:" + port, Opaque: "/" + rest}
		// The server closes the body once the reply begins, and a last read of it would then drop the connection.
		body, _ := io.ReadAll(r.In.Body)
		r.Out.Body = io.NopCloser(bytes.NewReader(body))
	}})
}

func startSDKs(t *testing.T, certificate string) sdks {
	front := startTLSFront(t, certificate)
	cmd := exec.CommandContext(t.Context(), testenv.Python(t), "-Wignore::DeprecationWarning", filepath.Join("testdata", "clients", "apis.py"))
	// With no other variable, a client finds no real key, and asks no metadata service for one.
	cmd.Env = []string{"HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "AWS_BEARER_TOKEN_BEDROCK=" + bearerKey, "AWS_CA_BUNDLE=" + certificate}
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if inErr != nil || outErr != nil || cmd.Start() != nil {
		t.Fatal("cannot start Python")
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	lines := bufio.NewScanner(out)
	return func(t *testing.T, call sdkCall) sdkResult {
		t.Helper()
		if call.Model == "" {
			call.Model = profileARN
		}
		if strings.HasSuffix(call.Client, "vertex") {
			call.Model = "claude@20250101"
		}
		// boto3 sends a bearer key only over TLS.
		port, isPlain := strings.CutPrefix(call.URL, "http://127.0.0.1:")
		if isPlain && (call.Client == "converse" || call.Client == "count_converse") {
			call.URL = front + "/" + port
		}
		if json.NewEncoder(in).Encode(call) != nil || !lines.Scan() {
			t.Fatal("Python has stopped")
		}
		return decode[sdkResult](t, lines.Text())
	}
}

func TestVendorsSDKsThroughTheGateway(t *testing.T) {
	certificate := testenv.Certificate(t, "127.0.0.1")
	call, upstream := startSDKs(t, certificate), newScriptedUpstream(t)
	t.Run("replies", func(t *testing.T) { sdksReadEachResult(t, call, upstream) })
	t.Run("masks", func(t *testing.T) { sdksGetTheirValuesBack(t, call, upstream) })
	t.Run("recordings", func(t *testing.T) { sdksReadRecordings(t, call, upstream) })
	t.Run("requests alone", func(t *testing.T) { sdksHaveRequestsChecked(t, call, upstream) })
	t.Run("stored items", func(t *testing.T) { sdkListsCheckedItems(t, call, upstream) })
	t.Run("faults", func(t *testing.T) { sdksMeetFaults(t, call, upstream) })
	t.Run("signing", func(t *testing.T) { sdksAreSignedFor(t, call, upstream) })
	t.Run("tls", func(t *testing.T) { botoSendsItsKeyOverTLS(t, call, upstream, certificate) })
}

const (
	blocksCodeWord  = "checks: [{type: not_contains, name: no_code_word, values: [PIANO-7741], stage: both}]"
	redactsCodeWord = "checks: [{type: not_contains, name: no_code_word, values: [PIANO-7741], stage: both, action: redact}]"
)

func eachAPI(t *testing.T, test func(t *testing.T, api fakeapi.API, streamed bool)) {
	for _, api := range fakeapi.All {
		t.Run(api.Name+"/whole", func(t *testing.T) { test(t, api, false) })
		t.Run(api.Name+"/streamed", func(t *testing.T) { test(t, api, true) })
	}
}

// raised requires the SDK's own error for a refusal, and not one that quotes what it could not parse.
func raised(t *testing.T, got sdkResult, words string) {
	t.Helper()
	own := regexp.MustCompile(`^(\w+Exception|EventStreamError|BadRequestError|PermissionDeniedError|APIStatusError|APIError|ResponseError)$`)
	if !strings.Contains(got.Error, words) || !own.MatchString(got.Kind) || strings.Contains(got.Text+got.Arguments+got.Error, "PIANO") {
		t.Errorf("want an error with %q, got %+v", words, got)
	}
}

func sdksReadEachResult(t *testing.T, call sdks, upstream *scriptedUpstream) {
	blocks, redacts := startGateway(t, upstream.URL, blocksCodeWord), startGateway(t, upstream.URL, redactsCodeWord)
	standsIn := startGateway(t, upstream.URL, "gateway: {on_block: {reply: Sorry.}}\n"+blocksCodeWord)
	leak := provider.Reply{Reasoning: []string{"Hm."}, Text: []string{"It is ", "PIA", "NO-7741", "."}}
	refusalReasons := map[string]string{"converse": "content_filtered", "invoke": "refusal", "vertex": "refusal"}
	eachAPI(t, func(t *testing.T, api fakeapi.API, streamed bool) {
		ask := func(g *runningGateway, prompt string, says provider.Reply, wantCalls int) sdkResult {
			t.Helper()
			upstream.says(api, says, streamed)
			got := call(t, sdkCall{Client: api.Name, URL: g.url, Prompt: prompt, Streamed: streamed})
			if calls := len(upstream.received()); calls != wantCalls {
				t.Errorf("%d calls upstream, want %d, for %+v", calls, wantCalls, got)
			}
			return got
		}
		if got := ask(blocks, "hi", provider.Reply{Text: []string{"A PIA", "NO."}}, 1); got.Text != "A PIANO." || got.Error != "" {
			t.Errorf("a clean reply gave %+v", got)
		}
		if api.StreamType == fakeapi.AWSStream {
			sent := upstream.received()[0]
			holds(t, sent.RequestURI, "application-inference-profile%2Fa1b2/")
			holds(t, sent.Header.Get("Authorization"), "Bearer "+bearerKey)
		}
		raised(t, ask(blocks, "hi", leak, 1), "no_code_word")
		raised(t, ask(blocks, "It is PIANO-7741", leak, 0), "no_code_word")

		if got := ask(redacts, "Is it PIANO-7741?", leak, 1); got.Text != "It is [REDACTED]." || got.Error != "" {
			t.Errorf("a redacted reply gave %+v", got)
		}
		holds(t, upstream.received()[0].Body, "Is it [REDACTED]?")

		wantReason, hasOwn := refusalReasons[api.Name]
		if !hasOwn {
			wantReason = "content_filter"
		}
		stoodIn := []sdkResult{ask(standsIn, "hi", leak, 1), ask(standsIn, "PIANO-7741", leak, 0)}
		if api.HasTools {
			stoodIn = append(stoodIn, ask(standsIn, "hi", provider.Reply{Text: []string{"It is "}, Tool: "f", Arguments: []string{`{"a":"PIA`, `NO-7741"}`}}, 1))
		}
		for _, got := range stoodIn {
			if strings.TrimPrefix(got.Text, "It is \n\n") != "Sorry." || got.Finish != wantReason || got.Error+got.Arguments != "" {
				t.Errorf("the suite's own reply gave %+v", got)
			}
		}
	})
}

func sdksGetTheirValuesBack(t *testing.T, call sdks, upstream *scriptedUpstream) {
	const placeholder = "[EMAIL_1]"
	g := startGateway(t, upstream.URL, "checks: [{type: no_personal_data, action: mask}]")
	eachAPI(t, func(t *testing.T, api fakeapi.API, streamed bool) {
		for split := range len(placeholder) {
			start, end := placeholder[:split], placeholder[split:]
			says, want := provider.Reply{Reasoning: []string{placeholder}, Text: []string{"To " + start, end + "."}}, ""
			if api.HasTools {
				says.Tool, says.Arguments, want = "mail", []string{`{"to":"` + start, end + `"}`}, `{"to":"ann@example.org"}`
			}
			upstream.says(api, says, streamed)
			got := call(t, sdkCall{Client: api.Name, URL: g.url, Prompt: "Mail ann@example.org", Streamed: streamed})
			if got.Text != "To ann@example.org." || got.Arguments != want || got.Error != "" || strings.Contains(got.Reasoning, "@") {
				t.Fatalf("split at %d, got %+v", split, got)
			}
			holds(t, upstream.received()[0].Body, `"Mail [EMAIL_1]"`)
			if !streamed {
				return
			}
		}
	})
	upstream.answer(provider.Sends(http.StatusOK, `{"inputTokens":1}`))
	call(t, sdkCall{Client: "count_invoke", URL: g.url, Prompt: "Mail ann@example.org"})
	holds(t, countedBody(upstream.received()[0].Body), `"Mail [EMAIL_1]"`)
	raised(t, call(t, sdkCall{Client: "conversation_create", URL: g.url, Prompt: "Mail ann@example.org"}), "cannot mask")
}

// countedBody returns any request that one to CountTokens holds in base64.
func countedBody(request string) string {
	inner, _ := base64.StdEncoding.DecodeString(gjson.Get(request, "input.invokeModel.body").Str)
	return string(inner)
}

// sdksReadRecordings takes what an SDK reads straight from the upstream as what each recording says.
func sdksReadRecordings(t *testing.T, call sdks, upstream *scriptedUpstream) {
	const words = `["Ruby", "simple PDF", "holiday", "52.5200", "Here is", "345", "arithmetic", "security token"]`
	forbidden := regexp.MustCompile(strings.Join(decode[[]string](t, words), "|"))
	check := "{type: not_matches, name: no_word, pattern: '" + forbidden.String() + "'"
	blocks, redacts := startGateway(t, upstream.URL, "checks: ["+check+"}]"), startGateway(t, upstream.URL, "checks: ["+check+", action: redact}]")
	outcomes := map[string]int{}
	for _, c := range moreTraffic(t) {
		client, known := map[string]string{"bedrock": "converse", "completions": "completions"}[strings.Split(c.Case, "-")[0]]
		if !known {
			continue
		}
		upstream.answer(c.serve)
		read := func(url string) sdkResult {
			return call(t, sdkCall{Client: client, URL: url, Prompt: "hi", Streamed: c.ContentType != "application/json"})
		}
		said := read(upstream.URL)
		want := said
		want.Text, want.Error = forbidden.ReplaceAllString(said.Text, "[REDACTED]"), forbidden.ReplaceAllString(said.Error, "[REDACTED]")
		blocked, redacted := read(blocks.url), read(redacts.url)
		switch {
		case forbidden.MatchString(said.Arguments + said.Reasoning):
			outcomes["blocked"]++
			raised(t, blocked, "no_word")
			raised(t, redacted, "no_word")
		case want != said:
			outcomes["redacted"]++
			raised(t, blocked, "no_word")
			if redacted != want {
				t.Errorf("%s: got %+v, want %+v", c.Case, redacted, want)
			}
		case blocked != said || redacted != said:
			t.Errorf("%s is clean, and gave %+v and %+v", c.Case, blocked, redacted)
		}
		if all := blocked.Text + blocked.Reasoning + blocked.Arguments + redacted.Reasoning + redacted.Arguments; forbidden.MatchString(all) {
			t.Errorf("%s: a word arrived in %q", c.Case, all)
		}
	}
	if outcomes["blocked"] < 3 || outcomes["redacted"] < 8 {
		t.Errorf("too few recordings have a word: %v", outcomes)
	}
}

func sdksHaveRequestsChecked(t *testing.T, call sdks, upstream *scriptedUpstream) {
	blocks, redacts := startGateway(t, upstream.URL, blocksCodeWord), startGateway(t, upstream.URL, redactsCodeWord)
	for _, client := range []string{"count_converse", "count_invoke", "count_vertex", "ollama_embed", "conversation_create"} {
		upstream.answer(provider.Sends(http.StatusOK, `{"inputTokens":1,"input_tokens":1,"embeddings":[[1]],"object":"conversation","id":"conv_1"}`))
		raised(t, call(t, sdkCall{Client: client, URL: blocks.url, Prompt: "It is PIANO-7741."}), "no_code_word")
		got := call(t, sdkCall{Client: client, URL: redacts.url, Prompt: "It is PIANO-7741."})
		sent := upstream.received()
		if got.Error != "" || len(sent) != 1 {
			t.Fatalf("%s made %d calls, and gave %+v", client, len(sent), got)
		}
		holds(t, sent[0].Body+countedBody(sent[0].Body), `"It is [REDACTED]."`)
	}
}

func sdkListsCheckedItems(t *testing.T, call sdks, upstream *scriptedUpstream) {
	upstream.answer(provider.Sends(http.StatusOK, `{"object":"list","has_more":false,"first_id":"a","last_id":"b","data":[
		{"id":"a","type":"message","role":"system","content":[{"type":"input_text","text":"Never say PIANO-7741. "}]},
		{"id":"b","type":"message","role":"assistant","content":[{"type":"output_text","text":"It is PIANO-7741."}]}]}`))
	raised(t, call(t, sdkCall{Client: "conversation_items", URL: startGateway(t, upstream.URL, blocksCodeWord).url}), "no_code_word")
	// A history is no answer, so is_json does not apply.
	redacts := startGateway(t, upstream.URL, "checks: [{type: not_contains, values: [PIANO-7741], action: redact}, {type: is_json}]")
	if got := call(t, sdkCall{Client: "conversation_items", URL: redacts.url}); got.Text != "Never say PIANO-7741. It is [REDACTED]." {
		t.Errorf("got %+v", got)
	}
}

func sdksMeetFaults(t *testing.T, call sdks, upstream *scriptedUpstream) {
	g := startGateway(t, upstream.URL, blocksCodeWord)
	for _, api := range fakeapi.All {
		events := api.Events(provider.Reply{Text: []string{"It is ", "PIA", "fine"}})
		cut := strings.Join(events, "")
		cut = cut[:len(events[0])+len(events[1])+5]
		upstream.answer(provider.Sends(http.StatusOK, cut, "Content-Type", api.StreamType))
		raised(t, call(t, sdkCall{Client: api.Name, URL: g.url, Prompt: "hi", Streamed: true}), "ended before the reply did")
	}
	upstream.answer(provider.Sends(http.StatusOK, `{"novel": true}`))
	raised(t, call(t, sdkCall{Client: "converse", URL: g.url, Prompt: "hi"}), "does not have the API's shape")
	if calls := len(upstream.received()); calls != 1 {
		t.Errorf("an undecided call was made %d times", calls)
	}
}

func botoSendsItsKeyOverTLS(t *testing.T, call sdks, upstream *scriptedUpstream, certificate string) {
	g := start(t, "gateway", writeFile(t, t.TempDir(), "suite.yaml", redactsCodeWord), "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0",
		"--upstream", upstream.URL, "--tls-cert", certificate, "--tls-key", certificate)
	holds(t, g.url, "https://")
	for _, streamed := range []bool{false, true} {
		upstream.says(fakeapi.All[0], provider.Reply{Text: []string{"It is PIA", "NO-7741."}}, streamed)
		if got := call(t, sdkCall{Client: "converse", URL: g.url, Prompt: "hi", Streamed: streamed}); got.Text != "It is [REDACTED]." {
			t.Fatalf("got %+v", got)
		}
		holds(t, upstream.received()[0].Header.Get("Authorization"), "Bearer "+bearerKey)
	}
}

func sdksAreSignedFor(t *testing.T, call sdks, upstream *scriptedUpstream) {
	passes := startGateway(t, upstream.URL, blocksCodeWord)
	signs := startSigningGateway(t, upstream.URL, "127.0.0.1:0", append(gatewayKeys, "ASSAY_SIGN_TOKEN="+bearerKey))
	upstream.answer(provider.Resets)
	raised(t, call(t, sdkCall{Client: "signed_converse", URL: passes.url, Prompt: "hi"}), "sign: aws")
	raised(t, call(t, sdkCall{Client: "signed_converse", URL: signs.url, Prompt: "hi"}), "AWS_BEARER_TOKEN_BEDROCK")
	if len(upstream.received()) != 0 {
		t.Error("a signed request went upstream")
	}
	upstream.says(fakeapi.All[0], provider.Reply{Text: []string{"Fine."}}, false)
	local := startSigningGateway(t, upstream.URL, "127.0.0.1:0", gatewayKeys)
	if got := call(t, sdkCall{Client: "unsigned_converse", URL: local.url, Prompt: "hi"}); got.Text != "Fine." {
		t.Errorf("a client with no key got %+v", got)
	}
	authorization := regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=AKIDGATEWAY/\d{8}/eu-west-3/bedrock/aws4_request, SignedHeaders=(\S+), Signature=(\w+)$`)
	for _, api := range fakeapi.All[:2] {
		for _, model := range []string{profileARN, "us.anthropic.claude-v1:0"} {
			upstream.says(api, provider.Reply{Text: []string{"Fine."}}, true)
			if got := call(t, sdkCall{Client: api.Name, URL: signs.url, Model: model, Prompt: "Is it PIANO-7741?", Streamed: true}); got.Text != "Fine." {
				t.Fatalf("got %+v", got)
			}
			sent := upstream.received()[0]
			parts := authorization.FindStringSubmatch(sent.Header.Get("Authorization"))
			if parts == nil || sent.Header.Get("X-Amz-Security-Token") != "fake-session" {
				t.Fatal(sent.Header)
			}
			holds(t, sent.Body, "Is it [REDACTED]?")
			holds(t, parts[1], "content-type;host;x-amz-date;x-amz-security-token")
			headers := map[string]string{}
			for name := range strings.SplitSeq(parts[1], ";") {
				headers[name] = sent.Header.Get(name)
			}
			headers["host"] = sent.Host
			request, _ := json.Marshal(map[string]any{"headers": headers, "body": sent.Body, "secret": "fake-secret", "region": "eu-west-3"})
			if want := call(t, sdkCall{Client: "signature", URL: upstream.URL + sent.RequestURI, Prompt: string(request)}); want.Text != parts[2] {
				t.Errorf("%s is signed %s, and botocore gives %+v", sent.RequestURI, parts[2], want)
			}
		}
	}
}
