package main

import (
	"crypto/rand"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
)

// releasedLink is the fragment of a link as the first release wrote it.
const releasedLink = "#s=eJxdjVEKwjAQRK-yzHf0AHsVV0qbrrS1NqWbIBJyIM_hxSTtj_g3vJnHZFgao4LhB_V3Y1mIThRfqzJNFpbG_KCPtmKiIzPZuVaywOE2zmrgjIOBkQVVF7AgdJP6KCgoDlt4GvhSB2O_163ACUKKa4o7yGUnNoQ0983amgk4bkkL3I_X_Xufd_24li_sx0TX"

// closingAsks is true where closing the tab would ask first.
const closingAsks = `!dispatchEvent(new Event("beforeunload", { cancelable: true }))`

func judgesOfTheRubric(w http.ResponseWriter, call provider.Call) {
	if strings.Contains(call.Body, "Never blame") {
		provider.Says(`{"rule_1": {"explanation": "No blame.", "verdict": "complied"}, "rule_2": {"explanation": "Names Friday. `+judgeKey+`", "verdict": "violated"}}`, "")(w, call)
	} else {
		provider.Verdict("pass", "A clear step.")(w, call)
	}
}

func (u playgroundUser) askTheRubric() {
	u.t.Helper()
	u.pickExample("rubric")
	u.Await("#judge", "Ask judges (6 calls)")
	u.Await("#summary", "judges not run")
	u.Click("#judge")
	u.Await("#judge", "Judges have answered")
}

func (u playgroundUser) link() string {
	u.t.Helper()
	u.Click("#share")
	u.Click("#copy-link")
	u.Await("#shared", "The link is")
	link := u.Eval(`document.querySelector("#link").value`)
	u.Click("dialog [name=done]")
	_, fragment, _ := strings.Cut(link, "#")
	return "#" + fragment
}

func asksJudges(t *testing.T, u playgroundUser) {
	p := newProject(t, nil, judgesOfTheRubric)
	url := u.openExample().url
	u.askTheRubric()
	u.Await(".verdicts", "Names Friday.")
	u.Await("#agreement", "helpful agrees with 1 of 3 marks (2 wrongly passed)")
	u.Screenshots("playground-judges")
	if calls := p.judge.Calls(); len(calls) != 6 || calls[0].Header.Get("Authorization") != "Bearer "+judgeKey || strings.Contains(u.Text("html"), judgeKey) {
		t.Errorf("%d calls, or the key is in the wrong place", len(calls))
	}
	// The other judge fails every case, so the suite agrees with two of the marks that this one does not.
	u.choose("[name=marks]", "check:helpful")
	u.Await(".total", "2 cases")
	u.choose("[name=marks]", "against")
	u.Await(".total", "3 cases")
	link := u.link()

	again := u.newTab(url)
	u.Close()
	again.pickExample("rubric")
	again.Await("#judge", "Judges have answered")

	colleague := again.newTab(again.serve().url + link)
	colleague.Await("#judge", "Judges have answered")
	colleague.Await(".verdicts", "Names Friday.")
	// Other settings make other questions, which are not asked of a suite with a typo, nor unannounced of someone else's.
	colleague.typeSuite(withJudge)
	colleague.Await("#judge", "Ask judges (3 calls)")
	colleague.Click("#judge")
	colleague.Await("dialog", "Make 3 calls to openai:/m")
	colleague.Click("dialog [value=confirm]")
	colleague.Await("#judge", "Judges have answered")
	warmer := strings.Replace(withJudge, "max_retries: 0", "inference_params: {temperature: 1}", 1)
	colleague.typeSuite(warmer)
	colleague.Await("#judge:enabled", "Ask judges (3 calls)")
	colleague.typeSuite(warmer + "oops: 1")
	colleague.Await("#judge:disabled", "Ask judges")
	if calls := len(p.judge.Calls()); calls != 9 {
		t.Errorf("%d calls", calls)
	}
}

func savesAFile(t *testing.T, u playgroundUser) {
	newProject(t, nil, judgesOfTheRubric)
	server := u.openExample()
	u.askTheRubric()
	u.Click("#add-case")
	u.Type("#edit-reply", hostileReply)
	u.Await(".case-table", hostileReply)
	path := filepath.Join(t.TempDir(), "playground.html")
	u.Click("#share")
	u.Download("#save-file", path)
	_ = server.Process.Kill()

	file := u.newTab("file://" + path)
	file.Await(".verdicts", "Names Friday.")
	file.Type("[name=search]", "onerror")
	file.Await(".total", "1 case")
	file.Click(".case-table [data-id]")
	file.Await(".conversation", hostileReply)
	file.Screenshots("playground-file-" + filepath.Base(u.module))
	for _, url := range file.Requests() {
		if strings.HasPrefix(url, "http") {
			t.Errorf("the file asked for %s", url)
		}
	}
	if u.module == noModule {
		file.Await("#notices", "cannot grade")
	} else {
		file.typeSuite("checks: [{type: not_contains, values: [secret]}]")
		file.Await("#summary", "3 of 4 cases passed")
		file.awaitKept()
		file.newTab("file://"+path).Await("#summary", "3 of 4 cases passed")
	}

	colleague := u.newTab("about:blank")
	colleague.openExample()
	colleague.Drop(path)
	colleague.Await("#judge", "Ask judges (2 calls)")
}

func opensLinks(_ *testing.T, u playgroundUser) {
	u.Go(u.serve().page() + releasedLink)
	u.Await("#summary", "1 of 2 cases passed")
	u.Await("#agreement", "agrees with 1 of 1 mark")
	u.awaitKept()
	u.Reload()
	u.Await("#summary", "1 of 2 cases passed")
	u.Eval(`location.hash = "` + releasedLink[:40] + `"`)
	u.Await("#notices", "damaged")

	cut := u.newTab(u.serve().url + "/" + releasedLink[:40])
	cut.Await("#notices", "damaged")
	cut.Await("#summary", "3 of 6 cases passed")
}

func worksInTwoTabs(_ *testing.T, u playgroundUser) {
	url := u.openExample().url
	u.typeSuite("checks: [{type: is_json}]")
	u.Await("#summary", "0 of 6")
	u.awaitKept()
	second := u.newTab(url)
	second.Await("#summary", "0 of 6")
	second.typeSuite("checks: [{type: no_secrets}]")
	second.Await("#summary", "6 of 6")
	second.awaitKept()
	second.Close()

	u.typeSuite("checks: [{type: not_contains, values: [visa]}]")
	u.Await("#notices", "keeps a copy of its own")
	third := u.newTab(url)
	u.Close()
	third.Await("#summary", "5 of 6")
	third.Click("#open")
	third.Click("#drafts [name=open]:enabled")
	third.Await("#summary", "6 of 6")
	third.Click("#open")
	third.Click("#drafts [name=delete]")
	third.Click("dialog [value=confirm]")
	third.Until(`document.querySelectorAll("#drafts li").length === 1`, `document.querySelector("#drafts").textContent`)
}

func restartsOnAnotherSuite(t *testing.T, u playgroundUser) {
	dir := t.TempDir()
	first := writeFile(t, dir, "first.yaml", "cases: [{output: a}]\nchecks: [{type: is_json}]")
	second := writeFile(t, dir, "second.yaml", "cases: [{output: a}, {output: b}]\nchecks: [{type: is_json}]")
	server := u.serve(first)
	restart := func(args ...string) {
		_ = server.Process.Kill()
		_ = server.Wait()
		server = u.serve(append(args, "--listen", strings.TrimPrefix(server.url, "http://"))...)
		u.Reload()
	}
	u.Go(server.page())
	u.Await("#summary", "0 of 1")
	u.typeSuite("cases: [{output: '1'}]\nchecks: [{type: is_json}]")
	u.Await("#summary", "1 of 1")
	u.awaitKept()

	restart(second)
	u.Await("#summary", "0 of 2")
	restart()
	u.Await("#summary", "3 of 6")
	restart(first)
	u.Await("#summary", "1 of 1")

	later := u.newTab(server.url)
	later.Await("#notices", "changes that you made here before")
	later.Click("#original")
	later.Await("#summary", "0 of 1")
}

func fillsTheStorage(t *testing.T, u playgroundUser) {
	server := u.serve()
	u.LimitStorage(server.url, 1<<20)
	u.Go(server.page())
	u.Await("#summary", "3 of 6")
	var rows strings.Builder
	for range 3000 {
		// Random text, since the browser compresses what it stores.
		rows.WriteString(`{"output": "`)
		for range 40 {
			rows.WriteString(rand.Text())
		}
		rows.WriteString("\"}\n")
	}
	u.Drop(writeFile(t, t.TempDir(), "large.jsonl", rows.String()))
	u.Await("#notices", "its storage is full")
	u.Until(closingAsks, "0")

	u.LimitStorage(server.url, 100<<20)
	u.Await(".total", "3,000")
	u.Click(`#marks [value="true"]`)
	u.Await("#agreement", "of 1 mark")
	u.awaitKept()
	u.Until("!"+closingAsks, "0")
	later := u.newTab(server.url)
	later.Await(".total", "3,000")
	later.Await("#agreement", "of 1 mark")
}

func isRefusedStorage(_ *testing.T, u playgroundUser) {
	u.openExample()
	// A browser refuses to open a database that a later version has taken over.
	u.Eval(`new Promise((done) => indexedDB.open("assay-playground", 99).onsuccess = ({ target }) => done(target.result.close()))`)
	u.Reload()
	u.Await("#summary", "3 of 6")
	u.Click(`#marks [value="true"]`)
	u.Await("#notices", "its storage refused")
	u.Await("#keeping", "not kept")
	u.Until(closingAsks, "0")
}
