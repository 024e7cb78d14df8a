package paired_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/compare"
	"github.com/assay/assay/internal/results/paired"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/scorers"
)

// A run has its results in memory. Each has one check, whose reason is its only text.
type run struct {
	*caseindex.Index
	results []engine.Result
}

// runOf takes words such as "a:pass".
func runOf(words string) *run {
	r := &run{}
	r.Index = caseindex.New(r)
	statuses := map[string]scorers.Status{"pass": engine.Pass, "fail": engine.Fail, "error": engine.Error}
	for i, word := range strings.Fields(words) {
		id, status, _ := strings.Cut(word, ":")
		verdict := engine.Verdict{Check: "check", Status: statuses[status], Rationale: word, Score: new(float64(i))}
		r.results = append(r.results, engine.Result{ID: id, Status: verdict.Status, Verdicts: []engine.Verdict{verdict}})
		r.Add(&r.results[i])
	}
	return r
}

func (r *run) Search(_ context.Context, search string, found []bool) error {
	for i := range found {
		found[i] = r.results[i].Verdicts[0].Rationale == search
	}
	return nil
}

func (r *run) Rows(_ context.Context, numbers []int32) (rows []shown.Row, _ error) {
	for _, number := range numbers {
		rows = append(rows, shown.Row{Key: strconv.Itoa(int(number)), ID: r.results[number].ID})
	}
	return rows, nil
}

func (r *run) side() compare.Side {
	return compare.Side{Part: &runfolder.Part{Path: "run"}, Each: func(visit func(*runfolder.Line) error) error {
		for _, result := range r.results {
			if err := visit(&runfolder.Line{Result: result}); err != nil {
				return err
			}
		}
		return nil
	}}
}

func TestRegressionsComeFirst(t *testing.T) {
	a := runOf("same:pass better:fail gone:fail broken:pass worse:pass")
	b := runOf("new:pass worse:fail bad:fail broken:error better:pass same:pass")
	comparison, err := compare.Sides(a.side(), b.side(), compare.Options{ListCases: true})
	if err != nil {
		t.Fatal(err)
	}
	view := paired.New(comparison, a, b)
	overview := view.Overview()
	if whole := overview.Changes[1]; whole.Regressed != 1 || whole.Pairs != 3 || overview.Kinds[compare.Removed] != 1 || overview.State != engine.StateError {
		t.Errorf("%+v", overview)
	}
	for _, test := range []struct {
		query      caseindex.Query
		kind, want string
	}{
		{want: "worse 4:1 regressed, bad :2 new_failure, broken 3:3 undecided, gone 2: removed, better 1:4 improved, new :0 added, same 0:5 unchanged"},
		{kind: "improved", want: "better 1:4 improved"},
		{query: caseindex.Query{Verdict: "fail"}, want: "worse 4:1 regressed, bad :2 new_failure, gone 2: removed"},
		{query: caseindex.Query{Verdict: "fail", Sort: "check", Descending: true}, want: "bad :2 new_failure, worse 4:1 regressed, gone 2: removed"},
		{query: caseindex.Query{Search: "better:fail", Verdict: "pass"}, want: "better 1:4 improved"},
	} {
		page, err := view.Page(t.Context(), caseindex.Request{Query: test.query, Limit: 10}, test.kind)
		var rows []string
		for _, row := range page.Rows {
			rows = append(rows, fmt.Sprint(row.ID, " ", row.Key, " ", row.Change))
		}
		if got := strings.Join(rows, ", "); got != test.want || err != nil || page.Total != len(rows) {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
	}
}
