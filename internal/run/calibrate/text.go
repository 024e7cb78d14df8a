package calibrate

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/results/report"
)

func (m *Matrix) row(name string) []string {
	rate := func(share *float64, interval [2]float64) string {
		if share == nil {
			return "none"
		}
		return fmt.Sprintf("%s (%s to %s)", report.Percent(*share), report.Percent(interval[0]), report.Percent(interval[1]))
	}
	kappa := "none"
	if m.Kappa != nil {
		kappa = fmt.Sprintf("%.2f", *m.Kappa)
	}
	row := []string{name}
	for _, n := range []int{m.TP, m.FP, m.FN, m.TN, m.Errors} {
		row = append(row, strconv.Itoa(n))
	}
	return append(row, rate(m.TPR, m.TPRInterval), rate(m.TNR, m.TNRInterval), kappa)
}

// Write prints the calibration for people.
func (c *Calibration) Write(t report.Terminal) error {
	rows := [][]string{{"check", "tp", "fp", "fn", "tn", "errors", "true-positive rate", "true-negative rate", "kappa"}}
	var details strings.Builder
	for _, check := range c.report.Summary.Checks {
		m, name := c.Checks[check.Name], report.Inert(check.Name)
		if !check.OnlyMeasures() {
			rows = append(rows, m.row(name))
		}
		if len(m.Disagreements) > maxReasons {
			fmt.Fprintf(&details, "\n%s: the first %d of %d disagreements; --json lists them all\n", name, maxReasons, len(m.Disagreements))
		} else if len(m.Disagreements) > 0 {
			fmt.Fprintf(&details, "\n%s: the disagreements\n", name)
		}
		for _, d := range m.Disagreements[:min(len(m.Disagreements), maxReasons)] {
			wrong := "wrongly passed"
			if d.Label {
				wrong = "wrongly failed"
			}
			fmt.Fprintf(&details, "  case %.80s at %s, %s: %s\n    %s\n", report.Inert(d.ID), report.Inert(d.where), wrong, report.Inert(d.Rationale), t.Quote(d.excerpt))
		}
	}
	legend := fmt.Sprintf("\nPositive means pass, so fp is wrongly passed. %d of %d cases have a label in %q.\n", c.Cases-c.Unusable, c.Cases, c.Label)
	if !c.IsComplete() {
		details.WriteString("\n")
	}
	var tables []string
	if len(rows) > 1 {
		tables = append(tables, t.Table(append(rows, c.row("whole case")), nil))
	}
	if thresholds := c.thresholdText(t); thresholds != "" {
		tables = append(tables, thresholds)
	}
	if _, err := io.WriteString(t.Out, strings.Join(tables, "\n")+legend+details.String()); err != nil {
		return err
	}
	return t.WriteErrors(c.report)
}
