package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/testing/testenv"
	"github.com/assay/assay/internal/testing/vectors"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script")

// TestMain puts this program on the PATH as assay.
func TestMain(m *testing.M) {
	text.PoisonRecycled = true
	testscript.Main(m, map[string]func(){"assay": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("testdata", "script"),
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PROJECT", testenv.Root(t))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE PROGRAM ARGUMENT... is exec with an exact exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(exitCodeFrom(ts.Exec(args[1], args[2:]...))); got != args[0] {
					ts.Fatalf("exit code %s, want %s", got, args[0])
				}
			},
		},
	})
}

func exitCodeFrom(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

type outcome struct {
	code           int
	stdout, stderr string
}

func assay(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "assay", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	return outcome{exitCodeFrom(cmd.Run()), stdout.String(), stderr.String()}
}

var writeFile, readFile = testenv.Write, testenv.Read

func TestVectors(t *testing.T) { vectors.Run(t, gradeVector) }

func gradeVector(t *testing.T, suite, rows string) (results, problems string) {
	got := assay(t, rows, "run", writeFile(t, t.TempDir(), "suite.json", suite), "--data", "-", "--output", "-")
	if got.stdout == "" && got.code == 2 {
		return "", got.stderr
	}
	return got.stdout, ""
}

func TestLargeRunsKeepTheirOrderAndFindRepeats(t *testing.T) {
	for _, size := range []int{10_000, 10_001} {
		var rows strings.Builder
		for i := range size {
			fmt.Fprintf(&rows, "{\"id\": %d, \"output\": \"%d%s\"}\n", i%9000, i, strings.Repeat(" ", i%500))
		}
		dir := t.TempDir()
		got := assay(t, rows.String(), "run", writeFile(t, dir, "suite.yaml", "checks: [{type: is_json}]"), "--data", "-")
		lines := strings.Split(strings.TrimSpace(readFile(t, dir, "results", "results.jsonl")), "\n")
		if got.code != 2 || len(lines) != size || !strings.Contains(got.stdout, fmt.Sprint(size-9000, " × repeated id")) {
			t.Fatalf("got %d lines and %+v", len(lines), got)
		}
		for i, line := range lines {
			want := fmt.Sprintf(`{"id":"%d","passed":true,`, i)
			if i >= 9000 {
				want = fmt.Sprintf(`{"id":"%d","passed":null,"error":"stdin:%d: repeated id, first used on line %d;`, i-9000, i+1, i-8999)
			}
			if !strings.HasPrefix(line, want) {
				t.Fatalf("got %s, want %s", line, want)
			}
		}
		tests := map[int]int{10_000: 10_000, 10_001: 1}[size]
		if got := strings.Count(readFile(t, dir, "results", "junit.xml"), "<testcase "); got != tests {
			t.Errorf("%d cases gave %d tests, want %d", size, got, tests)
		}
	}
}

func TestARowPastTheSizeLimit(t *testing.T) {
	row := func(size int) string {
		return `{"output":"1` + strings.Repeat(" ", size-len(`{"output":"1"}`)) + "\"}\r\n"
	}
	suite := writeFile(t, t.TempDir(), "suite.yaml", "checks: [{type: is_json}]")
	got := assay(t, row(64<<20)+row(64<<20+1)+row(20), "run", suite, "--data", "-", "--output", "-")
	if got.code != 2 || strings.Count(got.stdout, `"passed":true,"checks"`) != 2 || !strings.Contains(got.stdout, "stdin:2: the row is longer than the limit of 64 MiB") {
		t.Errorf("got %+v", got)
	}
}

// A process is the real binary, left running until the test ends.
type process struct {
	*exec.Cmd
	t              testing.TB
	url, secondURL string
	stderr         *bufio.Scanner
	said           string
}

// start returns with no url if the command ends without listening.
func start(t testing.TB, args ...string) *process {
	t.Helper()
	return startCommand(t, exec.CommandContext(t.Context(), "assay", args...))
}

func startCommand(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	s := &process{t: t, Cmd: cmd}
	stderr, err := s.StderrPipe()
	if err != nil || s.Start() != nil {
		t.Fatal("cannot start", err)
	}
	t.Cleanup(func() { _ = s.Wait() })
	s.stderr = bufio.NewScanner(stderr)
	urls := append(regexp.MustCompile(`https?://127[0-9.:]+`).FindAllString(s.await("listening"), 2), "", "")
	s.url, s.secondURL = urls[0], urls[1]
	return s
}

// page returns the whole address that the command printed.
func (s *process) page() string { return regexp.MustCompile(`http://\S+`).FindString(s.said) }

func (s *process) await(words string) string {
	for s.stderr.Scan() {
		s.said += s.stderr.Text() + "\n"
		if strings.Contains(s.stderr.Text(), words) {
			return s.stderr.Text()
		}
	}
	return ""
}

func holds(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.4000s", want, text)
		}
	}
}

func resultsByID(t *testing.T, lines string) map[string]engine.Result {
	results := map[string]engine.Result{}
	for line := range strings.Lines(lines) {
		result := decode[engine.Result](t, line)
		results[result.ID] = result
	}
	return results
}
