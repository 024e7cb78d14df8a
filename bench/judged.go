//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/assay/assay/bench/provider"
)

// judged shows how close a run comes to keeping a slow provider fully busy.
func (b bench) judged() error {
	const concurrency, latency = 256, 200 * time.Millisecond
	answer := provider.Verdict("pass", "The reply answers the question politely.")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		time.Sleep(latency)
		answer(w, provider.Call{Request: r})
	}))
	defer server.Close()
	suite := filepath.Join(b.scratch, "judged.yaml")
	settings := fmt.Sprintf("concurrency: %d\njudge: {model: 'openai:/m', base_url: '%s'}\nchecks: [{type: rubric, rubric: Pass if it is polite.}]", concurrency, server.URL)
	if err := os.WriteFile(suite, []byte(settings), 0o600); err != nil {
		return err
	}
	fmt.Printf("A judge that takes %v, with %d calls in flight: 1 KB replies, whole process\n", latency, concurrency)
	for _, rounds := range []int{20, 200} {
		cases, writer := io.Pipe()
		go func() {
			for i := range rounds * concurrency {
				fmt.Fprintf(writer, `{"input": "Question %d", "output": "%s"}`+"\n", i, strings.Repeat("Thank you for asking. ", 45))
			}
			_ = writer.Close()
		}()
		cmd := exec.Command(b.assay, "run", suite, "--data", "-", "--fresh")
		cmd.Stdin, cmd.Env = cases, append(os.Environ(), "OPENAI_API_KEY=")
		c, err := measure(cmd, 0)
		if err != nil {
			return err
		}
		fmt.Printf("  %5d cases: %.0f%% of the ideal rate, %.0f MiB\n", rounds*concurrency, 100*float64(rounds)*latency.Seconds()/c.wall.Seconds(), c.peakMiB())
	}
	return nil
}
