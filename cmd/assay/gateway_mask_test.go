//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/bench/provider"
)

var officialSDKs = map[string]func(url string, streamed bool) conversation{"chat": chatSDK, "responses": responsesSDK, "anthropic": anthropicSDK}

// inThrees cuts a text so that every placeholder lies in several pieces.
func inThrees(s string) (pieces []string) {
	for piece := range slices.Chunk([]byte(s), 3) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// historyOf returns a request's list of messages as it is written, without its closing bracket.
func historyOf(t *testing.T, body string) string {
	t.Helper()
	var request struct{ Messages, Input json.RawMessage }
	if err := json.Unmarshal([]byte(body), &request); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(string(request.Messages)+string(request.Input), "]")
}

func TestAnAgentMovesABookingThroughAMask(t *testing.T) {
	const thought = "From [EMAIL_1] to [EMAIL_2]."
	turns := []struct {
		message string
		model   provider.Reply
		want    string
	}{
		{
			"Move my booking from ann@old.org to ann@new.org",
			provider.Reply{Reasoning: inThrees(thought), Text: inThrees("Finding [EMAIL_1]. "), Tool: "find", Arguments: inThrees(`{"email":"[EMAIL_1]"}`)},
			`Finding ann@old.org. {"email":"ann@old.org"}`,
		},
		{
			`{"booking":7,"owner":"Ann@Old.org","agent":"eve@desk.org"}`,
			provider.Reply{Text: inThrees("Telling [EMAIL_3]. "), Tool: "move", Arguments: inThrees(`{"from":"[EMAIL_1]","to":"[EMAIL_2]","cc":"[EMAIL_3]"}`)},
			`Telling [EMAIL_3]. {"from":"ann@old.org","to":"ann@new.org","cc":"eve@desk.org"}`,
		},
		{"moved to ann@new.org", provider.Reply{Text: inThrees("It is now under [EMAIL_2].")}, "It is now under ann@new.org."},
	}
	upstream := provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		turns[(call.Number-1)%len(turns)].model.Serve(w, call)
	})
	defer upstream.Close()
	g := startGateway(t, upstream.URL, "checks: [{type: no_personal_data, stage: both, action: mask}]")
	for name, sdk := range officialSDKs {
		for _, streamed := range []bool{false, true} {
			say, last := sdk(g.url, streamed), ""
			for i, turn := range turns {
				got, err := say(t.Context(), turn.message)
				sent := upstream.Calls()[len(upstream.Calls())-1].Body
				history := historyOf(t, sent)
				if got != turn.want || err != nil || strings.Contains(sent, "@") || !strings.HasPrefix(history, last) || len(history) <= len(last) {
					t.Fatalf("%s, streamed %v, turn %d: got %q, %v after sending\n%s\nand before that\n%s", name, streamed, i, got, err, history, last)
				}
				last = history
			}
			holds(t, last, "from [EMAIL_1] to [EMAIL_2]", "moved to [EMAIL_2]")
			if name == "anthropic" {
				holds(t, last, `"thinking":"`+thought+`"`)
			}
		}
	}
}

func TestARecordOfMaskedCallsRegradesTheSame(t *testing.T) {
	calls := []struct {
		address string
		model   provider.Reply
		outcome string
	}{
		{"nobody", provider.Reply{Text: []string{`{"to":"@x.org"}`}}, "forwarded"},
		{"ann@x.org", provider.Reply{Text: inThrees(`{"to":"[EMAIL_1]"}`)}, "masked"},
		{"ann@y.org", provider.Reply{Text: inThrees(`{"to":"[EMAIL_1]"}`)}, "blocked"},
		{"ann@x.org", provider.Reply{Text: inThrees(`{"to":"[EMAIL_1]","cc":"new@x.org"}`)}, "redacted"},
	}
	upstream := provider.NewServer(func(w http.ResponseWriter, call provider.Call) {
		calls[(call.Number-1)/2].model.Serve(w, call)
	})
	defer upstream.Close()
	g := startGateway(t, upstream.URL, `gateway: {log: log.jsonl, record: traffic.jsonl}
checks:
  - {type: no_personal_data, action: mask}
  - {type: not_contains, values: [ann@x.org]}
  - {type: json_schema, schema: {properties: {to: {pattern: "@x.org$"}}}}`)
	for _, c := range calls {
		for _, streamed := range []bool{false, true} {
			post(t, g.url+provider.Chat, fmt.Sprintf(`{"stream":%v,"messages":[{"role":"user","content":%q}]}`, streamed, c.address))
		}
	}
	eventually(t, "the metrics", func() bool {
		return strings.Contains(getText(t, g.admin+"/metrics"), `assay_calls_total{api="chat",outcome="masked"} 2`)
	})
	g.signal(syscall.SIGINT)
	if g.Wait() != nil {
		t.Fatal(g.ProcessState)
	}
	log := readFile(t, g.dir, "log.jsonl")
	regraded := assay(t, "", "run", filepath.Join(g.dir, "suite.yaml"), "--data", filepath.Join(g.dir, "traffic.jsonl"), "--output", "-")
	again, logged := decodeLines[verdictsLine](t, regraded.stdout), decodeLines[verdictsLine](t, log)
	if len(again) != 2*len(calls) || len(logged) != len(again) || strings.Contains(log, ".org") {
		t.Fatal(regraded, log)
	}
	for i, line := range decodeLines[struct{ Outcome string }](t, log) {
		if line.Outcome != calls[i/2].outcome || !reflect.DeepEqual(again[i].Checks, logged[i].Checks) {
			t.Errorf("call %d was %s, with %+v, and regrades as %+v", i, line.Outcome, logged[i].Checks, again[i].Checks)
		}
	}
}
