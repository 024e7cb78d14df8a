package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/dataset"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/store"
)

func newServer(t *testing.T) *Server {
	s, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return New(s, api.Embedded, func(err error) { t.Error(err) })
}

func answerTo(s *Server, call, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(call, " ")
	w := httptest.NewRecorder()
	s.ServeHTTP(w, httptest.NewRequest(method, "/v1/"+path, strings.NewReader(body)))
	return w
}

func ask[T any](t *testing.T, s *Server, call, body string) (answer T) {
	t.Helper()
	w := answerTo(s, call, body)
	if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil || w.Code != http.StatusOK {
		t.Fatalf("%s: got %d %s", call, w.Code, w.Body)
	}
	return answer
}

const (
	row     = `{"id": "a", "input": "q", "expected_output": "Paris", "Banned": "Lyon"}`
	session = "PUT sessions/0000000000000000"
)

func uploadOf(version, checks string) string {
	const format = `{"tests": [{"lines": 1, "dataset": "cities@%s", "version": %[1]q, "contract": {"suite": {"checks": [%s]}}}]}`
	return fmt.Sprintf(format, version, checks) + "\n" + `{"id": "a", "output": "Lyon"}`
}

func TestARecordSaysWhatItsFailedChecksExpected(t *testing.T) {
	s := newServer(t)
	ask[api.Import](t, s, "PUT datasets/cities/draft", row)
	version := ask[api.Version](t, s, "POST datasets/cities/versions", `{"suite": "checks: [{type: exact_match}]"}`)
	ask[api.Session](t, s, session, uploadOf(version.Hash,
		`{"type": "matches", "pattern": "^P"}, {"type": "contains", "values": ["y"]}, {"type": "not_contains", "expectation": "banned"}`))
	run := ask[struct{ Records []record }](t, s, "GET runs/0000000000000000/0", "")
	if got := fmt.Sprint(run.Records[0].Expected); got != "map[exact_match:Paris matches:^P]" {
		t.Errorf("got %s", got)
	}
}

func TestAReplacedDraftIsNoVersion(t *testing.T) {
	s := newServer(t)
	draft := ask[api.Import](t, s, "PUT datasets/cities/draft", strings.Replace(row, "Paris", "Lyon", 1))
	if replaced := ask[api.Import](t, s, "PUT datasets/cities/draft", row).Replaced; replaced == nil || replaced.Hash != draft.Hash {
		t.Fatalf("got %+v", replaced)
	}
	receipt := ask[api.Session](t, s, session, uploadOf(draft.Hash, `{"type": "exact_match"}`)).Receipt
	if receipt.State != engine.StateError || !strings.Contains(receipt.Tests[0].Problems[0], "no such published version") {
		t.Errorf("got %+v", receipt)
	}
}

func TestKeepRefusesToReplaceOnlyADraftThatWasNeverPublished(t *testing.T) {
	s := newServer(t)
	const put = "PUT datasets/cities/draft?keep=true"
	first := ask[api.Import](t, s, put, row)
	ask[api.Import](t, s, put, row)
	other := strings.Replace(row, "Paris", "Lyon", 1)
	if w := answerTo(s, put, other); w.Code != http.StatusConflict || ask[api.Version](t, s, "GET versions/cities@draft", "").Hash != first.Hash {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
	ask[api.Version](t, s, "POST datasets/cities/versions", "")
	ask[api.Import](t, s, put, other)
}

func TestAFilesColumns(t *testing.T) {
	s := newServer(t)
	for file, want := range map[string]string{
		"Export\n\nID;Question;Expected Output;Notes\n7;Why?;1.10;\n8;How?;2;late\n": "[{id 7} {expected_output 1.10} {Question Why?} {Notes late}]",
		`{"prompt": "Why?", "gold": 12345678901234567891}` + "\n{\n":                 "[{gold 12345678901234567891} {prompt Why?}]",
	} {
		if got := fmt.Sprint(ask[[]dataset.Column](t, s, "POST columns", file)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestATestsHistory(t *testing.T) {
	s := newServer(t)
	for i, run := range [][2]string{{"bot", "a"}, {"bot", "b"}, {"", "a"}, {"bot", "a"}} {
		ask[api.Session](t, s, fmt.Sprintf("PUT sessions/%016d", i), fmt.Sprintf(`{"agent": %q, "tests": [{"name": %q}]}`, run[0], run[1]))
	}
	for call, want := range map[string]string{"tests": "432", "tests?before=4": "32", "runs?name=a": "431", "runs?name=a&agent=bot": "41", "runs?name=a&agent=": "3"} {
		got := ""
		for _, run := range ask[[]api.Run](t, s, "GET "+call, "") {
			got += fmt.Sprint(run.Number)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", call, got, want)
		}
	}
}

func TestAnExportIsPendingOnlyWhileItIsUnderWay(t *testing.T) {
	asked, released := make(chan struct{}), make(chan struct{})
	tracker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case asked <- struct{}{}:
			<-released
		case <-released:
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	defer tracker.Close()
	t.Setenv("MLFLOW_TRACKING_URI", tracker.URL)
	s := newServer(t)
	var upload sync.WaitGroup
	upload.Go(func() {
		answerTo(s, session, `{"require_export": true, "tests": [{"checks": ["a"], "lines": 1}]}`+"\n"+
			`{"id": "a", "passed": true, "checks": {"a": {"passed": true, "rationale": "yes"}}}`)
	})
	<-asked
	// Another process that has the store sees the same.
	during := ask[[]api.Session](t, New(s.store, api.Embedded, s.log), "GET sessions", "")[0]
	close(released)
	upload.Wait()
	if !during.Pending || !during.Exporting || during.Receipt.ExportState != api.Pending || during.Receipt.ExitCode != 2 {
		t.Errorf("during the export: %+v", during)
	}
	if after := ask[[]api.Session](t, s, "GET sessions", "")[0]; after.Pending || after.Exporting || after.Receipt.ExportState != api.Failed {
		t.Errorf("after it: %+v", after)
	}
}
