package wire_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/transcript"
	"github.com/assay/assay/internal/engine/replies"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/testing/testenv"
	"github.com/assay/assay/scorers"
)

// A sample is a conversation as a library saved it. The programs beside the files wrote them.
type sample struct {
	Name  string
	Value json.RawMessage
}

func samples(t testing.TB) []sample {
	var all []sample
	for _, file := range []string{"python.jsonl", "javascript.jsonl"} {
		for line := range strings.Lines(testenv.Read(t, "testdata", file)) {
			var s sample
			if err := json.Unmarshal([]byte(line), &s); err != nil {
				t.Fatal(err)
			}
			all = append(all, s)
		}
	}
	return all
}

func readOutput(t *testing.T, name, value string) scorers.Reply {
	t.Helper()
	read, err := new(wire.Decoder).Output(value)
	if read == nil || err != nil || read.Answer(false) < 0 {
		t.Fatalf("%s: got %v, %v", name, read, err)
	}
	return replies.Of(read, read.Answer(false))
}

func TestWhatLibrariesSaveIsRead(t *testing.T) {
	for _, s := range samples(t) {
		reply := readOutput(t, s.Name, string(s.Value))
		var calls []string
		for _, call := range reply.ToolCalls {
			calls = append(calls, call.Name+strings.ReplaceAll(call.Arguments, " ", ""))
		}
		if reply.Output != "It is cold." || !slices.Equal(calls, []string{`get_weather{"city":"Oslo"}`}) || reply.Reading.Unknown != nil {
			t.Errorf("%s: got %+v", s.Name, reply)
		}
		if transcript.EndingOf(reply.FinishReason) != transcript.Finished {
			t.Errorf("%s: the finish reason is %q", s.Name, reply.FinishReason)
		}
		if slices.Contains(reply.Other, "Weather in Oslo?") {
			t.Errorf("%s: the prompt is taken for the model's own text", s.Name)
		}
	}
}

func TestAResponseWithIncompleteDetailsWasCutOff(t *testing.T) {
	const response = `{"object":"response","status":"completed","incomplete_details":{"reason":"content_filter"},
		"output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Sorry."}]}]}`
	if reply := readOutput(t, "a stand-in", response); reply.FinishReason != "incomplete" || len(reply.Other) > 0 {
		t.Errorf("got %+v", reply)
	}
}

// readLive reads a whole reply, or a stream's events, as the gateway does.
func readLive(t *testing.T, api wire.API, response string) []wire.Choice {
	t.Helper()
	documents := []string{response}
	if !json.Valid([]byte(response)) {
		documents = nil
		for line := range strings.Lines(response) {
			if data, ok := strings.CutPrefix(line, "data:"); ok && strings.TrimSpace(data) != "[DONE]" {
				documents = append(documents, data)
			}
		}
	}
	var decoder wire.Decoder
	var reply wire.Reply
	decoder.Reset(api)
	for _, document := range documents {
		event, err := decoder.Reply(document)
		if err != nil {
			t.Fatal(err)
		}
		reply.AddEvent(event)
	}
	return reply.Choices()
}

func TestAStoredReplyReadsAsItDidLive(t *testing.T) {
	apis := map[string]wire.API{"openai-chat": wire.Chat, "openai-responses": wire.Responses, "anthropic-messages": wire.Anthropic, "gemini": wire.Gemini}
	compared := 0
	for _, call := range testenv.RecordedCalls(t) {
		isQueued := strings.Contains(call.Case, "background-mode")
		if call.Status != 200 || isQueued || len(call.Choices) != 1 || !strings.HasPrefix(strings.TrimSpace(call.Response), "{") {
			continue
		}
		compared++
		live, stored := readLive(t, apis[call.API], call.Response)[0], readOutput(t, call.Case, call.Response)
		describe := func(r scorers.Reply, finish string) []any {
			return []any{r.Output, r.Refusal, r.Reasoning, r.ToolCalls, r.Reading.Unknown, finish}
		}
		if got, want := describe(stored, stored.FinishReason), describe(live.Reply, live.Finish); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %.200v\nwant %.200v", call.Case, got, want)
		}
		if transcript.EndingOf(stored.FinishReason) == transcript.UnknownEnding {
			t.Errorf("%s: the finish reason %q is not known", call.Case, stored.FinishReason)
		}
	}
	if compared < 60 {
		t.Errorf("compared only %d", compared)
	}
}

func readRecording(t *testing.T, name string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data/more-traffic"), name, "response.*"))
	if len(paths) != 1 {
		t.Fatalf("%s has %d responses", name, len(paths))
	}
	content, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestCallsThatTheProviderRunsAreToolCalls(t *testing.T) {
	for _, test := range []struct {
		recordings     []string
		api            wire.API
		name, argument string
	}{
		{[]string{"provider-tools-1", "provider-tools-2"}, wire.Anthropic, "echo", "message"},
		{[]string{"provider-tools-3", "provider-tools-4"}, wire.Responses, "tool_search_call", "goal"},
		{[]string{"provider-tools-5", "provider-tools-6", "provider-tools-7", "provider-tools-8"}, wire.Responses, "create_short_url", "url"},
	} {
		for _, name := range test.recordings {
			reply := readLive(t, test.api, readRecording(t, name))[0]
			var arguments map[string]any
			if len(reply.ToolCalls) != 1 || reply.ToolCalls[0].Name != test.name || reply.Reading.Unknown != nil {
				t.Errorf("%s: got %q and %v", name, reply.ToolCalls, reply.Reading.Unknown)
			} else if json.Unmarshal([]byte(reply.ToolCalls[0].Arguments), &arguments) != nil || arguments[test.argument] == nil {
				t.Errorf("%s: got the arguments %s", name, reply.ToolCalls[0].Arguments)
			}
		}
	}
}

func TestBedrocksRepliesAreRead(t *testing.T) {
	for _, kind := range []string{"text", "tool", "reasoning", "citation"} {
		for _, number := range []string{"1", "2", "3"} {
			name := "bedrock-" + kind + "-" + number
			reply := readOutput(t, name, readRecording(t, name))
			isRead := reply.Output != ""
			switch kind {
			case "tool":
				isRead = len(reply.ToolCalls) > 0
			case "reasoning":
				isRead = isRead && reply.Reasoning != ""
			}
			if !isRead || reply.Reading.Unknown != nil || transcript.EndingOf(reply.FinishReason) == transcript.UnknownEnding {
				t.Errorf("%s: got %.200v", name, reply)
			}
		}
	}
}

func TestBlocksAndUnknownPartsOfALiveReplyAreMarked(t *testing.T) {
	events := func(documents ...string) string { return "data:" + strings.Join(documents, "\ndata:") }
	for _, test := range []struct {
		api      wire.API
		response string
	}{
		{wire.Chat, `{"choices":[{"message":{"content":[{"type":"text","text":"ab"},{"type":"odd"},{"type":"text","text":"c"}]}}]}`},
		{wire.Anthropic, `{"content":[{"type":"text","text":"ab"},{"type":"odd"},{"type":"text","text":"c"}]}`},
		{wire.Anthropic, events(
			`{"type":"content_block_delta","index":0,"delta":{"text":"a"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"text":"b"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"odd"}}`,
			`{"type":"content_block_delta","index":2,"delta":{"text":"c"}}`,
		)},
		{wire.Responses, `{"output":[{"type":"message","content":[{"type":"output_text","text":"ab"},{"type":"odd"},{"type":"output_text","text":"c"}]}]}`},
		{wire.Gemini, `{"candidates":[{"content":{"parts":[{"text":"ab"},{"text":"c"},{"odd":{}}]}}]}`},
		{wire.Gemini, events(
			`{"candidates":[{"content":{"parts":[{"text":"a"}]}}]}`,
			`{"candidates":[{"content":{"parts":[{"text":"b"}]}}]}`,
			`{"candidates":[{"content":{"parts":[{"odd":{}}]}}]}`,
			`{"candidates":[{"content":{"parts":[{"text":"c"}]}}]}`,
		)},
	} {
		want := scorers.Reading{
			Blocks:  []scorers.Span{{End: 2}, {Start: 2, End: 3}},
			Unknown: []scorers.UnknownPart{{Type: "odd", MayBeAnswer: true}},
		}
		if got := readLive(t, test.api, test.response)[0]; got.Output != "abc" || !reflect.DeepEqual(got.Reading, want) {
			t.Errorf("%s: got %+v", test.response, got)
		}
	}
}

func TestAPieceSaysWhetherItBeginsABlock(t *testing.T) {
	var reply wire.Reply
	var begins []bool
	for _, block := range []int{0, 0, 2, 2, 3} {
		text, at := reply.Add(&wire.Field{Part: block, Text: "ab"})
		begins = append(begins, text.BeginsBlock(at.Start))
	}
	if !slices.Equal(begins, []bool{false, false, true, false, true}) {
		t.Error(begins)
	}
}

func FuzzStored(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(string(s.Value))
	}
	f.Add(`{"custom_id":"a","result":{"type":"succeeded","message":{"content":[{"type":"text","text":"a"},{"text":"b"},7]}}}`)
	f.Add(`[{"from":"function_call","value":"{\"name\":\"f\"}"},{"from":"gpt","value":"<tool_call>{}</tool_call>"}]`)
	f.Fuzz(func(t *testing.T, value string) {
		var d wire.Decoder
		for _, read := range []func(string) (*transcript.Transcript, error){d.Transcript, d.Output, d.Completion, d.CompletionRow, d.BatchItem} {
			got, err := read(value)
			if got == nil || err != nil {
				continue
			}
			if !json.Valid([]byte(got.Prompts())) {
				t.Errorf("the prompts are %s", got.Prompts())
			}
			answer := got.Answer(true)
			if answer < 0 {
				continue
			}
			reply := replies.Of(got, answer)
			if !slices.Equal(replies.SoundBlocks(&reply), reply.Reading.Blocks) {
				t.Errorf("the blocks do not fit their texts: %+v", reply)
			}
			if before := got.Before(answer); !json.Valid([]byte(before)) || !json.Valid([]byte(d.AsRequest(before))) {
				t.Errorf("the messages before the answer are %s", before)
			}
		}
		_, _, _ = d.Calls(value) // it must only not panic
	})
}

func TestTheUsageOfAStoredReplyIsRead(t *testing.T) {
	for _, value := range []string{
		`{"choices":[{"message":{"content":"a"}}],"usage":{"prompt_tokens":1,"completion_tokens":2}}`,
		`{"role":"assistant","content":"a","usage":{"input_tokens":1,"output_tokens":2}}`,
		`{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":2}}`,
		`{"output":{"message":{"role":"assistant","content":[]}},"usage":{"inputTokens":1,"outputTokens":2}}`,
	} {
		read, err := new(wire.Decoder).Output(value)
		if err != nil || read == nil || read.Usage != (transcript.Usage{Input: 1, Output: 2}) {
			t.Errorf("%s: got %+v, %v", value, read, err)
		}
	}
}
