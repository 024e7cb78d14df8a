package gateway

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/gateway/internal/sink"
)

func withJudge(t *testing.T, script provider.Script) (*provider.Server, string) {
	t.Setenv("OPENAI_API_KEY", "")
	judge := provider.NewServer(script)
	t.Cleanup(judge.Close)
	return judge, "judge: {model: 'openai:/m', max_retries: 0, base_url: '" + judge.URL + "'}\n"
}

func failsRudeness(w http.ResponseWriter, call provider.Call) {
	switch {
	case strings.Contains(call.Body, "RUDE"):
		provider.Verdict("fail", "It says RUDE.")(w, call)
	case strings.Contains(call.Body, "BREAK"):
		provider.Sends(400, "cannot read BREAK")(w, call)
	default:
		provider.Verdict("pass", "Fine.")(w, call)
	}
}

func TestABlockingJudge(t *testing.T) {
	judge, settings := withJudge(t, failsRudeness)
	r := newRig(t, settings+"checks: [{type: rubric, rubric: polite}, {type: not_contains, values: [PIANO-7741]}, {type: no_personal_data, stage: request, action: redact}]")
	for _, m := range modes {
		before := len(judge.Calls())
		if got := r.relay(m, hello); got.body != m.body(hello) {
			t.Errorf("%v changed: %s", m, got.body)
		}
		for text, code := range map[string]string{"RUDE": "assay_blocked", "BREAK": "assay_undecided", "PIANO-7741": "assay_blocked"} {
			got := r.relay(m, provider.Reply{Text: []string{"MARK ", text}})
			r.stopped(got, code, "MARK", text)
			if strings.Contains(r.logged(got), text) {
				t.Error(r.logged(got))
			}
		}
		r.relay(m, provider.Reply{Tool: "f", Arguments: texts("{}")})
		if len(judge.Calls()) != before+3 {
			t.Errorf("%v: %d calls to the judge", m, len(judge.Calls())-before)
		}
	}
	r.answer(hello.Serve).call(provider.Chat, `{"messages":[{"role":"user","content":"I am a@b.org"}]}`)
	r.holds(judge.Calls()[len(judge.Calls())-1].Body, "I am [REDACTED]")
	got := r.call(r.admin+"/v1/score", `{"id": "a", "input": "hi", "output": "RUDE"}`)
	r.holds(got.body, `{"id":"a","passed":false,"checks":{"response_rubric":{"passed":false,"rationale":"It says RUDE."`)
}

func TestAJudgeThatStopsIsNotQuoted(t *testing.T) {
	_, settings := withJudge(t, provider.Sends(401, "bad key for ECHO"))
	r := newRig(t, settings+"checks: [{type: rubric, rubric: polite}]").answer(hello.Serve)
	got := r.call(provider.Chat, `{"messages":[{"role":"user","content":"hi"}]}`)
	r.stopped(got, "assay_undecided", "ECHO")
	r.holds(got.body, "HTTP 401")
	if line := r.logged(got); strings.Contains(line, "ECHO") {
		t.Error(line)
	}
}

func TestAJudgeOfTheRequest(t *testing.T) {
	_, settings := withJudge(t, failsRudeness)
	r := newRig(t, settings+"checks: [{type: rubric, rubric: polite, stage: both}]").answer(hello.Serve)
	r.stopped(r.call(provider.Chat, `{"messages":[{"role":"user","content":"RUDE"}]}`), "assay_blocked")
	if len(r.upstream.Calls()) > 0 {
		t.Error("the request went on")
	}
	r.holds(r.logged(r.call(provider.Chat, `{"messages":[{"role":"user","content":"hi"}]}`)), `"passed":true`)
}

func TestObservingNeverWaitsAndCountsWhatItDrops(t *testing.T) {
	var inFlight, most atomic.Int64
	proceed := make(chan struct{})
	release := sync.OnceFunc(func() { close(proceed) })
	judge, settings := withJudge(t, func(w http.ResponseWriter, call provider.Call) {
		if n := inFlight.Add(1); n > most.Load() {
			most.Store(n)
		}
		<-proceed
		inFlight.Add(-1)
		failsRudeness(w, call)
	})
	r := newRig(t, settings+"concurrency: 2\nchecks: [{type: rubric, rubric: polite, action: observe}, {type: is_json, action: observe, sample: 0.000001}]")
	defer release()
	var all []reply
	for range sink.MaxAwaitingJudges + 3 {
		all = append(all, r.relay(modes[1], provider.Reply{Text: texts("RUDE")}))
	}
	r.holds(r.logged(all[len(all)-1]), `"skipped":"dropped under overload"`, `"skipped":"not sampled"`)
	r.holds(r.call("GET "+r.admin+"/metrics", "").body, "assay_observations_dropped_total 3\n")
	release()
	r.holds(r.logged(all[0]), `"outcome":"forwarded"`, `"response_rubric":{"passed":false,"action":"observe"`)
	r.stop()
	if most.Load() > 2 || len(judge.Calls()) != sink.MaxAwaitingJudges {
		t.Errorf("%d calls to the judge, %d at once", len(judge.Calls()), most.Load())
	}
}

func TestAJudgeBehindTheGatewayItselfDoesNotLoop(t *testing.T) {
	r := newRig(t, blocksWord).answer(func(w http.ResponseWriter, call provider.Call) {
		if strings.Contains(call.Body, "verdict") {
			provider.Verdict("pass", "PIANO-7741 is absent.")(w, call)
		} else {
			hello.Serve(w, call)
		}
	})
	t.Setenv("OPENAI_BASE_URL", r.url+"/v1")
	t.Setenv("OPENAI_API_KEY", "key")
	r.writeSuite("judge: {model: 'openai:/m'}\nchecks: [{type: rubric, rubric: polite}, {type: not_contains, values: [PIANO-7741]}]")
	if r.gateway.Reload() != nil {
		t.Fatal("cannot reload")
	}
	if got, calls := r.call(provider.Chat, "{}"), r.upstream.Calls(); got.status != 200 || len(calls) != 2 || calls[1].Header.Get("X-Assay-Judge") != "" {
		t.Errorf("%d calls, and got %v", len(calls), got)
	}
	r.stopped(r.call(provider.Chat, `{"a":"verdict"}`, "X-Assay-Judge", "a guess"), "assay_judge_loop", "PIANO")
}

func TestTheAdminSide(t *testing.T) {
	r := newRig(t, "checks: [{type: not_contains, name: '<b>word', values: [PIANO-7741]}]")
	got := r.relay(modes[0], provider.Reply{Text: texts("PIANO-7741")})
	r.logged(got)
	page := r.call("GET "+r.admin+"/", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document").body
	r.holds(page, "<title>assay gateway</title>")
	r.holds(r.call("GET "+r.admin+"/metrics", "").body, `assay_calls_total{api="chat",outcome="blocked"} 1`, `assay_verdicts_total{check="<b>word",status="fail"} 1`)
	for _, header := range [][]string{{"Origin", "http://other.example"}, {"Origin", "null"}, {"Sec-Fetch-Site", "same-site"}, {"Host", "other.example"}} {
		if got := r.call(r.admin+"/v1/score", `{"output": "a"}`, header...); got.status != http.StatusForbidden {
			t.Errorf("%v: got %v", header, got)
		}
	}
	if got := r.call(r.admin+"/v1/score", `{"output"`); got.status != http.StatusBadRequest {
		t.Error(got)
	}
	if _, err := Listen(Config{Suite: filepath.Join(r.dir, "suite.yaml"), Listen: "127.0.0.1:0", Admin: ":0"}); err == nil || !strings.Contains(err.Error(), "ASSAY_ADMIN_TOKEN") {
		t.Error("an open admin address with no token:", err)
	}

	t.Setenv("ASSAY_ADMIN_TOKEN", "token")
	r = newRig(t, blocksWord)
	for authorization, want := range map[string]int{"": 401, "Bearer other": 401, "Bearer token": 200, "Basic dXNlcjp0b2tlbg==": 200} {
		if got := r.call("GET "+r.admin+"/metrics", "", "Authorization", authorization); got.status != want || r.call("GET "+r.admin+"/healthz", "").status != 200 {
			t.Errorf("%q: got %d", authorization, got.status)
		}
	}
}

func TestTheLimitOnJudgesHoldsAcrossReloads(t *testing.T) {
	proceed := make(chan struct{})
	judge, settings := withJudge(t, func(w http.ResponseWriter, call provider.Call) {
		<-proceed
		failsRudeness(w, call)
	})
	r := newRig(t, settings+"concurrency: 4\nchecks: [{type: rubric, rubric: polite}]").answer(hello.Serve)
	var clients sync.WaitGroup
	for round := 1; round <= 5; round++ {
		for range 4 {
			clients.Go(func() {
				if got := r.call(provider.Chat, "{}"); got.status != http.StatusOK {
					t.Errorf("got %v", got)
				}
			})
		}
		r.eventually("the calls", func() bool { return len(r.upstream.Calls()) == 4*round && len(judge.Calls()) >= 4 })
		if err := r.gateway.Reload(); err != nil {
			t.Error(err)
		}
	}
	inFlight := len(judge.Calls())
	close(proceed)
	clients.Wait()
	if inFlight != 4 || len(judge.Calls()) != 20 {
		t.Errorf("%d questions were in flight, of %d", inFlight, len(judge.Calls()))
	}
}
