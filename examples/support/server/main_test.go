package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/engine/evaltest"
	"github.com/assay/assay/scorers"
)

// TestAnswers is an evaluation inside go test.
func TestAnswers(t *testing.T) {
	evaltest.Run(t, evaltest.Eval{
		Data: "../cases.jsonl",
		Predict: func(_ context.Context, c evaltest.Case) (evaltest.Reply, error) {
			return evaltest.Reply{Output: answer(c.Input)}, nil
		},
		Scorers: []scorers.Scorer{scorers.ExactMatch{}, scorers.NotContains{Expectation: "forbidden"}},
	}).AssertAll()
}

// TestOverHTTP runs url.yaml, moved to a free port.
func TestOverHTTP(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(chat))
	defer server.Close()
	source, err := os.ReadFile("../url.yaml")
	suite := filepath.Join(t.TempDir(), "suite.yaml")
	if err == nil {
		err = os.WriteFile(suite, []byte(strings.Replace(string(source), "http://127.0.0.1:8765", server.URL, 1)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	evaltest.Run(t, evaltest.Eval{Suite: suite, Data: "../cases.jsonl"}).AssertAll()
}
