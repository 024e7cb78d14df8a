package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testing/testenv"
)

func classifierExample(t *testing.T) (dir, suite string) {
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t), "examples", "classifier"))); err != nil {
		t.Fatal(err)
	}
	return dir, filepath.Join(dir, "suite.yaml")
}

func TestMergedShardsGiveASingleRunsMetrics(t *testing.T) {
	dir, suite := classifierExample(t)
	text := "  - {type: bleu, measure: true, expectation: input}\n  - {type: chrf, measure: true}\ngate:"
	writeFile(t, dir, "suite.yaml", strings.Replace(readFile(t, suite), "gate:", text, 1))
	if got := assay(t, "", "run", suite); got.code != 0 {
		t.Fatal(got)
	}
	var shards []string
	for rows := range slices.Chunk(slices.Collect(strings.Lines(readFile(t, dir, "cases.jsonl"))), 3) {
		shards = append(shards, t.TempDir())
		// A shard's own gate may fail, as where it has no billing case.
		assay(t, "", "run", suite, "--data", writeFile(t, dir, "shard.jsonl", strings.Join(rows, "")), "--output", shards[len(shards)-1])
	}
	for range shards {
		shards = append(shards[1:], shards[0])
		merged := t.TempDir()
		got := assay(t, "", append([]string{"report", "--output", merged}, shards...)...)
		if got.code != 0 || readFile(t, merged, "summary.json") != readFile(t, dir, "results", "summary.json") {
			t.Fatal(got, readFile(t, merged, "summary.json"))
		}
	}
}

func TestEveryReportShowsAGateThatIsNotMet(t *testing.T) {
	dir, suite := classifierExample(t)
	writeFile(t, dir, "suite.yaml", strings.Replace(readFile(t, suite), "0.7", "0.8381", 1))
	t.Setenv("GITHUB_STEP_SUMMARY", writeFile(t, dir, "step.md", ""))
	got := assay(t, "", "run", suite)
	if got.code != 1 {
		t.Fatal(got)
	}
	holds(t, got.stdout+got.stderr, "0.8380952380952381  at least 0.8381  not met", "as delivery", "intent by channel")
	holds(t, readFile(t, dir, "results", "report.html"), `"min":0.8381,"value":0.8380952380952381,"passed":false`, "gates on metrics not met")
	holds(t, readFile(t, dir, "results", "junit.xml"), `failures="1"`, "must be at least 0.8381")
	markdown := readFile(t, dir, "step.md")
	holds(t, markdown, "| intent | 10 | 0 | 0.8 | 0.1333 | 0.8 | 0.8381 |", "not met")
	if strings.Contains(markdown, "delivery") || strings.Contains(markdown, "email") {
		t.Errorf("the step summary has a case's text:\n%s", markdown)
	}
}

func TestCIPassesAMeasurementOnlyByAGate(t *testing.T) {
	dir, _ := classifierExample(t)
	t.Chdir(dir)
	gated := readFile(t, "suite.yaml")
	ungated, _, _ := strings.Cut(gated, "gate:")
	for suite, want := range map[string][2]int{gated: {0, 0}, strings.Replace(gated, "0.7", "0.9", 1): {1, 1}, ungated: {0, 2}} {
		writeFile(t, dir, "suite.yaml", suite)
		run, ci := assay(t, "", "run", "suite.yaml"), assay(t, "", "ci", "suite.yaml")
		if got := [2]int{run.code, ci.code}; got != want {
			t.Errorf("%s\ngot %v, want %v: %v", suite, got, want, ci)
		}
	}
}
