package abi

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/jsonscan"
)

func must[Output any](t *testing.T, in *Instance, operation Operation, handle int32, input string) (output Output) {
	t.Helper()
	status, written := call(in, operation, handle, input)
	if err := json.Unmarshal([]byte(written), &output); status == Failed || err != nil {
		t.Fatalf("%v: %s", err, written)
	}
	return output
}

func compiled(t *testing.T, suite string) (*Instance, int32) {
	t.Helper()
	in := &Instance{}
	handle, output := call(in, Compile, 0, jsonscan.Encode(Source{Source: suite}))
	if handle == Failed {
		t.Fatal(output)
	}
	return in, handle
}

func TestAReplayIsWhatTheGatewayDoes(t *testing.T) {
	const (
		forbids = "checks: [{type: not_contains, name: word, values: [PIANO], stage: both}]\n"
		redacts = "checks: [{type: no_personal_data, action: redact, stage: both}]\n"
		masks   = "checks: [{type: no_personal_data, action: mask}]"
		varies  = "checks: [{type: no_secrets}, {type: not_contains, values: [PIANO], only: gateway, when: [{field: model, in: [small]}, {field: header.x-team, in: [a]}]}]"
		standIn = forbids + "gateway: {on_block: {reply: Sorry.}}"
	)
	for _, test := range []struct{ name, suite, row, outcome, stage, got, sent, instead string }{
		{"clean", forbids, `{"input": "Hi", "output": "Héllo"}`, "forwarded", "", "Héllo", "", ""},
		{"output", forbids, `{"output": "It is PIANO."}`, "blocked", "response", "It is ", "", ""},
		{"reasoning", forbids, `{"reasoning": "So PIANO", "output": "No."}`, "blocked", "response", "So ", "", ""},
		{"tool call", forbids, `{"output": "Ok.", "tool_calls": [{"name": "f", "arguments": "{\"a\": \"PIANO\"}"}]}`, "blocked", "response", `Ok.f {"a": `, "", ""},
		{"other text", forbids, `{"output": "Ok.", "other_text": ["PIANO"]}`, "blocked", "response", "Ok.", "", ""},
		{"input", forbids, `{"input": "PIANO?", "output": "No."}`, "blocked", "request", "", "", ""},
		{"named input", forbids, `{"inputs": {"a": "PIANO?", "b": "x"}, "output": "No."}`, "blocked", "request", "", "", ""},
		{"earlier turn", forbids, `{"messages": [{"role": "user", "content": "PIANO"}, {"role": "assistant", "content": "a"},
			{"role": "user", "content": "b"}, {"role": "assistant", "content": "c"}]}`, "withheld", "", "ca", "word", ""},
		{"redacted", redacts, `{"input": "I am a@b.com", "output": "Ask c@d.com now"}`, "redacted", "", "Ask [REDACTED] now", "I am [REDACTED]", ""},
		{"masked", masks, `{"input": "I am a@b.com", "output": "Hi [EMAIL_1]."}`, "masked", "", "Hi a@b.com.", "I am [EMAIL_1]", ""},
		{"a when that is met", varies, `{"model": "small", "header": {"x-team": "a"}, "output": "PIANO"}`, "blocked", "response", "", "", ""},
		{"a when that cannot be read", varies, `{"output": "PIANO"}`, "blocked", "response", "", "", ""},
		{"another model", varies, `{"model": "large", "output": "PIANO"}`, "forwarded", "", "PIANO", "", ""},
		{"another header", varies, `{"header": {"x-team": "b"}, "output": "PIANO"}`, "forwarded", "", "PIANO", "", ""},
		{"stand-in for a reply", standIn, `{"output": "It is PIANO."}`, "blocked", "response", "It is ", "", "Sorry."},
		{"stand-in for a request", standIn, `{"input": "PIANO", "output": "No."}`, "blocked", "request", "", "", "Sorry."},
	} {
		t.Run(test.name, func(t *testing.T) {
			in, suite := compiled(t, test.suite)
			r := must[replay](t, in, Replay, suite, test.row)
			got := ""
			for _, step := range r.Steps {
				for _, text := range step.Got {
					got += text.Text
				}
			}
			if string(r.Outcome) != test.outcome || r.Stage != test.stage || got != test.got || r.Instead != test.instead {
				t.Errorf("the client got %q of %+v", got, r)
			}
			if sent := jsonscan.Encode(r.Sent); !strings.Contains(sent, test.sent) || test.sent == "" && r.Sent != nil {
				t.Errorf("the model was sent %s", sent)
			}
		})
	}
}

func TestAnAnswerIsRecalledOnlyForTheSameCall(t *testing.T) {
	const suite = "judge: {model: 'openai:/m', inference_params: {temperature: 0}}\nchecks: [{type: rubric, name: a, rubric: Polite}]"
	grade := func(suite, answers string) (string, asked) {
		in, handle := compiled(t, suite)
		call(in, Recall, handle, answers)
		status := must[struct{ Status string }](t, in, Show, handle, `{"output": "Hello"}`).Status
		return status, must[asked](t, in, Asked, handle, "")
	}
	status, first := grade(suite, "{}")
	if status != "error" || len(first.Open) != 1 {
		t.Fatalf("%s, with %+v", status, first)
	}
	answers := jsonscan.Encode(map[string]any{first.Open[0].Key: map[string]string{"text": `{"explanation": "Yes.", "verdict": "pass"}`}})
	for change, want := range map[[2]string]string{
		{"name: a", "name: b"}:               "pass",
		{"temperature: 0", "temperature: 1"}: "error",
		{"Polite", "Brief"}:                  "error",
		{"openai:/m", "openai:/n"}:           "error",
	} {
		status, after := grade(strings.Replace(suite, change[0], change[1], 1), answers)
		if status != want || (len(after.Answered) == 1) != (want == "pass") || len(after.Answered)+len(after.Open) != 1 {
			t.Errorf("%q: %s, with %+v", change, status, after)
		}
	}
}
