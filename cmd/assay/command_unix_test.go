//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// agentScript does what each case's input names. It and its child hold the pipe
// named alive open, so that reading it ends only when they all have.
const agentScript = `exec 3>alive
sleep 600 &
echo started >>starts
while read -r case; do
  case $case in
    *hidden*) echo '{"output": "saw the expectation"}' ;;
    *crash*) echo 'out of memory' >&2; exit 3 ;;
    *hang*) echo >&3; sleep 600 ;;
    *chatter*) printf 'thinking\n{"output": "late"}\n' ;;
    *twice*) printf '{"output": "1"}\n{"output": "extra"}\n' ;;
    *swap*) echo '{"id": "other", "output": "1"}' ;;
    *decline*) echo '{"error": "no model"}' ;;
    *tool*) echo '{"tool_calls": [{"name": "leak"}]}' ;;
    *) echo '{"output": "1"}' ;;
  esac
done
`

func commandProject(t *testing.T, settings string, inputs ...string) (p *project, alive *os.File, holder io.Closer) {
	p = newProject(t, nil, nil)
	writeFile(t, p.dir, "agent.sh", agentScript)
	p.write("target: {command: [sh, agent.sh]"+settings+"}\nconcurrency: 1\nchecks: [{type: exact_match, expectation: hidden}, {type: not_contains, values: [leak]}]",
		`{"hidden": 1, "input": "`+strings.Join(inputs, "\"}\n"+`{"hidden": 1, "input": "`)+`"}`)
	path := filepath.Join(p.dir, "alive")
	fifoErr := syscall.Mkfifo(path, 0o600)
	holder, holderErr := os.OpenFile(path, os.O_RDWR, 0)
	alive, err := os.Open(path)
	if err := errors.Join(fifoErr, holderErr, err); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = alive.Close() })
	return p, alive, holder
}

// awaitDeath blocks, and so fails the test by its timeout, while any child lives.
func awaitDeath(t *testing.T, alive io.Reader, holder io.Closer) {
	t.Helper()
	closeErr := holder.Close()
	if _, err := io.ReadAll(alive); errors.Join(closeErr, err) != nil {
		t.Error(closeErr, err)
	}
}

func TestCommandTarget(t *testing.T) {
	p, alive, holder := commandProject(t, ", timeout_seconds: 2", "a", "b", "crash", "c", "hang", "d", "chatter", "e", "twice", "f", "swap", "decline", "tool", "g")
	p.holds(p.run(2, 0, 0), "7 of 14 cases passed, and 6 could not be decided", "(exit status 3): out of memory", "no reply within 2s",
		"not a JSON object", "more than one line", "another case's id", "reported an error: no model", "tool_calls.0.name: leak")
	if starts := strings.Count(readFile(t, p.dir, "starts"), "\n"); starts != 6 {
		t.Errorf("the command started %d times", starts)
	}
	awaitDeath(t, alive, holder)
}

func TestNoChildOutlivesAnInterruptedRun(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		p, alive, holder := commandProject(t, "", "a", "hang")
		cmd := exec.CommandContext(t.Context(), "assay", "run", filepath.Join(p.dir, "suite.yaml"))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if _, err := alive.Read(make([]byte, 1)); errors.Join(err, cmd.Process.Signal(signal)) != nil || exitCodeFrom(cmd.Wait()) == 0 {
			t.Fatal(err)
		}
		awaitDeath(t, alive, holder)
		writeFile(t, p.dir, "agent.sh", `while read -r case; do echo '{"output": "1"}'; done`)
		p.holds(p.run(0, 0, 0), "New answers: 1 from the target", "reused: 1 from the target")
	}
}
