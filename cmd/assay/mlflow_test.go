//go:build unix

package main

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/testing/testenv"
)

// start returns once the server answers, with what stops it.
func (s *mlflowServer) start(flags ...string) (stop func()) {
	t := s.T
	cmd := exec.Command(s.program, "server", "--host", "127.0.0.1", "--port", fmt.Sprint(s.port), "--workers", "1", "--backend-store-uri", "sqlite:///mlflow.db")
	cmd.Args = append(cmd.Args, flags...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	t.Cleanup(stop)
	for range 1200 {
		if response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/health", s.port)); err == nil {
			_ = response.Body.Close()
			return stop
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("MLflow did not start")
	return stop
}

// An mlflowServer is a real one, which the environment names.
type mlflowServer struct {
	*testing.T
	program, dir, reader string
	port                 int
}

func newMLflowServer(t *testing.T) *mlflowServer {
	program := testenv.Program(t, "mlflow")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || free.Close() != nil {
		t.Fatal(err)
	}
	t.Setenv("MLFLOW_DISABLE_TELEMETRY", "true")
	t.Setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
	t.Setenv("MLFLOW_TRACKING_URI", "http://"+free.Addr().String())
	reader := filepath.Join(testenv.Root(t), "cmd/assay/testdata/read_mlflow.py")
	return &mlflowServer{T: t, program: program, dir: t.TempDir(), reader: reader, port: free.Addr().(*net.TCPAddr).Port}
}

// python runs MLflow's own client.
func (s *mlflowServer) python(args ...string) string {
	return testenv.Run(s.T, s.dir, filepath.Join(filepath.Dir(s.program), "python"), args...)
}

func (s *mlflowServer) readBack() string { return s.python(s.reader) }

func TestAReleasedSessionIsExportedToAWorkspace(t *testing.T) {
	tracker := newMLflowServer(t)
	tracker.start("--enable-workspaces")
	tracker.python("-c", "import mlflow; mlflow.create_workspace('evals')")
	t.Setenv("MLFLOW_WORKSPACE", "evals")
	p := newReleasedProject(t)
	p.serveStore()
	id := decode[api.Receipt](t, readFile(t, "store", "ci-session.json")).SessionID
	p.holds(p.do(0, "export", id), "verdict stays relaxed")
	holds(t, tracker.readBack(), "1 runs", id+" FINISHED relaxed", "support_yaml/exact_match/pass_rate=[0.75]", "4 traces", "question-b wrong")
}

func TestExportToARealMLflow(t *testing.T) {
	tracker := newMLflowServer(t)
	stop := tracker.start()
	m := newTeam(t, true)
	m.answersB(says("wrong"))
	suite := m.suite("dataset: support\nchecks: [{type: word_count, name: 'brief (v1.2)?', max_words: 9}, {type: f1, measure: true}]")

	first := m.ci("failed", `"export_state": "exported"`, suite, "--require-export", "--traces")
	m.do(0, "export", first.SessionID)
	m.do(1, "run", suite, "--mlflow")
	holds(t, tracker.readBack(), "2 runs", first.SessionID+" FINISHED failed exported", "suite_yaml/exact_match/pass_rate=[0.5]", "suite_yaml/brief__v1_2__/passed=[2.0]", " exact_match/failed=[1.0]",
		"2 traces", "question-b wrong brief (v1_2)?=True exact_match=False f1/score=0", "suite_yaml/f1/mean=[0.5]", " f1/stderr=[0.5]")

	writeFile(t, m.dir, "replies.csv", "id,model,output\na,good,1\na,bad,no\n")
	m.do(1, "run", writeFile(t, m.dir, "variants.yaml", "data: replies.csv\nfields: {variant: model}\nchecks: [{type: is_json}]"), "--mlflow")

	stop()
	m.answersB(nil)
	m.ci("passed", `"export_state": "failed"`, suite)
	m.do(2, "run", suite, "--mlflow")
	id := m.ci("error", "was required", suite, "--require-export", "--traces").SessionID
	written, calls := m.result("ci-session.json"), len(m.agent.Calls())
	m.holds(m.do(2, "export", id), "not exported")

	tracker.start()
	for range 2 {
		m.holds(m.do(0, "export", id), "verdict stays error")
	}
	holds(t, tracker.readBack(), "5 runs", id+" FINISHED error failed", "4 traces", "variants.yaml [good] passed 1.0", "variants.yaml [bad] failed 0.0")
	session := decode[api.Session](t, m.get("/v1/sessions/"+id))
	last := session.Exports[len(session.Exports)-1]
	if !reflect.DeepEqual(session.Receipt, decode[api.Receipt](t, written)) || written != m.result("ci-session.json") || len(m.agent.Calls()) != calls ||
		!last.Recovery || last.State != "exported" || session.Exports[0].Recovery || !strings.Contains(session.Exports[0].Error, "did not confirm") {
		t.Errorf("got %+v", session)
	}
}
