package output

import (
	"bytes"
	"cmp"
	"io"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/run/runner"
)

var lineBreak = []byte("\n")

func writeLine(w io.Writer, line []byte) error {
	if _, err := w.Write(line); err != nil {
		return err
	}
	_, err := w.Write(lineBreak)
	return err
}

// Lines writes each result's line. The writer should be buffered.
func Lines(w io.Writer) runner.Sink {
	return func(r *runner.Record) error { return writeLine(w, r.JSON) }
}

func hashLines(rows, inputs io.Writer) runner.Sink {
	return func(r *runner.Record) error {
		ofRows, ofInputs, _ := bytes.Cut(r.Hashes, []byte(" "))
		return cmp.Or(writeLine(rows, ofRows), writeLine(inputs, ofInputs))
	}
}

func traceLines(w io.Writer) runner.Sink {
	return func(r *runner.Record) error {
		if r.Cause != nil && r.Calls == nil {
			return nil
		}
		trace := struct {
			ID      string        `json:"id"`
			Variant string        `json:"variant,omitempty"`
			Calls   []runner.Call `json:"calls"`
		}{r.ID, r.Variant, append([]runner.Call{}, r.Calls...)}
		return writeLine(w, []byte(jsonscan.Encode(trace)))
	}
}

// Report adds each result to a report.
func Report(to *report.Report) runner.Sink {
	// The same functions serve every record, so that none costs an allocation.
	var current *runner.Record
	source := func() *engine.Case { return current.Case() }
	attempts := func() []*engine.Case { return current.AttemptCases() }
	return func(r *runner.Record) error {
		current = r
		to.Add(report.Entry{Result: &r.Result, File: r.File, Line: r.Line, Cause: r.Cause, Source: source, AttemptSources: attempts})
		return nil
	}
}
