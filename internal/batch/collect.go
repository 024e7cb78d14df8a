package batch

import (
	"errors"
	"io"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/cases"
	"github.com/assay/assay/internal/grading"
	"github.com/assay/assay/internal/report"
)

var errRepeatedID = errors.New("repeated id; give each case its own, or number the rows with fields: {id: " + cases.RowNumber + "}")

// A collector does what needs the rows in order: it finds repeated ids, counts,
// and writes the result lines.
type collector struct {
	name    string
	decoder *cases.Decoder
	results io.Writer
	traces  io.Writer
	ids     *grading.IDs
	tally   *engine.Tally
	report  *report.Report
}

func (c *collector) commit(chunk *chunk) error {
	var mended []byte // the chunk's lines up to copied, with those of repeats replaced
	var traces []byte
	copied, lineStart := 0, 0
	for i, row := range chunk.Rows {
		g := &chunk.graded[i]
		if repeat, ok := c.ids.Admit(g.ID, row, g.cause).(grading.RepeatedID); ok { //nolint:errorlint // it is never wrapped, and this runs for each row
			g.reject(g.ID, c.name, row, repeat)
			g.cause = errRepeatedID
			mended = append(g.AppendJSON(append(mended, chunk.lines[copied:lineStart]...)), '\n')
			copied = g.lineEnd
		}
		lineStart, traces = g.lineEnd, append(traces, g.trace...)
		c.tally.Add(g.Result)
		c.report.Add(report.Entry{Result: &g.Result, File: c.name, Line: row.Line, Cause: g.cause}, func() *engine.Case {
			decoded, _ := c.decoder.Decode(row) // it decoded before, or it would have no verdicts
			return decoded
		})
	}
	lines := chunk.lines
	if mended != nil {
		lines = slices.Concat(mended, lines[copied:])
	}
	_, resultsErr := c.results.Write(lines)
	_, tracesErr := c.traces.Write(traces)
	return errors.Join(resultsErr, tracesErr)
}
