package gateway

import (
	"bufio"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/testing/testenv"
)

// inTwoBlocks has, for each API with blocks, a whole reply and a stream whose blocks are <1> and <2>.
var inTwoBlocks = map[mode]string{
	modes[2]: `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"<1>"},{"type":"output_text","text":"<2>"}]}]}`,
	modes[3]: `data: {"type":"response.output_text.delta","output_index":0,"delta":"<1>"}` + "\n\n" +
		`data: {"type":"response.output_text.delta","output_index":1,"delta":"<2>"}` + "\n\n" +
		`data: {"type":"response.completed","response":{"status":"completed","output":[]}}` + "\n\n",
	modes[4]: `{"content":[{"type":"text","text":"<1>"},{"type":"text","text":"<2>"}]}`,
	modes[5]: `data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"<1>"}}` + "\n\n" +
		`data: {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"<2>"}}` + "\n\n" +
		`data: {"type":"message_stop"}` + "\n\n",
	modes[6]: `{"candidates":[{"content":{"parts":[{"text":"<1>"},{"text":"<2>"}]},"finishReason":"STOP"}]}`,
	modes[7]: `data: {"candidates":[{"content":{"parts":[{"text":"<1>"},{"text":"<2>"}]},"finishReason":"STOP"}]}` + "\r\n\r\n",
}

func TestEachBlockIsSearchedAloneAndJoined(t *testing.T) {
	const key = "AKIA" + "Q3ZR7M2XW5TAK4DN"
	blocks := newRig(t, "checks: [{type: no_secrets, stage: both}, {type: no_personal_data, stage: both}]")
	redacts := newRig(t, "checks: [{type: no_secrets, action: redact, stage: both}, {type: no_personal_data, action: redact, stage: both}]")
	for _, test := range []struct{ first, second, value, redacted string }{
		{"Let me look up the key", key, key[4:], "Let me look up the key[REDACTED]"},
		{"Her SSN is 123-45-6789", "Anything else?", "123-45", "Her SSN is [REDACTED]Anything else?"},
		{"Her SSN is 123-", "45-6789.", "123-", "Her SSN is [REDACTED]."},
	} {
		fill := strings.NewReplacer("<1>", test.first, "<2>", test.second).Replace
		for m, body := range inTwoBlocks {
			script := provider.Sends(200, fill(body))
			if m.streamed {
				script = provider.Streams(fill(body))
			}
			blocks.stopped(blocks.answer(script).call(m.path, "{}"), "assay_blocked", test.value)
			if got := received(t, m.api, redacts.answer(script).call(m.path, "{}")).Output; got != test.redacted {
				t.Errorf("%v: got %q, want %q", m, got, test.redacted)
			}
		}
		request := fill(`{"messages":[{"role":"user","content":[{"type":"text","text":"<1>"},{"type":"text","text":"<2>"}]}]}`)
		for _, r := range []*rig{blocks, redacts} {
			r.answer(answersAnyPath).call(provider.Anthropic, request)
			if sent := r.lastSent().Body; strings.Contains(sent, test.value) {
				t.Errorf("sent %s", sent)
			}
		}
	}
}

// A recording is one of the calls that have no expected values.
type recording struct {
	Case, Path    string
	Status        int
	ContentType   string `json:"content_type"`
	request, body string
}

func (c recording) serve() provider.Script {
	return provider.Sends(c.Status, c.body, "Content-Type", c.ContentType)
}

func recordings(t *testing.T, prefix string) (all []recording) {
	dir := testenv.Shared(t, "data/more-traffic")
	for line := range strings.Lines(testenv.Read(t, dir, "index.jsonl")) {
		var c recording
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if strings.HasPrefix(c.Case, prefix) {
			bodies, _ := filepath.Glob(filepath.Join(dir, c.Case, "response.*"))
			c.request, c.body = testenv.Read(t, dir, c.Case, "request.json"), testenv.Read(t, bodies[0])
			all = append(all, c)
		}
	}
	if all == nil {
		t.Fatal("no recordings begin with", prefix)
	}
	return all
}

func TestAProvidersToolsAreToolCalls(t *testing.T) {
	clean := newRig(t, "checks: [{type: not_contains, values: [PIANO-7741], stage: both}, {type: tool_calls, deny: [rm]}]")
	denies, wantsJSON := newRig(t, `checks: [{type: tool_calls, deny: ["*"]}]`), newRig(t, "checks: [{type: is_json}]")
	turnsOfOnlyCalls := 0
	for _, c := range recordings(t, "provider-tools-") {
		t.Log(c.Case)
		got := clean.answer(c.serve()).call(c.Path, c.request)
		if got.body != c.body {
			t.Errorf("%s changed: %.300s", c.Case, got.body)
		}
		denies.stopped(denies.answer(c.serve()).call(c.Path, c.request), "assay_blocked")
		api := clean.gateway.proxy.Suite().Policy.Route("POST", c.Path).API
		if strings.TrimSpace(received(t, api, got).Output) != "" {
			continue
		}
		turnsOfOnlyCalls++
		if got := wantsJSON.answer(c.serve()).call(c.Path, c.request); got.body != c.body {
			t.Errorf("is_json stopped %s, which only calls tools: %.300s", c.Case, got.body)
		}
	}
	if turnsOfOnlyCalls == 0 {
		t.Error("every turn had text")
	}
}

func TestAnUnknownPartIsHeldAsAToolCallIs(t *testing.T) {
	r := newRig(t, "checks: [{type: tool_calls, deny: [rm]}]")
	for path, events := range map[string][]string{
		"/v1/messages": {
			`{"type":"content_block_start","index":0,"content_block":{"type":"novelty","do":"wipe"}}`,
			`{"type":"message_stop"}`,
		},
		"/v1/responses": {
			`{"type":"response.output_item.done","output_index":0,"item":{"type":"novelty","do":"wipe"}}`,
			`{"type":"response.completed","response":{"status":"completed","output":[]}}`,
		},
	} {
		stream := "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"
		r.stopped(r.answer(provider.Streams(stream)).call(path, "{}"), "assay_undecided", "wipe")
	}
}

func TestASignedGeminiAnswerIsRedacted(t *testing.T) {
	r := newRig(t, "checks: [{type: not_contains, values: [strawberry], as_written: true, action: redact}]")
	for _, c := range recordings(t, "gemini-signed-") {
		if got := r.answer(c.serve()).call(c.Path, c.request); got.body != strings.ReplaceAll(c.body, "strawberry", "[REDACTED]") || got.body == c.body {
			t.Errorf("%s: got %.600s", c.Case, got.body)
		}
	}
	const signedCall = `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f","args":{"a":"strawberry"}},"thoughtSignature":"c2ln"}]}}]}`
	r.stopped(r.answer(provider.Sends(200, signedCall)).call(provider.Gemini, "{}"), "assay_blocked", "strawberry")
}

func thinks(text string) string { return chunk(`{"delta":{"reasoning_content":"` + text + `"}}`) }
func says(text string) string   { return chunk(`{"delta":{"content":"` + text + `"}}`) }

func TestResumedReasoningLetsNoMoreOfAMatchOut(t *testing.T) {
	for _, suite := range []string{blocksWord, redactsWord} {
		r := newRig(t, suite)
		got := r.answer(provider.Streams(thinks("so P"), says("a"), thinks("IAN"), says("b"), thinks("O-774"), says("c"), thinks("1"), finished)).call(provider.Chat, "{}")
		r.stopped(got, "assay_blocked", "IAN", "774")
		r.holds(r.logged(got), `"no_word":{"passed":false`)

		harmless := []string{thinks("so P"), says("a"), thinks("IAN"), says("b"), thinks("IST"), says("c"), finished}
		if got := r.answer(provider.Streams(harmless...)).call(provider.Chat, "{}"); got.body != strings.Join(harmless, "") {
			t.Errorf("harmless reasoning changed: %s", got.body)
		}
	}
}

func TestARealPartOfAMatchWaitsThoughTheReplyMovesOn(t *testing.T) {
	const detects = "checks: [{type: no_secrets}, {type: no_personal_data}]"
	second := chunk(`{"index":1,"delta":{"content":"Well"}}`)
	for _, test := range []struct{ suite, first, rest string }{
		{blocksWord, "PIANO-774", "1"},
		{"checks: [{type: not_matches, pattern: 'swordfish'}]", "swordfis", "h"},
		{detects, "ann@example", ".org"},
		{detects, "4111 1111 1111 111", "1"},
		{detects, "ghp_Zq8xTv", "R2mKw7LpYc4HsJd9NbGf3UaEe6XoVi"},
	} {
		r := newRig(t, test.suite)
		reasons := []string{thinks("so " + test.first), says("Well"), thinks(test.rest + " then"), finished}
		r.stopped(r.answer(provider.Streams(reasons...)).call(provider.Chat, "{}"), "assay_blocked", test.first)
		answers := []string{says("so " + test.first), chunk(`{"delta":{},"finish_reason":"stop"}`), second, says(test.rest + " then"), finished}
		r.stopped(r.answer(provider.Streams(answers...)).call(provider.Chat, "{}"), "assay_blocked", test.first)

		harmless := []string{thinks("so " + test.first), says("Well"), finished}
		if got := r.answer(provider.Streams(harmless...)).call(provider.Chat, "{}"); got.body != strings.Join(harmless, "") {
			t.Errorf("harmless reasoning changed: %s", got.body)
		}
	}
}

func TestAResponsesEchoHasOnlyWhatTheProviderWasSent(t *testing.T) {
	const request = `{"instructions":"Mail ann@example.org","input":"Hi","metadata":{"to":"ann@example.org"},` +
		`"tools":[{"type":"function","name":"mail","description":"Writes to ann@example.org"}]}`
	for action, standIn := range map[string]string{"mask": "[EMAIL_1]", "redact, stage: both, roles: [system]": "[REDACTED]"} {
		r := newRig(t, "checks: [{type: no_personal_data, action: "+action+"}]")
		for _, streamed := range []bool{false, true} {
			got := r.answer(func(w http.ResponseWriter, call provider.Call) {
				echo := `{"object":"response","status":"completed","output":[],` + call.Body[1:]
				if streamed {
					provider.Streams(`data: {"type":"response.completed","response":`+echo+"}\n\n")(w, call)
				} else {
					provider.Sends(http.StatusOK, echo)(w, call)
				}
			}).call(provider.Responses, request)
			if strings.Contains(got.body, "ann@") || strings.Count(got.body, standIn) != 3 {
				t.Errorf("%s: got %v", action, got)
			}
		}
	}
}

func TestAFinishReasonOnEachChunkReleasesNothingEarly(t *testing.T) {
	finishes := func(text string) string { return chunk(`{"delta":{"content":"` + text + `"},"finish_reason":"stop"}`) }
	r := newRig(t, blocksWord).answer(provider.Streams(finishes("PIA"), finishes("NO-7"), finishes("741")))
	r.stopped(r.call(provider.Chat, "{}"), "assay_blocked", "PIA", "NO-7")
}

func TestNothingWaitsBehindATextThatTheReplyHasLeft(t *testing.T) {
	second := func(text string) string { return chunk(`{"index":1,"delta":{"content":"` + text + `"}}`) }
	for name, events := range map[string][]string{
		"reasoning that alternates with the answer": {thinks("so P"), says("one "), thinks("lan P"), says("two "), thinks("ens P"), says("LAST")},
		"a choice that has finished":                {says("P"), chunk(`{"index":0,"delta":{},"finish_reason":"stop"}`), second("LAST")},
	} {
		// The upstream goes on only once the client has the last text, so any holding is a hang.
		t.Log(name)
		arrived := make(chan struct{})
		r := newRig(t, blocksWord).answer(func(w http.ResponseWriter, call provider.Call) {
			provider.Streams(events...)(w, call)
			<-arrived
			provider.Streams(finished)(w, call)
		})
		response, err := r.open(t.Context(), provider.Chat, "{}")
		if err != nil {
			t.Fatal(err)
		}
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if strings.Contains(lines.Text(), "LAST") {
				close(arrived)
			}
		}
		_ = response.Body.Close()
	}
}

// These are what Codex, Claude Code and Vercel's SDK need in order to stop at one call.
func TestABlockHasWhatEachClientNeeds(t *testing.T) {
	r, leaks := newRig(t, blocksWord), provider.Reply{Text: texts("so |PIANO|-7741")}
	for _, m := range modes {
		got := r.relay(m, leaks)
		if m.api == wire.Anthropic {
			r.holds(got.body, `Blocked by the check \"no_word\". Output blocked by content filtering policy`)
		}
		if m.api != wire.Responses || !m.streamed {
			continue
		}
		var last struct {
			Type     string
			Response struct {
				Error struct{ Code, Message string }
			}
		}
		var types []string
		for line := range strings.Lines(got.body) {
			var event struct {
				Type   string
				Number *int `json:"sequence_number"`
			}
			data, isData := strings.CutPrefix(line, "data: ")
			if !isData {
				continue
			}
			if json.Unmarshal([]byte(data), &event) != nil || json.Unmarshal([]byte(data), &last) != nil || event.Number == nil || *event.Number != len(types) {
				t.Fatalf("event %d is %s", len(types), data)
			}
			types = append(types, event.Type)
		}
		failure := last.Response.Error
		if !strings.HasSuffix(strings.Join(types, " "), "delta error response.failed") || failure.Code != "invalid_prompt" || !strings.Contains(failure.Message, "no_word") {
			t.Errorf("got %v, and then %+v", types, failure)
		}
	}
}
