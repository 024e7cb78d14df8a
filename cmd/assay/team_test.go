package main

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/team/api"
)

const (
	supportRows = `{"id": "a", "input": "question-a", "expected_output": "answer-a"}
{"id": "b", "input": "question-b", "expected_output": "answer-b"}
{"id": "old", "input": "question-old", "expected_output": "never", "status": "archived"}
`
	exactly = "checks: [{type: exact_match}]\n"
)

// A team has a published dataset, an agent that answers it, and a store that may have a server.
type team struct {
	*project
	server *process
	admin  string
	// toB replaces the agent's answer to the second question, unless it is nil.
	toB atomic.Value
}

func newTeam(t *testing.T, served bool) *team {
	m := &team{}
	m.project = newProject(t, func(w http.ResponseWriter, call provider.Call) {
		question := regexp.MustCompile(`question-\w+`).FindString(call.Body)
		if script, _ := m.toB.Load().(provider.Script); script != nil && question == "question-b" {
			script(w, call)
		} else {
			says(strings.Replace(question, "question", "answer", 1))(w, call)
		}
	}, provider.Verdict("pass", "Fine."))
	t.Chdir(m.dir)
	for name, value := range map[string]string{"ASSAY_HOME": filepath.Join(m.dir, "home"), "ASSAY_AGENT_ID": "bot", "ASSAY_GIT_SHA": "9fceb02"} {
		t.Setenv(name, value)
	}
	if served {
		m.admin = strings.TrimSpace(m.do(0, "keys", "create", "--scopes", "admin"))
		m.serve()
		t.Setenv("ASSAY_API_URL", m.server.url)
		t.Setenv("ASSAY_API_TOKEN", m.admin)
	}
	m.publish("support", supportRows, exactly)
	return m
}

func says(output string) provider.Script {
	return provider.Sends(http.StatusOK, jsonscan.Encode(map[string]string{"output": output}))
}

func (m *team) answersB(script provider.Script) { m.toB.Store(script) }

func (m *team) serve() { m.server = start(m.T, "serve", "--listen", "127.0.0.1:0") }

func (m *team) do(code int, args ...string) string {
	m.Helper()
	got := assay(m.T, "", args...)
	if got.code != code {
		m.Fatalf("%v: %+v", args, got)
	}
	return got.stdout + got.stderr
}

func (m *team) key(args ...string) string {
	return strings.TrimSpace(m.do(0, append([]string{"keys", "create", "--scopes"}, args...)...))
}

// publish returns the version's hash. Without a suite it pins nothing.
func (m *team) publish(name, rows, suite string) string {
	m.Helper()
	m.do(0, "dataset", "import", writeFile(m.T, m.dir, "import.jsonl", rows), "--name", name)
	flag := "--unpin"
	if suite != "" {
		flag = "--suite=" + writeFile(m.T, m.dir, "pinned.yaml", suite)
	}
	return strings.Fields(strings.TrimPrefix(m.do(0, "dataset", "publish", name, flag), "Published "+name+"@"))[0]
}

// ci returns a receipt that agrees with the exit code, and holds nothing that it should not.
func (m *team) ci(state, problem string, args ...string) api.Receipt {
	m.Helper()
	got := assay(m.T, "", append([]string{"ci"}, args...)...)
	written := readFile(m.T, "results", "ci-session.json")
	receipt := decode[api.Receipt](m.T, written)
	if string(receipt.State) != state || receipt.ExitCode != got.code || got.code != outcomes.ExitCode(receipt.State) || !strings.Contains(written, problem) {
		m.Fatalf("want %s with %q; got %+v\n%s", state, problem, got, written)
	}
	for _, private := range []string{"question-", "answer-", "assay_", agentKey, judgeKey} {
		if strings.Contains(written, private) {
			m.Errorf("the receipt holds %s: %s", private, written)
		}
	}
	return receipt
}

func (m *team) suite(text string) string {
	writeFile(m.T, m.dir, "suite.yaml", withAgent+text)
	return "suite.yaml"
}

func (m *team) call(key, method, path, body string) (int, string) {
	m.Helper()
	request, _ := http.NewRequestWithContext(m.Context(), method, m.server.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		m.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(answer)
}

func (m *team) get(path string) string {
	m.Helper()
	_, answer := m.call(m.admin, http.MethodGet, path, "")
	return answer
}

func onBothStores(t *testing.T, test func(*team)) {
	for _, served := range []bool{false, true} {
		t.Run(fmt.Sprint("served=", served), func(t *testing.T) { test(newTeam(t, served)) })
	}
}

func TestDatasets(t *testing.T) {
	onBothStores(t, func(m *team) {
		first := m.publish("copy", supportRows, "")
		table := "Export\n\nID;Question;Expected Output;Status\na;question-a;answer-a;\nb;question-b;answer-b;Active\nold;question-old;never;ARCHIVED\n"
		m.holds(m.do(0, "dataset", "import", writeFile(m.T, m.dir, "a.csv", table), "--name", "copy", "--field", "input=Question"), "3 records, 2 usable in runs, 1 archived")
		m.holds(m.do(0, "dataset", "publish", "copy"), first)

		bad := supportRows + `{"id": "a", "input": "q", "expected_output": "x"}` + "\n{\n" + `{"input": "q"}` + "\n" + `{"expected_output": "x"}` + "\n" + `{"input": "q", "expected_output": "x", "status": "gone"}`
		m.holds(m.do(2, "dataset", "import", writeFile(m.T, m.dir, "bad.jsonl", bad), "--name", "copy"), "5 of 8 records",
			"bad.jsonl:4: repeated id", "bad.jsonl:5: not valid JSON", `bad.jsonl:6: the record has no "expected_output"`, `bad.jsonl:7: the record has no "input"`, `bad.jsonl:8: "status"`, "--field input=NAME")
		pulled := m.do(0, "dataset", "pull", "copy@draft")
		if pulled != strings.NewReplacer(": ", ":", ", ", ",").Replace(supportRows) {
			m.Errorf("the draft is now %s", pulled)
		}

		whole := `{"id":"a","input":[{"role":"user","content":"q"}],"expected_output":"x","metadata":{"n":1.0},"expectations":{"status":["x"]},"other":"y"}` + "\n"
		m.do(0, "dataset", "import", writeFile(m.T, m.dir, "new.jsonl", whole), "--name", "support")
		m.holds(m.do(0, "dataset", "list"), "draft", "current")
		m.holds(m.do(0, "dataset", "publish", "support"), "It pins exact_match.")
		if got := m.do(0, "dataset", "pull", "support"); len(got) != len(whole) || m.do(0, "dataset", "pull", "copy@"+first[:7]) != pulled {
			m.Errorf("got %s", got)
		}
		m.holds(m.do(2, "dataset", "import", "new.jsonl", "--name", "a@b"), "a dataset's name")
		m.holds(m.do(2, "dataset", "pull", "copy@"+first[:3]), "names no one version")
	})
}

func TestAReplacedDraftCanBeHadBack(t *testing.T) {
	onBothStores(t, func(m *team) {
		importDraft := func(answer string) string {
			return m.do(0, "dataset", "import", writeFile(m.T, m.dir, "draft.csv", "input,expected_output\nq,"+answer), "--name", "support")
		}
		if said := importDraft("first") + importDraft("first"); strings.Contains(said, "replaces") {
			m.Errorf("nothing unpublished was replaced, and yet: %s", said)
		}
		ref := regexp.MustCompile(`support@\w+`).FindString(importDraft("second"))
		importDraft("first")
		importDraft("third")
		m.holds(m.do(0, "dataset", "pull", ref), `"expected_output":"first"`)
		if list := m.do(0, "dataset", "list"); strings.Count(list, "replaced draft") != 2 {
			m.Errorf("got %s", list)
		}
		m.ci("error", "is a draft", m.suite("dataset: "+ref+"\n"+exactly))
	})
}

func TestPublishingRefusesChecksThatNoRunCouldPass(t *testing.T) {
	m := newTeam(t, false)
	writeFile(t, m.dir, "number.yaml", "checks: [{type: number}]")
	importSheet := func(code int, rows string, args ...string) string {
		file := writeFile(t, m.dir, "sums.csv", "id,Question,Answer,category,status\n"+rows)
		return m.do(code, append([]string{"dataset", "import", file, "--name", "sums", "--field", "input=Question"}, args...)...)
	}
	const whole = "a,2+2?,4,maths,\nold,Why?,,other,archived\n"
	m.holds(importSheet(0, whole), "No expected_output in 1 of them")
	m.holds(m.do(2, "dataset", "publish", "sums", "--suite", "number.yaml"), `record "a": number: no expectation "expected_output"`)
	m.holds(importSheet(2, whole, "--field", "expected_output=Answr"), `did you mean "Answer"?`)
	m.holds(importSheet(2, whole, "--field", "input=Answer"), "mapped twice")
	importSheet(0, whole, "--field", "expected_output=Answer")
	m.do(0, "dataset", "publish", "sums", "--suite", "number.yaml")

	// Checks that a new version would inherit are held to its rows too.
	importSheet(0, whole+"b,3+3?,,maths,", "--field", "expected_output=Answer")
	m.holds(m.do(2, "dataset", "publish", "sums"), "1 of 2 records", `record "b"`)
	m.do(0, "dataset", "publish", "sums", "--unpin")
}
