package transaction

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/internal/testing/testenv"
)

// awkward has all that JSON must escape.
const awkward = "Q\"é\\n\nZ"

var maskSuite = `checks:
  - {type: no_personal_data, action: mask, allow: ["*@example.com"]}
  - {type: no_secrets, action: mask}
  - {type: not_contains, action: mask, values: [` + jsonscan.Encode(awkward) + `]}
`

func policyOf(t testing.TB, suite string) *Policy {
	t.Helper()
	program, err := engine.Parse("suite.yaml", []byte(suite), engine.Options{Gateway: true})
	if err != nil {
		t.Fatal(err)
	}
	return NewPolicy(program)
}

// A maskedCall is a transaction whose request has been checked.
type maskedCall struct {
	Transaction
	decision Decision
	sent     string
	refusal  *Refusal
}

func send(policy *Policy, path, request string) *maskedCall {
	c := &maskedCall{sent: request}
	c.Begin(policy, policy.Route("POST", path), unlimited{}, &c.decision)
	edited, refusal := c.Request([]byte(request))
	if edited != nil {
		c.sent = string(edited)
	}
	c.refusal = refusal
	if refusal == nil {
		c.RequestSent()
	}
	return c
}

// receive returns what the client gets of a reply that arrives in the given packets.
func (c *maskedCall) receive(contentType string, packets ...string) string {
	stream := c.OpenStream(200, contentType)
	if stream == nil {
		body := strings.Join(packets, "")
		edited, refusal := c.WholeReply(200, []byte(body))
		c.refusal = refusal
		if edited != nil || refusal != nil {
			return string(edited)
		}
		return body
	}
	var got, released []byte
	for i := 0; i < len(packets) && c.refusal == nil; i++ {
		released, c.refusal = stream.Feed([]byte(packets[i]))
		got = append(got, released...)
	}
	if c.refusal == nil {
		released, c.refusal = stream.End(nil)
		got = append(got, released...)
	}
	return string(got)
}

// read returns the first choice of a body. A copy that differs from its text shows as other text.
func read(t *testing.T, api wire.API, body string) wire.Choice {
	t.Helper()
	documents := []string{body}
	if !jsonscan.Valid(body) {
		documents = nil
		for _, f := range frames(t, &eventFramer{}, body, len(body)) {
			if jsonscan.First(f.data) == '{' {
				documents = append(documents, f.data)
			}
		}
	}
	var decoder wire.Decoder
	var reply wire.Reply
	decoder.Reset(api)
	for _, document := range documents {
		event, err := decoder.Reply(document)
		if err != nil {
			t.Fatal(err, document)
		}
		reply.AddEvent(event)
	}
	return reply.Choices()[0]
}

func says(role, content string) string {
	return fmt.Sprintf(`{"role":%q,"content":%s}`, role, jsonscan.Encode(content))
}

func chat(messages ...string) string { return `{"messages":[` + strings.Join(messages, ",") + `]}` }

func TestWhatTheProviderSeesOfARequest(t *testing.T) {
	policy := policyOf(t, maskSuite+"  - {type: not_contains, name: hush, values: [BANJO], stage: request, action: redact}\n  - {type: not_contains, name: stop, values: [PIANO], stage: request}")
	user := func(content string) string { return chat(says("user", content)) }
	for name, c := range map[string]struct{ request, want string }{
		"kinds count apart":      {user("a@x.org +44 20 7946 0958 b@x.org a@x.org c@example.com"), user("[EMAIL_1] [PHONE_1] [EMAIL_2] [EMAIL_1] c@example.com")},
		"past those it holds":    {user("a@x.org [EMAIL_7] [EMAIL_99999999999999999999] b@x.org"), user("[EMAIL_8] [EMAIL_7] [EMAIL_99999999999999999999] [EMAIL_9]")},
		"past an escaped one":    {user(`["\u005bEMAIL_7]","a@x.org"]`), user(`["\u005bEMAIL_7]","[EMAIL_8]"]`)},
		"two spellings":          {user("Ann@X.org ann@x.org +44 20 7946 0958, +442079460958"), user("[EMAIL_1] [EMAIL_1] [PHONE_1], [PHONE_1]")},
		"escapes":                {user(`{"a":"ann\u0040x.org","b":"{\"c\":\"\\nann@x.org\"}"}`), user(`{"a":"[EMAIL_1]","b":"{\"c\":\"\\n[EMAIL_1]\"}"}`)},
		"a number stays JSON":    {user(`{"phone": 4155550123}`), user(`{"phone": "[PHONE_1]"}`)},
		"beside a redaction":     {user("BANJO a@x.org"), user("[REDACTED] [EMAIL_1]")},
		"a value of the suite":   {user("so " + awkward), user("so [VALUE_1]")},
		"words after a value":    {user("IBAN ES91 2100 0418 4502 0005 1332 from me\n1. +44 20 7946 0958\n2. Go"), user("IBAN [IBAN_1] from me\n1. [PHONE_1]\n2. Go")},
		"a password":             {user("postgres://me:k9Zq2x@db/x"), user("postgres://me:[PASSWORD_1]@db/x")},
		"without its mark":       {chat(says("user", "phone: 555 0134"), says("assistant", "Saved 555 0134, not 555 01345")), chat(says("user", "phone: [PHONE_1]"), says("assistant", "Saved [PHONE_1], not 555 01345"))},
		"nothing left to mask":   {chat(says("user", "PIANO a@x.org"), says("user", "hi")), chat(says("user", "[Withheld by assay: this text failed the check stop.]"), says("user", "hi"))},
		"withheld text has none": {chat(says("user", "PIANO a@x.org"), says("user", "b@x.org")), chat(says("user", "[Withheld by assay: this text failed the check stop.]"), says("user", "[EMAIL_1]"))},
		"members in any order": {
			`{"user":"d@x.org","messages":[{"tool_calls":[{"function":{"arguments":"{\"to\":\"e@x.org\"}"}}],"role":"assistant","content":"c@x.org"}],"system":"b@x.org","tools":[{"description":"a@x.org"}]}`,
			`{"user":"[EMAIL_5]","messages":[{"tool_calls":[{"function":{"arguments":"{\"to\":\"[EMAIL_4]\"}"}}],"role":"assistant","content":"[EMAIL_3]"}],"system":"[EMAIL_2]","tools":[{"description":"[EMAIL_1]"}]}`,
		},
		"across blocks": {
			`{"messages":[{"content":[{"text":"to ann@"},{"text":"x.org, bob@x.org"},{"text":"Thanks ann@x.org"}]}]}`,
			`{"messages":[{"content":[{"text":"to [EMAIL_1]"},{"text":", [EMAIL_2]"},{"text":"Thanks [EMAIL_1]"}]}]}`,
		},
		"a signed call gets back what the model wrote": {
			`{"contents":[{"parts":[{"text":"a@x.org"}]},{"role":"model","parts":[{"functionCall":{"args":{"to":"a@x.org"}},"thoughtSignature":"c2ln"}]}]}`,
			`{"contents":[{"parts":[{"text":"[EMAIL_1]"}]},{"role":"model","parts":[{"functionCall":{"args":{"to":"[EMAIL_1]"}},"thoughtSignature":"c2ln"}]}]}`,
		},
		"nothing to mask, with stored history": {`{"previous_response_id":"r","input":"hi"}`, `{"previous_response_id":"r","input":"hi"}`},
	} {
		if got := send(policy, provider.Chat, c.request); got.refusal != nil || got.sent != c.want {
			t.Errorf("%s: %v\n got %s\nwant %s", name, got.refusal, got.sent, c.want)
		}
	}
}

func TestWhatCannotBeMaskedIsBlocked(t *testing.T) {
	policy := policyOf(t, maskSuite)
	for _, request := range []string{
		`{"previous_response_id":"resp_1","input":"a@x.org"}`,
		`{"conversation":{"id":"conv_1"},"input":"a@x.org"}`,
		`{"input":[{"type":"item_reference","id":"msg_1"},{"role":"user","content":"a@x.org"}]}`,
		`{"cachedContent":"cachedContents/1","contents":"a@x.org"}`,
		`{"messages":[{"content":"a@x.org"},{"role":"assistant","content":[{"type":"thinking","thinking":"a@x.org","signature":"c2ln"}]}]}`,
		`{"messages":[{"role":"assistant","reasoning_details":[{"text":"a@x.org","signature":"c2ln"}]}]}`,
		`{"contents":[{"role":"model","parts":[{"functionCall":{"args":{"to":"a@x.org"}},"thoughtSignature":"c2ln"}]}]}`,
		`{"metadata":{"a@x.org":"1"}}`,
	} {
		refusal := send(policy, provider.Chat, request).refusal
		if refusal == nil || refusal.Outcome != Blocked || refusal.Check != "no_personal_data" || !strings.Contains(refusal.Message, "cannot mask") {
			t.Errorf("%s: got %+v", request, refusal)
		}
	}
}

func TestAGrowingConversationBeginsAsItDid(t *testing.T) {
	policy, random := policyOf(t, maskSuite), rand.New(rand.NewPCG(1, 2))
	words := []string{"a@x.org", "A@X.org", "b@x.org", "c@x.org", "[EMAIL_1]", "[EMAIL_2]", "[EMAIL_4]", "[PHONE_1]", "phone: 555 0134", "555 0134", "so"}
	for range 200 {
		var messages []string
		last := ""
		for turn := range 9 {
			role := "assistant"
			if turn%2 == 0 {
				role = []string{"user", "tool"}[random.IntN(2)]
			}
			messages = append(messages, says(role, words[random.IntN(len(words))]+". "+words[random.IntN(len(words))]))
			field := fmt.Sprintf(`{"user":"u%d@x.org",`, turn)
			c := send(policy, provider.Chat, field+chat(messages...)[1:])
			sent := strings.TrimSuffix(member(c.sent, "messages"), "]")
			if c.refusal != nil || !strings.HasPrefix(sent, last) || strings.Contains(c.sent, "@") {
				t.Fatalf("%v\n%s\ndoes not begin with\n%s", c.refusal, sent, last)
			}
			last = sent
		}
	}
}

var paths = map[wire.API]string{wire.Chat: provider.Chat, wire.Responses: provider.Responses, wire.Anthropic: provider.Anthropic, wire.Gemini: provider.GeminiStream}

// splits returns s whole, cut at each character, cut once at each place, and cut at random.
func splits(s string, random *rand.Rand) (all [][]string) {
	characters := strings.Split(s, "")
	all = append(all, []string{s}, characters)
	for i := 1; i < len(characters); i++ {
		all = append(all, []string{strings.Join(characters[:i], ""), strings.Join(characters[i:], "")})
	}
	for range 10 {
		var pieces []string
		for piece := range slices.Chunk(characters, 2+random.IntN(7)) {
			pieces = append(pieces, strings.Join(piece, ""))
		}
		all = append(all, pieces)
	}
	return all
}

func TestValuesComeBackAtEverySplit(t *testing.T) {
	policy, random := policyOf(t, maskSuite), rand.New(rand.NewPCG(3, 4))
	request := chat(says("user", "ann@x.org "+awkward), says("assistant", "ok"), says("tool", "eve@x.org"))
	once := func(s string) string { return jsonscan.Encode(s) }
	for _, c := range []struct{ text, wantText, arguments, wantArguments string }{
		{text: "[EMAIL_1], [[EMAIL_1]] [EMAIL_2] [EMAIL_3] new@x.org[VALUE_1] [EMAIL_1", wantText: "ann@x.org, [ann@x.org] [EMAIL_2] [EMAIL_3] [REDACTED]" + awkward + " [EMAIL_1"},
		{text: `{"a":"[VALUE_1]"}`, wantText: `{"a":` + once(awkward) + `}`},
		{text: `[VALUE_1] said "[VALUE_1]"`, wantText: awkward + ` said "` + awkward + `"`},
		{
			arguments:     `{"[EMAIL_1]":["\u005bEMAIL_2\u005d","\\[VALUE_1]","[EMAIL_3]"],"b":"{\"c\":\"[VALUE_1]\"}"}`,
			wantArguments: `{"ann@x.org":["eve@x.org",` + once(`\`+awkward) + `,"[EMAIL_3]"],"b":` + once(`{"c":`+once(awkward)+`}`) + `}`,
		},
	} {
		for i, pieces := range splits(c.text+c.arguments, random) {
			model := provider.Reply{Reasoning: []string{"For [EMAIL", "_1]"}, Text: pieces}
			if c.arguments != "" {
				model.Text, model.Tool, model.Arguments = nil, "send", pieces
			}
			for api, path := range paths {
				call := send(policy, path, request)
				var body string
				if i == 0 {
					call = send(policy, strings.Replace(path, "streamG", "g", 1), request)
					body = call.receive("application/json", model.Whole(path))
				} else {
					body = call.receive("text/event-stream", model.Events(path)...)
				}
				got := read(t, api, body)
				arguments := ""
				for _, toolCall := range got.ToolCalls {
					arguments += toolCall.Arguments
				}
				if call.refusal != nil || got.Output != c.wantText || arguments != c.wantArguments || got.Reasoning != "For [EMAIL_1]" || got.Other != nil {
					t.Fatalf("%v, %q: %v\ngot %+v", api, pieces, call.refusal, got)
				}
			}
		}
	}
}

func TestValuesComeBackInEveryShapeOfReply(t *testing.T) {
	policy := policyOf(t, maskSuite)
	const line = `{"message":{"role":"assistant","content":%q},"done":%v}` + "\n"
	for _, c := range []struct{ path, request, contentType, reply, want string }{
		{
			provider.Responses, `{"input":"ann@x.org"}`, "application/json",
			`{"output_text":"To [EMAIL_1]","status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"To [EMAIL_1]"}]}]}`, "",
		},
		{
			provider.Responses, `{"input":"ann@x.org"}`, "application/json",
			`{"status":"completed","output":[{"type":"custom_tool_call","name":"sh","input":"mail \"[EMAIL_1]\""},{"type":"shell_call","action":{"commands":["mail [EMAIL_1]"]}}]}`, "",
		},
		{"/v1/completions", `{"prompt":"ann@x.org"}`, "application/json", `{"choices":[{"text":"To [EMAIL_1]","finish_reason":"stop"}]}`, ""},
		{
			"/api/chat", chat(says("user", "ann@x.org")), jsonLines,
			fmt.Sprintf(line+line, "To [EM", false, "AIL_1].", true), fmt.Sprintf(line+line, "To ann@x.org", false, ".", true),
		},
	} {
		call := send(policy, c.path, c.request)
		want := cmp.Or(c.want, strings.ReplaceAll(c.reply, "[EMAIL_1]", "ann@x.org"))
		if got := call.receive(c.contentType, c.reply); got != want || strings.Contains(call.sent, "@") {
			t.Errorf("%s: %v, after sending %s\n got %s\nwant %s", c.path, call.refusal, call.sent, got, want)
		}
	}
}

func TestAMaskThatCouldNotWorkIsRefused(t *testing.T) {
	for check, want := range map[string]string{
		"type: no_secrets, stage: response": "a mask hides what is in the request",
		"type: no_secrets, negate: true":    "which text to mask",
		"type: is_json":                     "which text to mask",
	} {
		_, err := engine.Parse("suite.yaml", []byte("checks: [{action: mask, "+check+"}]"), engine.Options{Gateway: true})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", check, err)
		}
	}
}

// A noteTaker is a host whose judges only keep what they are asked.
type noteTaker struct {
	unlimited
	asked []engine.Question
}

func (n *noteTaker) Ask(questions []engine.Question) (engine.Answers, *Refusal) {
	n.asked = append(n.asked, questions...)
	return nil, nil
}

func TestAJudgeSeesOnlyPlaceholders(t *testing.T) {
	policy := policyOf(t, "judge: {model: openai:/m}\n"+maskSuite+"  - {type: rubric, rubric: It is polite.}")
	c, host := send(policy, provider.Chat, chat(says("user", "I am ann@x.org"))), &noteTaker{}
	c.host = host
	c.receive("application/json", provider.Reply{Text: []string{"Dear [EMAIL_1]"}}.Whole(provider.Chat))
	asked := jsonscan.Encode(host.asked)
	if !strings.Contains(asked, "I am [EMAIL_1]") || !strings.Contains(asked, "Dear [EMAIL_1]") || strings.Contains(asked, "x.org") {
		t.Errorf("the judge was asked %s", asked)
	}
}

func TestOnlyAPossiblePlaceholderWaits(t *testing.T) {
	c := send(policyOf(t, "checks: [{type: no_personal_data, action: mask, stage: request}]"), provider.Chat, chat(says("user", "ann@x.org")))
	stream := c.OpenStream(200, "text/event-stream")
	for _, step := range []struct{ content, want string }{{"See [a", "See [a"}, {"] [EM", ""}, {"AIL_1] new@x.org", "] ann@x.org new@x.org"}} {
		released, _ := stream.Feed([]byte(delta(`"content":` + jsonscan.Encode(step.content))))
		if got := read(t, wire.Chat, string(released)).Output; got != step.want {
			t.Errorf("after %q: got %q, want %q", step.content, got, step.want)
		}
	}
}

func TestOtherChecksReadWhatTheClientGets(t *testing.T) {
	policy := policyOf(t, maskSuite+`  - {type: not_contains, name: forbids, values: [ann@x.org]}
  - {type: json_schema, schema: {properties: {to: {pattern: "@x.org$"}}}}`)
	for request, want := range map[string]string{"ann@x.org": "", "ann@y.org": "json_schema"} {
		c := send(policy, provider.Chat, chat(says("user", request)))
		c.receive("application/json", provider.Reply{Text: []string{`{"to":"[EMAIL_1]"}`}}.Whole(provider.Chat))
		if (c.refusal == nil) != (want == "") || c.refusal != nil && c.refusal.Check != want {
			t.Errorf("%s: got %+v, want %q", request, c.refusal, want)
		}
	}
}

// Each recording is asked about a value, and a word of its reply is made that value's placeholder.
func TestMaskingRecordedCalls(t *testing.T) {
	policy := policyOf(t, "checks: [{type: no_personal_data, action: mask, stage: request, kinds: [email]}]")
	restored := 0
	for _, recorded := range testenv.RecordedCalls(t) {
		path, _, _ := strings.Cut(recorded.Path, "?")
		if recorded.Status != 200 || recorded.Method != "POST" {
			continue
		}
		c := send(policy, path, recorded.Request)
		if c.refusal != nil || !json.Valid([]byte(c.sent)) || c.sent != recorded.Request && !strings.Contains(c.sent, "[EMAIL_1]") {
			t.Errorf("%s: %+v, after sending %.300s", recorded.Case, c.refusal, c.sent)
		}
		asked := chat(says("user", "zed@x.org"))
		if got := send(policy, path, asked).receive(recorded.ContentType, recorded.Response); got != recorded.Response {
			t.Errorf("%s: a reply with no placeholder changed", recorded.Case)
		}
		c = send(policy, path, asked)
		api, planted := c.route.API, strings.ReplaceAll(recorded.Response, " the", " [EMAIL_1]")
		want, got := read(t, api, planted), read(t, api, c.receive(recorded.ContentType, planted))
		if strings.Contains(want.Output, "[EMAIL_1]") {
			restored++
		}
		want.Output = strings.ReplaceAll(want.Output, "[EMAIL_1]", "zed@x.org")
		for i := range want.ToolCalls {
			want.ToolCalls[i].Arguments = strings.ReplaceAll(want.ToolCalls[i].Arguments, "[EMAIL_1]", "zed@x.org")
		}
		if c.refusal != nil || got.Output != want.Output || got.Reasoning != want.Reasoning || !slices.Equal(got.ToolCalls, want.ToolCalls) || len(got.Other) != len(want.Other) {
			t.Errorf("%s: %+v\n got %.400v\nwant %.400v", recorded.Case, c.refusal, got, want)
		}
	}
	if restored < 40 {
		t.Errorf("only %d replies had a value put back", restored)
	}
	t.Log(restored)
}

// BenchmarkMasking shows that the time for each value does not grow with their number.
func BenchmarkMasking(b *testing.B) {
	policy := policyOf(b, maskSuite)
	for _, n := range []int{1_000, 10_000, 100_000} {
		request := chat(says("user", numbering("[", `{"to":"user%d@x.org"},`, "0]")(n)))
		reply := numbering("", delta(`"content":"[EMAIL_%d] "`), streamEnd)(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if got := send(policy, provider.Chat, request).receive("text/event-stream", reply); !strings.Contains(got, "user998@x.org") {
					b.Fatal("no value was put back")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/value")
		})
	}
}
