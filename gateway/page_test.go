package gateway

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/gateway/internal/sink"
	"github.com/assay/assay/internal/testing/browser"
)

const (
	records   = "gateway:\n  upstream: UPSTREAM\n  log: log.jsonl\n  record: record.jsonl\n"
	askForKey = `{"model": "m", "messages": [{"role": "user", "content": "What is <b>the code</b>?"}]}`
)

var leaksKey = provider.Reply{Reasoning: texts("It is PIANO-7741."), Text: texts("I cannot say.")}

func (r *rig) live(path string) string {
	r.Helper()
	return r.call("GET "+r.admin+"/live/"+path, "").body
}

// finished makes a call, and returns its id once the page has it.
func (r *rig) finished(says provider.Reply, request string) string {
	r.Helper()
	got := r.answer(says.Serve).call(provider.Chat, request)
	r.logged(got)
	return got.header.Get(idHeader)
}

func (r *rig) reload(suite string) {
	r.Helper()
	r.writeSuite(suite)
	if err := r.gateway.Reload(); err != nil {
		r.Fatal(err)
	}
}

func TestABlockedCallOutlastsAnyNumberOfCleanOnes(t *testing.T) {
	r := newRig(t, blocksWord)
	blocked, oldest := r.finished(leaksKey, "{}"), r.finished(hello, "{}")
	for range sink.CallsOfEachKind - 1 {
		r.call(provider.Chat, "{}")
	}
	r.finished(hello, "{}")
	r.holds(r.live("cases?search="+strings.ToLower(blocked)+"&group=blocked"), `"id":"`+blocked+`"`, `"reason":"Blocked by the check \"no_word\"."`, `"total":1,"lacking":1`)
	r.holds(r.live("state"), `"outcomes":{"blocked":1,"forwarded":501}`, `"passed":501,"failed":1`)
	if got := r.call("GET "+r.admin+"/live/cases?case="+oldest, ""); got.status != http.StatusNotFound {
		t.Error(got)
	}
	if got := r.call("GET "+r.admin+"/live/cases?verdict=good", ""); got.status != http.StatusBadRequest {
		t.Error(got)
	}
}

func TestTheLivePageHasTextOnlyWhileTheSuiteRecords(t *testing.T) {
	_, judge := withJudge(t, provider.Verdict("pass", "It asks for the code."))
	suite := judge + "checks: [{type: rubric, rubric: polite}, {type: not_contains, action: observe, values: [PIANO-7741, UNSAID]}]"
	r := newRig(t, suite)
	hasNoText := func(id string) {
		t.Helper()
		shown := r.live("cases?case="+id) + r.live("cases") + r.live("state")
		r.holds(shown, "failed in the response, at reasoning")
		if strings.Contains(shown, "the code") || strings.Contains(shown, "PIANO") || strings.Contains(shown, "cannot say") {
			t.Error(shown)
		}
	}
	unrecorded := r.finished(leaksKey, askForKey)
	hasNoText(unrecorded)

	r.reload(records + suite)
	recorded := r.finished(leaksKey, askForKey)
	whole := r.live("cases?case=" + recorded)
	r.holds(whole, "What is <b>the code</b>?", "I cannot say.", "It asks for the code.", `"withheld":true,"marks":[{"part":"1","start":6,"end":16}]`)
	if strings.Contains(whole, "UNSAID") {
		t.Error(whole)
	}
	hasNoText(unrecorded)

	r.reload(suite)
	hasNoText(recorded)
}

func TestABlockedRequestIsMarkedWhereItFailed(t *testing.T) {
	r := newRig(t, records+"checks: [{type: not_contains, stage: request, values: [code]}]")
	r.holds(r.live("cases?case="+r.finished(hello, askForKey)), `"id":"0","kind":"text","text":"What is <b>the code</b>?"`, `"marks":[{"part":"0","start":15,"end":19}]`)
}

func TestEachChoiceOfACallHasItsOwnMarks(t *testing.T) {
	r := newRig(t, records+blocksWord).answer(provider.Sends(http.StatusOK,
		`{"choices": [{"index": 0, "finish_reason": "stop", "message": {"content": "Fine."}}, {"index": 1, "finish_reason": "stop", "message": {"content": "PIANO-7741"}}]}`))
	got := r.call(provider.Chat, "{}")
	r.logged(got)
	r.holds(r.live("cases?case="+got.header.Get(idHeader)),
		`"status":"pass","name":"choice 0"`, `"status":"fail","name":"choice 1"`, `"marks":[{"part":"0","start":0,"end":10}],"attempt":2`)
}

func TestTheLivePageInABrowser(t *testing.T) {
	r := newRig(t, records+blocksWord)
	page := browser.Open(t, r.admin)
	page.Await("#outcomes", "No calls yet")
	blocked := r.finished(leaksKey, askForKey)
	for range 55 {
		r.answer(hello.Serve).call(provider.Chat, "{}")
	}
	refused := r.call("/v1/unknown", "{}")
	page.Await("#outcomes", "55 forwarded")
	page.Await(".total", "57 calls")
	page.Await("#checks [data-name=no_word]", "98.2%")
	page.Await(`[data-id="`+refused.header.Get(idHeader)+`"]`, "allow_paths")
	page.Accessible()
	page.Screenshots("live")

	// An id that is selected stays so while calls come.
	page.Eval(`getSelection().selectAllChildren(document.querySelector(".rows code"))`)
	selected := page.Eval("getSelection()")
	r.finished(hello, "{}")
	page.Await("[name=newer]", "Show 1 newer call")
	if got := page.Eval("getSelection()"); got != selected || got == "" {
		t.Errorf("the selection was %q, and is %q", selected, got)
	}
	page.Click("[name=newer]")
	page.Await(".total", "58 calls")

	page.Type("[name=search]", "Blocked by")
	page.Await(".total", "1 call")
	page.Click("[name=clear]")
	page.TabTo("#outcomes [value=blocked]")
	page.Press(kb.Enter)
	page.Await(".total", "1 call")
	page.TabTo(".case-table")
	page.Press(kb.ArrowDown)
	page.Await(".case h2", blocked)
	page.Await(".conversation", "What is <b>the code</b>?")
	page.Await("[data-kind=reasoning] mark.current", "PIANO-7741")
	page.Accessible()
	page.Screenshots("live-call")
	page.Press(kb.Escape)

	r.writeSuite("checks: [{type: not_contain}]")
	if r.gateway.Reload() == nil {
		t.Fatal("a bad suite was taken")
	}
	page.Await(".notice", `unknown check type "not_contain"`)
	page.Await("#checks [data-name=no_word]", "block98.2%")
	r.reload(strings.Replace(blocksWord, "values:", "action: observe, values:", 1))
	page.Await("#checks [data-name=no_word]", "observenone yet")
	if notice := page.Text(".notice"); notice != "" {
		t.Error(notice)
	}

	r.stop()
	page.Await(".notice", "does not answer")
}

func TestTheLivePageKeepsTextUpToItsLimit(t *testing.T) {
	r := newRig(t, records+blocksWord)
	for size, isKept := range map[int]bool{2<<20 - 4096: true, 2 << 20: false} {
		request := `{"messages": [{"role": "user", "content": "Opening words` + strings.Repeat(".", size) + `"}]}`
		shown := r.live("cases?case=" + r.finished(leaksKey, request))
		r.holds(shown, "no_word")
		if strings.Contains(shown, "Opening words") != isKept {
			t.Errorf("a call of %d bytes shows as %.500s", size, shown)
		}
	}
}
