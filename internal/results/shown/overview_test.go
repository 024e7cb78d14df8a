package shown

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay/assay/engine"
)

func TestTheCommonestCauseIsListedHoweverLateItComes(t *testing.T) {
	var tally Tally
	for i := range 30_000 {
		tally.Add(&engine.Result{Error: fmt.Sprint("a rare cause, number ", i)})
		if i >= 29_000 {
			tally.Add(&engine.Result{Error: fmt.Sprintf("cases.csv:%d: the output is null", i)})
		}
	}
	overview := tally.Overview("", engine.Summary{})
	if overview.Causes[0] != (Cause{Text: "the output is null", Count: 1000}) || overview.OtherErrors != 30_000-(listedCauses-1) {
		t.Error(overview.Causes, overview.OtherErrors)
	}
	if held := len(tally.Causes.byText); held > maxCauseBytes/bytesOfEntry {
		t.Errorf("%d causes are held", held)
	}
}

func spreadOf(scores []float64) string {
	h := newHistogram()
	for _, score := range scores {
		h.add(score)
	}
	s := h.spread("")
	return fmt.Sprint(s.From, s.Step, s.Counts)
}

func TestSpreadsHaveRoundSteps(t *testing.T) {
	for want, scores := range map[string][]float64{
		"1 1 [1 0 2 0 1]":   {1, 3, 3, 5},
		"0.1 0.1 [1 0 1 1]": {0.1, 0.3, 0.4},
		"0 1 [2]":           {0, 0},
		"-1 0.1 [1 0 0 0 0 0 1 0 0 0 0 0 0 0 0 0 0 0 0 0 1]":   {-1, -0.333, 1},
		"0 5e+299 [1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1]": {0.5, 1e301},
	} {
		if got := spreadOf(scores); got != want {
			t.Errorf("%v: got %s, want %s", scores, got, want)
		}
	}
}

func TestASpreadDoesNotDependOnTheOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scores := make([]float64, 20_000)
	for i := range scores {
		scores[i] = random.Float64()
	}
	if shuffled, sorted := spreadOf(scores), spreadOf(slices.Sorted(slices.Values(scores))); shuffled != sorted {
		t.Errorf("%s\n%s", shuffled, sorted)
	}
}
