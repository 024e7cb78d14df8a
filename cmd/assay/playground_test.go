package main

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/testing/browser"
	"github.com/assay/assay/internal/testing/testenv"
)

const hostileReply = `<img src=x onerror="window.hacked=1"></script><!-- é secret`

// A playgroundUser has a browser, and starts playgrounds that grade with one of the two engines.
type playgroundUser struct {
	*browser.Page
	t      testing.TB
	module string
}

func startPlayground(t testing.TB, args ...string) *process {
	t.Helper()
	return start(t, append([]string{"playground", "--listen", "127.0.0.1:0"}, args...)...)
}

// serve starts a playground. Its port is new, so the browser has nothing stored for it.
func (u playgroundUser) serve(args ...string) *process {
	u.t.Helper()
	return startPlayground(u.t, append(args, "--module", u.module)...)
}

func (u playgroundUser) openExample() *process {
	u.t.Helper()
	s := u.serve()
	u.Go(s.page())
	u.Await("#summary", "3 of 6 cases passed")
	return s
}

func (u playgroundUser) pickExample(name string) {
	u.t.Helper()
	u.Click("#open")
	u.Click(`#projects [value="example:` + name + `"]`)
}

func (u playgroundUser) openCase(id string) {
	u.t.Helper()
	u.Click(`.case-table [data-id="` + id + `"]`)
	u.Await(".case h2", id)
}

func (u playgroundUser) awaitKept() {
	u.t.Helper()
	u.Await("#keeping", "kept in this browser")
}

func (u playgroundUser) newTab(url string) playgroundUser {
	u.Page = u.NewTab(url)
	return u
}

// runDownloads returns what `assay run` makes of the suite and the cases that the page gives.
func (u playgroundUser) runDownloads(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	u.Download("#download-suite", filepath.Join(dir, "suite.yaml"))
	u.Download("#download-cases", filepath.Join(dir, "cases.jsonl"))
	got := assay(t, "", "run", filepath.Join(dir, "suite.yaml"), "--output", "-")
	return got.stdout + got.stderr
}

func (u playgroundUser) typeSuite(suite string) {
	u.t.Helper()
	u.Click(".cm-content")
	u.PressWith(kb.ModifierCtrl, "a")
	u.Eval(`(() => { const clipboardData = new DataTransfer(); clipboardData.setData("text/plain", ` + jsonscan.Encode(suite) + `);
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true })) })()`)
}

func (u playgroundUser) choose(selector, value string) {
	u.t.Helper()
	u.Await(selector, "")
	u.Eval(`(() => { const e = document.querySelector(` + jsonscan.Encode(selector) + `); e.value = ` + jsonscan.Encode(value) + `;
		e.dispatchEvent(new Event(e.type === "range" ? "input" : "change")) })()`)
}

func TestPlayground(t *testing.T) {
	type task struct {
		name string
		do   func(*testing.T, playgroundUser)
	}
	withEitherEngine := []task{
		{"reading and editing", readsAndEdits},
		{"a table and its columns", picksColumns},
		{"the stream", watchesTheStream},
		{"judges", asksJudges},
		{"a single file", savesAFile},
		{"an exported site", exportsASite},
	}
	// These go the same way whichever engine grades.
	withOneEngine := []task{
		{"a form for checks", addsChecks},
		{"undo", undoes},
		{"keyboard alone", usesTheKeyboard},
		{"inline cases", editsInlineCases},
		{"outputs and schemas", opensASuitesFiles},
		{"real files", opensRealFiles},
		{"a late first case", movesOnBeforeTheFirstCaseOpens},
		{"links", opensLinks},
		{"the longest link", sharesALinkUpToItsLimit},
		{"the most judge calls", asksAHundredJudgesAClick},
		{"two tabs", worksInTwoTabs},
		{"another suite", restartsOnAnotherSuite},
		{"full storage", fillsTheStorage},
		{"refused storage", isRefusedStorage},
	}
	page := browser.Open(t, "about:blank")
	run := func(t *testing.T, module string, tasks []task) {
		for _, task := range tasks {
			t.Run(task.name, func(t *testing.T) {
				page.Lend(t)
				task.do(t, playgroundUser{page.NewTab("about:blank"), t, module})
			})
		}
	}
	t.Run("local", func(t *testing.T) { run(t, noModule, append(withEitherEngine, withOneEngine...)) })
	t.Run("module", func(t *testing.T) { run(t, testenv.Built(t, "dist/assay.wasm"), withEitherEngine) })
}

// BenchmarkPlayground times, in a new browser each round, the first verdict and an edit of the standard suite over 10,000 cases.
func BenchmarkPlayground(b *testing.B) {
	b.Run("module", func(b *testing.B) { benchmarkPlayground(b, testenv.Built(b, "dist/assay.wasm")) })
	b.Run("local", func(b *testing.B) { benchmarkPlayground(b, noModule) })
}

func benchmarkPlayground(b *testing.B, module string) {
	url, suite := startPlayground(b, "--module", module).page(), readFile(b, testenv.Shared(b, "bench/standard.yaml"))
	cases := writeFile(b, b.TempDir(), "cases.jsonl", testenv.Run(b, "", "python3", testenv.Shared(b, "bench/make_cases.py"), "10000"))
	worst := map[string]float64{}
	for b.Loop() {
		u := playgroundUser{browser.Open(b, url), b, module}
		note := func(unit, expression string) {
			ms, _ := strconv.ParseFloat(u.Eval(expression), 64)
			worst[unit] = max(worst[unit], ms)
		}
		u.Await("#summary", "3 of 6 cases passed")
		note("first-verdict-ms", "performance.now()")
		u.typeSuite(suite)
		u.Await("#summary", "0 of 6")
		u.Drop(cases)
		u.Await("#summary", "of 10,000 cases")
		u.Await(".total", "10,000")
		u.awaitKept()
		u.Eval(`globalThis.last = performance.now(), globalThis.stall = 0, addEventListener("paste", () => globalThis.began = performance.now(), true),
			setInterval(() => { stall = Math.max(stall, performance.now() - last); last = performance.now() }, 4)`)
		u.typeSuite(strings.Replace(suite, "no_email", "renamed", 1))
		u.Await(".case-table .head", "renamed")
		note("regrade-ms", "performance.now() - began")
		note("longest-stall-ms", "stall")
		u.Close()
	}
	for unit, ms := range worst {
		b.ReportMetric(ms, unit)
	}
}
