package report

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/web"
)

// maxEarlierBytes is more than any report that assay writes.
const maxEarlierBytes = 128 << 20

// earlierReports finds cases in the reports of a merged run's parts, since their results lack the texts.
// It holds one report at a time, and reads none twice.
type earlierReports struct {
	read map[string]bool
	// results is the file whose report is held. byKey has the JSON of each case in that.
	results string
	byKey   map[string]string
}

// find returns an entry's case, if its part's report has it with the same verdicts.
func (r *earlierReports) find(e Entry) (c shown.Case, found bool) {
	if !r.read[e.File] {
		r.load(e.File)
	}
	if e.File != r.results || json.Unmarshal([]byte(r.byKey[strconv.Itoa(e.Line-1)]), &c) != nil {
		return c, false
	}
	isSame := c.ID == e.ID && c.Variant == e.Variant && c.Status == shown.Status(e.Status.String()) && len(c.Attempts) == len(e.Attempts)
	return c, isSame && slices.EqualFunc(c.Verdicts, e.Verdicts, isSameVerdict)
}

func isSameVerdict(a shown.Verdict, b engine.Verdict) bool {
	return a.Check == b.Check && a.Status == shown.Status(b.Status.String()) && a.Reason == b.Rationale
}

// load holds no cases of a report that is missing, or that an older version wrote.
func (r *earlierReports) load(results string) {
	if r.read == nil {
		r.read = map[string]bool{}
	}
	r.read[results] = true
	r.results = results
	r.byKey = map[string]string{}
	for name, list := range jsonscan.Items(dataBeside(results)) {
		if name != "cases" || jsonscan.First(list) != '[' {
			continue
		}
		for _, c := range jsonscan.Items(list) {
			r.byKey[keyOf(c)] = c
		}
	}
}

// dataBeside returns the JSON object in the report of a file of results, which is empty if there is none.
func dataBeside(results string) string {
	file, err := os.Open(filepath.Join(filepath.Dir(results), runfolder.ReportFile))
	if err != nil {
		return "{}"
	}
	defer file.Close()
	document, _ := io.ReadAll(io.LimitReader(file, maxEarlierBytes)) // what is cut short is not valid
	data := web.DataOf(text.View(document))
	if jsonscan.First(data) != '{' || !jsonscan.Valid(data) {
		return "{}"
	}
	return data
}

func keyOf(c string) string {
	if jsonscan.First(c) != '{' {
		return ""
	}
	for name, value := range jsonscan.Items(c) {
		if name == "key" {
			return jsonscan.Text(value)
		}
	}
	return ""
}
