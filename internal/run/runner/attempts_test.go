package runner

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/engine"
)

const attemptSuite = "fields: {attempt: try}\nchecks: [{type: exact_match, values: [y]}]\n"

// attemptRows makes rows of words such as a1y: the id, the attempt and the output.
func attemptRows(words string) string {
	var rows strings.Builder
	for word := range strings.FieldsSeq(words) {
		fmt.Fprintf(&rows, `{"id": %q, "try": %q, "output": %q}`+"\n", word[:1], word[1:len(word)-1], word[len(word)-1:])
	}
	return rows.String()
}

func TestAttemptsAreCombined(t *testing.T) {
	for _, test := range []struct{ settings, rows, statuses, passAtK, passHatK, reason string }{
		{"", "a1y b1y a2y b2n", "pass fail", "1:0.75 2:1", "1:0.75 2:0.5", ""},
		{"combine: any", "a1n b1y a2n b2n", "fail pass", "1:0.25 2:0.5", "1:0.25 2:0", ""},
		{"combine: majority", "a1y a2y a3n b1y b2n", "pass fail", "1:0.5833 2:1", "1:0.5833 2:0.1667", ""},
		{"", "a1y a2n b1y", "fail pass", "1:0.75", "1:0.75", ""},
		{"", "a1y b1n", "pass fail", "", "", ""},
		{"repeats: 2", "a1y a2y b1y", "pass error", "1:0.5 2:0.5", "1:0.5 2:0.5", "asks for 2 attempts, and the case has 1"},
		{"combine: any", "a1y a2y b1y b2y b1y", "pass error", "1:0.5 2:0.5", "1:0.5 2:0.5", "cases:5: the case has the same attempt twice"},
		{"combine: any", "a1y a2y b1y by", "pass error", "1:0.5 2:0.5", "1:0.5 2:0.5", "cases:4: the row has nothing at"},
		{"group_by: output", "a1y a2n", "error", "", "", "different groups"},
	} {
		tr, summary := grade(t, attemptSuite+test.settings, attemptRows(test.rows), nil)
		var statuses []string
		for _, r := range tr.results {
			statuses = append(statuses, r.Status.String())
		}
		got := fmt.Sprint(statuses, summary.PassAtK, summary.PassHatK)
		want := fmt.Sprintf("[%s] map[%s] map[%s]", test.statuses, test.passAtK, test.passHatK)
		if got != want || !strings.Contains(tr.lines[len(tr.lines)-1], test.reason) {
			t.Errorf("%s, %s: got %s, want %s\n%s", test.settings, test.rows, got, want, tr.lines)
		}
	}
}

func TestTheOrderOfRowsDoesNotShow(t *testing.T) {
	words := strings.Fields("a1y a2n a10y axn b0y b1y c9n")
	want, _ := grade(t, attemptSuite, attemptRows(strings.Join(words, " ")), nil)
	var names []string
	for _, attempt := range want.results[0].Attempts {
		names = append(names, attempt.Attempt)
	}
	if fmt.Sprint(names) != "[1 2 10 x]" {
		t.Error(names)
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		got, summary := grade(t, attemptSuite, attemptRows(strings.Join(words, " ")), nil)
		if !slices.Equal(slices.Sorted(slices.Values(got.lines)), want.lines) || *summary.Attempts != [2]int{1, 4} {
			t.Fatalf("%v gives %s", words, got.lines)
		}
	}
}

func TestAttemptsNeedAnID(t *testing.T) {
	tr, summary := grade(t, attemptSuite, `{"try": 1, "output": "y"}`, nil)
	if summary.State != engine.StateError || !strings.Contains(tr.lines[0], "the row has no id") {
		t.Error(tr.lines)
	}
}

func TestAStoredReplyIsShownButNotWritten(t *testing.T) {
	var shown string
	tr, _ := grade(t, attemptSuite, attemptRows("a2n a1y"), func(c *Config) {
		c.Attempts.KeepCases = true
		c.Sinks = append(c.Sinks, func(r *Record) error {
			shown = r.OwnCase().Output
			shown = fmt.Sprint(r.Line, " ", shown, " ", r.Attempts[1].Reply.Output)
			return nil
		})
	})
	if shown != "1 n n" || strings.Contains(tr.lines[0], `"output"`) {
		t.Error(shown, tr.lines)
	}
}

func TestSeparateAttemptsAreCases(t *testing.T) {
	tr, summary := grade(t, attemptSuite, attemptRows("a1y a2n a1y"), func(c *Config) { c.Attempts.Separate = true })
	if summary.Passed != 1 || summary.Failed != 1 || !strings.Contains(tr.lines[2], "repeated id") {
		t.Error(tr.lines)
	}
}

func TestTheLimitOnAttempts(t *testing.T) {
	var words strings.Builder
	for i := range MaxAttempts {
		fmt.Fprintf(&words, "a%dy b%[1]dy ", i)
	}
	tr, summary := grade(t, attemptSuite, attemptRows(words.String()+"bxy"), nil)
	if summary.Passed != 1 || !strings.Contains(tr.lines[1], "more than 10000 attempts") {
		t.Error(summary.Counts, tr.lines[1])
	}
}
