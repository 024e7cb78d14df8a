package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/scorers"
	"github.com/assay/assay/web"
)

type pageData struct {
	Overview shown.Overview
	Lacking  int
	Cases    []shown.Case
}

func dataOf(t *testing.T, page string) (data pageData) {
	t.Helper()
	if err := json.Unmarshal([]byte(web.DataOf(page)), &data); err != nil {
		t.Fatal(err)
	}
	return data
}

// A largeRun adds cases of which a hundred fill the page, and counts how many of them the report reads.
type largeRun struct {
	*Report
	reply string
	read  int
}

func newLargeRun() *largeRun {
	run := &largeRun{Report: New("suite", ""), reply: strings.Repeat("x", pageBytes/100)}
	run.GatherPage(Page{})
	return run
}

// add takes the status of each check.
func (run *largeRun) add(cases int, group string, statuses ...scorers.Status) {
	for range cases {
		result := engine.Result{ID: strconv.Itoa(run.added), Group: group}
		worst := engine.Verdict{Status: engine.Pass}
		for i, status := range statuses {
			result.Verdicts = append(result.Verdicts, engine.Verdict{Check: fmt.Sprint("check ", i), Status: status})
			worst.Merge(result.Verdicts[i])
		}
		result.Status = worst.Status
		run.addToPage(Entry{Result: &result, Source: func() *engine.Case {
			run.read++
			return &engine.Case{Output: run.reply}
		}})
		run.added++
	}
}

// keptBetween counts the kept cases whose numbers are from first, up to but not at end.
func (run *largeRun) keptBetween(first, end int) int {
	return len(slices.DeleteFunc(run.page.selection.inOrder(), func(c keptCase) bool { return c.number < first || c.number >= end }))
}

func TestFailuresTakeThePlaceOfPasses(t *testing.T) {
	run := newLargeRun()
	run.add(1000, "", engine.Pass)
	run.add(30, "", engine.Fail)
	run.add(1000, "", engine.Pass)
	if passed, failed := run.keptBetween(0, 1000), run.keptBetween(1000, 1030); passed != 70 || failed != 30 || run.read != 130 {
		t.Errorf("%d passes and %d failures are kept, and %d were read", passed, failed, run.read)
	}
	if first := run.page.selection.inOrder()[0].number; first != 1000 {
		t.Errorf("case %d comes first", first)
	}
}

func TestRareFailuresAndLateGroupsAreNotCrowdedOut(t *testing.T) {
	run := newLargeRun()
	run.add(5000, "early", engine.Fail, engine.Pass)
	run.add(3, "early", engine.Fail, engine.Fail)
	run.add(2, "early", engine.Error, engine.Pass)
	for group := range 5 {
		run.add(5000, fmt.Sprint("late ", group), engine.Fail, engine.Pass)
	}
	if rare := run.keptBetween(5000, 5005); rare != 5 {
		t.Errorf("%d of 5 rare cases are kept", rare)
	}
	for first := 5005; first < run.added; first += 5000 {
		if kept := run.keptBetween(first, first+5000); kept < 8 {
			t.Errorf("the group from %d has %d cases", first, kept)
		}
	}
	if kept := run.keptBetween(0, run.added); kept != 100 || run.read > 3*kept {
		t.Errorf("%d cases are kept, and %d were read", kept, run.read)
	}
}

func TestMoreKindsThanRoomCostNoMore(t *testing.T) {
	run := newLargeRun()
	run.reply = run.reply[:len(run.reply)/4]
	for i := range 20_000 {
		run.add(1, strconv.Itoa(i%5000), engine.Fail)
	}
	if size := run.page.selection.bytes; size > pageBytes+len(run.reply)+1000 || run.read > 1000 {
		t.Errorf("it holds %d bytes, and read %d cases", size, run.read)
	}
}

func TestThePageCountsACaseThatIsTooLarge(t *testing.T) {
	_, got := reportOn(t, "{type: is_json}", engine.Case{Output: strings.Repeat("x", maxCaseBytes)}, engine.Case{Output: "</script>"})
	data := dataOf(t, got.page)
	if data.Lacking != 1 || len(data.Cases) != 1 || data.Cases[0].Key != "1" || data.Cases[0].Row().Reply != "</script>" {
		t.Errorf("%+v", data)
	}
}
