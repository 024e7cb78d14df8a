package caseindex_test

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/resultfmt"
	"github.com/assay/assay/internal/results/caseindex"
)

type texts struct {
	of       []string
	searches int
}

func (t *texts) Search(_ context.Context, search string, found []bool) error {
	t.searches++
	phrase := caseindex.NewPhrase(search)
	for number, text := range t.of {
		found[number] = phrase.In(text)
	}
	return nil
}

func list(t *testing.T, index *caseindex.Index, parameters string) string {
	t.Helper()
	values, _ := url.ParseQuery(parameters)
	request, err := caseindex.ParseRequest(values)
	if err != nil {
		return err.Error()
	}
	numbers, err := index.Find(t.Context(), request.Query)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(caseindex.Window(request, numbers))
}

func TestQueries(t *testing.T) {
	held := &texts{of: []string{"", "Straße", "the ПАРОЛЬ", "STRASSE 2", "", ""}}
	index := caseindex.New(held)
	for line := range strings.Lines(`{"id":"0","passed":null,"error":"cases.csv:2: the output is null"}
{"id":"1","group":"x","variant":"v","passed":true,"checks":{"a":{"passed":true,"score":0.5},"b":{"passed":true}}}
{"id":"2","group":"x","variant":"w","passed":null,"checks":{"a":{"passed":false,"score":-1},"b":{"passed":null,"error":"HTTP 500"}}}
{"id":"3","group":"y","variant":"v","passed":true,"relaxed":true,"checks":{"a":{"passed":true,"score":0.5},"b":{"passed":false}}}
{"id":"4","group":"y","variant":"w","passed":false,"checks":{"a":{"passed":null,"skipped":"no"},"b":{"passed":false}}}
{"id":"5","passed":null,"error":"cases.csv:7: the output is null"}`) {
		var result engine.Result
		if err := result.Parse(line); err != nil {
			t.Fatal(err)
		}
		index.Add(&result)
	}
	for parameters, want := range map[string]string{
		"":                         "[0 1 2 3 4 5]",
		"offset=2&limit=2":         "[2 3]",
		"offset=9":                 "[]",
		"verdict=pass":             "[1 3]",
		"verdict=relaxed":          "[3]",
		"verdict=unpassed":         "[0 2 4 5]",
		"check=a":                  "[0 2 5]",
		"check=a&verdict=fail":     "[2]",
		"check=a&verdict=skipped":  "[4]",
		"check=b&verdict=error":    "[0 2 5]",
		"check=other":              "[]",
		"cause=the output is null": "[0 5]",
		"cause=HTTP 500&check=b":   "[2]",
		"cause=HTTP 500&check=a":   "[]",
		"group=x&variant=w":        "[2]",
		"group=z":                  "[]",
		"group=(none)":             "[0 5]",
		"sort=a":                   "[2 1 3 0 4 5]",
		"sort=a&order=desc":        "[1 3 2 0 4 5]",
		"search=strasse":           "[1 3]",
		"search=пароль":            "[2]",
		"verdict=bad":              `verdict is "bad"; it must be pass, fail, error, skipped, measured, unpassed or relaxed`,
		"offset=-1":                `offset is "-1"; it must be a whole number, from 0`,
		"limit=1001":               "limit is 1001; it must be at most 1000",
	} {
		if got := list(t, index, parameters); got != want {
			t.Errorf("%s: got %s, want %s", parameters, got, want)
		}
	}
	held.searches = 0
	if got := list(t, index, "search=e&group=x") + list(t, index, "search=e&group=y"); got != "[1 2][3]" || held.searches != 1 {
		t.Errorf("got %s from %d searches", got, held.searches)
	}
}

func TestTheOtherGroupsAreTheSummarys(t *testing.T) {
	index, tally := caseindex.New(nil), &engine.Tally{}
	for i := range resultfmt.MaxGroups + 3 {
		result := engine.Result{ID: "a", Group: fmt.Sprint(i), Error: "broken"}
		index.Add(&result)
		tally.Add(result)
	}
	numbers, _ := index.Find(t.Context(), caseindex.Query{Group: resultfmt.OtherGroups})
	if want := tally.Summary().Groups[resultfmt.OtherGroups].Cases; len(numbers) != want || want == 0 {
		t.Errorf("got %v, want %d", numbers, want)
	}
}
