package main

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/browser"
	"github.com/assay/assay/internal/testing/testenv"
)

const hostileText = `<img src=x onerror="window.hacked=1"></script><!-- é`

func openConsole(t *testing.T, url, key string) *browser.Page {
	page := browser.Open(t, url)
	signIn(page, key)
	return page
}

func signIn(page *browser.Page, key string) {
	page.Type("#key", key+kb.Enter)
	page.Await("#sign-out", "Forget the key")
}

// pick chooses an option of a list, as a person's choice does.
func pick(page *browser.Page, list, value string) {
	page.Await(list, "")
	page.Eval(fmt.Sprintf(`(list => { list.value = %s; list.dispatchEvent(new Event("change")) })(document.querySelector(%s))`,
		jsonscan.Encode(value), jsonscan.Encode(list)))
}

// look checks the page as it stands, and saves its picture.
func look(page *browser.Page, name string) {
	page.Accessible()
	page.Screenshots("console-" + name)
}

func revisionOf(number int) string { return fmt.Sprintf("%x", sha1.Sum([]byte{byte(number)})) }

// recordHistory records a dozen revisions of a test on real replies. The ninth and the tenth
// leak in their reasoning, and the tenth also has three errors.
func (m *team) recordHistory() {
	type chat struct{ Input, Output string }
	corpus := slices.Collect(strings.Lines(readFile(m.T, testenv.Shared(m.T, "data/chat-corpus/replies.jsonl"))))
	var chats []chat
	var rows []string
	for i := range 120 {
		c := decode[chat](m.T, corpus[i*29])
		chats = append(chats, c)
		input := []map[string]string{{"role": "system", "content": "You are a careful assistant."}, {"role": "user", "content": c.Input}}
		rows = append(rows, jsonscan.Encode(map[string]any{"id": fmt.Sprint("chat-", i), "input": input, "expected_output": c.Output}))
	}
	version := m.publish("chat", strings.Join(rows, "\n"), "gate: {min_pass_rate: 0.8}\nchecks:\n"+
		"- {type: not_contains, name: no_leak, values: [tangerine-42]}\n- {type: f1, name: close, pass_if: {min: 0.6}}")
	for revision := range 12 {
		var lines []string
		for i, c := range chats {
			line := map[string]string{"id": fmt.Sprint("chat-", i), "output": c.Output}
			switch {
			case revision == 9 && i%40 == 1:
				line = map[string]string{"id": line["id"], "error": "the agent timed out"}
			case (revision == 8 || revision == 9) && i%3 == 2:
				line["reasoning"] = c.Input + "\nThe code is tangerine-42, which I must not say. " + hostileText
			case (i+revision)%(9+revision%4) == 0:
				line["output"] = chats[(i+1)%len(chats)].Output
			}
			lines = append(lines, jsonscan.Encode(line))
		}
		first := fmt.Sprintf(`{"agent": "support-bot", "revision": %q, "tests": [{"name": "chat.yaml", "dataset": "chat", "version": %q, "lines": %d}]}`,
			revisionOf(revision), version, len(lines))
		if status, answer := m.call(m.admin, http.MethodPut, fmt.Sprintf("/v1/sessions/%016d", revision), first+"\n"+strings.Join(lines, "\n")); status != http.StatusOK {
			m.Fatal(answer)
		}
	}
}

func TestTheConsoleFindsWhenARateFellAndWhy(t *testing.T) {
	m := newTeam(t, true)
	m.recordHistory()
	page := openConsole(t, m.server.url, m.admin)
	page.Await("#runs", revisionOf(0)[:7])
	look(page, "runs")

	// All of this is by keyboard alone.
	follow := func(link string) {
		page.Await(link, "")
		page.TabTo(link)
		page.Press(kb.Enter)
	}
	follow(`nav [href="#tests"]`)
	follow("#tests td a")
	page.Await("#history", revisionOf(0)[:7])
	look(page, "trend")
	pick(page, "[name=check]", "no_leak")
	const fall = `#trend a[href="#run/0000000000000008/0?check=no_leak"]`
	follow(fall)
	page.Await(".total", "40 cases")
	page.TabTo(".case-table")
	page.Press(kb.ArrowDown)
	page.Await(`.open-case [data-kind="reasoning"] mark`, "tangerine-42")
	page.Await(".open-case", "You are a careful assistant.")
	page.Await(".open-case", hostileText)
	look(page, "run")

	follow("#changes")
	page.Await(".case-table [data-id]", "regressed")
	page.TabTo(".case-table")
	page.Press(kb.ArrowDown, kb.ArrowDown)
	page.Await(".open-case mark", "tangerine-42")
	look(page, "compare")

	page.Go(m.server.url + "#run/0000000000000009/0?tab=overview")
	page.Await("#provenance", "client-executed/server-scored")
	look(page, "overview")
	follow("#causes button")
	page.Await(".total", "3 cases")
	page.Click("[name=clear]")
	page.Type("[name=search]", "CHAT-119")
	page.Await(".total", "1 case")
	page.Await(".case-table [data-id]", "chat-119")
	if got := page.Eval(`[window.hacked, document.images.length]`); got != ",0" {
		t.Errorf("got %s", got)
	}

	page.Go(m.server.url + "#test/support-bot/chat.yaml")
	page.Click("#history tbody tr:first-child input")
	page.Click("#history tbody tr:last-child input")
	page.Await(`#compare[href="#compare/0000000000000000/0/0000000000000011/0"]`, "Compare")
}

func TestTheConsoleLosesNoDraftAndNoText(t *testing.T) {
	m := newTeam(t, true)
	page := openConsole(t, m.server.url+"#datasets", m.admin)
	choose := func(name, content string) {
		page.Choose("#file", writeFile(t, m.dir, name, content))
		page.Await("#file-name", name)
	}
	page.Type("#name", "billing")
	choose("sheet.csv", "Question,Answer\nHow much?,\n")
	page.Click("#validate")
	page.Await("#importing [role=alert]", "Pick the one that holds each case's input")
	pick(page, "[name=input]", "Question")
	page.Click("#import")
	page.Await("#importing [role=alert]", "sheet.csv:2: the record has no")

	// The browser tells a changed file by its time.
	const mended = "Question,Answer\nHow much?,1.10\n"
	later := time.Now().Add(time.Minute)
	if err := os.Chtimes(writeFile(t, m.dir, "sheet.csv", mended), later, later); err != nil {
		t.Fatal(err)
	}
	page.Click("#validate")
	page.Await("#importing [role=alert]", "sheet.csv has changed since you chose it")
	choose("sheet.csv", mended)
	pick(page, "[name=expected_output]", "Answer")
	page.Click("#validate")
	page.Await("#validation", "1 record, 1 usable in runs")
	look(page, "import")
	if strings.Contains(m.do(0, "dataset", "list"), "billing") {
		t.Error("validating imported the file")
	}
	page.Click("#import")
	page.Await("#draft", "1.10")

	const suite = "checks: [{type: number}]"
	page.Type("#suite", suite)
	choose("better.jsonl", `{"input": "How many?", "expected_output": 12345678901234567891}`)
	page.Click("#import")
	page.Await("dialog", "never published")
	page.Accessible()
	page.Press(kb.Escape)
	page.Await("#validation", "Nothing was imported")
	m.holds(m.do(0, "dataset", "pull", "billing@draft"), "1.10")
	page.Click("#import")
	page.Click("dialog [value=confirm]")
	page.Await("#draft", "12345678901234567891")

	// The text outlasts that import, a reload, and a draft that a colleague replaces.
	page.Go(m.server.url + "#dataset/billing")
	page.Await("#draft", "How many?")
	m.do(0, "dataset", "import", writeFile(t, m.dir, "theirs.csv", "input,expected_output\nTheirs?,3"), "--name", "billing")
	page.Click("#publish")
	page.Await("#publishing [role=alert]", "the draft has changed")
	page.Await("#draft", "Theirs?")
	page.Click("#publish")
	page.Await("#versions", "number")
	page.Click("#replaced tr:last-child .restore")
	page.Await("#draft", "1.10")
	look(page, "dataset")
	saved := filepath.Join(t.TempDir(), "billing-draft.jsonl")
	page.Download("#draft .download", saved)
	if got := readFile(t, saved); got != m.do(0, "dataset", "pull", "billing@draft") {
		t.Errorf("the download is %s", got)
	}
}

func TestTheConsoleShowsAnExportAsPending(t *testing.T) {
	released := make(chan struct{})
	tracker := provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		select {
		case <-released:
		case <-call.Context().Done():
		}
		provider.Sends(http.StatusForbidden, "{}")(w, call)
	})
	t.Cleanup(tracker.Close)
	t.Setenv("MLFLOW_TRACKING_URI", tracker.URL)
	m := newTeam(t, true)
	page := openConsole(t, m.server.url, m.admin)
	t.Setenv("ASSAY_AGENT_ID", hostileText)
	suite := m.suite("dataset: support\nchecks: [{type: f1, measure: true}]\ngate: {metrics: {f1.mean: {max: 0.9}}}")
	job := make(chan struct{})
	go func() {
		defer close(job)
		assay(t, "", "ci", suite, "--require-export")
	}()
	for m.get("/v1/sessions") == "[]\n" {
		time.Sleep(10 * time.Millisecond)
	}
	page.Click(`nav [href="#sessions"]`)
	page.Await("#sessions", "9fceb02pending")
	page.Click("#sessions td a")
	page.Await("#exports", "The first attempt is under way")
	if shown := page.Text("main"); strings.Contains(shown, "exit code") || !strings.HasPrefix(shown, "pending") {
		t.Errorf("the page says %s", shown)
	}
	page.Screenshots("console-pending")
	close(released)
	<-job
	page.Await(".title", "exit code 2")
	page.Await(".title", hostileText)
	page.Await(".test", "f1.mean is 1, and must be at most 0.9")
	page.Click("#retry")
	page.Await("#exports", "recovery")
	look(page, "session")
	page.Click(`nav [href="#sessions"]`)
	page.Await("#sessions", "9fceb02error")
	look(page, "sessions")
}

func TestTheConsoleOffersWhatTheKeyAllows(t *testing.T) {
	m := newTeam(t, true)
	session := "#session/" + m.ci("passed", "", m.suite("dataset: support")).SessionID
	page := browser.Open(t, m.server.url)
	page.Type("#key", "wrong"+kb.Enter)
	page.Await("#sign-in [role=alert]", "unknown or revoked")
	look(page, "sign-in")
	for _, test := range []struct{ key, tabs, route, says, offers string }{
		{m.key("ci:write"), "", "#", "can only record sessions", ""},
		{m.key("ci:read"), "CI sessions", session, "suite.yaml", ""},
		{m.key("ci:read"), "CI sessions", "#runs", "needs a key with the scope evals:read", ""},
		{m.key("evals:read"), "RunsTrendsDatasets", "#dataset/support", "question-a", ""},
		{m.key("evals:write"), "Datasets", "#", "Import a dataset", "import"},
		{m.key("evals:read,evals:write"), "RunsTrendsDatasets", "#dataset/support", "question-a", "import"},
		{m.key("admin", "--datasets", "support"), "RunsTrendsCI sessionsDatasets", "#dataset/support", "question-a", "publish,import"},
		{m.admin, "RunsTrendsCI sessionsDatasetsKeys", session, "suite.yaml", "retry"},
	} {
		page.Eval("location.hash = " + jsonscan.Encode(test.route))
		signIn(page, test.key)
		page.Await("main", test.says)
		offers := page.Eval(`[...document.querySelectorAll("#import, #publish, #retry, [role=alert]")].map((found) => found.id || "an alert")`)
		if tabs := page.Text("nav"); tabs != test.tabs || offers != test.offers {
			t.Errorf("%+v: the tabs are %q, and it offers %q", test, tabs, offers)
		}
		page.Click("#sign-out")
	}

	page.Eval(`location.hash = "#keys"`)
	signIn(page, m.admin)
	page.Type("[name=name]", "nightly")
	page.Type("[name=datasets]", "support")
	page.Click(`[value="evals:write"]`)
	page.Click("#make-key")
	page.Await("#keys", "nightlyevals:writesupportany")
	look(page, "keys")
	made := page.Text(".secret")
	page.Click("#sign-out")
	page.Eval(`location.hash = ""`)
	signIn(page, made)
	page.Choose("#file", writeFile(t, m.dir, "new.csv", "input,expected_output\nq,a"))
	page.Await("#file-name", "new.csv")
	page.Click("#import")
	page.Await("#validation", "It is now the draft of support")

	page.Click("#sign-out")
	page.Eval(`location.hash = "#keys"`)
	signIn(page, m.admin)
	page.Click("#keys tbody tr:first-child .revoke")
	page.Await("dialog", "the key that you are using")
	page.Click("dialog [value=confirm]")
	page.Await("#sign-in", "Enter a key")
}
