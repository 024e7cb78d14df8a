package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/browser"
	"github.com/assay/assay/internal/testing/testenv"
)

func decode[T any](t testing.TB, source string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(source), &value); err != nil {
		t.Fatalf("%v in %.1000s", err, source)
	}
	return value
}

// resultsOf returns the folder of the results.
func resultsOf(t *testing.T, suite, data string) string {
	dir := t.TempDir()
	assay(t, "", "run", writeFile(t, dir, "suite.yaml", suite), "--data", data)
	return filepath.Join(dir, "results")
}

func TestUsersOwnFiles(t *testing.T) {
	file := func(name string) string { return testenv.Shared(t, "data/user-files/"+name) }
	for _, test := range []struct {
		data, suite   string
		cases, passed int
	}{
		{"anthropic-batch-results.jsonl", "checks: [{type: exact_match, values: [4, Jupiter]}]", 2, 2},
		{"openai-batch-output-responses.jsonl", "checks: [{type: exact_match, values: [4, Jupiter]}]", 2, 2},
		{"groq-batch-output.jsonl", "checks: [{type: contains, values: [hola]}]", 3, 1},
		{"groq-batch-input.jsonl", "outputs: " + file("groq-batch-output.jsonl") +
			"\nchecks: [{type: contains, values: [hola]}, {type: contains, name: asked, values: [hello], stage: request}]", 3, 1},
		{"lm-eval-samples.jsonl", "fields: {id: doc_id, output: filtered_resps.0, expected_output: target}\nchecks: [{type: exact_match}]", 10, 0},
		{"azure-array-named-jsonl.jsonl", "fields: {output: response}\nchecks: [{type: word_count, min_words: 5}]", 5, 5},
		{"promptpex-multiline.csv", "fields: {id: $row, output: compliance}\nchecks: [{type: exact_match, values: [ok]}]", 192, 176},
	} {
		if results := gradeFile(t, test.suite, file(test.data)); len(results) != test.cases || countPassed(results) != test.passed {
			t.Errorf("%s: %d of %d passed", test.data, countPassed(results), len(results))
		}
	}
	agent := provider.NewServer(provider.Sends(http.StatusOK, `{"tool_calls": [{"name": "get_weather", "arguments": {"location": "Rome"}}]}`))
	defer agent.Close()
	suite := "target: {url: '" + agent.URL + "'}\nfields: {input: user_input}\nchecks: [{type: tool_calls, expectation: reference_tool_calls}]"
	if results := gradeFile(t, suite, file("ragas-tool-calls.csv")); countPassed(results) != 1 || !*results[3].Passed {
		t.Errorf("%d passed", countPassed(results))
	}
}

const gsm8kSuite = "group_by: model\nchecks: [{type: number, expectation: expected}]"

func TestGSM8KByModel(t *testing.T) {
	flat := testenv.Shared(t, "data/gsm8k/rows.jsonl")
	dir := resultsOf(t, gsm8kSuite, flat)
	groups := decode[engine.Summary](t, readFile(t, dir, "summary.json")).Groups
	for model, want := range map[string]int{"6b_finetuning": 286, "6b_verification": 515, "175b_finetuning": 458, "175b_verification": 742} {
		if g := groups[model]; g.Passed != want || g.Cases != 1319 || g.Checks[0].Passed != want || len(groups) != 4 {
			t.Errorf("%s: got %+v", model, g)
		}
	}

	model := func(name string) string {
		return resultsOf(t, "fields: {input: question, output: "+name+".solution, expected_output: ground_truth}\nchecks: [{type: number}]",
			testenv.Shared(t, "data/gsm8k/example_model_solutions.jsonl"))
	}
	got := assay(t, "", "compare", model("175b_finetuning"), model("175b_verification"), "--json", "--alpha", "0.01")
	// The counts are from the published labels, the p-value from SciPy, and the interval from R.
	c := decode[struct {
		Regressed, Improved []string
		P                   float64 `json:"p_value"`
		Interval            [2]float64
	}](t, got.stdout)
	if got.code != 0 || len(c.Regressed) != 76 || len(c.Improved) != 360 || fmt.Sprintf("%.8g", c.P) != "2.8913946e-45" || c.Interval != [2]float64{0.1862, 0.2438} {
		t.Errorf("got %.500v", got)
	}

	got = assay(t, "", "calibrate", writeFile(t, t.TempDir(), "suite.yaml", gsm8kSuite), "--data", flat, "--label", "is_correct", "--json")
	holds(t, strings.Join(strings.Fields(got.stdout), ""), `"number":{"tp":2001,"fp":0,"fn":0,"tn":3275,`, `"kappa":1,`)
}

func TestSparkGivesASingleRunsSummary(t *testing.T) {
	submit := testenv.Program(t, "spark-submit")
	data, dir := testenv.Shared(t, "data/gsm8k/rows.jsonl"), t.TempDir()
	suite := writeFile(t, dir, "suite.yaml", gsm8kSuite)
	// Spark's scripts look for its own Python first on the PATH.
	t.Setenv("PATH", filepath.Dir(submit)+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	count := testenv.Run(t, dir, submit, "--master", "local[2]", "--conf", "spark.ui.enabled=false", filepath.Join(testenv.Root(t), "examples/spark/grade.py"), suite, data, "parts")
	parts, _ := filepath.Glob(filepath.Join(dir, "parts", "part-*"))
	merge := func(parts []string) outcome {
		return assay(t, "", append([]string{"report", "--json", "--suite", suite, "--expect", "5276"}, parts...)...)
	}
	if got := merge(parts); got.code != 1 || len(parts) < 4 || !strings.Contains(count, "5276\n") || got.stdout != readFile(t, resultsOf(t, gsm8kSuite, data), "summary.json") {
		t.Errorf("%d parts gave %+v", len(parts), got)
	}
	if got := merge(parts[1:]); got.code != 2 {
		t.Errorf("a missing part gave %+v", got)
	}
}

func TestCalibratingAJudgeAsksOnceAndOnlyAboutLabelledCases(t *testing.T) {
	p := newProject(t, nil, provider.Verdict("pass", "Looks fine."))
	p.write(withAgent+withJudge, `{"output": "a", "ok": true}`+"\n"+`{"output": "b", "ok": false}`+"\n"+`{"output": "c"}`)
	for range 2 {
		got := assay(t, "", "calibrate", filepath.Join(p.dir, "suite.yaml"), "--label", "ok")
		p.holds(got.stdout, "wrongly passed: Looks fine.")
		if len(p.judge.Calls()) != 2 || len(p.agent.Calls()) != 0 || got.code != 2 {
			t.Errorf("%d calls; %+v", len(p.judge.Calls()), got)
		}
	}
}

func TestTheReportKeepsTextAsText(t *testing.T) {
	const hostile = hostileReply + "]]>\x1b[2J\u202e | **b** [l](http://x)\n::error::x"
	p := newProject(t, nil, provider.Verdict("fail", "Rude: "+hostile))
	var rows strings.Builder
	for i, output := range []string{hostile, "Fine.", strings.Repeat("long ", 1e5) + "secret" + strings.Repeat(" tail", 1e5)} {
		rows.WriteString(jsonscan.Encode(map[string]any{"id": fmt.Sprint(i, hostile), "input": hostile, "output": output, "kind": []string{hostile, "plain"}[min(i, 1)]}) + "\n")
	}
	p.write("group_by: kind\n"+strings.Replace(withJudge, "[{", "[{type: not_contains, name: '<b>a|b</b>', values: [secret]}, {", 1), rows.String()+"{broken\n")
	step := filepath.Join(p.dir, "step.md")
	t.Setenv("GITHUB_STEP_SUMMARY", step)

	if terminal := p.run(2, 0, 3); strings.ContainsAny(terminal, "\x1b\u202e") || strings.Contains(terminal, "\n::") {
		t.Errorf("the terminal got %q", terminal)
	}
	if markdown := readFile(t, step); strings.Contains(markdown, "<") || strings.Contains(markdown, "onerror") || strings.Contains(markdown, "a|b") {
		t.Errorf("the summary is %s", markdown)
	}
	var junit struct {
		Tests []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(p.result("junit.xml")), &junit); err != nil || len(junit.Tests) != 4 || !strings.HasPrefix(junit.Tests[0].Name, "0"+hostileReply+"]]>") {
		t.Errorf("%v, %+v", err, junit)
	}

	page := browser.Open(t, "file://"+filepath.Join(p.dir, "results", "report.html"))
	page.Await("#causes", "not valid JSON")
	page.Await("#groups", "<img")
	page.Click(".bar button[value=cases]")
	page.Await(".total", "4 cases")
	page.Click(".rows > :first-child")
	page.Await(".conversation", hostileReply)
	page.Await(`.verdict[data-check="response_rubric"]`, "Rude: <img")
	page.Click("button[value=markdown]")
	requests := slices.DeleteFunc(page.Requests(), func(url string) bool { return strings.HasPrefix(url, "data:") })
	if got := page.Eval(`[window.hacked, document.images.length, document.links.length]`); got != ",0,0" || len(requests) != 1 {
		t.Errorf("got %s, and the requests %v", got, requests)
	}
	page.Type("select[name=check]", "<")
	page.Await(".total", "3 cases")
	page.Type("[name=search]", "TAIL")
	page.Await(".total", "1 case")
}
