package shown

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/scorers"
)

// graded grades a row as a run does, and reads it again as a page does.
func graded(t *testing.T, suite, row string) (*Builder, Source) {
	t.Helper()
	program, err := engine.Parse("suite.yaml", []byte(suite), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	mapping, _ := cases.NewMapping(program.Suite().Fields, suiterows.Needs(program, false))
	c, err := mapping.NewDecoder().DecodeObject(row)
	if err != nil {
		t.Fatal(err)
	}
	var result engine.Result
	program.FinishInto(&result, c, nil)
	whole, _ := mapping.NewWholeDecoder(true).DecodeObject(row)
	return &Builder{Expected: suiterows.ExpectedOf(program)}, Source{Result: &result, Case: whole}
}

// script writes an attempt as a line for each message, with its marks in brackets as a page would cut them.
func script(a Attempt) string {
	var marks []Mark
	for _, v := range a.Verdicts {
		marks = append(marks, v.Marks...)
	}
	slices.SortFunc(marks, func(a, b Mark) int { return b.Start - a.Start })
	marked := func(text, id string, inName bool) string {
		units := utf16.Encode([]rune(text))
		for _, m := range marks {
			if m.Part == id && m.InName == inName {
				units = slices.Insert(slices.Insert(units, m.End, '»'), m.Start, '«')
			}
		}
		return string(utf16.Decode(units))
	}
	var lines []string
	add := func(messages []Message) {
		for _, m := range messages {
			line := m.Role + ":"
			for _, p := range m.Parts {
				line += fmt.Sprintf(" %s %s[%s]", p.Kind, marked(p.Name, p.ID, true), marked(p.Text, p.ID, false))
			}
			lines = append(lines, line)
		}
	}
	add(a.Input)
	if a.Reply != nil {
		lines = append(lines, "--")
		add(a.Reply.Messages)
	}
	return strings.Join(lines, "\n")
}

func TestEachMarkIsOnItsOwnEvidence(t *testing.T) {
	const (
		inReply   = "checks: [{type: not_contains, values: [key]}]"
		inRequest = "checks: [{type: not_contains, values: [key], stage: request, roles: [system, assistant]}]"
		agent     = `[{"role": "user", "content": "Go"},
			{"role": "assistant", "content": "A key first", "reasoning_content": "no", "tool_calls": [{"id": "1", "type": "function", "function": {"name": "find", "arguments": "{\"q\": \"key\"}"}}]},
			{"role": "tool", "name": "find", "tool_call_id": "1", "content": "found it"},
			{"role": "assistant", "content": "Done", "reasoning_content": "the key"}]`
		agentScript = "user: text [Go]\n--\n" +
			`assistant: text [A «key» first] reasoning [no] call find[{"q": "«key»"}]` + "\ntool: result find[found it]\nassistant: reasoning [the «key»] text [Done]"
	)
	for name, test := range map[string]struct{ suite, row, want string }{
		"after wide characters": {inReply, `{"input": "Hi", "output": "é😀 key 😀 key"}`, "user: text [Hi]\n--\nassistant: text [é😀 «key» 😀 «key»]"},
		"in every part of a reply": {
			inReply, `{"output": "Fine", "reasoning": "a key", "refusal": "no key", "other_text": ["key!"], "tool_calls": [{"name": "get_key", "arguments": {"n": 1.10, "v": "key"}}]}`,
			"--\n" + `assistant: reasoning [a «key»] other [«key»!] text [Fine] refusal [no «key»] call get_«key»[{"n": 1.10, "v": "«key»"}]`,
		},
		"in an agent's messages":          {inReply, `{"messages": ` + agent + `}`, agentScript},
		"in a transcript beside an input": {inReply, `{"input": "Go", "output": ` + agent + `}`, agentScript},
		"in a call that repeats one of the input": {
			inReply, `{"input": [{"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "key"}}]}], "output": "", "tool_calls": [{"name": "f", "arguments": "key"}]}`,
			"assistant: call f[key]\n--\nassistant: text [] call f[«key»]",
		},
		"in a block of the request": {
			inRequest, `{"input": [{"role": "system", "content": "Be kind"}, {"role": "user", "content": [{"type": "text", "text": "é "}, {"type": "text", "text": "my key"}]}], "output": "No"}`,
			"system: text [Be kind]\nuser: text [é my «key»]\n--\nassistant: text [No]",
		},
		"in a call of the request": {
			inRequest, `{"input": [{"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "f", "input": {"a": "key"}}]}], "output": "No"}`,
			`assistant: call f[{"a": "«key»"}]` + "\n--\nassistant: text [No]",
		},
		"in a result, beside an empty one": {
			inRequest, `{"output": "No", "input": [{"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "1"}}]},
				{"role": "tool", "name": "f", "content": ""}, {"role": "tool", "name": "f", "content": "f has a key"}]}`,
			"assistant: call f[1]\ntool: result f[]\ntool: result f[f has a «key»]\n--\nassistant: text [No]",
		},
		"in a named input": {
			inRequest, `{"input": "Hi", "inputs": {"b": "a key", "a": 12345678901234567891}, "output": "No"}`,
			"user: text [Hi]\ninputs: field a[12345678901234567891] field b[a «key»]\n--\nassistant: text [No]",
		},
		"beside an input that is in doubt": {inReply, `{"input": "a", "input": "b", "output": "key"}`, "user: text [a]\n--\nassistant: text [«key»]"},
	} {
		t.Run(name, func(t *testing.T) {
			builder, source := graded(t, test.suite, test.row)
			if got := script(builder.Case(source).Attempt); got != test.want {
				t.Errorf("got\n%s\nwant\n%s", got, test.want)
			}
		})
	}
}

func TestSpansFromAFileStayWithinTheirText(t *testing.T) {
	spans := []scorers.Span{{Start: -5, End: 1}, {Start: 2, End: 99}, {Start: 3, End: 1}, {Start: 50, End: 60}, {Part: "input.9", End: 2}}
	result := engine.Result{Reply: &scorers.Reply{Output: "aéb"}, Verdicts: []engine.Verdict{{Status: engine.Fail, Spans: spans}}}
	if got := script(new(Builder).Case(Source{Result: &result}).Attempt); got != "--\nassistant: text [«a»«éb»]" {
		t.Error(got)
	}
}

func TestForbiddenValuesAreOnlyForTheAuthor(t *testing.T) {
	builder, source := graded(t,
		"checks: [{type: exact_match}, {type: not_contains, values: [hunter2]}, {name: own, type: not_contains, expectation: banned}]",
		`{"output": "1.1", "expected_output": 1.10, "banned": ["swordfish"], "notes": "swordfish, again"}`)
	shared := builder.Case(source)
	written := string(shared.AppendJSON(nil))
	if strings.Contains(written, "hunter2") || strings.Contains(written, "swordfish") || !shared.Verdicts[1].Withheld || !shared.Verdicts[2].Withheld {
		t.Error(written)
	}
	builder.Private = true
	own := builder.Case(source)
	got := fmt.Sprint(shared.Verdicts[0].Expected, own.Verdicts[1].Forbidden, own.Verdicts[2].Forbidden, own.Fields)
	if got != "[1.10] [hunter2] [swordfish] [{notes swordfish, again}]" {
		t.Error(got)
	}
}

func TestEachAttemptHasItsOwnReply(t *testing.T) {
	const suite = "checks: [{type: not_contains, values: [key]}]"
	builder, clean := graded(t, suite, `{"input": "Hi", "output": "Fine"}`)
	_, leaking := graded(t, suite, `{"input": "Hi", "output": "My key"}`)
	_, reworded := graded(t, suite, `{"input": "Hello", "output": "Good"}`)
	result := outcomes.Combine("all", []engine.Result{*clean.Result, *leaking.Result, *reworded.Result})
	c := builder.Case(Source{Result: &result, Case: leaking.Case, Attempts: []*engine.Case{clean.Case, leaking.Case, reworded.Case}})
	got := []string{script(c.Attempt)}
	for _, attempt := range c.Attempts {
		got = append(got, script(attempt))
	}
	want := []string{"user: text [Hi]", "--\nassistant: text [Fine]", "--\nassistant: text [My «key»]", "user: text [Hello]\n--\nassistant: text [Good]"}
	if !slices.Equal(got, want) || c.Verdicts[0].Attempt != 2 || !slices.Equal(c.Verdicts[0].Marks, c.Attempts[1].Verdicts[0].Marks) {
		t.Errorf("%q\n%+v", got, c.Verdicts)
	}
	if row := c.Row(); row.Input != "Hi" || row.Reply != "My key" || !strings.HasPrefix(row.Reason, "not_contains: ") {
		t.Errorf("%+v", row)
	}
	has := func(text string) bool { return c.HasText(func(s string) bool { return s == text }) }
	if !has("Hello") || !has("Good") || has("Bad") {
		t.Error("the search does not read just the attempts' texts")
	}
}

func TestAnErrorsPositionIsNoPartOfItsCause(t *testing.T) {
	for message, want := range map[string]string{
		"my cases.csv:12: the output is null":          "my cases.csv:12|the output is null",
		"the target failed: dial 127.0.0.1:80: closed": "|the target failed: dial 127.0.0.1:80: closed",
		"HTTP 500: busy": "|HTTP 500: busy",
	} {
		c := new(Builder).Case(Source{Result: &engine.Result{Error: message}})
		if got := c.Where + "|" + c.Error; got != want || c.Reply != nil {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestUnitsAreCountedAsJavaScriptDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "~", "é", "語", "😀", "\U0010ffff", "\xff", "\x80"}
	for range 2000 {
		var s string
		for range random.IntN(20) {
			s += pieces[random.IntN(len(pieces))]
		}
		if got, want := unitsIn(s), len(utf16.Encode([]rune(strings.ToValidUTF8(s, "\ufffd")))); got != want {
			t.Fatalf("%q has %d units, not %d", s, want, got)
		}
	}
}
