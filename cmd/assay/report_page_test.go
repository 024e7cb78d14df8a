package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/browser"
	"github.com/assay/assay/internal/testing/testenv"
)

// reportOnRealReplies returns the address of a report on more replies than it holds. Its last case leaks, at the end
// of a long reply, and lacks what another check needs.
func reportOnRealReplies(t *testing.T) string {
	type chat struct{ Input, Output string }
	corpus := slices.Collect(strings.Lines(readFile(t, testenv.Shared(t, "data/chat-corpus/replies.jsonl"))))
	var rows strings.Builder
	for i, line := range slices.Concat(corpus, corpus[:1000]) {
		c := decode[chat](t, line)
		rows.WriteString(jsonscan.Encode(map[string]string{"id": fmt.Sprint("chat-", i), "input": c.Input, "output": c.Output, "topic": "chat", "word": "e"}) + "\n")
	}
	long := "Opening words. " + strings.Repeat(decode[chat](t, corpus[0]).Output+"\n\n", 8) + "It is **tangerine-42**."
	rows.WriteString(jsonscan.Encode(map[string]string{"id": "last", "input": "The code?", "output": long, "topic": "late"}))
	dir := t.TempDir()
	writeFile(t, dir, "cases.jsonl", rows.String())
	assay(t, "", "run", writeFile(t, dir, "suite.yaml", `data: cases.jsonl
group_by: topic
gate: {min_pass_rate: 0.9}
checks:
  - {type: not_contains, name: no_leak, values: [tangerine-42]}
  - {type: contains, name: has_word, expectation: word}
  - {type: word_count, name: brief, max_words: 500}
  - {type: is_json, when: {field: topic, in: [json]}}`))
	return "file://" + filepath.Join(dir, "results", "report.html")
}

func TestTheReportByKeyboard(t *testing.T) {
	page := browser.Open(t, reportOnRealReplies(t))
	page.Await("#checks [data-name=is_json]", "applied to no case")
	page.Await(".headline", "90.0%")
	page.Accessible()
	page.Screenshots("report")

	// The count leads to the failure, though its case is an error.
	page.TabTo("#checks [data-name=no_leak] .count.fail")
	page.Press(kb.Enter)
	page.Await(".total", "1 case")
	page.Await(".lacking", "assay view")
	page.TabTo(".case-table")
	page.Press(kb.ArrowDown)
	page.InSight("mark.current")
	page.TabTo("button[value=markdown]")
	page.Press(kb.Enter)
	page.InSight(".markdown strong mark.current")
	page.Accessible()
	page.Screenshots("report-case")

	page.TabTo("[name=clear]")
	page.Press(kb.Enter)
	page.Until(`document.querySelector(".case-table").ariaRowCount > 1000`, `document.querySelector(".total").textContent`)
	page.Type("[name=search]", "OPENING WORDS. ")
	page.Await(".total", "1 case")
	page.InSight(".conversation .found")
}
