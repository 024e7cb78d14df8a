package server

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/results/paired"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/team/api"
)

// publish returns the hash of the new version of the dataset "d".
func publish(t *testing.T, s *Server, rows, suite string) string {
	t.Helper()
	ask[api.Import](t, s, "PUT datasets/d/draft", rows)
	return ask[api.Version](t, s, "POST datasets/d/versions", jsonscan.Encode(api.Publication{Suite: suite})).Hash
}

// upload records a test of the dataset "d", and returns its run's name. More are members of the test.
func upload(t *testing.T, s *Server, version, more string, lines ...string) string {
	t.Helper()
	id := fmt.Sprintf("%016d", len(ask[[]api.Run](t, s, "GET runs", "")))
	first := fmt.Sprintf(`{"tests": [{"lines": %d, "dataset": "d@%s", "version": %[2]q%s}]}`, len(lines), version, more)
	ask[api.Session](t, s, "PUT sessions/"+id, first+"\n"+strings.Join(lines, "\n"))
	return id + "/0"
}

func TestCasesAreFoundInWhateverOrderTheyWereSent(t *testing.T) {
	// The records fill several chunks, and more than one batch.
	const count = 2500
	padding := strings.Repeat(".", 2000)
	var rows, lines []string
	for i := range count {
		rows = append(rows, fmt.Sprintf(`{"id": "c%d", "input": "Question É%[1]d?%s", "expected_output": "yes"}`, i, padding[:300]))
		lines = append(lines, fmt.Sprintf(`{"id": "c%d", "output": "reply %[1]d!%s"}`, i, padding))
	}
	lines[7] = `{"id": "c7", "output": "yes"}`
	lines[8] = `{"id": "c8", "output": "yes indeed"}`
	lines[9] = `{"id": "c9", "error": "down"}`
	rand.New(rand.NewPCG(1, 2)).Shuffle(count, func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	s := newServer(t)
	run := "GET runs/" + upload(t, s, publish(t, s, strings.Join(rows, "\n"), "checks: [{type: f1, measure: true}, {type: exact_match}]"), "", lines...)
	for query, want := range map[string]string{
		"search=question+%C3%A92499%3F": "1 c2499",
		"search=REPLY+12!":              "1 c12",
		"search=expected_output":        "0",
		"verdict=error":                 "1 c9",
		"cause=down":                    "1 c9",
		"verdict=pass":                  "1 c7",
		"sort=f1&order=desc&limit=2":    "2500 c7 c8",
		"offset=2500":                   "2500",
	} {
		page := ask[shown.Page](t, s, run+"/cases?"+query, "")
		got := fmt.Sprint(page.Total)
		for _, row := range page.Rows {
			got += " " + row.ID
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	for _, row := range ask[shown.Page](t, s, run+"/cases?limit=1000", "").Rows {
		if !strings.HasPrefix(row.Input, "Question É"+row.ID[1:]+"?") {
			t.Fatalf("%s has the input %.30q", row.ID, row.Input)
		}
	}
	if o := ask[shown.Overview](t, s, run+"/overview", ""); fmt.Sprint(o.Checks, o.Causes) != "[f1 exact_match] [{ down 1}]" {
		t.Errorf("got %v and %v", o.Checks, o.Causes)
	}
	for query, want := range map[string]int{"case=2500": http.StatusNotFound, "case=-1": http.StatusNotFound, "verdict=bad": http.StatusBadRequest} {
		if w := answerTo(s, run+"/cases?"+query, ""); w.Code != want {
			t.Errorf("%s: got %d %s", query, w.Code, w.Body)
		}
	}
}

func TestACaseIsWhole(t *testing.T) {
	const row = `{"id": "a", "input": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "How many?"}],` +
		` "expected_output": 12345678901234567891, "price": 1.10, "banned": "Lyon"}`
	const own = `, "contract": {"suite": {"checks": [{"type": "not_contains", "name": "own", "expectation": "banned"}]}}`
	s := newServer(t)
	version := publish(t, s, row, "checks: [{type: exact_match}, {type: not_contains, values: [hunter2]}]")
	run := upload(t, s, version, own, `{"id": "a", "output": "Seven.", "reasoning": "The password is hunter2."}`)
	whole := answerTo(s, "GET runs/"+run+"/cases?case=0", "").Body.String()
	for _, want := range []string{
		"Be brief.", `"kind":"reasoning"`, `"expected":["12345678901234567891"]`, `{"name":"price","text":"1.10"}`,
		`"forbidden":["hunter2"]`, `"start":16,"end":23`, `{"name":"banned","text":"Lyon"}`,
	} {
		if !strings.Contains(whole, want) {
			t.Errorf("%s\nlacks %s", whole, want)
		}
	}
	if rows := answerTo(s, "GET versions/d/rows?as_text=true", "").Body.String(); !strings.Contains(rows, `"price":"1.10"`) {
		t.Errorf("got %s", rows)
	}
}

func TestEachAttemptHasItsOwnReply(t *testing.T) {
	s := newServer(t)
	version := publish(t, s, row, "repeats: 2\nchecks: [{type: exact_match}]")
	run := upload(t, s, version, "", `{"id": "a", "attempts": [{"output": "Paris"}, {"output": "Nice"}]}`)
	c := ask[shown.Case](t, s, "GET runs/"+run+"/cases?case=0", "")
	if len(c.Attempts) != 2 || c.Attempts[0].Status != shown.Pass || c.Attempts[1].Reply.Messages[0].Parts[0].Text != "Nice" || c.Verdicts[0].Attempt != 2 {
		t.Errorf("got %s", c.AppendJSON(nil))
	}
}

func TestTwoRunsAreComparedFairly(t *testing.T) {
	const (
		rows    = `{"id": "a", "input": "A?", "expected_output": "1"}` + "\n" + `{"id": "b", "input": "B?", "expected_output": "2"}`
		exactly = "checks: [{type: exact_match}]"
		rightA  = `{"id": "a", "output": "1"}`
		rightB  = `{"id": "b", "output": "2"}`
		wrongA  = `{"id": "a", "output": "x"}`
		wrongB  = `{"id": "b", "output": "x"}`
	)
	own := func(words int) string {
		return fmt.Sprintf(`, "suite_digest": "%d", "contract": {"suite": {"checks": [{"type": "word_count", "max_words": %[1]d}]}}`, words)
	}
	s := newServer(t)
	version := publish(t, s, rows, exactly)
	base := upload(t, s, version, own(1), wrongA, rightB)
	after := func(rows, suite string, lines ...string) string {
		return upload(t, s, publish(t, s, rows, suite), own(1), lines...)
	}
	for _, test := range []struct {
		run   string
		state engine.State
		says  string
	}{
		{after(rows, exactly, rightA, wrongB), engine.StateFailed, "b regressed a improved"},
		{after(rows, exactly, rightB, rightA), engine.StatePassed, "a improved b unchanged"},
		{after(rows+"\n"+`{"id": "c", "input": "C?", "expected_output": "x"}`, exactly, wrongA, rightB, `{"id": "c", "output": "x"}`), engine.StatePassed, "c added"},
		{after(strings.Replace(rows, `"1"`, `"x"`, 1), exactly, wrongA, rightB), engine.StateError, "an expectation changed"},
		{after(strings.Replace(rows, "A?", "Other?", 1), exactly, rightA, rightB), engine.StateError, "a other_input"},
		{after(rows, "checks: [{type: number, name: exact_match}]", rightA, rightB), engine.StateError, "checks that changed: exact_match"},
		{upload(t, s, version, own(9), rightA, rightB), engine.StateError, "settings that changed: the suite"},
	} {
		call := "GET runs/" + test.run + "/against/" + base
		overview := ask[paired.Overview](t, s, call, "")
		got := fmt.Sprint(overview.Reason, overview.Notes)
		for _, row := range ask[paired.Page](t, s, call+"/cases", "").Rows {
			got += fmt.Sprintf(" %s %s", row.ID, row.Change)
		}
		if overview.State != test.state || !strings.Contains(got, test.says) {
			t.Errorf("want %s with %q; got %s: %s", test.state, test.says, overview.State, got)
		}
	}
	broken := upload(t, s, version, `, "problem": "it panicked"`, rightA, rightB)
	if w := answerTo(s, "GET runs/"+broken+"/against/"+base, ""); w.Code != http.StatusUnprocessableEntity || !strings.Contains(w.Body.String(), "it panicked") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}
