package viewer_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay/assay/internal/run/calibrate"
	"github.com/assay/assay/internal/run/pastrun"
	"github.com/assay/assay/internal/run/suiterun"
	"github.com/assay/assay/internal/testing/browser"
	"github.com/assay/assay/internal/testing/testenv"
)

const (
	hostile = `<img src=x onerror=alert(1)>`
	before  = `id,input,output
same,one,yes
better,two,no
gone,three,yes
worse,four,yes it was
`
	after = `id,input,output
same,one,yes
better,two,yes now
worse,four,never ` + hostile + `
`
	listedIDs = `[...document.querySelectorAll(".case-table [data-id]")].map((row) => row.dataset.id).join(" ")`
)

func awaitList(page *browser.Page, ids string) { page.Until(listedIDs+` === "`+ids+`"`, listedIDs) }

func TestThePage(t *testing.T) {
	p := newProject(t, saysYes, "before.csv", before, "after.csv", after)
	p.run("before", suiterun.Config{Data: p.path("before.csv")})
	p.run("after", suiterun.Config{Data: p.path("after.csv")})
	both := p.view(pastrun.Options{}, "before", "after").url
	page := browser.Open(t, both)

	t.Run("compares two runs by keyboard", func(t *testing.T) {
		page.Lend(t)
		awaitList(page, "worse gone better same")
		holds(t, page.Text(".comparison"), "1 regressed", "1 improved", "a case was removed", "66.7%")
		page.Accessible()
		page.TabTo(".case-table")
		page.Press(kb.ArrowDown)
		page.Await(`[aria-label="Run A"] .conversation`, "yes it was")
		page.Await(`[aria-label="Run B"] .conversation`, hostile)
		page.Accessible()
		page.Press(kb.ArrowDown)
		page.Await(`[aria-label="Run B"]`, "does not have the case")
		page.TabTo("[name=search]")
		page.Press("it was")
		awaitList(page, "worse")
		page.Click("[name=clear]")
		page.TabTo("[name=swap]")
		page.Press(kb.Enter)
		awaitList(page, "better worse gone same")
		page.TabTo("select[name=change]")
		page.Press(kb.ArrowDown)
		awaitList(page, "better")
	})

	t.Run("goes from a count to its cases", func(t *testing.T) {
		page.Lend(t)
		page.Go(both + "#tab=overview")
		page.Await("#runs", "before")
		page.Accessible()
		page.Click("#checks button.fail")
		awaitList(page, "worse")
	})

	t.Run("marks and saves by keyboard", func(t *testing.T) {
		page.Lend(t)
		page.Go(p.view(pastrun.Options{}, "after").url)
		awaitList(page, "same better worse")
		page.TabTo(".case-table")
		page.Press(kb.ArrowDown)
		page.Await(".conversation", "one")
		page.Press("r", kb.End)
		page.Await(".conversation", "four")
		page.Press("w", "r", " ")
		page.Await(`.marking [aria-pressed="true"]`, "Right")
		page.Accessible()

		// Another viewer has the marks too.
		page.Go(p.view(pastrun.Options{}, "after").url + "#mark=right")
		awaitList(page, "same worse")
		page.Await(`[data-id="worse"]`, "right")
		page.TabTo("[name=save]")
		page.Press(kb.Enter)
		page.Await("dialog", "2 marked cases")
		page.TabTo("[name=labelled]")
		page.Download("[name=labelled]", p.path("labelled.jsonl"))
		page.Await("dialog .notice", "--data labelled.jsonl --label should_pass")
		page.Accessible()
		c, err := calibrate.Run(t.Context(), suiterun.Config{Suite: p.path("suite.yaml"), Data: p.path("labelled.jsonl")}, "should_pass")
		if err != nil || c.TP != 1 || c.FN != 1 || c.Cases != 2 {
			t.Errorf("%+v, %v", c, err)
		}
		page.Press(kb.Escape)
		page.Click(`[data-id="worse"] input`)
		page.Click("[name=save]")
		page.Await("dialog", "1 selected case")
		page.Download("[name=regressions]", p.path("regressions.jsonl"))
		if s := p.run("again", suiterun.Config{Data: p.path("regressions.jsonl")}).Summary; s.Cases != 1 || s.Failed != 1 {
			t.Errorf("%+v", s)
		}
	})

	t.Run("marks the attempt that is shown", func(t *testing.T) {
		page.Lend(t)
		p := newProject(t, saysYes+"data: cases.csv\nfields: {attempt: try}", "cases.csv", "id,try,output\na,1,yes\na,2,second\n")
		p.run("results", suiterun.Config{})
		b := p.view(pastrun.Options{}, "results")
		page.Go(b.url + "#case=0")
		page.Await(".conversation", "second")
		page.Click(".marking [value=wrong]")
		page.Await(`.marking [aria-pressed="true"]`, "Wrong")
		equal(t, b.get("RUN/marks"), `{"0":["","wrong"]}`)
	})

	t.Run("says that the data has changed", func(t *testing.T) {
		page.Lend(t)
		p.write("after.csv", strings.Replace(after, "yes now", "edited", 1))
		page.Go(both + "?again#tab=cases&case=1")
		page.Await("main > .notice", "after.csv has changed")
		page.Await(".case", "is not in after.csv as it was")
		lacks(t, page.Text("main"), "edited")
		page.Accessible()
	})

	for _, url := range page.Requests() {
		if !strings.HasPrefix(url, "http://127.0.0.1:") && !strings.HasPrefix(url, "data:") && !strings.HasPrefix(url, "blob:") || strings.HasSuffix(url, "/x") {
			t.Error("the page asked for", url)
		}
	}
}

func TestThePageOnRealData(t *testing.T) {
	var rows strings.Builder
	for line := range strings.Lines(testenv.Read(t, testenv.Shared(t, "data/gsm8k/rows.jsonl"))) {
		// Each id starts with its model's name, and variants are paired by the rest.
		_, rest, _ := strings.Cut(line, "-")
		rows.WriteString(`{"id": "` + rest)
	}
	p := newProject(t, "data: rows.jsonl\nfields: {variant: model, expected_output: expected}\nchecks: [{type: number}, {type: f1, measure: true}]", "rows.jsonl", rows.String())
	p.run("results", suiterun.Config{})
	url := p.view(pastrun.Options{}, "results").url
	page := browser.Open(t, url+"#tab=compare&a=0/175b_finetuning&b=0/175b_verification")
	// These are the figures of assay compare for the same two models.
	page.Await(".comparison", "76 regressed · 360 improved")
	page.Await(".total", "1,319 cases")
	page.Screenshots("view-compare")
	page.Click(".case-table [data-id]")
	page.Await(`[aria-label="Run B"] .conversation`, "A:")
	const outOfSight = `document.querySelector("mark.current").getBoundingClientRect().bottom - document.querySelector("mark.current").closest(".conversation").getBoundingClientRect().bottom`
	page.Until(outOfSight+" < 0", outOfSight)
	page.Screenshots("view-pair")
	page.Click("button[value=overview]")
	page.Await(".plots", "f1")
	page.Screenshots("view-overview")

	p = newProject(t, "checks: [{type: not_contains, values: [however]}, {type: word_count, max_words: 500}]")
	p.run("results", suiterun.Config{Data: testenv.Shared(t, "data/chat-corpus/replies.jsonl")})
	page.Go(p.view(pastrun.Options{}, "results").url + "#check=not_contains")
	page.Click(".case-table [data-id]")
	page.Await("mark.current", "owever")
	page.Screenshots("view-case")
	page.Click("[name=save]")
	page.Click("[name=labelled]")
	page.Await("dialog .notice", "nothing to save")
	page.Screenshots("view-save")
}
