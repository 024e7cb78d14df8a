package gateway

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/provider/wire"
)

const standInSuite = `gateway:
  upstream: UPSTREAM
  log: log.jsonl
  on_block: {reply: "I can't \"help\"."}
  routes: [{path: /own, input: message, output: reply}]
checks:
  - {type: not_contains, values: [PIANO-7741], stage: both}
  - {type: no_personal_data, action: redact}
  - {type: not_matches, name: slow, pattern: '^(z+)+\1(?![z!])'}
`

const standInText = `I can't "help".`

var refusalReasons = map[wire.API]string{wire.Chat: "content_filter", wire.Responses: "completed", wire.Anthropic: "refusal", wire.Gemini: "SAFETY"}

func (r *rig) stoodIn(m mode, got reply, want string) {
	r.Helper()
	choice := received(r.T, m.api, got)
	if got.status != http.StatusOK || !strings.HasPrefix(choice.Output, want) || choice.Finish != refusalReasons[m.api] || choice.ToolCalls != nil {
		r.Errorf("%+v: want %q, got %+v in %v", m, want, choice, got)
	}
	if strings.Contains(got.body, "PIANO") || strings.HasPrefix(got.header.Get("Content-Type"), "text/event-stream") != m.streamed {
		r.Errorf("%+v: got %v", m, got)
	}
	if m.api == wire.Responses {
		r.holds(got.body, `"incomplete_details":{"reason":"content_filter"}`)
	}
	r.holds(r.logged(got), `"outcome":"blocked","status":200`)
}

func TestAReplyStandsInForABlock(t *testing.T) {
	r := newRig(t, standInSuite)
	for _, m := range modes {
		request := `{"input":"PIANO-7741"}`
		if m.streamed {
			request = `{"input":"PIANO-7741", "stream": true}`
		}
		calls := len(r.upstream.Calls())
		got := r.call(m.path+"?alt=sse", request)
		r.stoodIn(m, got, standInText)
		if len(r.upstream.Calls()) > calls || got.header.Get("X-Assay-Blocked") != "not_contains" {
			t.Errorf("%+v: the request went on, or the check is not named: %v", m, got)
		}

		want := standInText
		if m.streamed {
			want = "So \n\n" + standInText
		}
		r.stoodIn(m, r.relay(m, provider.Reply{Text: texts("So |PIANO|-7741")}), want)
		// One call is blocked as it arrives, and one only once it is whole.
		for _, arguments := range []string{`{"a":|"PIANO|-7741"}`, `{"a":|"ann@|example.org"}`} {
			r.stoodIn(m, r.relay(m, provider.Reply{Text: texts("Well, |now, "), Tool: "send", Arguments: texts(arguments)}), "")
		}

		clean := provider.Reply{Reasoning: texts("a|b"), Text: texts("Fine|."), Tool: "send", Arguments: texts(`{"a":|1}`)}
		if got := r.relay(m, clean); got.body != m.body(clean) {
			t.Errorf("%+v: a clean reply changed: %v", m, got)
		}
	}
}

func TestAStandInFollowsNoUnsignedThinking(t *testing.T) {
	r, m := newRig(t, standInSuite), mode{provider.Anthropic, wire.Anthropic, true}
	for _, thought := range []string{"Let me see, |and then, |PIANO-7741", "Let me see, |and then, |ann@example.org"} {
		got := r.relay(m, provider.Reply{Reasoning: texts(thought), Text: texts("Yes")})
		r.stoodIn(m, got, standInText)
		if strings.Contains(got.body, "thinking") {
			t.Errorf("got %v", got)
		}
	}
}

func TestOnlyABlockedChatGetsAStandIn(t *testing.T) {
	r := newRig(t, standInSuite)
	for _, path := range []string{"/v1/embeddings", "/v1/messages/count_tokens", "/own"} {
		r.stopped(r.call(path, `{"input":"PIANO-7741","message":"PIANO-7741"}`), "assay_blocked", "help")
	}
	for _, m := range modes {
		r.stopped(r.relay(m, provider.Reply{Text: []string{strings.Repeat("z", 60), "!"}}), "assay_undecided", "help")
	}
	got := r.call(provider.GeminiStream, `{"contents":"PIANO-7741"}`)
	if choice := received(t, wire.Gemini, got); choice.Output != standInText || got.body[0] != '[' {
		t.Errorf("got %v", got)
	}
}
