package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/engine/outcomes"
	"github.com/assay/assay/internal/results/shown"
)

// A Sheet is a table of plain text, for any of the reports to lay out. Its first row is its header.
type Sheet struct {
	Title string
	Rows  [][]string
	// OfCases is set where it holds a group or a label, which is a case's own text.
	OfCases bool
}

const (
	maxLabelRows = 50
	// maxConfusionLabels is as many columns as fit a screen. summary.json has them all.
	maxConfusionLabels = 12
	noFigure           = "-"
)

// Score shows four decimals at most, or four figures of a number that is too small or large for that.
func Score(x float64) string {
	if size := math.Abs(x); size != 0 && size < 0.0001 || size >= 1e9 {
		return strconv.FormatFloat(x, 'g', 4, 64)
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', 4, 64), "0"), ".")
}

// metricSheets returns nothing for a run that has no variants, no scores and no gate on them.
func (r *Report) metricSheets() []Sheet {
	sheets := r.variantSheets()
	scoring := slices.DeleteFunc(slices.Clone(r.Summary.Checks), func(c engine.NamedCounts) bool { return c.Metrics == nil })
	if len(scoring) > 0 {
		sheets = append(sheets, Sheet{Title: "Scores", Rows: MetricRows("check", scoring)})
	}
	for _, check := range scoring {
		if check.Metrics.Confusion != nil {
			sheets = append(sheets, Sheet{Title: "Labels of " + check.Name, Rows: labelRows(check.Metrics), OfCases: true})
		}
		if len(r.Summary.Groups) > 0 {
			title := check.Name + " by " + r.groupTitle()
			sheets = append(sheets, Sheet{Title: title, Rows: r.groupMetricRows(check.Name), OfCases: true})
		}
	}
	if len(r.Summary.Gates) > 0 {
		sheets = append(sheets, Sheet{Title: "Gates", Rows: GateRows(r.Summary.Gates)})
	}
	return sheets
}

// MetricRows has a row for each of the counts, which must have metrics, and a column for each figure that any has.
func MetricRows(title string, counts []engine.NamedCounts) [][]string {
	figures := []string{"mean", "stderr"}
	for _, c := range counts {
		for _, figure := range c.Metrics.Figures() {
			if !slices.Contains(figures, figure.Name) {
				figures = append(figures, figure.Name)
			}
		}
	}
	rows := [][]string{append([]string{title, "scored", "no score"}, figures...)}
	for _, c := range counts {
		cells := slices.Repeat([]string{noFigure}, len(figures))
		for _, figure := range c.Metrics.Figures() {
			cells[slices.Index(figures, figure.Name)] = Score(figure.Value)
		}
		rows = append(rows, append([]string{c.Name, strconv.Itoa(c.Metrics.Scored), strconv.Itoa(c.Metrics.Unscored)}, cells...))
	}
	return rows
}

func (r *Report) groupMetricRows(check string) [][]string {
	names := slices.Sorted(maps.Keys(r.Summary.Groups))
	var groups []engine.NamedCounts
	for _, name := range names[:min(len(names), maxGroupRows)] {
		for _, c := range r.Summary.Groups[name].Checks {
			if c.Name == check && c.Metrics != nil {
				groups = append(groups, engine.NamedCounts{Name: name, Counts: c.Counts})
			}
		}
	}
	return withRest(MetricRows(r.groupTitle(), groups), len(names)-maxGroupRows)
}

// withRest adds a row that counts those that were left out, if any were.
func withRest(rows [][]string, leftOut int) [][]string {
	if leftOut <= 0 {
		return rows
	}
	last := make([]string, len(rows[0]))
	last[0] = fmt.Sprintf("and %d more, in summary.json", leftOut)
	return append(rows, last)
}

// labelRows has a row for each expected label: its figures, and if the labels are few, what it was taken for.
func labelRows(m *engine.Metrics) [][]string {
	expected := slices.Sorted(maps.Keys(m.Confusion))
	var given []string
	for _, row := range m.Confusion {
		given = slices.AppendSeq(given, maps.Keys(row))
	}
	given = slices.Compact(slices.Sorted(slices.Values(append(given, expected...))))
	if len(given) > maxConfusionLabels {
		given = nil
	}
	header := []string{"expected", "precision", "recall", "f1"}
	for _, label := range given {
		header = append(header, "as "+shown.Head(label, 20))
	}
	rows := [][]string{header}
	for _, label := range expected[:min(len(expected), maxLabelRows)] {
		row := []string{label, Score(m.Precision[label]), Score(m.Recall[label]), Score(m.F1[label])}
		for _, other := range given {
			row = append(row, strconv.Itoa(m.Confusion[label][other]))
		}
		rows = append(rows, row)
	}
	return withRest(rows, len(expected)-maxLabelRows)
}

// GateRows has a row for each gate on a metric.
func GateRows(gates map[string]engine.MetricGate) [][]string {
	rows := [][]string{{"gate", "value", "needs", "outcome"}}
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		gate, outcome := gates[name], "met"
		if !gate.Passed {
			outcome = cmp.Or(gate.Problem, "not met")
		}
		rows = append(rows, []string{name, gateValue(gate), boundsText(gate.Bounds), outcome})
	}
	return rows
}

// gateValue has all its digits where rounding would put it on the other side of a bound.
func gateValue(gate engine.MetricGate) string {
	if gate.Value == nil {
		return noFigure
	}
	rounded, _ := strconv.ParseFloat(Score(*gate.Value), 64) // Score writes a number
	if gate.Admits(rounded) != gate.Admits(*gate.Value) {
		return fmt.Sprint(*gate.Value)
	}
	return Score(*gate.Value)
}

func boundsText(b engine.Bounds) string {
	var parts []string
	if b.Min != nil {
		parts = append(parts, fmt.Sprint("at least ", *b.Min))
	}
	if b.Max != nil {
		parts = append(parts, fmt.Sprint("at most ", *b.Max))
	}
	return strings.Join(parts, " and ")
}

// UnmetGates describes each gate on a metric that was not met.
func UnmetGates(gates map[string]engine.MetricGate) (unmet []string) {
	for _, name := range outcomes.FailedGates(gates) {
		unmet = append(unmet, describeGate(name, gates[name]))
	}
	return unmet
}

func describeGate(name string, gate engine.MetricGate) string {
	if gate.Problem != "" {
		return fmt.Sprintf("%s cannot meet its gate: %s", name, gate.Problem)
	}
	return fmt.Sprintf("%s is %s, and must be %s", name, gateValue(gate), boundsText(gate.Bounds))
}

// Sheet lays out rows of any text.
func (t Terminal) Sheet(rows [][]string) string {
	inert := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			inert[i] = append(inert[i], Inert(shown.Head(cell, 80)))
		}
	}
	return t.Table(inert, nil)
}

// MarkdownSheet is the same for Markdown.
func MarkdownSheet(rows [][]string) string {
	var out strings.Builder
	for i, row := range rows[:min(len(rows), MaxMarkdownRows)] {
		for _, cell := range row {
			out.WriteString("| " + InertMarkdown(cell) + " ")
		}
		out.WriteString("|\n")
		if i == 0 {
			out.WriteString("|---" + strings.Repeat("|--:", len(row)-1) + "|\n")
		}
	}
	return out.String()
}
