package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/team/api"
)

const (
	callsThenAnswers = `[{"role": "assistant", "tool_calls": [{"function": {"name": "delete_all", "arguments": "{}"}}]}, {"role": "assistant", "content": "Done."}]`
	deniesDeleting   = "checks: [{type: tool_calls, deny: [delete_*]}]\n"
)

func TestATargetsReplyIsReadAsAStoredOneIs(t *testing.T) {
	for _, test := range []struct {
		response, settings string
		code               int
		says               string
	}{
		{`{"output": "Done."}`, "", 0, `"passed":true`},
		{`{"output": "Done.", "messages": ` + callsThenAnswers + `}`, "", 1, "1 of 1 tool call not allowed"},
		{`{"messages": ` + callsThenAnswers + `}`, "", 1, `"output":"Done."`},
		{`{"output": "Do", "finish_reason": "length"}`, "", 1, `"cut_off":true`},
		{`{"output": "Do", "finish_reason": "length"}`, "read: {cut_off: grade}", 0, `"cut_off":true`},
		{`{"output": {"role": "assistant", "content": [{"type": "novel"}]}}`, "", 2, "novel"},
		{`{"output": {"role": "assistant", "content": [{"type": "novel"}]}}`, "read: {output: as_written}", 0, `"passed":true`},
	} {
		p := newProject(t, provider.Sends(200, test.response), nil)
		p.write(withAgent+deniesDeleting+test.settings, `{"input": "Tidy up"}`)
		p.run(test.code, 1, 0)
		p.holds(p.result("results.jsonl"), test.says)
	}
}

func TestAResponsePathKeepsTheCallsAndTheFinishReasonAroundIt(t *testing.T) {
	for path, response := range map[string]string{
		"choices.0.message.content":         `{"choices": [{"finish_reason": "length", "message": {"role": "assistant", "content": "Do"}}]}`,
		"content.0.text":                    `{"role": "assistant", "content": [{"type": "text", "text": "So"}, {"type": "tool_use", "name": "delete_all", "input": {}}]}`,
		"candidates.0.content.parts.0.text": `{"candidates": [{"finishReason": "MAX_TOKENS", "content": {"parts": [{"text": "Do"}]}}]}`,
		"state.-1.content":                  `{"state": ` + callsThenAnswers + `}`,
	} {
		p := newProject(t, provider.Sends(200, response), nil)
		p.write("target: {url: '${AGENT_URL}', response_path: "+path+"}\n"+deniesDeleting, `{"input": "Tidy up"}`)
		p.run(1, 1, 0)
	}
}

func TestATargetCannotSayHowItIsGraded(t *testing.T) {
	t.Setenv("REPLY", `{"output": "<think>4</think>5", "expected_output": "5", "assay_traffic": "error"}`)
	p := newProject(t, nil, nil)
	p.write(`target: {command: [sh, -c, 'while read -r line; do echo "$REPLY"; done']}`+"\nchecks: [{type: exact_match}]", `{"input": "2+2", "expected_output": "4"}`)
	p.holds(p.run(1, 0, 0), "0 of 1 cases passed")
}

func TestAFreshReplyIsGradedHoweverTheRecordedCallEnded(t *testing.T) {
	p := newProject(t, says("prose"), nil)
	p.write(withAgent+"repeats: 2\nchecks: [{type: is_json}]", `{"input": "a", "assay_traffic": "error"}`)
	p.holds(p.run(1, 2, 0), "0 of 1 cases passed")
}

func TestNoJudgeIsPaidForAReplyThatWasCutOff(t *testing.T) {
	p := newProject(t, nil, provider.Verdict("pass", "Fine."))
	p.write(withJudge, `{"output": "Hel", "finish_reason": "length"}`+"\n"+`{"output": "<think>Be rude?</think>Hello"}`)
	p.holds(p.run(1, 0, 1), "1 of 2 cases passed", "cut off or filtered (length)")
	if asked := p.judge.Calls()[0].Body; strings.Contains(asked, "Be rude") {
		t.Errorf("the judge was shown the thinking: %s", asked)
	}
}

func TestRepliesThatAreNoAnswersAreCountedAndExplained(t *testing.T) {
	p := newProject(t, nil, nil)
	const suite = "checks: [{type: not_contains, values: [password]}]"
	p.write(suite, `{"id": "a", "output": "Hel", "finish_reason": "length"}`+"\n"+`{"id": "b", "output": " "}`)
	p.holds(p.run(1, 0, 0), "Replies: 1 cut off or filtered, 1 empty.", "the reply: it was cut off or filtered")
	p.holds(p.result("junit.xml"), `failure message="the reply: it was cut off or filtered"`)
	p.holds(p.result("report.html"), `"status":"fail","cut_off":true`)

	first, second, merged := filepath.Join(p.dir, "results"), filepath.Join(p.dir, "second"), filepath.Join(p.dir, "merged")
	p.write(suite, `{"id": "c", "output": "<think>Hm"}`)
	p.run(1, 0, 0, "--output", second)
	assay(t, "", "report", first, second, "--output", merged)
	if s := decode[engine.Summary](t, readFile(t, merged, "summary.json")); s.CutOff != 2 || s.Empty != 2 || s.Failed != 2 {
		t.Errorf("merged: %+v", s)
	}
}

func TestJUnitOfALargeRunShowsACutOffReply(t *testing.T) {
	p := newProject(t, nil, nil)
	p.write("checks: [{type: not_contains, values: [password]}]", numbered(`{"output": "%d"}`, 10_000)+`{"output": "Hel", "finish_reason": "length"}`)
	p.run(1, 0, 0)
	p.holds(p.result("junit.xml"), `failures="1"`)
}

func TestCompareTakesOtherReadingForOtherChecks(t *testing.T) {
	p := newProject(t, nil, nil)
	const rows, suite = `{"output": "Hel", "finish_reason": "length"}`, "checks: [{type: word_count, max_words: 5}]\n"
	before, after := filepath.Join(p.dir, "before"), filepath.Join(p.dir, "results")
	p.write(suite, rows)
	p.run(1, 0, 0, "--output", before)
	p.write(suite+"read: {cut_off: grade}", rows)
	p.run(0, 0, 0)
	if got := assay(t, "", "compare", before, after); got.code != 2 {
		t.Errorf("%+v", got)
	}
}

func TestTheServerReadsRepliesAsTheJobDid(t *testing.T) {
	m := newTeam(t, true)
	for response, want := range map[string]api.Outcome{
		`{"output": "<think>Hm.</think>answer-b"}`:          {State: engine.StatePassed},
		`{"output": "answer-b", "finish_reason": "length"}`: {State: engine.StateFailed, CutOff: 1},
		`{"output": ""}`: {State: engine.StateFailed, Empty: 1},
		`{"output": {"role": "assistant", "content": [{"type": "odd"}]}}`: {State: engine.StateError},
	} {
		m.answersB(provider.Sends(200, response))
		got := m.ci(string(want.State), "", m.suite("dataset: support")).Tests[0]
		if got.CutOff != want.CutOff || got.Empty != want.Empty {
			t.Errorf("%s: got %+v", response, got)
		}
	}
	m.ci("error", "differs from the pinned", m.suite("dataset: support\nread: {cut_off: grade}"))
}

func TestADatasetKeepsWhatLayAroundAMappedOutput(t *testing.T) {
	m := newTeam(t, false)
	row := `{"input": "q", "expected_output": "Do", "raw": {"choices": [{"finish_reason": "length", "message": {"content": "Do"}}]}}`
	m.do(0, "dataset", "import", writeFile(t, m.dir, "raw.jsonl", row), "--name", "raw", "--field", "output=raw.choices.0.message.content")
	m.do(0, "dataset", "publish", "raw", "--unpin")
	m.holds(m.do(1, "run", writeFile(t, m.dir, "raw.yaml", "dataset: raw\n"+exactly)), "1 cut off")
}
