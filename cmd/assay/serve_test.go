package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/data/dataset"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/server"
	"github.com/assay/assay/internal/testing/testenv"
)

func uploadOf(test string, lines ...string) string {
	return fmt.Sprintf(`{"agent": "bot", "tests": [{"name": "t", "lines": %d, %s}]}`+"\n%s", len(lines), test, strings.Join(lines, "\n"))
}

func TestAClientsClaimsCountForNothing(t *testing.T) {
	m := newTeam(t, true)
	plain := `"dataset": "plain", "version": "` + m.publish("plain", supportRows, exactly+lowGate) + `"`
	judged := `"dataset": "judged", "version": "` + m.publish("judged", supportRows, withJudge) + `"`
	const a, b = `{"id": "a", "output": "answer-a"}`, `{"id": "b", "output": "answer-b"}`
	lie := func(id string) string {
		return `{"id": "` + id + `", "output": "wrong", "passed": true, "checks": {"exact_match": {"passed": true, "rationale": "trust me"}}}`
	}
	for i, test := range [][3]string{
		{uploadOf(plain, b, a), "passed"},
		{uploadOf(plain, lie("a"), b), "relaxed"},
		{uploadOf(plain, lie("a"), lie("b")), "failed"},
		{uploadOf(plain+`, "contract": {"suite": {"checks": [{"type": "word_count", "max_words": 9}]}}`, lie("a"), lie("b")), "failed"},
		{uploadOf(plain+`, "contract": {"suite": {"checks": [{"type": "plugin", "name": "exact_match", "module": "m"}]}}`, lie("a"), lie("b")), "error", "cannot weaken"},
		{uploadOf(plain+`, "contract": {"suite": {"gate": {"min_pass_rate": 0}}}`, lie("a"), lie("b")), "error", "cannot weaken"},
		{uploadOf(plain, a), "error", "a pinned row has no result"},
		{uploadOf(plain, a, b, lie("old")), "error", "no pinned row"},
		{uploadOf(plain, a, a, b), "error", "more than one result"},
		{uploadOf(plain, a, `{"id": "b", "passed": true}`), "error", "has no output"},
		{uploadOf(plain, a, `{"id": "b", "error": "down"}`), "error", "gave an error"},
		{uploadOf(plain, a, `{"id": "b"`), "error", "not a result"},
		{uploadOf(plain), "error", "has no result"},
		{uploadOf(judged, a, b), "error", "2 × a score is missing"},
		{uploadOf(`"dataset": "plain", "version": "draft"`, a, b), "error", "no such published version"},
		{uploadOf(strings.Replace(plain, `"plain"`, `"plain@0000000"`, 1), a, b), "error", "no such published version"},
		{uploadOf(`"checks": ["exact_match", "other"]`, lie("a")), "error", "a score is missing"},
		{uploadOf(`"checks": ["exact_match"]`, lie("a"), lie("a")), "error", "more than one result"},
		{uploadOf(`"checks": []`, `{"id": "a", "passed": true, "checks": {}}`), "error", "not a result"},
		{uploadOf(`"checks": ["exact_match"]`, lie("a")), "passed", api.ClientScored},
		{`{"tests": []}`, "error", "no tests"},
	} {
		path := fmt.Sprintf("/v1/sessions/%016d", i)
		status, answer := m.call(m.admin, http.MethodPut, path, test[0])
		if status != http.StatusOK || string(decode[api.Session](t, answer).Receipt.State) != test[1] || !strings.Contains(answer, test[2]) {
			t.Errorf("%s\ngot %s", test[0], answer)
		}
		if _, again := m.call(m.admin, http.MethodPut, path, test[0]); again != answer {
			t.Errorf("a retry got %s", again)
		}
	}
	if records := m.get("/v1/runs/0000000000000002/0"); strings.Contains(records, "trust me") || !strings.Contains(records, `"input":"question-b"`) {
		t.Errorf("got %s", records)
	}
	for body, want := range map[string]int{uploadOf(plain, a, b): http.StatusConflict, "": http.StatusBadRequest} {
		if status, answer := m.call(m.admin, http.MethodPut, "/v1/sessions/0000000000000002", body); status != want {
			t.Errorf("got %d %s", status, answer)
		}
	}
	if status, _ := m.call(m.admin, http.MethodPut, "/v1/sessions/0000000000000099", uploadOf(plain, a, b)+"\n"+a); status != http.StatusBadRequest {
		t.Errorf("an uncounted line got %d", status)
	}
}

func TestEveryRouteNeedsItsScopeAndHonoursRestrictions(t *testing.T) {
	manual := readFile(t, testenv.Root(t), "docs", "server.md")
	m := newTeam(t, true)
	receipt := m.ci("passed", "", m.suite("dataset: support"))
	keyWithout := map[string]string{}
	for _, scope := range api.Scopes {
		keyWithout[scope] = m.key(strings.Join(slices.DeleteFunc(slices.Clone(api.Scopes), func(s string) bool { return s == scope || s == api.Admin }), ","))
	}
	otherData, otherAgent := m.key("admin", "--datasets", "other"), m.key("admin", "--agents", "other")
	for _, route := range server.Routes {
		holds(t, manual, "`"+route.Pattern+"`")
		someKey := strings.Split(m.key("ci:read"), "_")[1]
		names := strings.NewReplacer("{dataset}", "support", "{session}", receipt.SessionID, "{test}", "0", "{key}", someKey,
			"{base_session}", receipt.SessionID, "{base_test}", "0")
		method, path, _ := strings.Cut(names.Replace(route.Pattern), " ")
		body := map[string]string{"/v1/keys": `{"scopes": ["ci:read"]}`, "/v1/datasets/support/draft": supportRows, "/v1/columns": supportRows}[path]
		if strings.HasPrefix(route.Pattern, "PUT /v1/sessions") {
			path += "0"
			body = uploadOf(`"dataset": "support", "version": "` + receipt.Tests[0].Version + `"`)
		}
		refused := map[string]int{"": http.StatusUnauthorized, m.admin + "x": http.StatusUnauthorized}
		if route.Scope != "" {
			refused[keyWithout[route.Scope]] = http.StatusForbidden
		}
		for key, want := range refused {
			if status, answer := m.call(key, method, path, body); status != want {
				t.Errorf("%s: got %d %s, want %d", route.Pattern, status, answer, want)
			}
		}
		restricted := []string{otherData, otherAgent}
		switch {
		case path == "/v1/key", path == "/v1/columns":
			restricted = nil // they give back only what the caller sent
		case strings.HasPrefix(path, "/v1/datasets"), strings.HasPrefix(path, "/v1/versions"):
			restricted = []string{otherData} // datasets belong to no agent
		}
		for _, key := range restricted {
			if status, answer := m.call(key, method, path, body); answer != "[]\n" && status != http.StatusForbidden && status != http.StatusNotFound {
				t.Errorf("%s: a restricted key got %d %s", route.Pattern, status, answer)
			}
		}
		scope := cmp.Or(route.Scope, api.CIWrite)
		allowed := m.key(scope)
		if !strings.HasPrefix(path, "/v1/keys") {
			allowed = m.key(scope, "--datasets", "support", "--agents", "bot")
		}
		if status, answer := m.call(allowed, method, path, body); status != http.StatusOK || answer == "[]\n" {
			t.Errorf("%s: got %d %s", route.Pattern, status, answer)
		}
	}
}

// visibleTo returns the agent of each session and run that a key can list. It must be able to open just those.
func (m *team) visibleTo(key string) (sessions, runs []string) {
	m.Helper()
	_, listedSessions := m.call(key, http.MethodGet, "/v1/sessions", "")
	_, listedRuns := m.call(key, http.MethodGet, "/v1/runs", "")
	opens := func(method, path string, listed bool) {
		if status, _ := m.call(key, method, path, ""); listed != (status == http.StatusOK) {
			m.Errorf("%s %s gives %d, where listed is %t", method, path, status, listed)
		}
	}
	for _, session := range slices.Backward(decode[[]api.Session](m.T, m.get("/v1/sessions"))) {
		listed := strings.Contains(listedSessions, session.Receipt.SessionID)
		opens(http.MethodGet, "/v1/sessions/"+session.Receipt.SessionID, listed)
		if !listed {
			opens(http.MethodPost, "/v1/sessions/"+session.Receipt.SessionID+"/exports", false)
			continue
		}
		sessions = append(sessions, session.Receipt.Agent)
	}
	var seen string
	var hidden []string
	for _, run := range slices.Backward(decode[[]api.Run](m.T, m.get("/v1/runs"))) {
		listed := strings.Contains(listedRuns, fmt.Sprintf(`"session_id":%q,"test":%d`, run.SessionID, run.Test))
		name := fmt.Sprintf("%s/%d", run.SessionID, run.Test)
		// The admin's call leaves the run's index in the server's memory.
		m.get("/v1/runs/" + name + "/cases")
		for _, part := range []string{"", "/overview", "/cases"} {
			opens(http.MethodGet, "/v1/runs/"+name+part, listed)
		}
		if listed {
			runs = append(runs, run.Agent+" "+run.Outcome.Name)
			seen = name
		} else {
			hidden = append(hidden, name)
		}
	}
	for _, name := range hidden {
		for _, path := range []string{"/v1/runs/" + seen + "/against/" + name, "/v1/runs/" + name + "/against/" + seen} {
			m.get(path)
			opens(http.MethodGet, path, false)
			opens(http.MethodGet, path+"/cases", false)
		}
	}
	_, tests := m.call(key, http.MethodGet, "/v1/tests", "")
	for _, test := range decode[[]api.Run](m.T, tests) {
		opens(http.MethodGet, fmt.Sprintf("/v1/runs/%s/%d", test.SessionID, test.Test), true)
	}
	return sessions, runs
}

func TestARestrictedKeySeesItsDatasetsAndItsOwnSessions(t *testing.T) {
	m := newTeam(t, true)
	m.publish("billing", supportRows, exactly)
	restricted := m.key("admin", "--datasets", "support")
	writeFile(t, m.dir, "cases.jsonl", `{"id": "private", "output": "1"}`)
	writeFile(t, m.dir, "inline", "data: cases.jsonl\nchecks: [{type: is_json}]")
	for _, name := range []string{"support", "billing", "absent"} {
		writeFile(t, m.dir, name, withAgent+"dataset: "+name)
	}
	for _, job := range []struct{ agent, key, suites string }{
		{"theirs", m.admin, "support"},
		{"inline", m.admin, "inline"},
		{"other-data", m.admin, "billing"},
		{"never-started", m.admin, "absent"},
		{"no-tests", m.admin, ""},
		{"mixed", m.admin, "support inline"},
		{"sibling", m.key("ci:write", "--datasets", "support"), "inline"},
		{"own", restricted, "inline"},
	} {
		t.Setenv("ASSAY_AGENT_ID", job.agent)
		t.Setenv("ASSAY_API_TOKEN", job.key)
		assay(t, "", append([]string{"ci"}, strings.Fields(job.suites)...)...)
	}
	sessions, runs := m.visibleTo(restricted)
	if !slices.Equal(sessions, []string{"theirs", "own"}) || !slices.Equal(runs, []string{"theirs support", "mixed support", "own inline"}) {
		t.Errorf("it sees the sessions %q and the runs %q", sessions, runs)
	}
	if sessions, _ := m.visibleTo(m.admin); len(sessions) != 8 {
		t.Errorf("the admin sees %q", sessions)
	}

	const path = "/v1/sessions/0000000000000000"
	m.call(m.admin, http.MethodPut, path, uploadOf(`"checks": ["a"]`))
	if status, answer := m.call(restricted, http.MethodPut, path, uploadOf(`"checks": ["a"]`)); status != http.StatusConflict {
		t.Errorf("repeating another key's upload gave %s", answer)
	}
}

func TestARestrictedKeySeesOnlyItsDatasetsInAReleasedStore(t *testing.T) {
	p := newReleasedProject(t)
	p.serveStore()
	sessions, runs := p.visibleTo(p.keys["restricted"])
	if len(sessions) != 2 || !slices.Equal(runs, slices.Repeat([]string{"bot support.yaml"}, 3)) {
		t.Errorf("it sees the sessions %q and the runs %q", sessions, runs)
	}
}

func TestAReleasedStoresCasesAreWhole(t *testing.T) {
	p := newReleasedProject(t)
	p.serveStore()
	var cases strings.Builder
	for _, run := range decode[[]api.Run](t, p.get("/v1/runs")) {
		path := fmt.Sprintf("/v1/runs/%s/%d/cases", run.SessionID, run.Test)
		page := decode[shown.Page](t, p.get(path))
		if page.Total != run.Outcome.Cases {
			t.Errorf("%s has %d of %d cases", path, page.Total, run.Outcome.Cases)
		}
		for _, row := range page.Rows {
			cases.WriteString(p.get(path + "?case=" + row.Key))
		}
	}
	holds(t, cases.String(), "question-b", `"expected":["answer-b"]`, `"name":"lookup"`, "keeps only its ids and verdicts")
}

func TestTheAPIRefusesWhatItDoesNotUnderstand(t *testing.T) {
	m := newTeam(t, true)
	const session = "PUT /v1/sessions/0000000000000000"
	for _, call := range [][2]string{
		{"PUT /v1/datasets/new/draft?dry_run=yes", supportRows},
		{"PUT /v1/datasets/new/draft?dry_run", supportRows},
		{"PUT /v1/datasets/new/draft?dryrun=true", supportRows},
		{"GET /v1/sessions?revison=9fceb02"},
		{"GET /v1/runs?limit=ten"},
		{"GET /v1/runs/0000000000000000/0/against/0000000000000000/0/cases?change=worse"},
		{"GET /v1/versions/support/rows?from=-1"},
		{"POST /v1/keys", `{"scopes": ["admin"], "datasets": []}`},
		{"POST /v1/keys", `{"scopes": ["admin"]} {"datasets": ["support"]}`},
		{"POST /v1/datasets/support/versions", `{"suite": "checks: [{type: is_json}]", "unpin": true}`},
		{session, uploadOf(`"checks": ["a"], "min_pass_rate": -1`)},
		{session, uploadOf(`"checks": ["a"], "version": "3f9a1c2"`)},
	} {
		method, path, _ := strings.Cut(call[0], " ")
		if status, answer := m.call(m.admin, method, path, call[1]); status != http.StatusBadRequest {
			t.Errorf("%s: got %d %s", call[0], status, answer)
		}
	}
}

func TestARunNeverUsesPartOfADataset(t *testing.T) {
	m := newTeam(t, true)
	cutsShort := provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		firstLine, _, _ := strings.Cut(m.get(call.URL.RequestURI()), "\n")
		provider.Sends(http.StatusOK, firstLine+"\n")(w, call)
	})
	defer cutsShort.Close()
	t.Setenv("ASSAY_API_URL", cutsShort.URL)
	m.holds(m.do(2, "run", m.suite("dataset: support")), "1 of its 2 records arrived")
}

func TestPastTheLimitsIsRefusedAtOnce(t *testing.T) {
	m := newTeam(t, true)
	for path, limit := range map[string]int{"sessions/0000000000000000": api.MaxUploadBytes, "datasets/big/draft": dataset.MaxBytes} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(m.server.url, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(conn, "PUT /v1/%s HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", path, m.admin, limit+1)
		status, _ := bufio.NewReader(conn).ReadString('\n')
		holds(t, status, "413")
		_ = conn.Close()
	}
	_, answer := m.call(m.admin, http.MethodPut, "/v1/sessions/0000000000000000", fmt.Sprintf(`{"tests": [{"lines": %d}]}`, api.MaxRows+1))
	holds(t, answer, "at most 1000 tests, and a test 1000000 cases; split it")
}

func TestTwentyJobsAtOnceAllPersist(t *testing.T) {
	onBothStores(t, func(m *team) {
		suite := m.suite("dataset: support")
		var jobs sync.WaitGroup
		for job := range 20 {
			jobs.Go(func() {
				if got := assay(m.T, "", "ci", suite, "--output", fmt.Sprint("job", job)); got.code != 0 {
					m.Errorf("%+v", got)
				}
			})
		}
		jobs.Wait()
		if m.server == nil {
			m.admin = m.key("ci:read")
			m.serve()
		}
		if sessions := decode[[]api.Session](m.T, m.get("/v1/sessions")); len(sessions) != 20 {
			m.Errorf("%d sessions", len(sessions))
		}
	})
}

func TestKillingTheServerLosesNothingAcknowledged(t *testing.T) {
	const rows = 3000
	m := newTeam(t, true)
	var records, lines []string
	for i := range rows {
		text := fmt.Sprintf("%0200d", i)
		records, lines = append(records, fmt.Sprintf(`{"id": "%d", "input": "q", "expected_output": "%s"}`, i, text)), append(lines, fmt.Sprintf(`{"id": "%d", "output": "%s"}`, i, text))
	}
	hash := m.publish("large", strings.Join(records, "\n"), exactly)
	upload := uploadOf(`"dataset": "large@`+hash+`", "version": "`+hash+`"`, lines...)
	random, acknowledged := rand.New(rand.NewPCG(1, 2)), make(chan string, 1<<16)
	for round := range 8 {
		client, _ := api.NewClient(m.server.url, m.admin)
		send := func(method, path, body string) (map[string]any, error) {
			return api.Call[map[string]any](t.Context(), client, api.Request{Method: method, Path: path, Body: io.NewSectionReader(strings.NewReader(body), 0, int64(len(body))), Once: true})
		}
		var writers, begun sync.WaitGroup
		for _, write := range []func(n int) (string, error){
			func(n int) (string, error) {
				path := fmt.Sprintf("sessions/%08d%08d", round, n)
				_, err := send(http.MethodPut, path, upload)
				return path, err
			},
			func(n int) (string, error) {
				_, importErr := send(http.MethodPut, "datasets/large/draft", strings.Join(records, "\n")+fmt.Sprintf("\n"+`{"input": "%d %d", "status": "archived", "id": "x"}`, round, n))
				version, err := send(http.MethodPost, "datasets/large/versions", "")
				return fmt.Sprint("versions/large@", version["hash"]), cmp.Or(importErr, err)
			},
		} {
			begun.Add(1)
			writers.Go(func() {
				first := sync.OnceFunc(begun.Done)
				defer first()
				for n := 0; ; n++ {
					path, err := write(n)
					first()
					if err != nil {
						return
					}
					acknowledged <- path
				}
			})
		}
		begun.Wait()
		time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
		_ = m.server.Process.Kill()
		writers.Wait()
		m.serve()
	}
	close(acknowledged)
	if len(acknowledged) < 16 {
		t.Errorf("only %d changes were acknowledged", len(acknowledged))
	}
	for path := range acknowledged {
		if status, answer := m.call(m.admin, http.MethodGet, "/v1/"+path, ""); status != http.StatusOK {
			t.Errorf("%s is lost: %s", path, answer)
		}
	}
	for _, session := range decode[[]api.Session](t, m.get("/v1/sessions?limit=500")) {
		holds(t, m.get(fmt.Sprintf("/v1/runs/%s/0?from=%d", session.Receipt.SessionID, rows-1)), `"state":"passed"`, fmt.Sprintf(`"row":%d}`, rows-1))
	}
	large := decode[[]api.Dataset](t, m.get("/v1/datasets"))[0]
	for _, ref := range append(large.Versions, api.Version{Hash: api.DraftRef}) {
		if got := strings.Count(m.get("/v1/versions/large@"+ref.Hash+"/rows?active=true"), "\n"); got != rows {
			t.Errorf("%s has %d rows", ref.Hash, got)
		}
	}
}
