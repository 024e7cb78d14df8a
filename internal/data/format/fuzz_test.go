package format_test

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/assay/assay/internal/core/jsonscan"
)

// wholeCases returns each case as JSON, and "error" for each that could not be read.
func wholeCases(t *testing.T, content io.Reader) (all []string) {
	t.Helper()
	for _, read := range readFrom(content, settings{}) {
		if read.err != nil {
			all = append(all, "error")
			continue
		}
		c := read.AppendJSON(nil)
		if !json.Valid(c) {
			t.Fatalf("a case is written as %s", c)
		}
		all = append(all, string(c))
	}
	return all
}

// alikeFromAPipe returns a file's cases, which must not depend on how its bytes arrive.
func alikeFromAPipe(t *testing.T, content string) []string {
	t.Helper()
	want := wholeCases(t, strings.NewReader(content))
	if got := wholeCases(t, iotest.HalfReader(strings.NewReader(content))); !slices.Equal(got, want) {
		t.Fatalf("a pipe gives %q, and a file %q", got, want)
	}
	return want
}

// FuzzInspectSamples holds that a sample is the same case in both forms of log.
func FuzzInspectSamples(f *testing.F) {
	f.Add(sample("fine", `"scores": {"s": {"value": NaN}}, "metadata": {"a": [1]}, "choices": ["x", "y"], "error": null,`))
	f.Add(sample("attachment://1", `"messages": [{"role": "user", "content": [{"type": "text", "text": "attachment://1"}]},
		{"role": "assistant", "content": "x", "tool_calls": [{"id": "c", "function": "f", "arguments": {"a": "attachment://1"}}]}], "attachments": {"1": "y"},
		"events": [{"event": "tool", "function": "f", "arguments": {}, "events": [{"event": "model", "output": {"choices": [{"message": {}}]}}]}],`))
	f.Fuzz(func(t *testing.T, sample string) {
		inJSON := alikeFromAPipe(t, inspectHeader+`, "samples": [`+sample+"]}")
		if jsonscan.First(sample) != '{' || !jsonscan.Valid(sample) {
			return
		}
		archive := zipped(t, "header.json", inspectHeader+"}", "samples/a_epoch_1.json", sample)
		if inArchive := wholeCases(t, strings.NewReader(archive)); !slices.Equal(inArchive, inJSON) {
			t.Errorf("an .eval log gives %q, and a JSON log %q", inArchive, inJSON)
		}
	})
}

// FuzzTraces holds that spans which an exporter sends again change no case.
func FuzzTraces(f *testing.F) {
	f.Add(span("a", "", 1, 4, says("x", "f")) + span("b", "a", 2, 3, with(runs("f"), "output.value", `{"finish_reason": "stop"}`)))
	f.Add(span("a", "", 1, 2, attributes{"openinference.span.kind": "LLM", "input.value": "q",
		"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": "q", "llm.output_messages.0.message.content": "x"}))
	f.Add(`{"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "AB", "spanId": "01", "startTimeUnixNano": "1", "endTimeUnixNano": 2, "attributes": [` +
		`{"key": "gen_ai.output.messages", "value": {"stringValue": "[{\"role\": \"assistant\", \"parts\": [{\"type\": \"text\", \"content\": \"x\"}]}]"}}]}]}]}]}`)
	known := span("known", "", 1, 2, says("first"))
	f.Fuzz(func(t *testing.T, spans string) {
		once := alikeFromAPipe(t, known+spans)
		if slices.Contains(once, "error") {
			return
		}
		if twice := wholeCases(t, strings.NewReader(known+spans+"\n"+spans)); !slices.Equal(twice, once) {
			t.Errorf("sent twice they give %q, and once %q", twice, once)
		}
	})
}
