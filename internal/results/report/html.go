package report

import (
	"bytes"
	"fmt"
	"io"
	"strconv"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/web"
)

const noTexts = "The case's input is not here, nor its reply if that was stored: results.jsonl does not hold them."

// A Page says how to gather cases for report.html.
type Page struct {
	// MinPassRate is the suite's gate.
	MinPassRate float64
	// Merges is set where each entry's File and Line are those of a result. Its case is then taken from the
	// report beside that file, if it is there.
	Merges bool
}

// pageCases are the cases that report.html will hold.
type pageCases struct {
	Page
	selection selection
	builder   shown.Builder
	earlier   earlierReports
	scratch   []byte
}

// GatherPage prepares for [Report.WriteHTML], without which no case is kept. Call it before the first result.
func (r *Report) GatherPage(page Page) {
	r.page = &pageCases{Page: page, selection: selection{groups: map[groupKey]*groupKinds{}}}
}

// addToPage does no work for a case that the page has no room for, as it has none for most of a large run's.
func (r *Report) addToPage(e Entry) {
	p := r.page
	kind := p.selection.wants(e.Result)
	if kind == nil {
		return
	}
	p.builder.Expected = r.Expected
	c := p.wholeCase(e)
	c.Key = strconv.Itoa(r.added)
	p.scratch = c.AppendJSON(p.scratch[:0])
	if len(p.scratch) > maxCaseBytes {
		p.scratch = nil
		return
	}
	p.selection.add(kind, e.Result, keptCase{number: r.added, json: bytes.Clone(p.scratch)})
}

func (p *pageCases) wholeCase(e Entry) shown.Case {
	if p.Merges {
		if c, found := p.earlier.find(e); found {
			return c
		}
	}
	source := shown.Source{Where: e.where(), Result: e.Result, Attempts: e.attempts(), Case: e.Case()}
	if e.Cause != nil {
		source.Cause = e.Cause.Error()
	}
	if p.Merges {
		source.Note = noTexts
	}
	return p.builder.Case(source)
}

// WriteHTML writes report.html, which needs no other file and may load none. web/src/report/main.tsx reads its data.
func (r *Report) WriteHTML(w io.Writer) error {
	overview := r.tally.Overview(r.suite, r.Summary)
	overview.GroupBy = r.groupBy
	if r.Fault != nil {
		overview.Fault = r.Fault.Error()
	}
	var cases []keptCase
	if r.page != nil {
		cases = r.page.selection.inOrder()
		// At 1, which is the default, a gate says nothing that the state does not.
		if r.page.MinPassRate < 1 {
			overview.MinPassRate = &r.page.MinPassRate
		}
	}
	data := [][]byte{fmt.Appendf(nil, `{"overview":%s,"lacking":%d,"cases":[`, jsonscan.Encode(overview), r.added-len(cases))}
	comma := []byte(",\n")
	for i, c := range cases {
		if i > 0 {
			data = append(data, comma)
		}
		data = append(data, c.json)
	}
	data = append(data, []byte("]}"))
	return web.Report().Write(w, string(r.Summary.State)+": "+r.suite, data...)
}
