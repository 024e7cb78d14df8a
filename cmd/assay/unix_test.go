//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// passedOnce returns a suite whose output folder holds a pass.
func passedOnce(t *testing.T) (suite, results string) {
	t.Helper()
	dir := t.TempDir()
	suite = writeFile(t, dir, "suite.yaml", "checks: [{type: is_json}]")
	if got := assay(t, `{"output": 1}`, "run", suite, "--data", "-"); got.code != 0 {
		t.Fatalf("got %+v", got)
	}
	return suite, filepath.Join(dir, "results")
}

func requireNoVerdict(t *testing.T, results string) {
	t.Helper()
	for _, name := range []string{"summary.json", "junit.xml"} {
		if _, err := os.Stat(filepath.Join(results, name)); err == nil {
			t.Errorf("%s is still there", name)
		}
	}
	if !strings.HasPrefix(readFile(t, results, "results.jsonl"), `{"id":"1","passed":true`) {
		t.Error("the last complete results were lost")
	}
}

var manyRows = strings.Repeat("{\"output\": 1}\n", 50_000)

func TestAnInterruptedRunLeavesNoPass(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 2, syscall.SIGTERM: 2, syscall.SIGKILL: -1} {
		// The shorter input is interrupted while its format is still being told.
		for _, rows := range []string{manyRows, manyRows[:140_000]} {
			suite, results := passedOnce(t)
			cmd := exec.CommandContext(t.Context(), "assay", "run", suite, "--data", "-")
			stdin, err := cmd.StdinPipe()
			if err != nil || cmd.Start() != nil {
				t.Fatal("cannot start", err)
			}
			// This is more than a pipe holds, so the run is under way once it is written.
			if _, err := io.WriteString(stdin, rows); err != nil {
				t.Fatal(err)
			}
			if got := assay(t, manyRows, "run", suite, "--data", "-"); got.code != 2 || !strings.Contains(got.stderr, "another run") {
				t.Errorf("a second run in the folder: got %+v", got)
			}
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if got := exitCodeFrom(cmd.Wait()); got != code {
				t.Errorf("%v: exit code %d, want %d", signal, got, code)
			}
			requireNoVerdict(t, results)
		}
	}
}

func TestAFullDiskLeavesNoPass(t *testing.T) {
	suite, results := passedOnce(t)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 8 && exec assay run "$0" --data -`, suite)
	cmd.Stdin = strings.NewReader(manyRows)
	if out, err := cmd.CombinedOutput(); exitCodeFrom(err) != 2 || !strings.Contains(string(out), "file too large") {
		t.Errorf("got %v: %s", err, out)
	}
	requireNoVerdict(t, results)
}

func TestAClosedPipeIsNoVerdict(t *testing.T) {
	suite, _ := passedOnce(t)
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	cmd := exec.CommandContext(t.Context(), "assay", "run", suite, "--data", "-", "--output", "-")
	cmd.Stdin, cmd.Stdout = strings.NewReader(manyRows), writer
	if got := exitCodeFrom(cmd.Run()); got != 2 {
		t.Errorf("exit code %d", got)
	}
}

func TestResultFilesArePrivate(t *testing.T) {
	suite, results := passedOnce(t)
	if err := os.Chmod(filepath.Join(results, "results.jsonl"), 0o644); err != nil {
		t.Fatal(err)
	}
	assay(t, manyRows, "run", suite, "--data", "-")
	for _, name := range []string{".", "results.jsonl", "summary.json", "junit.xml"} {
		if info, err := os.Stat(filepath.Join(results, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
}
