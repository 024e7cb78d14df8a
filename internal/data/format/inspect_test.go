package format_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testing/testenv"
)

func TestPublicInspectLogs(t *testing.T) {
	got := expect(t, public(t, "inspect-tools.eval"), settings{}, "0: done"+strings.Repeat(` <bash {"cmd":"ls"}>`, 5))
	equal(t, got[0].input()+"|"+got[0].expected(), "Guess the number|42.7")

	got = expect(t, public(t, "inspect-epochs.eval"), settings{}, "1: *", "1: *", "2: *", "2: No")
	equal(t, got[3].expected(), " No")
	equal(t, strings.Join(got[3].Other, "|"), "")

	got = expect(t, public(t, "inspect.json"), settings{}, "1: Yes", "2: No", "3: No", `file: the log's status is "cancelled"*`)
	equal(t, got[0].expected()+got[1].expected()+got[2].expected(), " Yes No Yes")
}

func TestLogsThatInspectWrites(t *testing.T) {
	path := written(t, "inspect_logs.py")
	for _, form := range []string{".eval", ".json"} {
		got := expect(t, path("epochs"+form), settings{}, `oslo: It is sunny. <weather {"city":"Oslo"}>`, "oslo: It is raining.")
		equal(t, got[0].input()+"|"+got[0].expected(), "Weather in Oslo?|sunny")

		// The inner agent's calls are only among the events.
		got = expect(t, path("nested"+form), settings{}, `deep: *It is sunny. <forecaster {"input":"Weather?"}> <weather {"city":"`+
			strings.Repeat("Llanfair", 20)+`"}> <submit {"answer":"sunnythere"}> <submit {"answer":"Itissunny."}>`)
		if !slices.Contains(got[0].Other, "tool call for tool weather") {
			t.Errorf("the inner agent's words are not among %q", got[0].Other)
		}

		const crashed = "crash! the sample ended in RuntimeError*"
		expect(t, path("mishaps"+form), settings{}, crashed, "cut: fine, and [max_tokens]", "limit: *<weather *> [incomplete]", "whole: fine")
		failed := readFrom(strings.NewReader(testenv.Read(t, path("failed"+form))), settings{})
		if last := failed[len(failed)-1].String(); !strings.Contains(last, `the log's status is "error"`) {
			t.Errorf("%s: %s", form, failed)
		}
	}
}

const inspectHeader = `{"version": 2, "status": "success", "eval": {"task_id": "t", "config": {"epochs": 1}}`

func sample(reply, more string) string {
	return fmt.Sprintf(`{"id": "a", "epoch": 1, "input": "q", "target": "", %s
		"output": {"choices": [{"message": {"role": "assistant", "content": %q}, "stop_reason": "stop"}]}}`, more, reply)
}

func TestInspectSamples(t *testing.T) {
	const toolRun = `{"event": "tool", "function": "%s", "arguments": {}%s}`
	for _, test := range []struct{ sample, want string }{
		{sample("fine", `"scores": {"s": {"value": NaN}},`), "a: fine"},
		{sample("attachment://1", `"attachments": {"1": "a long reply"},`), "a: a long reply"},
		{strings.Replace(sample("fine", ""), `"stop"`, `"unknown"`, 1), `a! the finish reason "unknown" does not say*`},
		{sample("attachment://1", ""), `a! the sample lacks its attachment "1"`},
		{sample("fine", `"invalidation": {"author": "x"},`), "a! the sample is marked as invalid*"},
		{sample("fine", `"error": {"message": "it said a secret"},`), "a! the sample ended in an error; *"},
		{`{"id": "a", "input": "q", "messages": [{"role": "user", "content": "q"}], "output": {"choices": []}}`, "a! the sample has no reply"},
		{`{"id": "a", "input": "q", "output": {"choices": [], "error": "overloaded"}}`, "a! the model's provider gave an error*"},
		// A worked example is no reply, and its calls are not the agent's.
		{sample("fine", `"messages": [{"role": "assistant", "source": "input", "content": "", "tool_calls": [{"function": "f", "arguments": {}}]}],`), "a: fine"},
		// Older logs nest a subtask's events, and mark scoring as a step.
		{sample("fine", `"events": [`+fmt.Sprintf(toolRun, "outer", `, "events": [`+fmt.Sprintf(toolRun, "inner", "")+`]`)+
			`, {"event": "step", "type": "scorer"}, `+fmt.Sprintf(toolRun, "graders", "")+`],`), "a: fine <outer {}> <inner {}>"},
	} {
		expect(t, saved(t, inspectHeader+`, "samples": [`+test.sample+"]}"), settings{}, test.want)
		expect(t, saved(t, zipped(t, "samples/a_epoch_1.json", test.sample, "header.json", inspectHeader+"}")), settings{}, test.want)
	}
}

func TestInspectLogsThatAreNotWhole(t *testing.T) {
	header, a := inspectHeader+"}", sample("first", "")
	for _, test := range []struct {
		log  string
		want []string
	}{
		{zipped(t, "header.json", header, "samples/a_epoch_1.json", a, "samples/a_epoch_1.json", sample("again", "")), []string{"a: again"}},
		{zipped(t, "_journal/start.json", `{"eval": {}}`, "samples/a_epoch_1.json", a), []string{"a: first", `file: the log's status is "started"*`}},
		{zipped(t, "header.json", header, "samples/a_epoch_1.json", a, "samples/b_epoch_1/sample.json", a), []string{"file: the log keeps a sample in pieces*"}},
		{zipped(t, "header.json", header), []string{"file: the Inspect log holds no samples*"}},
		{`{"eval": {"task_id": "t"}, "plan": {}, "samples": [` + a + `], "status": "success"}`, []string{"a: first"}},
		{header, []string{"file: the Inspect log holds no samples*"}},
		{inspectHeader + `, "samples": [` + a + ", " + a[:40], []string{"a: first", "file:2: *"}},
		{strings.Repeat(inspectHeader+`, "samples": [`+a+"]}\n", 2), []string{"a: first", "file:3: more follows the log*"}},
	} {
		expect(t, saved(t, test.log), settings{}, test.want...)
	}
}
