package report

import (
	"crypto/sha256"
	_ "embed" // for the page
	"encoding/base64"
	"html/template"
	"io"
	"math"
	"sync"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/pagestyle"
	"github.com/assay/assay/internal/results/shown"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// maxGroupCells bounds the table of groups by checks. Past it, the table has whole cases alone.
const maxGroupCells = 20_000

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"percent": Percent, "hasRate": hasRate, "tone": tone,
		"points": func(rate float64) float64 { return math.Round(rate*1e4) / 100 },
	}).Parse(pageHTML))
})

func tone(state engine.State) string {
	switch state {
	case engine.StatePassed:
		return "pass"
	case engine.StateFailed:
		return "fail"
	case engine.StateError:
		return "error"
	}
	return ""
}

// WriteHTML writes report.html, which needs no other file and may load none.
func (r *Report) WriteHTML(w io.Writer) error {
	type causeRow struct {
		Count                int
		Check, Text, Example string
	}
	s := r.Summary
	script := sha256.Sum256([]byte(pageJS))
	var causes []causeRow
	for _, c := range r.sortedCauses() {
		causes = append(causes, causeRow{c.count, c.check, head(c.text, shownRunes), c.example})
	}
	groups := groupRows(s)
	var groupChecks []engine.NamedCounts
	if len(s.Checks) > 1 && len(groups)*len(s.Checks) <= maxGroupCells {
		groupChecks = s.Checks
	}
	return page().Execute(w, map[string]any{
		"Suite": r.suite, "Summary": s, "Fault": r.Fault, "Verdict": shown.Headline(&r.Summary), "Rates": rateRows(s),
		"GroupBy": r.groupTitle(), "Groups": groups, "GroupChecks": groupChecks,
		"Sheets": r.metricSheets(), "Causes": causes, "OtherErrors": r.otherErrors, "Samples": r.sampler.samples, "Unpassed": r.unpassed,
		"CSS": template.CSS(pagestyle.CSS + pageCSS), "JS": template.JS(pageJS), "ScriptHash": base64.StdEncoding.EncodeToString(script[:]),
	})
}
