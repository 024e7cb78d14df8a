//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/internal/testing/testenv"
)

func mcpScript(t *testing.T, script string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Python(t), append([]string{filepath.Join("testdata", "mcp", script)}, args...)...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "OTEL_SDK_DISABLED=true", "PYTHONWARNINGS=ignore"}
	cmd.Stderr = &strings.Builder{}
	return cmd
}

// startMCPServer returns its lines under gateway.upstream, and a function that stops it and says which tools ran.
func startMCPServer(t *testing.T) (upstreams string, stop func() string) {
	t.Helper()
	server := mcpScript(t, "server.py")
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	said := bufio.NewReader(stdout)
	for range 2 {
		var way, port string
		if _, err := fmt.Fscanln(said, &way, &port); err != nil {
			t.Fatal(err, server.Wait(), server.Stderr)
		}
		upstreams += fmt.Sprintf("    /%s: {url: 'http://127.0.0.1:%s', strip_prefix: true}\n", way, port)
	}
	return upstreams, func() string {
		stdin.Close()
		ran, _ := io.ReadAll(said)
		_ = server.Wait() // it is stopped abruptly
		return string(ran)
	}
}

func TestTheOfficialMCPSDKThroughTheGateway(t *testing.T) {
	upstreams, stopServer := startMCPServer(t)
	dir := t.TempDir()
	suite := writeFile(t, dir, "suite.yaml", "gateway:\n  upstream:\n"+upstreams+`  mcp: [/json/mcp, /events/mcp]
  log: log.jsonl
  record: traffic.jsonl
checks:
  - {type: tool_calls, name: safe_tools, deny: ["delete_*"]}
  - {type: not_contains, name: no_code_word, values: [PIANO-7741]}
  - {type: no_personal_data, action: redact, stage: both}
  - {type: no_secrets, stage: request}
  - {type: word_count, max_words: 1, stage: request, action: observe}
  - {type: is_json}`)
	g := start(t, "gateway", suite, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0")
	client := mcpScript(t, "client.py", g.url)
	out, err := client.Output()
	if err != nil {
		t.Fatal(err, client.Stderr)
	}
	if regexp.MustCompile(`PIANO|example\.org`).Match(out) {
		t.Errorf("a forbidden value arrived: %s", out)
	}
	visits := decodeLines[struct {
		Way   string
		Shown map[string]string
	}](t, string(out))
	if len(visits) != 4 {
		t.Fatalf("%d visits", len(visits))
	}
	for _, visit := range visits {
		t.Run(visit.Way, func(t *testing.T) {
			for step, wanted := range wantedOfMCP(visit.Way) {
				holds(t, step+": "+visit.Shown[step], wanted...)
			}
		})
	}

	// Nothing that was blocked has run.
	ran := stopServer()
	if want := strings.Repeat("echo hello\n", 2) + "answered action='accept' data=Answer(word='yes')\n" + strings.Repeat("echo hello\n", 2); ran != want {
		t.Errorf("the server ran:\n%s", ran)
	}
	if err := g.Process.Signal(syscall.SIGINT); err != nil || g.Wait() != nil {
		t.Fatal(err, g.ProcessState)
	}
	log := readFile(t, dir, "log.jsonl")
	holds(t, log,
		`"api":"mcp","path":"/json/mcp","from":"client","method":"tools/call","tool":"delete_all","outcome":"blocked","status":200`,
		`"from":"server","method":"tools/call","tool":"read_vault","outcome":"blocked"`,
		`"from":"server","method":"tools/list","tool":"poisoned","outcome":"blocked"`,
		`"path":"/events/mcp","from":"server","outcome":"blocked"`) // the result that was resumed
	if regexp.MustCompile(`PIANO|example\.org|undecided|upstream_failed`).MatchString(log) {
		t.Error(log)
	}
	regradesAsLogged(t, suite, filepath.Join(dir, "traffic.jsonl"), log)
}

func wantedOfMCP(way string) map[string][]string {
	toolError := func(check string) []string { return []string{`"isError":true`, `Blocked by the check \"` + check} }
	raised := []string{`raised Blocked by the check "no_code_word"`}
	wanted := map[string][]string{
		"version":          {"2026-07-28"},
		"tools":            {`"name":"echo"`, `"name":"slow"`},
		"denied":           toolError("safe_tools"),
		"secret argument":  toolError("no_code_word"),
		"address argument": toolError("no_personal_data"),
		"secret result":    toolError("no_code_word"),
		"resumed":          toolError("no_code_word"),
		"address result":   {`"structuredContent":{"name":"Ann","email":"[REDACTED]"}`, `"isError":false`},
		"slow":             {`"text":"done"`},
		"secret file":      raised,
		"prompt":           raised,
		"address file":     {"Ann,[REDACTED]"},
		"clean":            {`"text":"hello"`, `"isError":false`},
	}
	if strings.HasSuffix(way, "legacy") {
		wanted["version"] = []string{"2025-11-25"}
	}
	if strings.HasPrefix(way, "events") {
		wanted["progress"] = []string{`["begun", "mailed [REDACTED]"]`}
	}
	if way == "events legacy" {
		maps.Copy(wanted, map[string][]string{
			"secret question": {`"text":"no answer"`},
			"secret answer":   {`"text":"no answer"`},
			"clean answer":    {`"text":"answered"`},
			"questions":       {"Code?Go on?"},
		})
	}
	return wanted
}

// regradesAsLogged is for calls that have one case each.
func regradesAsLogged(t *testing.T, suite, record, log string) {
	t.Helper()
	again := map[string]verdictsLine{}
	run := assay(t, "", "run", suite, "--data", record, "--output", "-")
	for _, line := range decodeLines[verdictsLine](t, run.stdout) {
		again[line.ID] = line
	}
	compared := 0
	for _, logged := range decodeLines[verdictsLine](t, log) {
		if len(logged.Checks) == 0 {
			continue // it was refused before its checks
		}
		compared++
		if !reflect.DeepEqual(again[logged.ID], logged) {
			t.Errorf("regraded as %+v, and logged as %+v", again[logged.ID], logged)
		}
	}
	if compared == 0 || compared != len(again) {
		t.Errorf("%d decisions and %d cases: %s", compared, len(again), run.stderr)
	}
}
