package ci

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/team/api"
)

// tableOf has a row for each check of each test, and one for a test that has none.
func tableOf(r *api.Receipt, escape func(string) string) [][]string {
	rows := [][]string{{"test", "state", "check", "passed", "failed", "errors", "provenance"}}
	for _, test := range r.Tests {
		name, state := escape(test.Name), escape(string(test.State))
		if len(test.Checks) == 0 {
			rows = append(rows, []string{name, state, "", "", "", "", ""})
		}
		for _, check := range slices.Sorted(maps.Keys(test.Checks)) {
			c := test.Checks[check]
			passed := strconv.Itoa(c.Passed)
			if c.OnlyMeasures() {
				passed = "only measures"
			}
			rows = append(rows, []string{name, state, escape(check), passed, strconv.Itoa(c.Failed), strconv.Itoa(c.Errors), escape(c.Provenance)})
			name, state = "", "" // only a test's first row has them
		}
	}
	return rows
}

// metricRows has a row for each check that gives a score, or is nil.
func metricRows(r *api.Receipt) [][]string {
	var scoring []engine.NamedCounts
	for _, test := range r.Tests {
		for _, name := range slices.Sorted(maps.Keys(test.Checks)) {
			if check := test.Checks[name]; check.Metrics != nil {
				scoring = append(scoring, engine.NamedCounts{Name: test.Name + ": " + name, Counts: check.Counts})
			}
		}
	}
	if scoring == nil {
		return nil
	}
	return report.MetricRows("score", scoring)
}

func problemsOf(r *api.Receipt) (problems []string) {
	for _, test := range r.Tests {
		for _, problem := range slices.Concat(test.Problems, report.UnmetGates(test.Gates)) {
			problems = append(problems, test.Name+": "+problem)
		}
	}
	return append(problems, r.Problems...)
}

func whereRecorded(r *api.Receipt) string {
	switch {
	case r.Upload == api.Offline:
		return "nothing was recorded, so this is only a preview"
	case r.Upload != api.Persisted:
		return "the session was not recorded"
	case r.Store == api.Server:
		return fmt.Sprintf("session %s is in the server's store", r.SessionID)
	}
	return fmt.Sprintf("session %s is in the embedded store", r.SessionID)
}

// WriteSession prints a session's verdict.
func WriteSession(t report.Terminal, s *api.Session) error {
	var out strings.Builder
	r := &s.Receipt
	if len(r.Tests) > 0 {
		out.WriteString(t.Table(tableOf(r, report.Inert), nil) + "\n")
	}
	if rows := metricRows(r); rows != nil {
		out.WriteString(t.Sheet(rows) + "\n")
	}
	for _, problem := range problemsOf(r) {
		out.WriteString(t.Problem(problem))
	}
	for _, export := range s.Exports {
		if export.State == api.Exported {
			fmt.Fprintf(&out, "Exported as the MLflow run %s.\n", report.Inert(export.RunID))
		} else {
			fmt.Fprintf(&out, "Not exported: %s. `assay export %s` tries again.\n", report.Inert(export.Error), report.Inert(r.SessionID))
		}
	}
	out.WriteString(t.Verdict(r.State, report.Inert(whereRecorded(r))))
	_, err := io.WriteString(t.Out, out.String())
	return err
}

// WriteMarkdown writes what the receipt holds, which is nothing from any case.
func WriteMarkdown(w io.Writer, r *api.Receipt) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### assay ci\n\n**%s**: %s.\n\n", report.InertMarkdown(string(r.State)), report.InertMarkdown(whereRecorded(r)))
	rows := tableOf(r, report.InertMarkdown)
	for i, row := range rows[:min(len(rows), report.MaxMarkdownRows)] {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			out.WriteString("|---|---|---|--:|--:|--:|---|\n")
		}
	}
	if rows := metricRows(r); rows != nil {
		out.WriteString("\n" + report.MarkdownSheet(rows))
	}
	problems := problemsOf(r)
	for _, problem := range problems[:min(len(problems), report.MaxMarkdownRows)] {
		fmt.Fprintf(&out, "\n- %s", report.InertMarkdown(problem))
	}
	_, err := io.WriteString(w, out.String()+"\n")
	return err
}
