package web

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/testing/browser"
	"github.com/assay/assay/internal/testing/testenv"
)

// A harness serves testdata/components.tsx, and has one browser for all of a test's subtests.
type harness struct {
	*browser.Page
	url string

	mu   sync.Mutex
	data []byte
}

func newHarness(t *testing.T) *harness {
	t.Helper()
	dir := t.TempDir()
	esbuild := testenv.NodeModule(t, filepath.Join(".bin", "esbuild"))
	testenv.Run(t, ".", esbuild, "testdata/components.tsx", "--bundle", "--minify", "--format=esm", "--jsx=automatic", "--jsx-import-source=preact", "--outdir="+dir)
	page := Page{script: testenv.Read(t, dir, "components.js"), style: testenv.Read(t, dir, "components.css")}
	h := &harness{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		page.Serve(w, "components", h.data)
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + "/"
	h.Page = browser.Open(t, "about:blank")
	return h
}

// show opens the page at a fragment, with a table that repeats the cases up to a total.
func (h *harness) show(fragment, overview string, total int, cases ...shown.Case) {
	rows := make([]shown.Row, len(cases))
	for i := range cases {
		rows[i] = cases[i].Row()
	}
	h.mu.Lock()
	h.data = []byte(jsonscan.Encode(map[string]any{"cases": cases, "rows": rows, "overview": json.RawMessage(overview), "total": total}))
	h.mu.Unlock()
	h.Go(h.url + "#" + fragment)
}

// run runs a subtest that has the browser to itself.
func (h *harness) run(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		h.Lend(t)
		test(t)
	})
}

// want waits until an expression has a value.
func (h *harness) want(expression, value string) {
	h.Until("String("+expression+") === "+strconv.Quote(value), expression)
}

func said(role, id, text string) shown.Message {
	return shown.Message{Role: role, Parts: []shown.Part{{ID: id, Kind: shown.TextPart, Text: text}}}
}

// answered returns a failed attempt whose reply is one text, in the part "output".
func answered(text string, verdicts ...shown.Verdict) shown.Attempt {
	return shown.Attempt{
		Status:   shown.Fail,
		Reply:    &shown.Reply{Answer: "output", Messages: []shown.Message{said("assistant", "output", text)}},
		Verdicts: append([]shown.Verdict{}, verdicts...),
	}
}

func failedAt(check string, marks ...shown.Mark) shown.Verdict {
	return shown.Verdict{Check: check, Status: shown.Fail, Reason: "1 of 2 forbidden values found", Marks: marks}
}
