package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/browser"
	"github.com/assay/assay/internal/testing/testenv"
)

// The gateway's own tests open its live page in Firefox.
func TestThePagesInFirefox(t *testing.T) {
	page := browser.OpenFirefox(t, "about:blank")
	run := func(name string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			page.Lend(t)
			test(t)
			page.Screenshot(name)
			page.Go("about:blank")
		})
	}

	// The last of many cases fails, far down a long reply.
	var rows strings.Builder
	for i := range 999 {
		fmt.Fprintf(&rows, `{"id": "case-%d", "input": "Hello?", "output": "Hello."}`+"\n", i)
	}
	rows.WriteString(jsonscan.Encode(map[string]string{"id": "last", "output": strings.Repeat("**Well.**\n\n", 300) + hostileText + " tangerine"}))
	dir := t.TempDir()
	writeFile(t, dir, "cases.jsonl", rows.String())
	assay(t, "", "run", writeFile(t, dir, "suite.yaml", "data: cases.jsonl\nchecks: [{type: not_contains, values: [tangerine]}]"))
	readTheFailure := func() {
		page.Await(".conversation mark.current", "tangerine")
		page.InSight("mark.current")
		page.Click("button[value=markdown]")
		page.Await(".answer .markdown strong", "Well.")
		page.Await(".answer .markdown", hostileText)
	}

	run("report", func(*testing.T) {
		page.Go("file://" + filepath.Join(dir, "results", "report.html"))
		page.Await(".headline", "999 of 1")
		page.Click("#checks .count.fail")
		page.Click(`[data-id="last"]`)
		readTheFailure()
		page.Eval("history.go(-2)")
		page.Await(".headline", "999 of 1")
	})
	run("view", func(t *testing.T) {
		page.Go(startViewer(t, filepath.Join(dir, "results")))
		page.Click(`[data-id="case-0"]`)
		page.Press(browser.FirefoxEnd)
		page.InSight(`[data-id="last"]`)
		readTheFailure()
	})
	run("console", func(t *testing.T) {
		m := newTeam(t, true)
		m.recordHistory()
		page.Go(m.server.url + "#run/0000000000000008/0?check=no_leak")
		page.Click("#key")
		page.Press(m.admin + browser.FirefoxEnter)
		page.Await(".total", "40 cases")
		page.Click(".case-table [data-id]")
		page.Await(`[data-kind="reasoning"] mark`, "tangerine-42")
	})
	usePlayground := func(t *testing.T, module string) {
		url := startPlayground(t, "--module", module).page()
		page.Go(url)
		page.Await("mark.current", "Internal note")
		page.Click("#add-case")
		page.Click("#edit-reply")
		page.Press("Typed in Firefox")
		page.Await(".case-table", "Typed in Firefox")
		page.Await("#keeping", "kept in this browser")
		page.Go("about:blank")
		page.Go(url)
		page.Await(".case-table", "Typed in Firefox")
	}
	run("playground", func(t *testing.T) { usePlayground(t, noModule) })
	run("playground-module", func(t *testing.T) { usePlayground(t, testenv.Built(t, "dist/assay.wasm")) })
}
