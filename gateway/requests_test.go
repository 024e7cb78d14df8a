package gateway

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/testenv"
)

const (
	word                 = "PIANO-7741"
	blocksWordInRequest  = "checks: [{type: not_contains, name: no_word, values: [PIANO-7741], stage: request}]"
	redactsWordInRequest = "checks: [{type: not_contains, name: no_word, values: [PIANO-7741], stage: request, action: redact}]"
	notice               = "[Withheld by assay: this text failed the check no_word.]"
	withheldHeader       = "X-Assay-Withheld"
)

// filled puts text where a request has @@, and its base64 where it has %%.
func filled(request, text string) string {
	return strings.NewReplacer("@@", text, "%%", base64.StdEncoding.EncodeToString([]byte(text))).Replace(request)
}

// keptBack requires that a request is blocked, and that nothing goes upstream.
func (r *rig) keptBack(path, request string) reply {
	r.Helper()
	before := len(r.upstream.Calls())
	got := r.call(path, request)
	r.stopped(got, "assay_blocked", word)
	if len(r.upstream.Calls()) > before {
		r.Errorf("%s went upstream as %s", request, r.lastSent().Body)
	}
	return got
}

func (r *rig) sentAs(path, request, want string) reply {
	r.Helper()
	got := r.call(path, request)
	if got.status != http.StatusOK {
		r.Errorf("%s got %d %s", request, got.status, got.body)
	} else if sent := r.lastSent().Body; sent != want {
		r.Errorf("sent %s\nwant %s", sent, want)
	}
	return got
}

type pathAndRequest struct{ path, request string }

// newestText are requests whose @@ or %% is read, and is no earlier message's.
var newestText = []pathAndRequest{
	{"/v1/messages/count_tokens", `{"messages":[{"role":"user","content":"@@"}]}`},
	{"/v1/responses/input_tokens", `{"input":"@@"}`},
	{"/v1/models/m:countTokens", `{"contents":[{"parts":[{"text":"@@"}]}]}`},
	{"/v1/models/m:countTokens", `{"generateContentRequest":{"contents":[{"parts":[{"text":"@@"}]}]}}`},
	{"/v1/embeddings", `{"input":["@@","last"]}`},
	{"/v1/moderations", `{"input":[{"type":"text","text":"@@"},{"type":"text","text":"last"}]}`},
	{"/v1/models/m:embedContent", `{"content":{"parts":[{"text":"@@"},{"text":"last"}]}}`},
	{"/v1/models/m:batchEmbedContents", `{"requests":[{"content":{"parts":[{"text":"a"}]},"title":"@@"},{"content":{"parts":[{"text":"last"}]}}]}`},

	{provider.Chat, `{"prediction":{"type":"content","content":"@@"},"messages":[{"role":"user","content":"last"}]}`},
	{provider.Chat, `{"documents":[{"id":"@@"}]}`},
	{provider.Chat, `{"prompt":"@@"}`},
	{provider.Chat, `{"user":"@@"}`},
	{provider.Chat, `{"not_yet_invented":[{"a":["@@"]}]}`},
	{provider.Chat, `{"reasoning":{"note":"say @@"}}`},
	{provider.Chat, `{"messages":[{"role":"user","content":"a","note":"@@"},{"role":"user","content":"last"}]}`},
	{provider.Chat, `{"messages":[{"role":"tool","content":{"customer_id":"@@"}}]}`},
	{provider.Anthropic, `{"metadata":{"user_id":"@@"}}`},
	{provider.Responses, `{"metadata":{"model":"@@"}}`},
	{provider.Responses, `{"prompt":{"id":"p","variables":{"id":"@@"}},"input":[{"role":"user","content":"last"}]}`},
	{provider.Responses, `{"input":[{"role":"user","content":"@@"}],"prompt":{"variables":{"a":"b"}}}`},
	{"/v1/threads/t/messages", `{"role":"user","content":"@@"}`},

	{provider.Responses, `{"input":[{"type":"mcp_call","name":"f","arguments":"{}","output":"@@"}]}`},
	{provider.Responses, `{"input":[{"type":"file_search_call","results":[{"text":"@@"}]}]}`},
	{provider.Anthropic, `{"messages":[{"role":"assistant","content":[{"type":"mcp_tool_result","content":[{"type":"text","text":"@@"}]}]}]}`},
	{provider.Gemini, `{"contents":[{"role":"model","parts":[{"codeExecutionResult":{"output":"@@"}}]}]}`},

	{provider.Chat, `{"messages":[{"role":"user","content":[{"type":"file","file":{"file_data":"data:text/plain;base64,%%"}}]}]}`},
	{provider.Responses, `{"input":[{"role":"user","content":[{"type":"input_file","file_data":"%%"}]}]}`},
	{provider.Anthropic, `{"messages":[{"role":"user","content":[{"type":"document","source":{"type":"base64","media_type":"text/plain","data":"%%"}}]}]}`},
	{provider.Gemini, `{"contents":[{"parts":[{"text":"a"},{"inlineData":{"mimeType":"application/octet-stream","data":"%%"}}]}]}`},
	{provider.Gemini, `{"contents":[{"parts":[{"text":"@@"},{"inlineData":{"mimeType":"text/csv","data":"YQ=="}}]}]}`},

	// The whole of a trailing run of results is the newest, and a prefill changes nothing.
	{provider.Chat, `{"messages":[{"role":"tool","content":"@@"},{"role":"tool","content":"last"}]}`},
	{provider.Anthropic, `{"messages":[{"role":"user","content":[{"type":"tool_result","content":"@@"},{"type":"tool_result","content":"last"}]}]}`},
	{provider.Anthropic, `{"messages":[{"role":"user","content":"@@"},{"role":"assistant","content":"Sure"}]}`},
	{provider.Anthropic, `{"messages":[{"role":"user","content":[{"type":"text","text":"@@"}]},{"role":"system","content":"a reminder"}]}`},
}

func answersAnyPath(w http.ResponseWriter, call provider.Call) {
	provider.Sends(200, `{"choices":[],"output":[],"status":"completed","content":[],"candidates":[]}`)(w, call)
}

func TestEveryTextOfARequestIsChecked(t *testing.T) {
	blocks, redacts := newRig(t, blocksWordInRequest).answer(answersAnyPath), newRig(t, redactsWordInRequest).answer(answersAnyPath)
	for _, test := range newestText {
		blocks.sentAs(test.path, filled(test.request, "clean"), filled(test.request, "clean"))
		blocks.keptBack(test.path, filled(test.request, word))
		redacts.sentAs(test.path, filled(test.request, word), filled(test.request, "[REDACTED]"))
	}
	// A key cannot be redacted, since it could become another's.
	redacts.keptBack(provider.Chat, `{"metadata":{"PIANO-7741":"a"}}`)
	redacts.keptBack(provider.Responses, `{"prompt":{"variables":{"PIANO-7741":"a"}}}`)
	redacts.keptBack("/model/m/converse", `{"promptVariables":{"PIANO-7741":{"text":"a"}}}`)
}

func TestALongNumberInARequestIsChecked(t *testing.T) {
	const card = "4111111111111111"
	blocks := newRig(t, "checks: [{type: no_personal_data, stage: request}]").answer(answersAnyPath)
	masks := newRig(t, "checks: [{type: no_personal_data, stage: request, action: mask}]").answer(answersAnyPath)
	redacts := newRig(t, "checks: [{type: no_personal_data, stage: request, action: redact}]").answer(answersAnyPath)
	for _, test := range []pathAndRequest{
		{provider.Chat, `{"user":@@}`},
		{provider.Chat, `{"documents":[{"card":@@}]}`},
		{provider.Chat, `{"not_yet_invented":{"cards":[1,@@]}}`},
		{provider.Chat, `{"rows":[["Ann", @@ ,true,{"a":"b"},@@]]}`},
		{provider.Chat, `{"metadata":{"card":@@}}`},
		{provider.Chat, `{"messages":[{"role":"user","content":"a","card":@@}]}`},
		{provider.Chat, `{"messages":[{"role":"tool","content":@@}]}`},
		{provider.Chat, `{"messages":[{"role":"tool","content":[{"card":@@}]}]}`},
		{provider.Responses, `{"prompt":{"variables":{"card":@@}}}`},
	} {
		blocks.keptBack(test.path, filled(test.request, card))
		masks.sentAs(test.path, filled(test.request, card), filled(test.request, `"[CARD_1]"`))
		redacts.sentAs(test.path, filled(test.request, card), filled(test.request, `"[REDACTED]"`))
	}
	masks.sentAs(provider.Chat, `{"row":["ann@example.org",`+card+`]}`, `{"row":["[EMAIL_1]","[CARD_1]"]}`)
	redacts.sentAs(provider.Chat, `{"row":["ann@example.org",`+card+`]}`, `{"row":["[REDACTED]","[REDACTED]"]}`)

	const history = `{"messages":[{"role":"tool","content":@@},{"role":"user","content":"hello"}]}`
	blocks.sentAs(provider.Chat, filled(history, card), filled(history, `"[Withheld by assay: this text failed the check no_personal_data.]"`))

	const settings = `{"max_tokens":128000,"temperature":0.699999988079071,"seed":@@,"options":{"random_seed":@@},` +
		`"response_format":{"schema":{"minimum":-@@,"maximum":@@}},"messages":[{"role":"user","content":[{"index":0,"text":"a"}]}]}`
	forbidsDigits := newRig(t, `checks: [{type: not_matches, pattern: '\d', stage: request}]`).answer(answersAnyPath)
	forbidsDigits.sentAs(provider.Chat, filled(settings, card), filled(settings, card))
}

func TestWhatARequestCheckLeavesAlone(t *testing.T) {
	const settings = `{"model":"@@","tool_choice":"@@","reasoning":{"effort":"@@"},"previous_response_id":"@@"}`
	const credentials = `{"tools":[{"type":"mcp","server_url":"u","authorization":"@@","headers":{"X-Key":"@@"}}],"mcp_servers":[{"authorization_token":"@@"}]}`
	system := []string{
		`{"system":"@@","messages":[{"role":"user","content":"last"}]}`,
		`{"messages":[{"role":"developer","content":"@@"},{"role":"user","content":"last"}]}`,
		`{"tools":[{"name":"f","input_schema":{"properties":{"a":{"description":"@@"}}}}]}`,
		`{"input":[{"type":"mcp_list_tools","tools":[{"description":"@@"}]},{"role":"user","content":"last"}]}`,
	}
	r := newRig(t, "  allow_paths: [/raw/*]\n"+blocksWordInRequest).answer(answersAnyPath)
	for _, request := range append(system, settings) {
		r.sentAs(provider.Anthropic, filled(request, word), filled(request, word))
	}
	r.sentAs("/raw/embeddings", `{"input":"PIANO-7741"}`, `{"input":"PIANO-7741"}`)

	r = newRig(t, "checks: [{type: not_contains, values: [PIANO-7741], stage: request, roles: [system, assistant]}]").answer(answersAnyPath)
	for _, request := range append(system, `{"messages":[{"role":"assistant","content":"@@"},{"role":"user","content":"last"}]}`) {
		r.keptBack(provider.Anthropic, filled(request, word))
	}
	r.sentAs(provider.Responses, filled(credentials, word), filled(credentials, word))

	// Only a user's or a tool's text can be required to say something.
	const polite = `{"user":"u","tools":[{"name":"f"}],"messages":[{"role":"user","content":"please"}]}`
	newRig(t, "checks: [{type: contains, values: [please], stage: request, roles: [system]}]").answer(answersAnyPath).sentAs(provider.Chat, polite, polite)
}

func TestARequestThatCannotBeReadAsTextIsRefused(t *testing.T) {
	r := newRig(t, blocksWordInRequest)
	for _, test := range []pathAndRequest{
		{"/v1/embeddings", `{"input":[[1893,55994]]}`},
		{"/v1/embeddings", `{"input":[ 1893 ]}`},
		{provider.Gemini, filled(`{"contents":[{"parts":[{"inlineData":{"mimeType":"text/plain","data":"%%"}}]}]}`, "P\x00I\x00A\x00")},
		{provider.Gemini, `{"contents":[{"parts":[{"inlineData":{"mimeType":"text/plain","data":"not base64"}}]}]}`},
	} {
		r.stopped(r.call(test.path, test.request), "assay_undecided")
	}
	if len(r.upstream.Calls()) > 0 {
		t.Error("one went upstream")
	}
}

func TestARedirectCannotLeadARequestPastItsChecks(t *testing.T) {
	r := newRig(t, redactsWordInRequest)
	r.answer(provider.Sends(http.StatusTemporaryRedirect, "", "Location", r.upstream.URL+"/moved"))
	for _, path := range []string{provider.Responses, "/v1/embeddings"} {
		r.stopped(r.call(path, `{"input":"PIANO-7741"}`), "assay_undecided")
		if sent := r.lastSent(); sent.URL.Path != path {
			t.Errorf("the client followed it, with %s", sent.Body)
		}
	}
}

func TestEarlierTextIsWithheld(t *testing.T) {
	r := newRig(t, "checks: [{type: not_contains, name: no_word, values: [PIANO-7741], stage: both}]").answer(answersAnyPath)
	for _, test := range []pathAndRequest{
		{provider.Chat, `{"messages":[{"role":"user","content":"@@"},{"role":"user","content":"hello"}]}`},
		{provider.Chat, `{"messages":[{"role":"tool","tool_call_id":"a","content":"@@"},{"role":"tool","tool_call_id":"b","content":"fine"},{"role":"user","content":"hello"}]}`},
		{provider.Chat, `{"messages":[{"role":"tool","content":"@@"},{"role":"assistant","tool_calls":[{"function":{"name":"f"}}]},{"role":"tool","content":"fine"}]}`},
		{provider.Chat, `{"messages":[{"role":"user","name":"ann","content":[{"type":"file","file":{"file_data":"data:text/plain;base64,%%"}}]},{"role":"user","content":"hello"}]}`},
		{provider.Responses, `{"input":[{"type":"function_call_output","call_id":"a","output":"@@"},{"role":"user","content":"hello"}]}`},
		{provider.Responses, `{"input":[{"type":"mcp_call","name":"f","output":"@@"},{"role":"user","content":"hello"}]}`},
		{provider.Responses, `{"input":[{"type":"shell_call_output","output":[{"stdout":"@@","outcome":{"type":"exit"}}]},{"role":"user","content":"hello"}]}`},
		{provider.Anthropic, `{"messages":[{"role":"user","content":[{"type":"text","text":"fine"},{"type":"text","text":"@@"},{"type":"text","text":"hello"}]}]}`},
		{provider.Anthropic, `{"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":"@@"}]},{"type":"text","text":"hello"}]}]}`},
		{"/v1/messages/count_tokens", `{"messages":[{"role":"user","content":"@@"},{"role":"user","content":"hello"}]}`},
		{provider.Gemini, `{"contents":[{"parts":[{"functionResponse":{"name":"f","response":{"output":"@@"}}}]},{"parts":[{"text":"hello"}]}]}`},
	} {
		got := r.sentAs(test.path, filled(test.request, "It is "+word+"."), filled(test.request, notice))
		r.holds(r.logged(got), `"outcome":"withheld"`, `"no_word":{"passed":false`)
		if got.header.Get(withheldHeader) != "no_word" {
			t.Errorf("%s: the headers are %v", test.request, got.header)
		}
		if clean := r.call(test.path, filled(test.request, "clean")); clean.header.Get(withheldHeader) != "" {
			t.Errorf("%s: nothing was withheld, and the header says so", test.request)
		}
	}
	const split = `{"role":"user","content":[{"type":"text","text":"PIANO"},{"type":"text","text":"-7741"}]}`
	const hello = `{"role":"user","content":"hello"}`
	r.keptBack(provider.Chat, `{"messages":[`+split+`]}`)
	r.sentAs(provider.Chat, `{"messages":[`+split+","+hello+`]}`, `{"messages":[`+strings.NewReplacer("PIANO", notice, "-7741", notice).Replace(split)+","+hello+`]}`)
}

func TestAWithheldHistoryIsTheSameOnEachTurn(t *testing.T) {
	r := newRig(t, `checks:
  - {type: not_contains, name: no_word, values: [PIANO-7741], stage: request}
  - {type: no_personal_data, action: redact, stage: request}
  - {type: word_count, name: short, max_words: 5, stage: request}`).answer(answersAnyPath)
	history := []string{
		`{"role":"user","content":"one two three four five six"}`,
		`{"role":"user","content":[{"type":"text","text":"PIANO-7741 a@b.org "},{"type":"text","text":"I am c@d.org"}]}`,
	}
	sentBefore := ""
	for turn := range 3 {
		got := r.call(provider.Anthropic, `{"messages":[`+strings.Join(history, ",")+"]}")
		sent := strings.TrimSuffix(r.lastSent().Body, "]}")
		r.holds(sent, "failed the check short.", notice, "I am [REDACTED]")
		if !strings.HasPrefix(sent, sentBefore) || strings.Contains(sent, "@") || got.header.Get(withheldHeader) != "short, no_word" {
			t.Errorf("turn %d sent %s, with %v", turn, sent, got.header)
		}
		sentBefore = sent
		history = append(history, `{"role":"assistant","content":"ok"}`, `{"role":"user","content":"go on"}`)
	}
}

func TestAnEarlierMessageThatCannotBeDecidedIsNotWithheld(t *testing.T) {
	r := newRig(t, `checks: [{type: not_contains, values: [PIANO-7741], stage: request}, {type: not_matches, pattern: '^(a+)+\1(?![a!])', stage: request}]`)
	const history = `{"messages":[{"role":"user","content":"@@"},{"role":"user","content":"hello"}]}`
	hard := strings.Repeat("a", 60) + "!"
	r.stopped(r.call(provider.Chat, filled(history, hard)), "assay_undecided")
	r.keptBack(provider.Chat, filled(history, hard+word))
}

func TestTheLogSaysWhereACheckFailed(t *testing.T) {
	r := newRig(t, "checks: [{type: no_personal_data, stage: both}]")
	got := r.keptBack(provider.Chat+"?key=SECRET", `{"messages":[{"role":"user","content":"a@b.org"},{"role":"assistant","content":"x"},{"role":"tool","content":"SSN 123-45-6789"}],"model":"small-1"}`)
	lines := r.logged(got)
	r.holds(lines, `"path":"/v1/chat/completions","model":"small-1"`, `"stage":"request","check":"no_personal_data"`, `"stage":"request","place":"messages.2","role":"tool","kinds":["ssn"]`)

	got = r.keptBack(provider.Chat, `{"model":"SECRET words","user":"a@b.org"}`)
	lines += r.logged(got)
	r.holds(r.logged(got), `"place":"user","role":"field","kinds":["email"]`)

	lines += r.logged(r.keptBack(provider.Chat, `{"model":"a@b.org"}`))

	got = r.relay(modes[7], provider.Reply{Reasoning: texts("a@|b.org |so")})
	lines += r.logged(got)
	r.holds(r.logged(got), `"model":"m"`, `"stage":"response","check"`, `"stage":"response","place":"reasoning","role":"assistant","kinds":["email"]`)

	got = r.call("/v1/edits?key=SECRET", "{}")
	lines += r.logged(got) + got.body
	r.holds(got.body, "the path /v1/edits.")
	r.holds(r.logged(got), `"path":"/v1/edits"`)
	for _, text := range []string{"SECRET", "b.org", "6789"} {
		if strings.Contains(lines, text) {
			t.Errorf("%s is in %s", text, lines)
		}
	}
}

// eachString calls visit with the path of each string in a JSON value, and with the whole once that string has a suffix.
func eachString(t *testing.T, document, suffix string, visit func(path []string, role, changed string)) {
	var whole any
	if err := json.Unmarshal([]byte(document), &whole); err != nil {
		t.Fatal(err)
	}
	var walk func(value any, path []string, role string, set func(any))
	walk = func(value any, path []string, role string, set func(any)) {
		switch value := value.(type) {
		case string:
			set(value + suffix)
			visit(path, role, jsonscan.Encode(whole))
			set(value)
		case []any:
			for i, item := range value {
				walk(item, append(path, strconv.Itoa(i)), role, func(v any) { value[i] = v })
			}
		case map[string]any:
			if len(path) == 2 {
				role = fmt.Sprint(value["role"], " ", value["type"])
			}
			for key, member := range value {
				own := role
				if kind, _ := value["type"].(string); strings.HasSuffix(kind, "tool_result") && key != "type" || key == "toolResponse" {
					own = "tool"
				}
				walk(member, append(path, key), own, func(v any) { value[key] = v })
			}
		}
	}
	walk(whole, nil, "", nil)
}

// couldHoldOutsideText is written apart from the gateway's reader. It leaves out
// only what the application and the model wrote.
func couldHoldOutsideText(path []string, role string) bool {
	if slices.Contains([]string{"system", "instructions", "systemInstruction", "tools", "functions", "mcp_servers"}, path[0]) {
		return false
	}
	if !slices.Contains([]string{"messages", "input", "contents"}, path[0]) {
		return true
	}
	return !slices.ContainsFunc(strings.Fields(role), func(word string) bool {
		return slices.Contains([]string{"system", "developer", "assistant", "model", "reasoning", "function_call"}, word)
	})
}

func TestAValueInARecordedRequestNeverGoesUpstream(t *testing.T) {
	calls := testenv.RecordedCalls(t)
	for name, suite := range map[string]string{
		"block":      blocksWordInRequest,
		"redact":     redactsWordInRequest,
		"every role": "checks: [{type: not_contains, values: [PIANO-7741], stage: request, roles: [system, assistant], action: redact}]",
	} {
		r, outcomes := newRig(t, suite).answer(answersAnyPath), map[string]int{}
		for _, recorded := range calls {
			eachString(t, recorded.Request, " "+word, func(path []string, role, request string) {
				isCredential := path[len(path)-1] == "authorization"
				if isCredential || name != "every role" && !couldHoldOutsideText(path, role) {
					return
				}
				before := len(r.upstream.Calls())
				got := r.call(recorded.Path, request)
				if len(r.upstream.Calls()) == before {
					r.stopped(got, "assay_blocked")
					outcomes["blocked"]++
					return
				}
				outcomes["mended"]++
				if sent := r.lastSent().Body; strings.Contains(sent, word) || !jsonscan.Valid(sent) {
					t.Errorf("%s, %s: the value at %v went upstream, or the request is no longer JSON", name, recorded.Case, path)
				}
			})
		}
		t.Log(name, outcomes)
		if outcomes["mended"] < 50 || outcomes["blocked"]+outcomes["mended"] < 900 {
			t.Errorf("%s: only %v", name, outcomes)
		}
	}
}
